"""The energy of the study's two main variants on this sound, and their test accuracy."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.spec import Axis, Figure, KeyEntry, Layer, Panel, Points, Rectangles
from spikelens_app.lessons.drawing import build_label, build_row_axis, format_number
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_numbers,
)
from spikelens_app.lessons.study_results import (
    BASELINE_NAME,
    FEATURED_NAME,
    compute_paper_difference,
    get_variant,
    list_seed_values,
)

_NAMES = (BASELINE_NAME, FEATURED_NAME)
_LABELS = ("Without", "With")
_COLORS: tuple[Color, Color] = ("textMuted", "tr")
_DISTRACTOR_SHIFTS = (-15, 15, -30, 30, -45, 45)  # In percentage points.


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    analyses = [context.analyze_with(name) for name in _NAMES]
    counts = [sum(each.accumulations for each in run.energy.modules) for run in analyses]
    if not counts[0]:
        raise UnsupportedStepError("This sound causes no spikes, so there is no energy to save.")
    percent = round(100 * counts[1] / counts[0])
    difference = get_variant(FEATURED_NAME)["difference"]
    values = {
        "seed_count": get_variant(FEATURED_NAME)["seeds"],
        "baseline_count": counts[0],
        "variant_count": counts[1],
        "percent": percent,
        "study_percent": 100 + difference["energy_percent"]["mean"],
        "accuracy_difference": difference["accuracy"]["mean"],
        "accuracy_interval": difference["accuracy"]["interval"],
        "paper_difference": compute_paper_difference(FEATURED_NAME),
    }
    distractors = [percent + shift for shift in _DISTRACTOR_SHIFTS if percent + shift > 5]
    choices = [f"{choice}%" for choice in select_numbers(rng, percent, distractors)]
    spotlight = [stage.name for stage in context.analysis.stages if stage.junction]
    return Question(values, choices, f"{percent}%", partial(_build_figure, counts), spotlight)


def _build_figure(counts: Sequence[int], revealed: bool) -> Figure:
    rows = np.array([0.45, 1.95])
    row_axis = build_row_axis(3, list(zip(rows, _LABELS, strict=True)))
    layers: list[Layer] = []
    for top, count, color in zip(rows, counts, _COLORS, strict=True):
        percent_text = f" = {count / counts[0]:.0%}" if revealed else ""
        layers.append(Rectangles([0], [top + 0.2], [count], [top + 0.8], color))
        layers.append(build_label(0, top - 0.1, f"{count:,}{percent_text}", anchor="start"))
    additions = Panel(
        Axis(0, max(counts), ticks=()), row_axis, layers, "Additions for this sound", 1.3
    )

    accuracies = [list_seed_values(name, "accuracy") for name in _NAMES]
    layers = []
    for top, values, color in zip(rows, accuracies, _COLORS, strict=True):
        layers.append(Points(values, np.full(len(values), top + 0.5), color, 11))
        mean = float(np.mean(values))
        layers.append(build_label(mean, top - 0.1, f"{format_number(mean, 1)}%"))
    low, high = np.floor(np.min(accuracies) - 0.3), np.ceil(np.max(accuracies) + 0.3)
    x_axis = Axis(low, high, ticks=[(tick, f"{tick:.0f}") for tick in np.arange(low, high + 1)])
    accuracy = Panel(x_axis, Axis(3, 0, ticks=()), layers, "Test accuracy")
    description = (
        f"Without TR and NAR: {counts[0]:,} additions, and {np.mean(accuracies[0]):.1f}% accuracy. "
        f"With them: {counts[1]:,} additions, and {np.mean(accuracies[1]):.1f}%."
    )
    key = [KeyEntry("one training run", "textMuted", "dot")]
    title = "Without and with TR and NAR"
    return Figure("lesson-study", title, [additions, accuracy], key=key, description=description)
