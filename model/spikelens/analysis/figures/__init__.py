"""Figures of an analysis, specified once: Plotly draws them in notebooks, and SVG in the page."""

from typing import TYPE_CHECKING

from spikelens.analysis.figures.stages import build_network_figure, build_stage_figure

if TYPE_CHECKING:
    from plotly import graph_objects

    from spikelens.analysis.result import Analysis


def plot_analysis(analysis: Analysis, stage: str | None = None) -> graph_objects.Figure:
    """Return a Plotly figure of the whole network, or of the stage with the given name."""
    # Plotly is slow to import, and only notebooks need it.
    from spikelens.analysis.figures.plotly_renderer import render_figure

    if stage is None:
        return render_figure(build_network_figure(analysis))
    return render_figure(build_stage_figure(analysis, stage))
