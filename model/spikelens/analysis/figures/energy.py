"""The figure of a run's estimated energy."""

import numpy as np

from spikelens.analysis.energy import Energy
from spikelens.analysis.figures.captions import format_energy, format_stage_label
from spikelens.analysis.figures.spec import Axis, Figure, KeyEntry, Labels, Layer, Panel, Rectangles


def build_energy_figure(energy: Energy) -> Figure:
    """Return a bar for each module, and one for the front end."""
    names = [*(format_stage_label(counts.name) for counts in energy.modules), "Front end"]
    amounts = np.array([*map(energy.module_uj, energy.modules), energy.front_end_uj])
    rows = np.arange(len(amounts))
    axis_end = float(amounts.max()) * 1.3 or 1
    zeros, tops, bottoms = np.zeros(len(rows)), rows - 0.32, rows + 0.32
    amount_texts = [format_energy(amount) for amount in amounts]
    layers: list[Layer] = [
        Rectangles(zeros[:-1], tops[:-1], amounts[:-1], bottoms[:-1], "accent"),
        Rectangles(zeros[-1:], tops[-1:], amounts[-1:], bottoms[-1:], "textMuted"),
        Labels(amounts + axis_end * 0.012, rows, amount_texts, anchor="start", bold=True),
    ]
    y_axis = Axis(len(rows) - 0.5, -0.5, ticks=list(enumerate(names)))
    bars = (f"{name} {text}" for name, text in zip(names, amount_texts, strict=True))
    return Figure(
        "energy",
        "Energy: a spike costs one addition per synapse",
        [Panel(Axis(0, axis_end, ticks=()), y_axis, layers, "Estimated energy")],
        f"{format_energy(energy.network_uj)} for the network, and "
        f"{format_energy(energy.front_end_uj)} for the front end",
        [KeyEntry("the network", "accent"), KeyEntry("turning sound into its input", "textMuted")],
        f"Estimated energy: {', '.join(bars)}.",
    )
