"""Figures of two runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.captions import format_count, format_energy, format_stage_label
from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.spec import (
    Axis,
    Cells,
    Figure,
    KeyEntry,
    Layer,
    Line,
    Panel,
    Segments,
)
from spikelens.analysis.figures.stages import (
    NeuronOrder,
    build_cells,
    build_raster_panel,
    build_spike_key,
)
from spikelens.analysis.result import Analysis, Stage

_COLORS: tuple[Color, Color] = ("spike1", "spike2")
_LINE_COLORS: tuple[Color, Color] = ("text", "nar")
_MIN_PROBABILITY = 1e-30  # Keeps the logarithm of an underflowed float32 finite.


def build_word_comparison(
    analyses: Sequence[Analysis], labels: Sequence[str], order: NeuronOrder
) -> Figure:
    """Return two sounds' rasters overlaid, and how each one's keyword pulls ahead of the other."""
    first, second = analyses
    rival = second.keyword if second.keyword != first.keyword else first.runner_up
    margins = [compute_margin(analysis, first.keyword, rival) for analysis in analyses]
    step_ms = first.stages[-1].step_ms
    times = np.arange(len(margins[0])) * step_ms
    limit = max(float(np.abs(margins).max()), 1) * 1.1
    layers: list[Layer] = [Segments([0], [0], [times[-1]], [0], "grid")]
    if second.keyword == first.keyword:
        caption = f"Both are heard as “{first.keyword}”."
    else:
        parting_ms = find_parting_step(*margins) * step_ms
        layers.append(Segments([parting_ms], [-limit], [parting_ms], [limit], "text", dashed=True))
        caption = f"They part ways at {parting_ms:,} ms: from then on, each one's own answer leads."
    layers += [
        Line(times, margin, color, 2.5) for margin, color in zip(margins, _COLORS, strict=True)
    ]
    ticks = [(limit * 0.7, first.keyword), (0, "tie"), (-limit * 0.7, rival)]
    lead = Panel(Axis(0, times[-1], "ms"), Axis(-limit, limit, ticks=ticks), layers, "Which leads")

    panels = []
    for index in (0, -2):
        stages = (first.stages[index], second.stages[index])
        panels.append(_build_overlay_panel(stages, order))
    key = [KeyEntry(label, color) for label, color in zip(labels, _COLORS, strict=True)]
    key.append(KeyEntry("both", "spike3"))
    title = f"{labels[0]} and {labels[1]}"
    description = f"{panels[0].title}. {panels[1].title}. {caption}"
    return Figure("two-words", title, [*panels, lead], caption, key, description)


def build_model_comparison(
    analyses: Sequence[Analysis], labels: Sequence[str], orders: Sequence[NeuronOrder]
) -> Figure:
    """Return each run's last raster, and its probability of the first run's keyword over time."""
    keyword = analyses[0].keyword
    end_ms = max(each.stages[-1].steps * each.stages[-1].step_ms for each in analyses)
    key = build_spike_key([analysis.stages[-2] for analysis in analyses])
    panels, lines, sentences = [], [], []
    for index, (analysis, label, order) in enumerate(zip(analyses, labels, orders, strict=True)):
        stage, readout = analysis.stages[-2:]
        x_axis = Axis(0, stage.steps, format_count(stage.steps, "step"), ticks=())
        y_axis = Axis(0, stage.values.shape[1], ticks=())
        # Unnamed cells carry their own values, since the page's stages are of another run.
        cells = replace(build_cells(stage, order), stage=None)
        panels.append(Panel(x_axis, y_axis, [cells], label))
        if keyword in analysis.probabilities:
            curve = 100 * analysis.evidence[:, list(analysis.probabilities).index(keyword)]
            times = np.arange(readout.steps) * readout.step_ms
            lines.append(Line(times, curve, _LINE_COLORS[index], 2.5, dashed=bool(index)))
            key.append(KeyEntry(label, _LINE_COLORS[index], "dash" if index else "line"))
        energy = format_energy(analysis.energy.network_uj)
        confidence = f"{analysis.confidence:.0%}".replace("100%", ">99%")
        sentences.append(f"{label}: “{analysis.keyword}” at {confidence}, {energy}.")
    evidence = Panel(Axis(0, end_ms, "ms"), Axis(0, 102, "%"), lines, f"Chance of “{keyword}”", 1.3)
    caption = " ".join(sentences)
    title = "The spikes that reach the readout, and the answer"
    return Figure("two-networks", title, [*panels, evidence], caption, key, f"{title}. {caption}")


def compute_margin(analysis: Analysis, label: str, rival: str) -> NDArray[np.float64]:
    """Return the logit of `label` less that of `rival`, at each step of the readout."""
    labels = list(analysis.probabilities)
    log_evidence = np.log(np.maximum(analysis.evidence.astype(np.float64), _MIN_PROBABILITY))
    return log_evidence[:, labels.index(label)] - log_evidence[:, labels.index(rival)]


def find_parting_step(first: NDArray[np.float64], second: NDArray[np.float64]) -> int:
    """Return the step from which `first` stays positive and `second` stays negative.

    >>> find_parting_step(np.array([1, -1, 1, 2, 3]), np.array([-1, -1, 1, -1, -2]))
    3
    """
    is_unresolved = (first <= 0) | (second >= 0)
    return min(int(np.flatnonzero(is_unresolved).max(initial=-1)) + 1, len(first) - 1)


def _build_overlay_panel(stages: Sequence[Stage], order: NeuronOrder) -> Panel:
    """Cell values are 1 for a spike of the first run alone, 2 for the second alone, 3 for both."""
    first, second = (build_cells(stage, order).values > 0 for stage in stages)
    shared_fraction = np.count_nonzero(first & second) / (np.count_nonzero(first | second) or 1)
    stage = stages[0]
    title = f"{format_stage_label(stage.name)}: {shared_fraction:.0%} shared"
    cells = Cells((first + 2 * second).astype(np.uint8))
    return replace(build_raster_panel(stage, order, title), layers=[cells], weight=1)
