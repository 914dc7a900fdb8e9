"""Scores a model on labelled recordings, through the same path that an upload takes."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.energy import Energy
from spikelens.analysis.result import Analysis, Stage
from spikelens.datasets.audio_directory import read_test_clips
from spikelens.errors import SpikeLensError
from spikelens.extras import require_extra
from spikelens.frontend.recording import Recording
from spikelens.frontend.segmentation import Segment
from spikelens.inference.classifier import Classifier
from spikelens.labels import SILENCE, UNKNOWN, normalize_word
from spikelens.parallel import ProgressCallback, map_in_threads

_logger = logging.getLogger(__name__)
_CALIBRATION_BIN_COUNT = 15


@dataclass(frozen=True)
class Outcome:
    """The result for one labelled clip."""

    true_label: str
    predicted_label: str
    confidence: float
    energy: Energy
    spike_count: int  # Fired by the hidden modules.

    @classmethod
    def from_analysis(cls, true_label: str, analysis: Analysis) -> Self:
        spike_count = _count_hidden_spikes(analysis.stages)
        return cls(true_label, analysis.keyword, analysis.confidence, analysis.energy, spike_count)

    @classmethod
    def from_spikes(cls, true_label: str, classifier: Classifier, inputs: NDArray[Any]) -> Self:
        stages = classifier.compute_stages(inputs)
        probabilities = classifier.compute_evidence(stages[-1])[-1]
        return cls(
            true_label=true_label,
            predicted_label=classifier.labels[probabilities.argmax()],
            confidence=float(probabilities.max()),
            energy=classifier.compute_energy(stages),
            spike_count=_count_hidden_spikes(stages),
        )


def evaluate(
    classifier: Classifier,
    dataset_path: Path,
    as_unknown: Collection[str] = (),
    on_progress: ProgressCallback | None = None,
) -> dict[str, Any]:
    """Score a directory of words (only its test split, if it has one) or an HDF5 test file."""
    labels_by_key = {normalize_word(label): label for label in classifier.labels}
    if invalid_labels := [word for word in as_unknown if normalize_word(word) not in labels_by_key]:
        raise SpikeLensError(
            f"as_unknown has words that the model does not know: {', '.join(invalid_labels)}."
        )
    outcomes: Iterable[Outcome]
    if classifier.metadata.front_end.code == "spikes":
        outcomes = _score_spike_trains(classifier, dataset_path)
    else:
        outcomes = _score_recordings(classifier, dataset_path, on_progress)
    folded_labels = {labels_by_key[normalize_word(word)] for word in as_unknown}
    return summarize_outcomes(outcomes, set(classifier.labels) - folded_labels)


def summarize_outcomes(outcomes: Iterable[Outcome], labels: Collection[str]) -> dict[str, Any]:
    """Return accuracy and energy. A true or predicted label outside `labels` is `unknown`."""
    outcomes = list(outcomes)

    def fold_label(label: str) -> str:
        return label if label in labels or label == SILENCE else UNKNOWN

    pairs = [(fold_label(o.true_label), fold_label(o.predicted_label)) for o in outcomes]
    is_correct = np.array([true_label == predicted for true_label, predicted in pairs])
    confidence = np.array([outcome.confidence for outcome in outcomes])
    pair_counts = Counter(pairs)
    clip_counts = Counter(true_label for true_label, _ in pairs)
    return {
        "clips": len(outcomes),
        "accuracy": float(is_correct.mean()),
        "interval": compute_wilson_interval(int(is_correct.sum()), len(outcomes)),
        "calibration_error": compute_calibration_error(confidence, is_correct),
        "energy_uj": fmean(outcome.energy.network_uj for outcome in outcomes),
        "energy_once_uj": fmean(outcome.energy.network_once_uj for outcome in outcomes),
        "spikes": fmean(outcome.spike_count for outcome in outcomes),
        "words": {
            word: {"clips": clip_count, "accuracy": pair_counts[word, word] / clip_count}
            for word, clip_count in sorted(clip_counts.items())
        },
        "confusions": [
            {"said": true_label, "heard": predicted, "clips": clip_count}
            for (true_label, predicted), clip_count in pair_counts.most_common()
            if true_label != predicted
        ],
    }


def compute_wilson_interval(correct_count: int, total_count: int) -> tuple[float, float]:
    """Return the 95 % Wilson interval of a proportion.

    >>> [round(bound, 3) for bound in compute_wilson_interval(81, 263)]
    [0.255, 0.366]
    """
    from scipy.stats import binomtest  # Slow to import, and `classify` does not need it.

    low, high = binomtest(correct_count, total_count).proportion_ci(method="wilson")
    return float(low), float(high)


def compute_calibration_error(confidence: NDArray[Any], is_correct: NDArray[np.bool_]) -> float:
    """Return the mean gap between confidence and accuracy, over 15 equal bins of confidence."""
    bins = np.minimum(confidence * _CALIBRATION_BIN_COUNT, _CALIBRATION_BIN_COUNT - 1).astype(int)
    gaps = np.bincount(bins, confidence - is_correct)
    return float(np.abs(gaps).sum() / len(is_correct))


def _count_hidden_spikes(stages: Iterable[Stage]) -> int:
    return sum(stage.spikes for stage in stages if stage.kind == "module")


def _score_recordings(
    classifier: Classifier, directory: Path, on_progress: ProgressCallback | None
) -> list[Outcome]:
    if directory.is_file() or any(directory.glob("*.h5*")):
        raise SpikeLensError(
            f"The model {classifier.name!r} takes audio: give it a directory with a subdirectory "
            "of recordings per word, not a single file or HDF5 spike trains."
        )

    def score_clip(word: str, segments: list[Segment]) -> Outcome:
        recording = Recording(sorted(segments, key=lambda segment: segment.start), seconds=0)
        return Outcome.from_analysis(word, classifier.analyze_recording(recording))

    clips, description = read_test_clips(directory, score_clip, classifier.keywords, on_progress)
    _logger.info("%s", description)
    return [clip.data for clip in clips]


def _score_spike_trains(classifier: Classifier, dataset_path: Path) -> Iterator[Outcome]:
    require_extra("torch")
    from spikelens.datasets import heidelberg

    clips = heidelberg.read_test_clips(dataset_path)
    return map_in_threads(lambda clip: Outcome.from_spikes(clip[0], classifier, clip[1]), clips)
