"""The energy of one module, from its input spikes and its fan-out."""

from functools import partial

import numpy as np

from spikelens.analysis.energy import Energy
from spikelens.analysis.figures.captions import format_energy, format_stage_label
from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.spec import Axis, Figure, KeyEntry, Layer, Panel, Rectangles
from spikelens_app.lessons.drawing import build_label, build_row_axis
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_numbers,
)

# The choices are far enough apart that an estimate by hand finds the right one.
_DISTRACTOR_FACTORS = (1 / 4, 4, 1 / 16, 16, 1 / 64, 64)
_IDLE_DISTRACTORS_UJ = (0.01, 0.1, 1.0)


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    energy = context.analysis.energy
    # The readout's energy is too small to print well, and analogue input has no spikes to count.
    indices = [index for index, counts in enumerate(energy.modules[:-1]) if counts.accumulations]
    index = int(rng.choice(indices)) if indices else len(energy.modules) - 2
    counts = energy.modules[index]
    if counts.multiplications:
        raise UnsupportedStepError("This model's only module takes numbers, not spikes.")
    module_uj = energy.module_uj(counts)
    costliest = max(energy.modules, key=energy.module_uj)
    values = {
        "module": format_stage_label(counts.name),
        "spike_count": counts.spike_count,
        "fan_out": counts.mean_fan_out,
        "module_energy": format_energy(module_uj),
        "network_energy": format_energy(energy.network_uj),
        "front_end_energy": format_energy(energy.front_end_uj),
        "pj": energy.accumulate_pj,
        "arriving": ", ".join(
            f"{each.spike_count:,} at {format_stage_label(each.name)}" for each in energy.modules
        ),
        "costliest": format_stage_label(costliest.name),
        "most": energy.module_uj(costliest),
        "total": energy.network_uj,
        "front_end": energy.front_end_uj,
        "dense": _compute_dense_uj(context),
    }
    scaled = [module_uj * factor for factor in _DISTRACTOR_FACTORS]
    amounts = select_numbers(rng, module_uj, scaled if module_uj else _IDLE_DISTRACTORS_UJ)
    choices = list(dict.fromkeys(map(format_energy, amounts)))
    figure = partial(_build_figure, energy, index)
    spotlight = (*context.analysis.stage(counts.name).sources, counts.name)
    return Question(values, choices, format_energy(module_uj), figure, spotlight)


def _compute_dense_uj(context: LessonContext) -> float:
    """Return the energy of one multiplication per synapse and input step."""
    analysis = context.analysis
    operation_count = 0
    for counts, module in zip(analysis.energy.modules, context.classifier.modules, strict=True):
        source = analysis.stage(analysis.stage(counts.name).sources[0])
        operation_count += source.steps * int(module.fan_out.sum())
    return operation_count * analysis.energy.multiply_pj / 1e6


def _build_figure(energy: Energy, masked_index: int, revealed: bool) -> Figure:
    names = [*(format_stage_label(counts.name) for counts in energy.modules), "Front end"]
    amounts = [*map(energy.module_uj, energy.modules), energy.front_end_uj]
    terms = [
        f"{counts.multiplications:,} products"
        if counts.multiplications
        else f"{counts.spike_count:,} × {counts.mean_fan_out:,.0f}"
        for counts in energy.modules
    ]
    bar_start, bar_length, width = 0.42, 0.3, 1.0
    layers: list[Layer] = [
        build_label(0.2, 0.5, "Spikes × synapses", "textMuted"),
        build_label(width - 0.01, 0.5, "Energy", "textMuted", "end"),
    ]
    for index, (term, amount) in enumerate(zip([*terms, ""], amounts, strict=True)):
        top, bottom, middle = [index + 1.08], [index + 1.92], index + 1.5
        is_asked = index == masked_index
        layers.append(Rectangles([0], top, [width], bottom, "surface"))
        if is_asked:
            layers.append(Rectangles([0], top, [width], bottom, "highlight", 0.3))
        layers.append(build_label(0.2, middle, term))
        # The other modules' amounts would give the answer away by comparison.
        if revealed or not term:
            bar_end = bar_start + bar_length * amount / (max(amounts) or 1)
            color: Color = "accent" if term else "textMuted"
            layers.append(Rectangles([bar_start], top, [bar_end], bottom, color))
            layers.append(build_label(width - 0.01, middle, format_energy(amount), anchor="end"))
        elif is_asked:
            layers.append(build_label(width - 0.05, middle, "?", anchor="end"))
    y_axis = build_row_axis(len(names) + 1, list(enumerate(names, start=1)))
    panel = Panel(Axis(0, width, ticks=()), y_axis, layers)
    key = [KeyEntry("the network", "accent"), KeyEntry("making the input spikes", "textMuted")]
    rows = "; ".join(f"{name}, {term}" for name, term in zip(names, terms, strict=False))
    description = f"Spikes received × synapses per spike: {rows}."
    return Figure("lesson-energy", "Estimated energy", [panel], key=key, description=description)
