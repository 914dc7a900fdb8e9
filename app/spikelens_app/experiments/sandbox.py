"""TR, NAR and delays on grids that can be worked by hand, through the library's own code.

A grid has a row per neuron. Each row of a figure starts at a whole number, so that the page can
find the cell under a pointer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.captions import format_count
from spikelens.analysis.figures.spec import (
    Figure,
    KeyEntry,
    Layer,
    Panel,
    Points,
    Rectangles,
    Segments,
)
from spikelens.analysis.result import Reduction
from spikelens.network import THRESHOLD
from spikelens.temporal import nar, pool, tr
from spikelens_app.lessons.drawing import (
    build_boxes,
    build_column_axis,
    build_label,
    build_row_axis,
    build_value_row,
    build_window_links,
    format_values,
    locate_window_outputs,
)
from spikelens_app.lessons.tiny_neuron import SYNAPSE_WEIGHT, run_neuron

MAX_DELAY = 8

type Grid = NDArray[np.int64]

_SPIKE_KEY = (KeyEntry("spike", "spike1"), KeyEntry("strong spike", "spike2"))
_BLOCK_GAP = 0.35
_VOLTAGE_HEIGHT = 1.7  # Of the threshold, in rows.


@dataclass(frozen=True)
class SandboxResult:
    figure: Figure
    input_tops: list[int]  # The top of each editable grid in the figure's first panel.


def format_tr_name(window: int, hop: int) -> str:
    """Return the paper's name for a setting of TR, with its meaning.

    >>> format_tr_name(2, 1), format_tr_name(3, 3)
    ('TR-o: windows overlap', 'TR-no: no overlap')
    """
    if hop < window:
        return "TR-o: windows overlap"
    return "TR-no: no overlap" if hop == window else "TR with gaps between windows"


def run_tr(cells: Grid, window: int, hop: int) -> SandboxResult:
    reduction = Reduction.from_spikes(cells.T, window, hop)
    output, pooled = tr(cells, window, hop, dim=1), pool(cells, window, hop, dim=1)
    row_count, step_count = cells.shape
    output_top = row_count + 1
    pooled_top = output_top + row_count + _BLOCK_GAP
    columns = locate_window_outputs(reduction.windows)
    lost_steps, _ = np.nonzero(reduction.lost)
    layers = [
        build_window_links(reduction.windows, row_count, output_top),
        *_build_grid(cells, 0),
        *_build_grid(output, output_top, columns),
        *_build_grid(pooled, pooled_top, columns[: pooled.shape[1]]),
        Points(
            lost_steps + 0.5, np.full(len(lost_steps), row_count + 0.4), "negative", 13, "cross"
        ),
    ]
    key = list(_SPIKE_KEY)
    sentences = [
        f"max({format_values(cells[0, steps]).replace(' ', ', ')}) = {value}"
        for steps, value in zip(reduction.windows, pooled[0], strict=False)
    ]
    if reduction.tail:
        tail_rows = range(output_top, output_top + row_count)
        layers += [build_boxes(columns[-1:], row, "tr", outline=True) for row in tail_rows]
        key.append(KeyEntry("the tail", "tr", "line"))
        sentences.append(f"tail {output[0, -1]}")
        remark = "No window reaches the last step, so TR copies it as its tail. Pooling drops it."
    else:
        remark = "The last window ends on the last step, so TR and pooling agree."
    if len(lost_steps):
        key.append(KeyEntry("lost", "negative", "cross"))
        remark += f" Lost: {format_count(len(lost_steps), 'spike')} that no window covers."

    outputs = {"TR": output, "Pooling": pooled}
    blocks = [(0, "Input"), (output_top, "TR"), (pooled_top, "Pooling")]
    panel = _build_panel(layers, step_count, blocks, row_count)
    title = f"{format_tr_name(window, hop)} (window {window}, hop {hop})"
    caption = f"{'Top row: ' if row_count > 1 else ''}{'; '.join(sentences)}. {remark}"
    return _build_result(Figure("sandbox-tr", title, [panel], caption, key), outputs, [0])


def run_nar(skip: Grid, output: Grid, pad_left: bool) -> SandboxResult:
    right_sum, left_sum = (nar(skip, output, dim=1, pad=side) for side in ("right", "left"))
    total = left_sum if pad_left else right_sum
    row_count, step_count = output.shape
    padding_count = step_count - skip.shape[1]
    padding = np.arange(padding_count) + (0 if pad_left else skip.shape[1])
    output_top = row_count + 1
    total_top = output_top + row_count + 1
    layers = [
        *_build_grid(total - output, 0),
        *(build_boxes(padding, row, "nar", outline=True) for row in range(row_count)),
        build_label(step_count / 2, output_top - 0.5, "+"),
        *_build_grid(output, output_top),
        build_label(step_count / 2, total_top - 0.5, "="),
        *_build_grid(total, total_top),
    ]
    right_count, left_count = (int(np.count_nonzero(each > 1)) for each in (right_sum, left_sum))
    if padding_count:
        caption = (
            f"With the zeros on the right, the skip's spikes keep their time: "
            f"{format_count(right_count, 'strong spike')}. On the left, each is "
            f"{format_count(padding_count, 'step')} late: "
            f"{format_count(left_count, 'strong spike')}."
        )
    else:
        caption = "The lengths match, so there is nothing to pad: this is an ordinary residual."
    key = [*_SPIKE_KEY, *([KeyEntry("stronger", "spike3")] if total.max() > 2 else [])]
    key += [KeyEntry("zero padding", "nar")] if padding_count else []
    blocks = [(0, "Skip"), (output_top, "Output"), (total_top, "Sum")]
    title = (
        "Not NAR: the skip padded on the left" if pad_left else "NAR: pad on the right, then add"
    )
    panel = _build_panel(layers, step_count, blocks, row_count)
    figure = Figure("sandbox-nar", title, [panel], caption, key)
    return _build_result(figure, {"Sum": total}, [0, output_top])


def run_delays(cells: Grid, delays: Sequence[int]) -> SandboxResult:
    all_spikes, all_voltages = run_neuron(cells.T, delays, MAX_DELAY)
    rows, steps = np.nonzero(cells)
    arrivals = steps + np.take(delays, rows)
    row_count, input_step_count = cells.shape
    step_count = max(input_step_count, arrivals.max(initial=0) + 1)
    spikes, voltage = all_spikes[:step_count].astype(np.int64), all_voltages[:step_count]

    baseline = row_count + 1 + _VOLTAGE_HEIGHT
    threshold_y, output_top = baseline - _VOLTAGE_HEIGHT, baseline + _BLOCK_GAP
    columns, peak = np.arange(step_count), int(voltage.argmax())
    bar_tops = baseline - _VOLTAGE_HEIGHT * voltage / THRESHOLD
    path_y = rows + 0.85
    layers = [
        *_build_grid(cells, 0),
        Rectangles(
            columns + 0.1, bar_tops, columns + 0.9, np.full(step_count, baseline), "tr", 0.5
        ),
        Segments([0], [threshold_y], [step_count], [threshold_y], "negative", dashed=True),
        Segments(steps + 0.5, path_y, arrivals + 0.5, path_y, "spike1", 3),
        Segments(arrivals + 0.5, path_y, arrivals + 0.5, bar_tops[arrivals], "spike1", dashed=True),
        Points(arrivals + 0.5, path_y, "spike1", 9),
        build_label(peak + 0.5, baseline - 0.4, f"{voltage[peak]:.1f}"),
        *build_value_row(spikes, output_top),
    ]
    if spikes.any():
        step = int(spikes.argmax())
        caption = (
            f"The spikes meet at step {step}: the voltage reaches {voltage[step]:.1f}, "
            f"and the neuron fires."
        )
    else:
        caption = (
            f"Each spike adds {SYNAPSE_WEIGHT}, which leaks away before the voltage can reach "
            f"{THRESHOLD:g}. Make two spikes arrive in the same step."
        )
    labels = [*((row, f"Input {'AB'[row]}") for row in range(row_count))]
    labels += [(threshold_y + 0.3, "Voltage"), (output_top, "Output")]
    panel = Panel(
        build_column_axis(range(step_count)), build_row_axis(output_top + 1, labels), layers
    )
    key = [_SPIKE_KEY[0], KeyEntry("arrival", "spike1", "dot"), KeyEntry("voltage", "tr")]
    key.append(KeyEntry("threshold", "negative", "dash"))
    title = f"Delays of {' and '.join(map(str, delays))} steps"
    figure = Figure("sandbox-delays", title, [panel], caption, key)
    return _build_result(figure, {"Output": spikes[None]}, [0])


def _build_grid(values: Grid, top: float, x: Sequence[float] | None = None) -> list[Layer]:
    return [
        layer for index, row in enumerate(values) for layer in build_value_row(row, top + index, x)
    ]


def _build_panel(
    layers: Sequence[Layer], step_count: int, blocks: Sequence[tuple[float, str]], row_count: int
) -> Panel:
    """`blocks` pairs the top of each grid of `row_count` rows with its label."""
    labels = [(top + (row_count - 1) / 2, text) for top, text in blocks]
    y_axis = build_row_axis(blocks[-1][0] + row_count, labels)
    return Panel(build_column_axis(range(step_count)), y_axis, layers)


def _build_result(figure: Figure, outputs: dict[str, Grid], input_tops: list[int]) -> SandboxResult:
    description = " ".join(
        f"{name}: {', '.join(format_values(row) or 'nothing' for row in rows)}."
        for name, rows in outputs.items()
    )
    return SandboxResult(replace(figure, description=description), input_tops)
