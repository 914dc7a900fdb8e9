"""What TR makes of a few windows of one neuron."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.spec import Axis, Figure, Labels, Layer, Panel
from spikelens.analysis.figures.stages import build_spike_key
from spikelens.analysis.result import Stage
from spikelens.arrays import FloatArray
from spikelens_app.lessons.drawing import (
    build_masked_row,
    build_value_row,
    build_window_links,
    format_values,
    locate_window_outputs,
)
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_cell,
)

_MAX_INPUT_STEPS = 9
_MAX_WINDOW_COUNT = 4
_CHOICE_COUNT = 4
_OUTPUT_TOP = 1.7


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    after = _get_tr_stage(context)
    assert after.junction is not None
    before = context.analysis.stage(after.sources[0])
    window, hop = after.junction.window, after.junction.hop
    reduction = context.analysis.reduction(after.name)
    whole_windows = reduction.windows[:-1] if reduction.tail else reduction.windows
    window_count = min(
        (_MAX_INPUT_STEPS - window) // hop + 1, _MAX_WINDOW_COUNT, len(whole_windows)
    )
    if not window_count:
        raise UnsupportedStepError("This network's TR window is longer than its input.")

    # Both arrays are (first window, neuron, window).
    sums = np.stack([before.values[steps].sum(axis=0) for steps in whole_windows])
    sums = sliding_window_view(sums, window_count, axis=0)
    maxima = sliding_window_view(after.values[: len(whole_windows)], window_count, axis=0)
    is_varied = maxima.min(axis=2) < maxima.max(axis=2)
    is_instructive = is_varied & (sums > maxima).any(axis=2)
    has_strong_spike = maxima.max(axis=2) > 1
    masks = (is_instructive & has_strong_spike, is_instructive, is_varied)
    first_index, neuron = select_cell(rng, *masks) or (0, 0)

    windows = whole_windows[first_index : first_index + window_count]
    inputs = before.values[windows[0].start : windows[-1].stop, neuron]
    outputs = maxima[first_index, neuron]
    values = {
        "window": window,
        "hop": hop,
        "reach": "twice" if hop == 2 else f"{hop} times",
        "last": window - 1,
        "steps": before.steps,
        "shorter": after.steps,
        "neuron": neuron,
        "first": windows[0].start,
        "final": windows[-1].stop - 1,
        "values": format_values(inputs),
        "largest": format_values(outputs),
    }
    window_values = np.stack([before.values[steps, neuron] for steps in windows])
    choices = _build_choices(rng, inputs, window_values, outputs)
    figure = partial(_build_figure, before, after, neuron, windows, outputs)
    variants = ["overlapping"] if hop < window else []
    variants += ["unit_hop"] if hop == 1 else []
    variants += ["gaps"] if hop > window else []
    spotlight = (before.name, after.name)
    return Question(values, choices, format_values(outputs), figure, spotlight, variants)


def _get_tr_stage(context: LessonContext) -> Stage:
    for stage in context.list_stages("tr"):
        if stage.junction and stage.junction.window > 1:
            return stage
    raise UnsupportedStepError("This network has no TR that compares two steps or more.")


def _build_choices(
    rng: np.random.Generator, inputs: FloatArray, window_values: FloatArray, outputs: FloatArray
) -> list[str]:
    """Return `outputs` among the results of common mistakes, in a random order."""
    mistakes = [window_values.sum(axis=1), window_values[:, 0], window_values[:, -1]]
    mistakes += [np.minimum(outputs, 1), window_values.min(axis=1)]
    mistakes += [outputs.max(keepdims=True), outputs + 1, inputs]
    distinct = list(dict.fromkeys(map(format_values, [outputs, *mistakes])))[:_CHOICE_COUNT]
    return [distinct[index] for index in rng.permutation(len(distinct))]


def _build_figure(
    before: Stage,
    after: Stage,
    neuron: int,
    windows: Sequence[range],
    outputs: FloatArray,
    revealed: bool,
) -> Figure:
    steps = range(windows[0].start, windows[-1].stop)
    shifted = [range(each.start - steps.start, each.stop - steps.start) for each in windows]
    columns = locate_window_outputs(shifted)
    inputs = before.values[steps, neuron]
    step_texts = [str(step) for step in steps]
    layers: list[Layer] = [
        Labels(
            np.arange(len(steps)) + 0.5, [-0.2] * len(steps), step_texts, "textMuted", scale=0.9
        ),
        build_window_links(shifted, 0.94, _OUTPUT_TOP + 0.06),
        *build_value_row(inputs, 0),
    ]
    if revealed:
        layers += build_value_row(outputs, _OUTPUT_TOP, columns)
    else:
        layers += build_masked_row(columns, _OUTPUT_TOP)
    row_ticks = [(-0.2, "step"), (0.5, "Before"), (_OUTPUT_TOP + 0.5, "After")]
    panel = Panel(
        Axis(0, len(steps), ticks=()), Axis(_OUTPUT_TOP + 1.1, -0.4, ticks=row_ticks), layers
    )
    description = f"Steps {steps[0]} to {steps[-1]} hold {format_values(inputs)}."
    title = f"Neuron {neuron} at {format_stage_label(after.name)}"
    key = build_spike_key([before])
    return Figure("lesson-tr", title, [panel], key=key, description=description)
