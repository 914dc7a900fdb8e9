"""How many strong spikes NAR makes in a few steps of one neuron."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.spec import Figure, KeyEntry, Layer, Panel
from spikelens.analysis.result import Stage
from spikelens_app.lessons.drawing import (
    build_column_axis,
    build_label,
    build_masked_row,
    build_padding_row,
    build_row_axis,
    build_value_row,
    format_values,
)
from spikelens_app.lessons.question import (
    LessonContext,
    Mask,
    Question,
    UnsupportedStepError,
    select_balanced_cell,
)

_WINDOW_STEPS = 7
_PADDING_STEPS_SHOWN = 2
_MAX_STRONG_COUNT = 3
_ROW_TOPS = (0, 1.1, 2.5)


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    total = _get_nar_stage(context)
    skip, output = map(context.analysis.stage, total.sources)
    length = min(_WINDOW_STEPS, skip.steps)

    def count_in_windows(mask: Mask) -> NDArray[np.int64]:
        return sliding_window_view(mask[: skip.steps], length, axis=0).sum(axis=2)

    strong_counts = count_in_windows(total.values > 1)
    skip_counts, output_counts = (count_in_windows(each.values > 0) for each in (skip, output))
    smaller_counts = np.minimum(skip_counts, output_counts)
    is_valid = strong_counts <= _MAX_STRONG_COUNT
    # Both rows have spikes, and counting either row alone gives the wrong answer.
    is_instructive = is_valid & (smaller_counts > strong_counts) & (smaller_counts > 1)
    masks = [is_instructive & (strong_counts > 0), is_valid & (smaller_counts > 0)]
    masks += [is_valid & (skip_counts > 0), is_valid]
    first_step, neuron = select_balanced_cell(rng, strong_counts, *masks) or (0, 0)

    window = range(first_step, first_step + length)
    strong_count = int(strong_counts[first_step, neuron])
    step = first_step + int(total.values[window, neuron].argmax())
    values = {
        "neuron": neuron,
        "first": window[0],
        "final": window[-1],
        "strong": np.count_nonzero(total.values > 1),
        "window_strong_count": strong_count,
        "sums": format_values(total.values[window, neuron]),
        "growth": output.steps - skip.steps,
        "step": step,
        "skip": int(skip.values[step, neuron]),
        "output": int(output.values[step, neuron]),
        "total": int(total.values[step, neuron]),
    }
    choices = [str(count) for count in range(max(_MAX_STRONG_COUNT, strong_count) + 1)]
    figure = partial(_build_figure, (skip, output, total), neuron, window)
    return Question(values, choices, str(strong_count), figure, (*total.sources, total.name))


def _get_nar_stage(context: LessonContext) -> Stage:
    if not (stages := context.list_stages("nar")):
        raise UnsupportedStepError("This network has no NAR.")
    assert stages[0].junction is not None
    if stages[0].junction.pad != "right":
        raise UnsupportedStepError("This network pads its skip on the left, which NAR does not.")
    return stages[0]


def _build_figure(stages: Sequence[Stage], neuron: int, window: range, revealed: bool) -> Figure:
    skip, output, total = stages
    padded_steps = range(skip.steps, total.steps)[-_PADDING_STEPS_SHOWN:]
    steps = [*window, *padded_steps]
    window_columns = np.arange(len(window))
    padded_columns = len(window) + 1 + np.arange(len(padded_steps))
    columns = np.concatenate([window_columns, padded_columns])
    skip_top, output_top, total_top = _ROW_TOPS

    layers: list[Layer] = [
        *build_value_row(skip.values[window, neuron], skip_top),
        *build_padding_row(padded_columns, skip_top),
        *build_value_row(output.values[steps, neuron], output_top, columns),
        *(build_label(len(window) + 0.5, top + 0.5, "…", "textMuted") for top in _ROW_TOPS),
        *build_value_row(total.values[padded_steps, neuron], total_top, padded_columns),
    ]
    if revealed:
        layers += build_value_row(total.values[window, neuron], total_top)
    else:
        layers += build_masked_row(window_columns, total_top)
    output_label = format_stage_label(output.name)
    row_labels = list(zip(_ROW_TOPS, ("Skip", f"+ {output_label}", "= Sum"), strict=True))
    x_axis = build_column_axis([*window, None, *padded_steps])
    panel = Panel(x_axis, build_row_axis(total_top + 1, row_labels), layers)
    key = [
        KeyEntry("spike", "spike1"),
        KeyEntry("strong spike", "spike2"),
        KeyEntry("zero padding", "nar"),
    ]
    description = (
        f"In steps {window[0]} to {window[-1]}, the skip holds "
        f"{format_values(skip.values[window, neuron])}, and {output_label} holds "
        f"{format_values(output.values[window, neuron])}."
    )
    title = f"Neuron {neuron} at {format_stage_label(total.name)}"
    return Figure("lesson-nar", title, [panel], key=key, description=description)
