"""Figures of why the network gave its answer."""

from dataclasses import replace

import numpy as np

from spikelens.analysis.attribution import Attribution, Votes
from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.sound import build_spectrogram_panel
from spikelens.analysis.figures.spec import (
    Axis,
    Figure,
    KeyEntry,
    Layer,
    Panel,
    Points,
    Rectangles,
)
from spikelens.analysis.figures.stages import NeuronOrder, build_raster_panel
from spikelens.analysis.result import Analysis
from spikelens.arrays import FloatArray

_MAX_PATCH_OPACITY = 0.62
# Log-odds. It keeps patches faint when none of them matters much.
_MIN_FULL_SCALE_IMPORTANCE = 1.0
_MIN_DOT_SIZE, _MAX_DOT_SIZE = 0.8, 8


def build_importance_figure(
    analysis: Analysis, attribution: Attribution, band_hz: FloatArray
) -> Figure:
    """Return the spectrogram, tinted by the effect of silencing each patch of it."""
    patches = attribution.patches
    importances = np.array([patch.importance for patch in patches])
    full_scale = np.abs(importances).max(initial=_MIN_FULL_SCALE_IMPORTANCE)
    corners = [(p.steps.start, p.bands.start, p.steps.stop, p.bands.stop) for p in patches]
    extents = np.array(corners).reshape(-1, 4)
    spectrogram = build_spectrogram_panel(analysis, band_hz)
    layers = list(spectrogram.layers)
    tints: tuple[tuple[int, Color], ...] = ((1, "positive"), (-1, "negative"))
    for sign, color in tints:
        mask = np.sign(importances) == sign
        x0, y0, x1, y1 = extents[mask].T
        opacities = np.abs(importances[mask]) / full_scale * _MAX_PATCH_OPACITY
        layers.append(Rectangles(x0, y0, x1, y1, color, opacities))
    keyword = f"“{analysis.keyword}”"
    title = f"Which sound mattered for {keyword}"
    caption = "Each patch was silenced in turn, and the network was run again"
    key = [KeyEntry(f"speaks for {keyword}", "positive"), KeyEntry("against it", "negative")]
    description = f"{title}. {caption}. {describe_top_patch(analysis, attribution, band_hz)}"
    panel = replace(spectrogram, layers=layers, title="Which sound mattered")
    return Figure("importance", title, [panel], caption, key, description)


def describe_top_patch(analysis: Analysis, attribution: Attribution, band_hz: FloatArray) -> str:
    if not attribution.patches or attribution.patches[0].importance <= 0:
        return f"No part of the sound speaks for “{analysis.keyword}”."
    patch = attribution.patches[0]
    frequencies = band_hz[patch.bands] / 1000
    location = (
        f"steps {patch.steps.start} to {patch.steps.stop - 1}, from {frequencies[0]:.1f} to "
        f"{frequencies[-1]:.1f} kHz"
    )
    outcome = "is still" if patch.keyword == analysis.keyword else "becomes"
    return (
        f"What matters most is at {location}. Without it, the answer {outcome} “{patch.keyword}”."
    )


def build_vote_figure(analysis: Analysis, votes: Votes, order: NeuronOrder = None) -> Figure:
    """Return the spikes that reach the readout, sized by their votes for the two best labels."""
    stage = analysis.stage(votes.stage)
    largest_vote = max(float(np.abs(values).max()) for values in votes.spikes.values()) or 1
    panels: list[Panel] = []
    for label, values in votes.spikes.items():
        ordered = values if order is None else values[:, order]
        layers: list[Layer] = [Rectangles([0], [0], [stage.steps], [values.shape[1]], "surface")]
        sides: tuple[tuple[int, Color], ...] = ((-1, "negative"), (1, "positive"))
        for sign, color in sides:
            steps, rows = np.nonzero(np.sign(ordered) == sign)
            # A dot's area is in proportion to its vote.
            sizes = _MAX_DOT_SIZE * np.sqrt(np.abs(ordered[steps, rows]) / largest_vote)
            sizes = np.maximum(sizes, _MIN_DOT_SIZE).round(1)
            layers.append(Points(steps + 0.5, rows + 0.5, color, sizes))
        panel = build_raster_panel(stage, order, f"Votes on “{label}”")
        y_axis = Axis(0, values.shape[1], ticks=()) if panels else panel.y
        panels.append(replace(panel, y=y_axis, layers=layers))
    title = f"Which spikes voted for “{votes.keyword}”, and for “{votes.runner_up}”"
    scores = " and ".join(f"{logit:.2f} for “{label}”" for label, logit in votes.logits.items())
    caption = f"The spikes of {format_stage_label(stage.name)} and the offsets add up to {scores}"
    key = [
        KeyEntry("a spike's vote for", "positive", "dot"),
        KeyEntry("against", "negative", "dot"),
    ]
    return Figure("votes", title, panels, caption, key, f"{title}. {caption}.")
