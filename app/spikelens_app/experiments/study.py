"""The study's answer and figures. Every statement is derived from study.json."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.spec import (
    Axis,
    Figure,
    KeyEntry,
    Labels,
    Layer,
    Panel,
    Points,
    Segments,
)
from spikelens_app.lessons.drawing import format_number
from spikelens_app.lessons.study_results import BASELINE_NAME, compute_paper_difference

type Variant = dict[str, Any]
type Vector = NDArray[np.float64]
type Estimate = dict[str, float]  # A mean, and the half-width of its 95 % interval.

_LABEL_WIDTH_FRACTION = 0.18  # Of the x axis.
_ENERGY_PHRASES = {-1: "save energy", 0: "use about as much energy", 1: "use more energy"}
_ACCURACY_PHRASES = {
    -1: "cost some accuracy",
    0: "change accuracy too little to tell",
    1: "gain some accuracy",
}


def get_sign(estimate: Estimate) -> int:
    """Return the sign of the mean, or 0 if the interval includes zero or is missing."""
    if estimate["interval"] is None or abs(estimate["mean"]) <= estimate["interval"]:
        return 0
    return 1 if estimate["mean"] > 0 else -1


def format_headline(variant: Variant) -> str:
    energy_sign = get_sign(variant["difference"]["energy_percent"])
    accuracy_sign = get_sign(variant["difference"]["accuracy"])
    conjunction = "but" if energy_sign * accuracy_sign > 0 else "and"
    energy, accuracy = _ENERGY_PHRASES[energy_sign], _ACCURACY_PHRASES[accuracy_sign]
    return f"In our test they {energy}, {conjunction} {accuracy}."


def format_estimate(estimate: Estimate, decimals: int, *, signed: bool = False) -> str:
    """Return the mean with its interval, if it has one.

    >>> format_estimate({"mean": -1.26, "interval": 0.5}, 1, signed=True)
    '−1.3 ± 0.5'
    """
    mean = format_number(estimate["mean"], decimals, signed=signed)
    interval = estimate["interval"]
    return mean if interval is None else f"{mean} ± {format_number(interval, decimals)}"


def build_tradeoff_figure(variants: Sequence[Variant]) -> Figure:
    """Return accuracy against energy, with 95 % intervals."""
    energy, energy_interval = _to_arrays([variant["energy_uj"] for variant in variants])
    accuracy, accuracy_interval = _to_arrays([variant["accuracy"] for variant in variants])
    x_low, x_high = (energy - energy_interval).min(), (energy + energy_interval).max()
    y_low, y_high = (accuracy - accuracy_interval).min(), (accuracy + accuracy_interval).max()
    x_margin, y_margin = (x_high - x_low) * 0.06, (y_high - y_low) * 0.05
    is_baseline = np.array([variant["name"] == BASELINE_NAME for variant in variants])
    layers: list[Layer] = [
        Segments(
            energy, accuracy - accuracy_interval, energy, accuracy + accuracy_interval, "grid", 2
        ),
        Segments(energy - energy_interval, accuracy, energy + energy_interval, accuracy, "grid", 2),
        Points(energy[is_baseline], accuracy[is_baseline], "textMuted", 13, "square"),
        Points(energy[~is_baseline], accuracy[~is_baseline], "tr", 13),
    ]
    titles = [variant["title"].removeprefix("NAR ") for variant in variants]
    label_y = _separate_labels(energy / (x_high - x_low), accuracy, gap=y_margin * 1.7)
    label_y[is_baseline] += y_margin
    layers.append(Labels(energy + x_margin * 0.55, label_y, titles, anchor="start"))
    x_axis = Axis(x_low - x_margin, x_high + x_margin * 2, "estimated energy (µJ), less is better")
    panel = Panel(x_axis, Axis(y_low - y_margin, y_high + y_margin, "test accuracy (%)"), layers)
    key = [
        KeyEntry("neither", "textMuted"),
        KeyEntry("with NAR", "tr", "dot"),
        KeyEntry("95% interval", "grid", "line"),
    ]
    description = " ".join(
        f"{variant['title']}: {y:.1f}% at {x:.2f} µJ."
        for variant, x, y in zip(variants, energy, accuracy, strict=True)
    )
    return Figure("study", "Accuracy against energy", [panel], key=key, description=description)


def build_difference_figure(variants: Sequence[Variant]) -> Figure:
    """Return each variant's accuracy less the baseline's: ours, and the paper's."""
    variants = [variant for variant in variants if variant["difference"]]
    means, intervals = _to_arrays([variant["difference"]["accuracy"] for variant in variants])
    paper = np.array([compute_paper_difference(variant["name"]) for variant in variants])
    rows = np.arange(len(variants))
    low, high = min(*(means - intervals), *paper, 0), max(*(means + intervals), *paper, 0)
    layers: list[Layer] = [
        Segments([0], [-0.5], [0], [len(rows) - 0.5], "textMuted", dashed=True),
        Segments(means - intervals, rows, means + intervals, rows, "grid", 3),
        Points(means, rows, "tr", 13),
        Points(paper, rows, "nar", 11, "ring"),
    ]
    ticks = [(row, variant["title"]) for row, variant in enumerate(variants)]
    x_axis = Axis(low - 0.15, high + 0.15, "points of accuracy, against the baseline")
    panel = Panel(x_axis, Axis(len(rows) - 0.5, -0.5, ticks=ticks), layers)
    key = [KeyEntry("ours", "tr", "dot"), KeyEntry("the paper's own, one run each", "nar", "ring")]
    description = " ".join(
        f"{title}: ours {format_number(ours, 1, signed=True)}, "
        f"the paper's {format_number(theirs, 2, signed=True)}."
        for (_, title), ours, theirs in zip(ticks, means, paper, strict=True)
    )
    return Figure(
        "study-differences", "Ours and the paper's", [panel], key=key, description=description
    )


def _separate_labels(x_fractions: Vector, y: Vector, gap: float) -> Vector:
    """Return `y`, lowered where a label would be within `gap` of a higher neighbour's."""
    label_y = y.copy()
    order = np.argsort(-y)
    for rank, index in enumerate(order):
        for higher_index in order[:rank]:
            if abs(x_fractions[index] - x_fractions[higher_index]) < _LABEL_WIDTH_FRACTION:
                label_y[index] = min(label_y[index], label_y[higher_index] - gap)
    return label_y


def _to_arrays(estimates: Sequence[Estimate]) -> tuple[Vector, Vector]:
    means = np.array([estimate["mean"] for estimate in estimates])
    return means, np.array([estimate["interval"] or 0 for estimate in estimates])
