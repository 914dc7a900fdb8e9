"""Which of a few labels has the highest score, from its votes and its offset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spikelens.analysis.attribution import Votes, compute_votes
from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.spec import Axis, Figure, KeyEntry, Layer, Panel, Rectangles
from spikelens.analysis.result import Analysis
from spikelens_app.lessons.drawing import build_label, build_row_axis, format_number
from spikelens_app.lessons.question import LessonContext, Question, UnsupportedStepError

_CHOICE_COUNT = 3
_MAX_SKIPPED_RIVALS = 2
_MIN_SCORE_GAP = 0.35  # Three terms rounded to 0.1 move a score by at most 0.15.


@dataclass(frozen=True)
class _Tally:
    """The terms of one label's logit, rounded as displayed."""

    label: str
    positive: float
    negative: float
    offset: float

    @classmethod
    def from_votes(cls, votes: Votes, label: str) -> _Tally:
        amounts = votes.spikes[label]
        terms = (amounts[amounts > 0].sum(), amounts[amounts < 0].sum(), votes.offsets[label])
        return cls(label, *(round(float(term), 1) for term in terms))

    @property
    def score(self) -> float:
        return self.positive + self.negative + self.offset


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    classifier, analysis = context.classifier, context.analysis
    logits = dict(zip(classifier.labels, _compute_logits(context), strict=True))
    ranking = sorted(logits, key=lambda label: (label != analysis.keyword, -logits[label]))
    has_votes = analysis.stages[-2].spikes > 0
    # The visitor knows which word was said, so the question is about its rivals if it can be.
    rivals = _select_rivals(logits, _sample_rivals(rng, ranking)) if has_votes else []
    asks_for_winner = len(rivals) < 2
    labels = _select_rivals(logits, ranking) if asks_for_winner else rivals
    if len(labels) < 2:
        raise UnsupportedStepError("This network gives every answer nearly the same score.")

    choices = [labels[index] for index in rng.permutation(len(labels))]
    rows = choices if asks_for_winner else [analysis.keyword, *choices]
    votes = compute_votes(classifier, analysis, rows)
    tallies = [_Tally.from_votes(votes, label) for label in rows]
    best = _Tally.from_votes(votes, labels[0])
    values = _compute_timing(analysis) | {
        "classes": len(ranking),
        "keyword": analysis.keyword,
        "keyword_score": _Tally.from_votes(votes, analysis.keyword).score,
        "confidence": analysis.confidence,
        "rival": best.label,
        "positive": best.positive,
        "negative": -best.negative,
        "offset": f"{'−' if best.offset < 0 else '+'} {abs(best.offset):.1f}",
        "score": best.score,
    }
    variants = ["winner"] if asks_for_winner else []
    variants += [] if has_votes else ["idle"]
    figure = partial(_build_figure, tallies, choices, best.label)
    spotlight = (analysis.stages[-2].name,)
    return Question(values, choices, best.label, figure, spotlight, variants)


def _compute_logits(context: LessonContext) -> list[float]:
    scores = context.analysis.stages[-1].values.mean(axis=0)
    return context.classifier.metadata.compute_logits(scores).tolist()


def _sample_rivals(rng: np.random.Generator, ranking: Sequence[str]) -> Sequence[str]:
    """Return the labels after the first, without a few of the best: "unknown" is often second."""
    spare_count = np.clip(len(ranking) - 1 - _CHOICE_COUNT, 0, _MAX_SKIPPED_RIVALS)
    skipped_count = rng.integers(spare_count + 1)
    return ranking[1 + skipped_count :]


def _select_rivals(logits: dict[str, float], ranking: Sequence[str]) -> list[str]:
    """Return the first label of `ranking`, and the next ones that are clearly behind it."""
    limit = logits[ranking[0]] - _MIN_SCORE_GAP
    trailing_labels = [label for label in ranking if logits[label] < limit]
    return [ranking[0], *trailing_labels][:_CHOICE_COUNT]


def _compute_timing(analysis: Analysis) -> dict[str, int]:
    """Return when the sound starts and ends, and when the keyword takes the lead for good."""
    leaders, step_ms = analysis.evidence.argmax(axis=1), analysis.stages[-1].step_ms
    step = int(np.flatnonzero(leaders != leaders[-1]).max(initial=-1)) + 1
    segment = analysis.segment
    seconds = np.clip(np.array([segment.start, segment.end]) - segment.window_start, 0, 1)
    start, end = (int(round(time * 1000, -1)) for time in seconds)
    return {
        "lead": step * step_ms,
        "step": step,
        "start": start,
        "end": end,
        "first": start // step_ms,
        "final": end // step_ms,
    }


def _build_figure(
    tallies: Sequence[_Tally], choices: Sequence[str], correct_label: str, revealed: bool
) -> Figure:
    headings = ("For", "Against", "Offset", "Score")
    centers, width = (1, 3, 5, 7), 8
    layers: list[Layer] = [
        build_label(center, 0.5, heading, "textMuted")
        for center, heading in zip(centers, headings, strict=True)
    ]
    largest = max(max(each.positive, -each.negative, abs(each.offset), 1) for each in tallies)
    for row, tally in enumerate(tallies, start=1):
        top, bottom = [row + 0.08], [row + 0.92]
        layers.append(Rectangles([0], top, [width], bottom, "surface"))
        terms = (tally.positive, tally.negative, tally.offset)
        for center, term in zip(centers, terms, strict=False):
            bar_end = center - 0.95 + 1.9 * abs(term) / largest
            color: Color = "positive" if term > 0 else "negative"
            layers.append(Rectangles([center - 0.95], top, [bar_end], bottom, color, 0.3))
            layers.append(build_label(center, row + 0.5, format_number(term, 1, signed=True)))
        is_masked = tally.label in choices and not revealed
        if is_masked or tally.label == correct_label:
            layers.append(Rectangles([width - 1.95], top, [width], bottom, "highlight", 0.3))
        score_text = "?" if is_masked else format_number(tally.score, 1)
        layers.append(build_label(centers[-1], row + 0.5, score_text))

    row_labels = [(row, tally.label) for row, tally in enumerate(tallies, start=1)]
    panel = Panel(Axis(0, width, ticks=()), build_row_axis(len(tallies) + 1, row_labels), layers)
    key = [KeyEntry("raises the score", "positive"), KeyEntry("lowers it", "negative")]
    description = " ".join(
        f"“{each.label}”: {each.positive:.1f} for, {-each.negative:z.1f} against, "
        f"offset {format_number(each.offset, 1)}."
        for each in tallies
    )
    return Figure("lesson-decision", "The spikes' votes", [panel], key=key, description=description)
