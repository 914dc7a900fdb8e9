"""Why the network gave its answer: the readout's votes, and the sound that mattered."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from spikelens.analysis.result import Analysis, Stage
from spikelens.arrays import FloatArray, make_read_only
from spikelens.frontend.encoder import MIN_DECIBELS
from spikelens.inference.classifier import Classifier

_PATCH_GRID = (13, 6)  # Patches along time and along frequency.


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """For each label: `spikes[label].sum() + offsets[label] == logits[label]`."""

    stage: str  # The stage that feeds the readout.
    keyword: str
    runner_up: str
    spikes: dict[str, FloatArray]  # (steps, neurons): each spike's contribution to the logit.
    offsets: dict[str, float]
    logits: dict[str, float]

    def __repr__(self) -> str:
        logits = ", ".join(f"{label!r} {logit:.2f}" for label, logit in self.logits.items())
        return f"<Votes of {self.stage!r}: {logits}>"


@dataclass(frozen=True)
class Patch:
    """A rectangle of the spectrogram, and the result of silencing it."""

    steps: slice
    bands: slice
    importance: float  # The fall in the keyword's log-odds.
    keyword: str  # The answer without this patch.


@dataclass(frozen=True, eq=False, repr=False)
class Attribution:
    votes: Votes
    patches: tuple[Patch, ...]  # Those that cause input spikes, in order of decreasing importance.
    importance: FloatArray  # (steps, bands): the importance of the patch that holds each cell.

    def __repr__(self) -> str:
        labels = f"{self.votes.keyword!r} over {self.votes.runner_up!r}"
        return f"<Attribution: {labels}, {len(self.patches)} patches>"


def attribute_keyword(classifier: Classifier, analysis: Analysis) -> Attribution:
    """Return the readout's votes, and silence each patch of the sound to measure its effect."""
    keyword_index = classifier.labels.index(analysis.keyword)
    log_odds = _compute_log_odds(_compute_logits(classifier, analysis.stages[-1]), keyword_index)
    importance = np.zeros_like(analysis.decibels)
    patches = []
    for steps, bands in _list_patches(analysis.decibels.shape):
        decibels = analysis.decibels.copy()
        decibels[steps, bands] = MIN_DECIBELS
        inputs = classifier.encoder.encode(decibels)
        if np.array_equal(inputs, analysis.stages[0].values):
            continue
        logits = _compute_logits(classifier, classifier.compute_stages(inputs)[-1])
        decrease = log_odds - _compute_log_odds(logits, keyword_index)
        importance[steps, bands] = decrease
        patches.append(Patch(steps, bands, decrease, classifier.labels[logits.argmax()]))
    patches.sort(key=lambda patch: -patch.importance)
    votes = compute_votes(classifier, analysis)
    return Attribution(votes, tuple(patches), make_read_only(importance))


def compute_votes(classifier: Classifier, analysis: Analysis, labels: Sequence[str] = ()) -> Votes:
    """Decompose the logits of `labels`, by default the two largest, into one term per spike."""
    readout, module = analysis.stages[-1], classifier.modules[-1]
    source = analysis.stage(readout.sources[0])
    metadata = classifier.metadata
    logits = _compute_logits(classifier, readout)
    # (steps, delays): the logit that a spike at each step adds through a weight of 1.
    response = module.compute_mean_response(source.steps) / metadata.temperature

    spike_votes, offsets, selected_logits = {}, {}, {}
    for label in labels or (analysis.keyword, analysis.runner_up):
        index = classifier.labels.index(label)
        sources, delays, weights = module.get_incoming_synapses(index)
        kernel = np.zeros((module.config.max_delay + 1, module.config.input_size), np.float32)
        np.add.at(kernel, (delays, sources), weights)
        spike_votes[label] = make_read_only(source.values * (response @ kernel))
        offsets[label] = float(metadata.logit_offsets[index])
        selected_logits[label] = float(logits[index])
    return Votes(
        source.name, analysis.keyword, analysis.runner_up, spike_votes, offsets, selected_logits
    )


def _compute_logits(classifier: Classifier, readout: Stage) -> FloatArray:
    return classifier.metadata.compute_logits(readout.values.mean(axis=0))


def _compute_log_odds(logits: FloatArray, index: int) -> float:
    return float(logits[index] - np.logaddexp.reduce(np.delete(logits, index)))


def _list_patches(shape: tuple[int, ...]) -> list[tuple[slice, ...]]:
    slices_by_axis = []
    for size, patch_count in zip(shape, _PATCH_GRID, strict=True):
        edges = np.linspace(0, size, patch_count + 1).round().astype(int).tolist()
        slices_by_axis.append([slice(start, stop) for start, stop in pairwise(edges)])
    return list(product(*slices_by_axis))
