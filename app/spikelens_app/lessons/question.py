"""The input and the output of a lesson step, and the helpers that select its example."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.spec import Figure
from spikelens.analysis.result import Analysis, Stage
from spikelens.inference.classifier import Classifier

type Mask = NDArray[np.bool_]

_DISTRACTOR_COUNT = 3


class UnsupportedStepError(Exception):
    """The model lacks the part that a step explains. The message is shown to the visitor."""


@dataclass(frozen=True)
class LessonContext:
    classifier: Classifier
    analysis: Analysis
    analyze_with: Callable[[str], Analysis]  # Runs the same sound through a shipped model.

    def list_stages(self, kind: str) -> list[Stage]:
        return [stage for stage in self.analysis.stages if stage.kind == kind]

    @property
    def input_spike_mask(self) -> Mask:
        """(steps, inputs). An analogue input has no spikes."""
        is_spiking = self.classifier.encoder.config.code == "thresholds"
        return (self.analysis.stages[0].values > 0) & is_spiking

    @cached_property
    def sound_driven_masks(self) -> dict[str, Mask]:
        """For each module, the neurons that never fire on an input of zeros."""
        zeros = np.zeros_like(self.analysis.stages[0].values)
        stages = self.classifier.compute_stages(zeros)
        return {stage.name: ~stage.values.any(axis=0) for stage in stages if stage.kind == "module"}


@dataclass(frozen=True)
class Question:
    template_values: dict[str, Any]  # For the placeholders in lessons.toml.
    choices: Sequence[str]
    correct_choice: str
    build_figure: Callable[[bool], Figure]  # The argument is whether the answer is revealed.
    spotlight: Sequence[str]  # The parts of the map that the step is about.
    variants: Sequence[str] = ()  # The step's sub-tables in lessons.toml that apply.
    animation: Sequence[Figure] = ()  # Frames that lead up to the revealed figure.


def select_cell(rng: np.random.Generator, *masks: Mask) -> tuple[int, int] | None:
    """Return a random (step, neuron) from the first mask that has any, or None."""
    for mask in masks:
        if len(indices := np.flatnonzero(mask)):
            step, neuron = np.unravel_index(rng.choice(indices), mask.shape)
            return int(step), int(neuron)
    return None


def select_balanced_cell(
    rng: np.random.Generator, outcomes: NDArray[Any], *masks: Mask
) -> tuple[int, int] | None:
    """As `select_cell`, with each distinct value of `outcomes` equally likely."""
    for mask in masks:
        if mask.any():
            outcome = rng.choice(np.unique(outcomes[mask]))
            return select_cell(rng, mask & (outcomes == outcome))
    return None


def select_numbers[T: float](
    rng: np.random.Generator, correct: T, candidates: Iterable[T]
) -> list[T]:
    """Return `correct` at a random rank among non-negative distractors, in ascending order.

    Earlier `candidates` are preferred.
    """
    distinct = list(dict.fromkeys(candidates))
    lower = [value for value in distinct if 0 <= value < correct]
    higher = [value for value in distinct if value > correct]
    lower_count = max(int(rng.integers(_DISTRACTOR_COUNT + 1)), _DISTRACTOR_COUNT - len(higher))
    lower = lower[:lower_count]
    return sorted([*lower, correct, *higher[: _DISTRACTOR_COUNT - len(lower)]])


def select_window(center: int, length: int, step_count: int) -> range:
    """Return up to `length` steps around `center`, within [0, `step_count`)."""
    start = max(min(center - length // 2, step_count - length), 0)
    return range(start, min(start + length, step_count))
