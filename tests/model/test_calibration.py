from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from spikelens.calibration import calibrate_checkpoint


@pytest.fixture
def checkpoint(model):
    update = {"labels": ("a", "b", "unknown", "silence"), "temperature": 1.0, "offsets": {}}
    return replace(model.checkpoint, metadata=model.metadata.model_copy(update=update))


def sample_scores(clip_counts, scale=1.0):
    """Unit Gaussians 2 apart, whose exact log-likelihood is 2 x the score."""
    targets = np.repeat(np.arange(4), clip_counts)
    noise = np.random.default_rng(0).standard_normal((len(targets), 4))
    labels = np.array(["a", "b", "unknown", "silence"])[targets].tolist()
    return (2 * np.eye(4)[targets] + noise) * scale, labels


@pytest.mark.parametrize("clip_counts", [[4000] * 4, [8000, 1500, 3000, 2000]])
def test_fit_recovers_the_exact_temperature_and_the_priors(checkpoint, clip_counts):
    scores, labels = sample_scores(clip_counts, scale=3)
    scores[:, 1] += 3
    priors = {"unknown": 0.4, "silence": 0.1}
    metadata = calibrate_checkpoint(checkpoint, scores, labels, priors).metadata
    assert metadata.temperature == pytest.approx(1.5, rel=0.05)
    expected = np.log([0.25, 0.25, 0.4, 0.1]) - [0, 2, 0, 0]
    assert metadata.logit_offsets == pytest.approx(expected - expected.mean(), abs=0.12)


def test_a_few_correct_clips_do_not_give_total_confidence(checkpoint):
    scores = 4 * np.eye(4)[[0, 1, 2, 3, 0, 1]]
    labels = ["a", "b", "unknown", "silence", "a", "b"]
    metadata = calibrate_checkpoint(checkpoint, scores, labels).metadata
    confidence = softmax(metadata.compute_logits(scores), axis=1).max(axis=1)
    assert 0.8 < confidence.min() <= confidence.max() < 0.96


def test_a_class_without_validation_clips_is_not_suppressed(checkpoint):
    scores, labels = sample_scores([500, 0, 500, 500], scale=3)
    metadata = calibrate_checkpoint(checkpoint, scores, labels).metadata
    assert metadata.compute_logits(np.array([0, 6, 0, 0])).argmax() == 1
