"""Draws a figure of an analysis with Plotly."""

from html import escape
from typing import Any

import numpy as np
from plotly import graph_objects

from spikelens.analysis.figures.palette import PALETTE, SPIKE_COLORS, Color
from spikelens.analysis.figures.spec import (
    Axis,
    Cells,
    Figure,
    KeyEntry,
    Layer,
    Line,
    Panel,
    Points,
    Rectangles,
)

_MARGINS = {"l": 60, "r": 20, "t": 100, "b": 80}  # pixels
_MIN_PLOT_WIDTH, _MIN_PLOT_HEIGHT = 720, 280
_SYMBOLS = {"dot": "circle", "ring": "circle-open", "cross": "x", "square": "square"}


def render_figure(figure: Figure) -> graph_objects.Figure:
    """Return `figure`, whose panels are in a row, as a Plotly figure."""
    has_ticks = any(panel.y.ticks is None for panel in figure.panels)
    gap = 70 if has_ticks else 18
    widths, height = _compute_panel_sizes(figure)
    plot_width = sum(widths) + gap * (len(widths) - 1)
    result = graph_objects.Figure(layout=_build_layout(figure, plot_width, height))
    left = 0.0
    for number, (panel, width) in enumerate(zip(figure.panels, widths, strict=True), start=1):
        domain = (left / plot_width, min((left + width) / plot_width, 1))
        _add_panel(result, panel, str(number) if number > 1 else "", domain)
        left += width + gap
    result.add_traces([_build_key_trace(entry) for entry in figure.key])
    for panel_index, panel in enumerate(figure.panels):
        suffix = str(panel_index + 1) if panel_index else ""
        for layer, entry in zip(panel.marks, figure.marks_key, strict=False):
            trace = _build_trace(layer) | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
            result.add_trace(trace | {"name": entry.label, "visible": "legendonly"})
    return result


def _get_color(name: Color) -> str:
    return PALETTE[name].light


def _compute_panel_sizes(figure: Figure) -> tuple[list[float], float]:
    """Give every cell at least a pixel, because a smaller heatmap omits spikes."""
    rasters = [panel for panel in figure.panels if isinstance(panel.layers[0], Cells)]
    total_weight = sum(panel.weight for panel in figure.panels)
    min_scales = [panel.x.end / panel.weight for panel in rasters]
    scale = max([_MIN_PLOT_WIDTH / total_weight, *min_scales])
    height = max([_MIN_PLOT_HEIGHT, *(panel.y.end for panel in rasters)])
    return [panel.weight * scale for panel in figure.panels], height


def _build_layout(figure: Figure, plot_width: float, plot_height: float) -> dict[str, Any]:
    title = {
        "text": escape(figure.title, False),
        "subtitle": {"text": escape(figure.caption, False)},
    }
    return {
        "template": "none",
        "title": title | {"x": 0, "xref": "paper"},
        "width": int(np.ceil(plot_width)) + _MARGINS["l"] + _MARGINS["r"],
        "height": int(plot_height) + _MARGINS["t"] + _MARGINS["b"],
        "margin": _MARGINS | {"autoexpand": False},
        "font": {"color": _get_color("text")},
        "paper_bgcolor": "white",
        "legend": {"orientation": "h", "y": -48 / plot_height, "yanchor": "top"},
    }


def _add_panel(
    result: graph_objects.Figure, panel: Panel, suffix: str, domain: tuple[float, float]
) -> None:
    x_name, y_name = f"x{suffix}", f"y{suffix}"
    result.layout[f"xaxis{suffix}"] = _build_axis(panel.x) | {"domain": domain, "anchor": y_name}
    result.layout[f"yaxis{suffix}"] = _build_axis(panel.y) | {"anchor": x_name}
    for layer in panel.layers:
        placement = {"xaxis": x_name, "yaxis": y_name, "showlegend": False}
        result.add_trace(_build_trace(layer) | placement)
    result.add_annotation(
        text=escape(f"{panel.operator} {panel.title}".strip(), False),
        xref=f"{x_name} domain",
        yref=f"{y_name} domain",
        x=0.5,
        y=1,
        yanchor="bottom",
        showarrow=False,
    )


def _shift(coordinates: Any) -> Any:
    """Plotly centres cell n on n, and the specification on n + 0.5."""
    return np.asarray(coordinates, float) - 0.5


def _build_axis(axis: Axis) -> dict[str, Any]:
    return {
        "range": _shift([axis.start, axis.end]).tolist(),
        "title": {"text": axis.label, "standoff": 6, "font": {"size": 12}},
        "showticklabels": axis.ticks is None,
        "ticks": "outside" if axis.ticks is None else "",
        "showgrid": False,
        "zeroline": False,
    }


def _build_trace(layer: Layer) -> dict[str, Any]:
    match layer:
        case Cells():
            return _build_heatmap(layer)
        case Line():
            line = {"color": _get_color(layer.color), "width": layer.width}
            return {
                "type": "scatter",
                "x": _shift(layer.x),
                "y": layer.y,
                "line": line,
                "mode": "lines",
            }
        case Points():
            marker = {"color": _get_color(layer.color), "symbol": _SYMBOLS[layer.shape]}
            coordinates = {"x": _shift(layer.x), "y": _shift(layer.y)}
            return {"type": "scatter", "mode": "markers", "marker": marker, **coordinates}
        case Rectangles():
            separators = np.full(len(layer.x0), np.nan)
            return {
                "type": "scatter",
                "mode": "none",
                "x": _shift([layer.x0, layer.x1, layer.x1, layer.x0, separators]).T.ravel(),
                "y": _shift([layer.y0, layer.y0, layer.y1, layer.y1, separators]).T.ravel(),
                "fill": "toself",
                "fillcolor": _get_color(layer.color),
                "opacity": layer.opacity,
                "hoverinfo": "skip",
            }
    raise TypeError(f"Figures of stages have no layer of type {type(layer).__name__}.")


def _build_heatmap(cells: Cells) -> dict[str, Any]:
    colors: tuple[Color, ...] = ("text",) if cells.scale == "level" else SPIKE_COLORS
    return {
        "type": "heatmap",
        "name": cells.stage or "sound",
        "z": cells.values.T,
        "x0": cells.x,
        "y0": cells.y,
        "zmin": 0,
        "zmax": 255 if cells.scale == "level" else len(SPIKE_COLORS),
        "colorscale": [_get_color(color) for color in ("surface", *colors)],
        "showscale": False,
        "hovertemplate": "step %{x}, row %{y}: %{z}",
    }


def _build_key_trace(entry: KeyEntry) -> dict[str, Any]:
    color = _get_color(entry.color)
    trace = {"type": "scatter", "x": [None], "y": [None], "name": escape(entry.label, False)}
    if entry.shape in _SYMBOLS:
        marker = {"color": color, "symbol": _SYMBOLS[entry.shape], "size": 10}
        return trace | {"mode": "markers", "marker": marker, "showlegend": True}
    return trace | {"mode": "lines", "line": {"color": color}, "showlegend": True}
