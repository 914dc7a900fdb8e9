"""Teaching a word: one more readout neuron, fitted in closed form.

The features are each neuron's spike count at the stage that feeds the readout. A linear
discriminant separates the takes' mean from ordinary speech, whose mean and covariance the
checkpoint stores. It is scaled so that ordinary speech scores 0 and the takes' mean scores 1.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.result import Analysis
from spikelens.arrays import FloatArray
from spikelens.checkpoint import Checkpoint, FeatureStatistics
from spikelens.checkpoint.schema import MAX_LABEL_COUNT, MAX_OFFSET
from spikelens.errors import SpikeLensError
from spikelens.labels import SILENCE, UNKNOWN, normalize_word
from spikelens.weights import ModuleWeights

if TYPE_CHECKING:
    from spikelens.inference.classifier import Classifier

MIN_TAKE_COUNT = 3
MAX_WORD_LENGTH = 40
_TAKE_COVARIANCE_WEIGHT = 0.5  # Discounts the neurons whose counts differ between the takes.
_SHRINKAGE = 0.5  # This multiple of the mean variance is added to the covariance's diagonal.
_ACCEPTANCE_SCORE = 0.44  # At this score, the new logit ties with the other classes together.
_LOGITS_PER_SCORE = 30
# The takes are a known keyword if its probability on them, times its mean's score, is above this.
_MAX_KEYWORD_OVERLAP = 0.2
_MIN_HELD_OUT_SCORE = 0.15  # A take that scores less, when left out of the fit, is another sound.


class TakeError(SpikeLensError):
    """One take cannot be used, and should be recorded again."""

    def __init__(self, message: str, take_index: int) -> None:
        super().__init__(message)
        self.take_index = take_index


@dataclass(frozen=True, eq=False)
class TaughtWord:
    """A readout neuron without delays. It fits only the model that it was fitted to."""

    word: str
    weights: FloatArray  # (width,)
    offset: float


def compute_statistics(labels: Sequence[str], analyses: Iterable[Analysis]) -> FeatureStatistics:
    """Summarize ordinary speech. A clip belongs to the class that the model gave it."""
    rows = [(_count_features(analysis), analysis.keyword) for analysis in analyses]
    if len(rows) < 2:
        raise SpikeLensError(f"The statistics need at least 2 clips, got {len(rows)}.")
    features = np.stack([counts for counts, _ in rows])
    class_means = np.zeros((len(labels), features.shape[1]), np.float32)
    for index, label in enumerate(labels):
        class_mask = np.array([keyword == label for _, keyword in rows])
        if class_mask.any():
            class_means[index] = features[class_mask].mean(axis=0)
    covariance = np.atleast_2d(np.cov(features, rowvar=False)).astype(np.float32)
    return FeatureStatistics(features.mean(axis=0), covariance, class_means)


def fit_word(classifier: Classifier, word: str, takes: Sequence[Analysis]) -> TaughtWord:
    """Fit a readout neuron to the analyses of several takes of `word`."""
    word = word.strip()
    statistics = get_statistics(classifier)
    validate_word(word, classifier.labels)
    _validate_takes(takes)
    features = np.stack([_count_features(take) for take in takes]) - statistics.mean
    _reject_outlier(takes, features, _whiten(statistics.covariance, features))
    covariance = statistics.covariance + _TAKE_COVARIANCE_WEIGHT * np.cov(features, rowvar=False)
    discriminant = _whiten(covariance, features.mean(axis=0))
    discriminant /= discriminant @ features.mean(axis=0)
    _reject_known_word(classifier, word, takes, discriminant)

    metadata = classifier.metadata
    logits = np.stack([metadata.compute_logits(t.stages[-1].values.mean(axis=0)) for t in takes])
    competing_logit = np.logaddexp.reduce(logits, axis=1).mean()
    threshold = discriminant @ statistics.mean + _ACCEPTANCE_SCORE
    offset = competing_logit - _LOGITS_PER_SCORE * threshold
    # The logit that one spike adds through a weight of 1, if it comes early enough to leak away.
    source_step_count = takes[0].stage(takes[0].stages[-1].sources[0]).steps
    response = classifier.modules[-1].compute_mean_response(source_step_count)[0, 0]
    weights = discriminant * _LOGITS_PER_SCORE * metadata.temperature / response
    return TaughtWord(word, weights.astype(np.float32), float(offset))


def add_word(checkpoint: Checkpoint, taught: TaughtWord) -> Checkpoint:
    """Return `checkpoint` with one more class."""
    metadata = checkpoint.metadata
    validate_word(taught.word, metadata.labels)
    width = metadata.network.width
    is_in_range = np.all(np.abs(taught.weights) < np.finfo(np.float16).max)
    if taught.weights.shape != (width,) or not is_in_range or not abs(taught.offset) <= MAX_OFFSET:
        raise SpikeLensError(f"{taught.word!r} was taught to another model; teach it again.")

    *hidden_modules, readout = checkpoint.modules
    weight, delay = readout.to_dense(metadata.list_modules()[-1])
    one_more_class = ((0, 1), (0, 0), (0, 0))
    weight, delay = np.pad(weight, one_more_class), np.pad(delay, one_more_class)
    weight[-1, :, 0] = taught.weights
    modules = (*hidden_modules, ModuleWeights.from_dense(weight, delay))

    labels = (*metadata.labels, taught.word)
    offsets = metadata.offsets | {taught.word: taught.offset}
    metadata = metadata.model_copy(update={"labels": labels, "offsets": offsets})
    statistics = checkpoint.statistics
    if statistics:
        class_means = np.pad(statistics.class_means, ((0, 1), (0, 0)))
        statistics = replace(statistics, class_means=class_means)
    return replace(checkpoint, metadata=metadata, modules=modules, statistics=statistics)


def get_statistics(classifier: Classifier) -> FeatureStatistics:
    if classifier.checkpoint.statistics is None:
        raise SpikeLensError(
            f"The model {classifier.name!r} has no statistics of ordinary speech, which teaching "
            "needs. Add them from a directory of spoken words with `spikelens teach --statistics "
            "DIRECTORY`, or with `model.with_statistics(recordings)`."
        )
    return classifier.checkpoint.statistics


def validate_word(word: str, labels: Sequence[str]) -> None:
    """Raise `SpikeLensError` unless `word` can be added to `labels`."""
    if not normalize_word(word) or len(word) > MAX_WORD_LENGTH or not word.isprintable():
        raise SpikeLensError(f"The word must be 1 to {MAX_WORD_LENGTH} printable characters.")
    for label in (*labels, UNKNOWN, SILENCE):
        if normalize_word(label) == normalize_word(word):
            raise SpikeLensError(f"The model already has the word {label!r}; choose another.")
    if len(labels) >= MAX_LABEL_COUNT:
        raise SpikeLensError(f"A model can have at most {MAX_LABEL_COUNT} words.")


def _count_features(analysis: Analysis) -> FloatArray:
    return analysis.stage(analysis.stages[-1].sources[0]).values.sum(axis=0)


def _whiten(covariance: NDArray[Any], features: FloatArray) -> NDArray[Any]:
    """Multiply each row of `features` by the inverse of the regularized `covariance`."""
    ridge = max(_SHRINKAGE * float(covariance.diagonal().mean()), 1e-6)
    return np.linalg.solve(covariance + ridge * np.eye(len(covariance)), features.T).T


def _validate_takes(takes: Sequence[Analysis]) -> None:
    if len(takes) < MIN_TAKE_COUNT:
        raise SpikeLensError(
            f"Teaching needs at least {MIN_TAKE_COUNT} takes, and five is best; got {len(takes)}."
        )
    # The model may call one take of an unfamiliar word silence. `_reject_outlier` judges that one.
    silent_indices = [index for index, take in enumerate(takes) if take.keyword == SILENCE]
    if len(silent_indices) > len(takes) / 2:
        raise _create_take_error(takes, silent_indices[0])


def _reject_outlier(
    takes: Sequence[Analysis], features: FloatArray, directions: FloatArray
) -> None:
    scores = []
    for index, take_features in enumerate(features):
        discriminant = np.delete(directions, index, axis=0).mean(axis=0)
        scale = discriminant @ np.delete(features, index, axis=0).mean(axis=0)
        scores.append(discriminant @ take_features / scale)
    if not min(scores) >= _MIN_HELD_OUT_SCORE:
        raise _create_take_error(takes, int(np.argmin(scores)))


def _create_take_error(takes: Sequence[Analysis], index: int) -> TakeError:
    is_silent = takes[index].keyword == SILENCE
    reason = "has no speech in it" if is_silent else "does not sound like the others"
    return TakeError(f"Take {index + 1} {reason}; record it again.", index)


def _reject_known_word(
    classifier: Classifier, word: str, takes: Sequence[Analysis], discriminant: FloatArray
) -> None:
    statistics = get_statistics(classifier)
    probabilities = np.mean([take.evidence[-1] for take in takes], axis=0)
    class_scores = (statistics.class_means - statistics.mean) @ discriminant
    # A taught word has no class mean. If it wins on these takes, its score is about the threshold.
    class_scores[~statistics.class_means.any(axis=1)] = _ACCEPTANCE_SCORE
    for label, overlap in zip(classifier.labels, probabilities * class_scores, strict=True):
        if label in classifier.keywords and overlap > _MAX_KEYWORD_OVERLAP:
            raise SpikeLensError(
                f"The network cannot tell {word!r} from {label!r}, which it already knows; "
                "choose a word that sounds different."
            )
