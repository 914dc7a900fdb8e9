"""Figure layers for grids that are small enough to work by hand. Rows run downwards."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from spikelens.analysis.figures.palette import SPIKE_COLORS, Color
from spikelens.analysis.figures.spec import Axis, Labels, Layer, Numbers, Rectangles, Segments

_CELL_INSET = 0.06
_DIGIT_SCALE = 1.25
_FILL_COLORS: tuple[Color, ...] = ("surface", *SPIKE_COLORS)


def format_number(value: float, decimals: int = 0, *, signed: bool = False) -> str:
    """Format `value` with a typographic minus sign, and none on a negative zero.

    >>> format_number(-1.26, 1), format_number(-0.01, 1), format_number(2, signed=True)
    ('−1.3', '0.0', '+2')
    """
    return format(value, f"{'+' if signed else ''}z,.{decimals}f").replace("-", "−")


def format_values(values: ArrayLike) -> str:
    """Return a row of spike values as text.

    >>> format_values([1.0, 0.0, 2.0])
    '1 0 2'
    """
    return " ".join(str(int(value)) for value in np.ravel(values))


def build_value_row(values: ArrayLike, y: float, x: Numbers | None = None) -> list[Layer]:
    """Return a unit cell with a digit for each value. `x` holds the cells' left edges."""
    digits = np.asarray(values).astype(int)
    lefts = np.arange(len(digits)) if x is None else np.asarray(x)
    layers: list[Layer] = []
    for digit in np.unique(digits):
        selected = lefts[digits == digit]
        centers = np.full(len(selected), y + 0.5)
        texts = [str(digit)] * len(selected)
        text_color: Color = "page" if digit else "textMuted"
        layers.append(build_boxes(selected, y, _FILL_COLORS[min(digit, len(_FILL_COLORS) - 1)]))
        layers.append(
            Labels(selected + 0.5, centers, texts, text_color, bold=bool(digit), scale=_DIGIT_SCALE)
        )
    return layers


def build_masked_row(x: Numbers, y: float) -> list[Layer]:
    """Return a unit cell with a question mark at each left edge in `x`."""
    centers = np.asarray(x) + 0.5
    marks = Labels(centers, np.full(len(x), y + 0.5), ["?"] * len(x), bold=True, scale=_DIGIT_SCALE)
    return [build_boxes(x, y, "highlight", opacity=0.3), marks]


def build_boxes(
    x: Numbers, y: float, color: Color, *, opacity: float = 1, outline: bool = False
) -> Rectangles:
    lefts, tops = np.asarray(x) + _CELL_INSET, np.full(len(x), y + _CELL_INSET)
    size = 1 - 2 * _CELL_INSET
    return Rectangles(lefts, tops, lefts + size, tops + size, color, opacity, outline)


def build_padding_row(x: Numbers, y: float) -> list[Layer]:
    """Return an outlined zero at each left edge in `x`."""
    return [*build_value_row(np.zeros(len(x)), y, x), build_boxes(x, y, "nar", outline=True)]


def locate_window_outputs(windows: Sequence[range]) -> list[float]:
    """Return the left edge of a unit cell that is centred under each window."""
    return [(window.start + window.stop - 1) / 2 for window in windows]


def build_window_links(windows: Sequence[range], top: float, bottom: float) -> Segments:
    """Return a line from every step of each window to the window's output cell."""
    outputs = locate_window_outputs(windows)
    pairs = [(step, x) for window, x in zip(windows, outputs, strict=True) for step in window]
    x0, x1 = np.reshape(pairs, (-1, 2)).T + 0.5
    return Segments(x0, np.full(len(x0), top), x1, np.full(len(x0), bottom), "tr", 2)


def build_label(
    x: float,
    y: float,
    text: str,
    color: Color = "text",
    anchor: Literal["start", "middle", "end"] = "middle",
) -> Labels:
    return Labels([x], [y], [text], color, anchor, bold=True)


def build_row_axis(height: float, labels: Sequence[tuple[float, str]]) -> Axis:
    """Return a downward axis. `labels` pairs the top of each labelled row with its text."""
    return Axis(height, 0, ticks=[(top + 0.5, text) for top, text in labels])


def build_column_axis(steps: Sequence[int | None], max_tick_count: int = 12) -> Axis:
    """Return an axis with a column for each of `steps`, where None is an omitted stretch."""
    stride = -(-len(steps) // max_tick_count)
    columns = list(enumerate(steps))[::stride]
    ticks = [(column + 0.5, str(step)) for column, step in columns if step is not None]
    return Axis(0, len(steps), "step", ticks)
