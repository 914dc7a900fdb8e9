"""Fit a model's temperature and logit offsets on validation data. It needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from spikelens.arrays import FloatArray
from spikelens.checkpoint import Checkpoint
from spikelens.labels import SILENCE, UNKNOWN

DEFAULT_PRIORS = {UNKNOWN: 0.2, SILENCE: 0.1}
# Standard deviation of the Gaussian prior on each offset's change and on the change in log
# temperature. It decides the result only when there are few clips.
_PRIOR_SCALE = 0.5
_MAX_LOG_SCALE = 3


def calibrate_checkpoint(
    checkpoint: Checkpoint,
    scores: FloatArray,
    true_labels: Sequence[str],
    priors: Mapping[str, float] = DEFAULT_PRIORS,
) -> Checkpoint:
    """Return `checkpoint` with the temperature and offsets that best predict `true_labels`.

    `scores`, (clips, classes), are uncalibrated, as `Classifier.compute_scores` returns them. They
    should include noise and words that the model was not trained on. `priors` gives a label's
    expected fraction of the input in use; the labels that it omits share the remainder equally.
    The checkpoint's own offsets, which hold the readout's bias, are the starting point.
    """
    metadata = checkpoint.metadata
    labels = metadata.labels
    targets = np.array([labels.index(label) for label in true_labels])
    offsets = np.array([metadata.offsets.get(label, 0) for label in labels])
    logits = scores / metadata.temperature + offsets
    weights = _compute_clip_weights(labels, targets, priors)
    scale, shifts = _fit_scale_and_shifts(logits, targets, weights)
    offsets = offsets * scale + shifts
    update = {
        "temperature": metadata.temperature / scale,
        "offsets": dict(zip(labels, (offsets - offsets.mean()).tolist(), strict=True)),
    }
    return replace(checkpoint, metadata=metadata.model_validate(metadata.model_dump() | update))


def _compute_clip_weights(
    labels: Sequence[str], targets: NDArray[np.int64], priors: Mapping[str, float]
) -> NDArray[np.float64]:
    """Weight each clip so that its class has its prior, and the sum is the effective count."""
    fixed = {label: prior for label, prior in priors.items() if label in labels}
    shared_prior = (1 - sum(fixed.values())) / max(len(labels) - len(fixed), 1)
    class_priors = np.array([fixed.get(label, shared_prior) for label in labels])
    weights = class_priors[targets] / np.bincount(targets)[targets]
    return weights * weights.sum() / np.square(weights).sum()


def _fit_scale_and_shifts(
    logits: NDArray[np.floating], targets: NDArray[np.int64], weights: NDArray[np.float64]
) -> tuple[float, NDArray[np.float64]]:
    """Minimise the weighted cross-entropy of `logits * scale + shifts`."""
    class_count = logits.shape[1]
    # Laplace's rule of succession: n clips without an error support a confidence of about 1 - 1/n.
    smoothing = 1 / (weights.sum() + 1)
    expected = np.eye(class_count)[targets] * (1 - smoothing) + smoothing / class_count
    # A class with no validation clip keeps its offset; fitting it would only suppress the class.
    is_fitted = np.bincount(targets, minlength=class_count) > 0

    def compute_loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scaled = logits * np.exp(parameters[0])
        log_probabilities = log_softmax(scaled + parameters[1:], axis=1)
        cross_entropy = -weights @ (expected * log_probabilities).sum(axis=1)
        penalty = np.square(parameters / _PRIOR_SCALE).sum() / 2
        grad_logits = weights[:, None] * (np.exp(log_probabilities) - expected)
        gradient = np.r_[(grad_logits * scaled).sum(), grad_logits.sum(axis=0) * is_fitted]
        return cross_entropy + penalty, gradient + parameters / _PRIOR_SCALE**2

    bounds = [(-_MAX_LOG_SCALE, _MAX_LOG_SCALE)] + [(None, None)] * class_count
    parameters = minimize(compute_loss, np.zeros(class_count + 1), jac=True, bounds=bounds).x
    return float(np.exp(parameters[0])), parameters[1:]
