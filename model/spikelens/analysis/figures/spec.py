"""What a figure shows, independent of what draws it. Layers are in data coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.palette import Color

type Numbers = Sequence[float] | NDArray[Any]
type PointShape = Literal["dot", "ring", "cross", "square"]


@dataclass(frozen=True)
class Axis:
    """A linear axis. It is reversed if `start` > `end`."""

    start: float
    end: float
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None  # None for automatic ticks
    cells: bool = False  # whether automatic tick n stands at the centre of [n, n + 1)
    step_ms: int | None = None  # set on an axis of steps, which can then be labelled in ms


@dataclass(frozen=True, eq=False)
class Cells:
    """A raster in which `values[i, j]` covers [x + i, x + i + 1) by [y + j, y + j + 1)."""

    values: NDArray[np.uint8]  # (columns, rows): spike values, or levels from 0 to 255
    scale: Literal["spikes", "level"] = "spikes"
    x: int = 0
    y: int = 0
    stage: str | None = None  # the name of the stage, if `values` is a whole one
    sparse: bool = False  # whether spikes are few enough to be drawn larger than their cells


@dataclass(frozen=True, eq=False)
class Line:
    x: Numbers
    y: Numbers
    color: Color
    width: float = 2
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    x: Numbers
    y: Numbers
    color: Color
    size: float | Numbers = 8  # diameter in pixels
    shape: PointShape = "dot"


@dataclass(frozen=True, eq=False)
class Segments:
    x0: Numbers
    y0: Numbers
    x1: Numbers
    y1: Numbers
    color: Color
    width: float | Numbers = 1.5
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Rectangles:
    x0: Numbers
    y0: Numbers
    x1: Numbers
    y1: Numbers
    color: Color
    opacity: float | Numbers = 1
    outline: bool = False


@dataclass(frozen=True, eq=False)
class Labels:
    x: Numbers
    y: Numbers
    text: Sequence[str]
    color: Color = "text"
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False
    scale: float = 1  # a multiple of the figure's font size


type Layer = Cells | Line | Points | Segments | Rectangles | Labels


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    layers: Sequence[Layer]  # the first is drawn at the back
    title: str = ""
    weight: float = 1  # its share of the figure's width, or height in a column
    operator: str = ""  # a symbol drawn between the previous panel and this one
    marks: Sequence[Layer] = ()  # annotations that the page shows on request


@dataclass(frozen=True)
class KeyEntry:
    label: str
    color: Color
    shape: PointShape | Literal["line", "dash"] = "square"


@dataclass(frozen=True)
class Figure:
    name: str  # part of the file name of an export
    title: str
    panels: Sequence[Panel]
    caption: str = ""
    key: Sequence[KeyEntry] = ()
    description: str = ""  # the text alternative
    direction: Literal["row", "column"] = "row"
    marks_key: Sequence[KeyEntry] = ()  # the key of the panels' `marks`
