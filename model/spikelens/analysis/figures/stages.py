"""Figures of a run's stages: the whole network, and each stage beside its sources."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.captions import (
    format_count,
    format_energy,
    format_stage_caption,
    format_stage_label,
    format_stage_title,
    is_analogue,
)
from spikelens.analysis.figures.palette import SPIKE_COLORS, Color
from spikelens.analysis.figures.sound import build_spectrogram_panel, quantize_levels
from spikelens.analysis.figures.spec import (
    Axis,
    Cells,
    Figure,
    KeyEntry,
    Line,
    Panel,
    Points,
    Rectangles,
)

if TYPE_CHECKING:
    from spikelens.analysis.result import Analysis, Stage

# The hidden neuron in each row, from the bottom. None keeps the neurons' own order.
type NeuronOrder = NDArray[np.intp] | None

_SPIKE_LABELS = ("spike", "strong spike (2)", "stronger (3 or more)")
_EVIDENCE_COLORS: tuple[Color, ...] = ("positive", "negative", "tr")


def build_network_figure(analysis: Analysis, order: NeuronOrder = None) -> Figure:
    """Return the sound and every raster in a row, each as wide as it has steps."""
    stages = analysis.stages[:-1]
    spectrogram = build_spectrogram_panel(analysis)
    panels = [replace(spectrogram, title="Sound", weight=stages[0].steps)]
    panels += [build_raster_panel(stage, order, format_stage_label(stage.name)) for stage in stages]
    counts = (f"{format_stage_label(stage.name)}, {stage.steps} steps" for stage in stages)
    return Figure(
        "network",
        f"“{analysis.keyword}” at {analysis.confidence:.1%}",
        [_hide_ticks(panel) for panel in panels],
        caption=f"An estimated {format_energy(analysis.energy.network_uj)}. A row is a neuron.",
        key=build_spike_key(stages),
        description=f"The rasters of the whole network: {'; '.join(counts)}.",
    )


def build_stage_figure(analysis: Analysis, name: str, order: NeuronOrder = None) -> Figure:
    """Return the stage `name`, after the stages that it is computed from."""
    stage = analysis.stage(name)
    title, caption = format_stage_title(stage), format_stage_caption(analysis, stage)
    figure = Figure(name, title, (), caption, build_spike_key([stage]), f"{title}. {caption}.")
    match stage.kind:
        case "input":
            spectrogram = replace(build_spectrogram_panel(analysis), weight=stage.steps)
            spikes = build_raster_panel(stage, order, "The network's input", operator="→")
            return replace(figure, panels=[spectrogram, spikes])
        case "module":
            return replace(
                figure,
                panels=[
                    build_raster_panel(stage, order, f"The spikes of {format_stage_label(name)}")
                ],
            )
        case "nar":
            return _add_nar_panels(figure, analysis, stage, order)
        case "readout":
            return _add_evidence_panel(figure, analysis, stage)
    return _add_reduction_panels(figure, analysis, stage, order)


def build_cells(stage: Stage, order: NeuronOrder = None) -> Cells:
    """Return the raster of `stage`. The input keeps its own order, which is by frequency."""
    if is_analogue(stage):
        return Cells(quantize_levels(stage.values), "level", stage=stage.name)
    if stage.kind == "input":
        return Cells(stage.values.astype(np.uint8), stage=stage.name)
    values = stage.values.astype(np.uint8)
    return Cells(values if order is None else values[:, order], stage=stage.name, sparse=True)


def build_step_axis(stage: Stage) -> Axis:
    return Axis(0, stage.steps, "step", cells=True, step_ms=stage.step_ms)


def build_raster_panel(stage: Stage, order: NeuronOrder, title: str, operator: str = "") -> Panel:
    neuron_count = stage.values.shape[1]
    if order is None:
        y_axis = Axis(0, neuron_count, "neuron", cells=True)
    else:
        y_axis = Axis(0, neuron_count, format_count(neuron_count, "neuron"), ticks=())
    layers = [build_cells(stage, order)]
    return Panel(build_step_axis(stage), y_axis, layers, title, stage.steps, operator)


def build_spike_key(stages: Sequence[Stage]) -> list[KeyEntry]:
    """Return a key entry for each spike value up to the largest in `stages`."""
    spiking_stages = [stage for stage in stages if not is_analogue(stage)]
    largest = max((max(int(stage.values.max()), 1) for stage in spiking_stages), default=0)
    return list(map(KeyEntry, _SPIKE_LABELS[:largest], SPIKE_COLORS, strict=False))


def locate_padding(analysis: Analysis, stage: Stage) -> range:
    """Return the steps of the NAR stage `stage` at which its skip is padding."""
    padding_count = stage.steps - analysis.stage(stage.sources[0]).steps
    is_left = stage.junction is not None and stage.junction.pad == "left"
    return range(padding_count) if is_left else range(stage.steps - padding_count, stage.steps)


def _add_nar_panels(figure: Figure, analysis: Analysis, stage: Stage, order: NeuronOrder) -> Figure:
    skip, output = map(analysis.stage, stage.sources)
    padding = locate_padding(analysis, stage)
    skip_cells = replace(build_cells(skip, order), x=len(padding) if padding.start == 0 else 0)
    shading = Rectangles([padding.start], [0], [padding.stop], [skip.values.shape[1]], "padding")
    total = build_raster_panel(stage, order, "Sum", operator="=")
    skip_title = f"Skip, from {format_stage_label(skip.name)}"
    panels = [
        replace(total, layers=[skip_cells, shading], title=skip_title, operator=""),
        build_raster_panel(output, order, format_stage_label(output.name), operator="+"),
        total,
    ]
    return replace(figure, panels=panels, key=[*figure.key, KeyEntry("zero padding", "padding")])


def _add_reduction_panels(
    figure: Figure, analysis: Analysis, stage: Stage, order: NeuronOrder
) -> Figure:
    source = analysis.stage(stage.sources[0])
    reduction = analysis.reduction(stage.name)
    marks = [
        _build_marks(reduction.merged, order, Points((), (), "highlight", shape="ring")),
        _build_marks(reduction.lost, order, Points((), (), "negative", shape="cross")),
    ]
    marks_key = [
        KeyEntry(f"{reduction.merged.sum():,} merged", "highlight", "ring"),
        KeyEntry(f"{reduction.lost.sum():,} lost", "negative", "cross"),
    ]
    panels = [
        replace(build_raster_panel(source, order, "Before"), marks=marks),
        build_raster_panel(stage, order, "After", operator="→"),
    ]
    return replace(figure, panels=panels, key=build_spike_key([source]), marks_key=marks_key)


def _build_marks(mask: NDArray[np.bool_], order: NeuronOrder, style: Points) -> Points:
    steps, rows = np.nonzero(mask if order is None else mask[:, order])
    return replace(style, x=steps + 0.5, y=rows + 0.5)


def _add_evidence_panel(figure: Figure, analysis: Analysis, readout: Stage) -> Figure:
    labels = list(analysis.probabilities)
    ranking = np.argsort(-analysis.evidence[-1], kind="stable")
    leaders = list(zip(ranking, _EVIDENCE_COLORS, strict=False))
    others = ranking[len(leaders) :]
    steps, percentages = np.arange(readout.steps) + 0.5, analysis.evidence * 100
    layers = [Line(steps, percentages[:, index], "grid", 1) for index in others]
    layers += [Line(steps, percentages[:, index], color, 2.5) for index, color in leaders[::-1]]
    key = [KeyEntry(labels[index], color, "line") for index, color in leaders]
    key += [KeyEntry("the others", "grid", "line")] if len(others) else []
    panel = Panel(build_step_axis(readout), Axis(0, 102, "%"), layers, "Probability so far")
    return replace(figure, panels=[panel], key=key)


def _hide_ticks(panel: Panel) -> Panel:
    x_axis = Axis(0, panel.x.end, format_count(int(panel.x.end), "step"), ticks=())
    return replace(panel, x=x_axis, y=Axis(0, panel.y.end, ticks=()))
