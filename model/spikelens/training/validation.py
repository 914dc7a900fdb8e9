"""Results on held-out clips, from the event-driven network that the checkpoint will be run as."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spikelens.arrays import FloatArray
from spikelens.checkpoint import Checkpoint
from spikelens.evaluation import compute_wilson_interval
from spikelens.inference.classifier import Classifier
from spikelens.training.data import Batch

_MIN_CLIP_COUNT = 10  # With fewer, a percentage would mislead.


class WordScore(NamedTuple):
    correct_count: int
    clip_count: int


def score_batches(checkpoint: Checkpoint, batches: Iterable[Batch]) -> tuple[FloatArray, list[str]]:
    """Return each clip's uncalibrated scores and its true label."""
    model = Classifier.from_checkpoint(checkpoint)
    scores, true_labels = [np.zeros((0, len(model.labels)), np.float32)], []
    for batch in batches:
        scores.append(model.compute_scores(batch.inputs.cpu().numpy()))
        true_labels += [model.labels[target] for target in batch.targets.tolist()]
    return np.concatenate(scores), true_labels


def score_words(
    checkpoint: Checkpoint, scores: FloatArray, true_labels: Sequence[str]
) -> dict[str, WordScore]:
    labels = checkpoint.metadata.labels
    predictions = checkpoint.metadata.compute_logits(scores).argmax(axis=1)
    pair_counts = Counter(zip(true_labels, (labels[i] for i in predictions), strict=True))
    clip_counts = Counter(true_labels)
    return {
        label: WordScore(pair_counts[label, label], clip_counts[label])
        for label in labels
        if clip_counts[label]
    }


def compute_accuracy(word_scores: Mapping[str, WordScore]) -> float:
    total = sum_scores(word_scores)
    return total.correct_count / total.clip_count


def sum_scores(word_scores: Mapping[str, WordScore]) -> WordScore:
    scores = word_scores.values()
    return WordScore(sum(s.correct_count for s in scores), sum(s.clip_count for s in scores))


def format_score(score: WordScore) -> str:
    """
    >>> format_score(WordScore(19, 20))
    '95.0% of 20 clips (95% interval 76.4% to 99.1%)'
    >>> format_score(WordScore(2, 2))
    '2 of 2 clips: too few to tell'
    """
    correct_count, clip_count = score
    if clip_count < _MIN_CLIP_COUNT:
        return f"{correct_count} of {clip_count} clips: too few to tell"
    low, high = compute_wilson_interval(correct_count, clip_count)
    accuracy = correct_count / clip_count
    return f"{accuracy:.1%} of {clip_count} clips (95% interval {low:.1%} to {high:.1%})"
