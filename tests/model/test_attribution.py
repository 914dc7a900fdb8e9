from dataclasses import replace

import numpy as np
import pytest

from spikelens import Classifier, attribute_keyword
from spikelens.analysis.attribution import compute_votes
from spikelens.examples import example_path
from spikelens.weights import ModuleWeights


def with_linear_readout(model):
    weight = model.modules[-1].weights.to_dense(model.modules[-1].config)[0].sum(2, keepdims=True)
    modules = (*model.checkpoint.modules[:-1], ModuleWeights.from_dense(weight, 0 * weight))
    network = model.metadata.network.model_copy(update={"readout": "linear"})
    metadata = model.metadata.model_copy(update={"network": network})
    return Classifier.from_checkpoint(replace(model.checkpoint, metadata=metadata, modules=modules))


@pytest.mark.parametrize("readout", ["delayed", "linear"])
@pytest.mark.parametrize("name", ["stop", "banana", "silence"])
def test_votes_add_up_to_the_logits(model, readout, name):
    model = with_linear_readout(model) if readout == "linear" else model
    analysis = model.analyze(example_path(name))
    votes = compute_votes(model, analysis)
    totals = {label: votes.spikes[label].sum() + votes.offsets[label] for label in votes.logits}
    assert totals == pytest.approx(votes.logits, abs=1e-3)
    probabilities = analysis.probabilities
    log_ratio = np.log(probabilities[votes.keyword] / probabilities[votes.runner_up])
    assert totals[votes.keyword] - totals[votes.runner_up] == pytest.approx(log_ratio, abs=1e-3)
    assert not votes.spikes[votes.keyword][analysis.stage("tr2").values == 0].any()


def test_important_patches_change_the_answer_far_more_often_than_random_ones(model):
    rng = np.random.default_rng(0)

    def changes_answer(analysis, patches):
        silenced = np.zeros(analysis.decibels.shape, bool)
        for patch in patches:
            silenced[patch.steps, patch.bands] = True
        return model.analyze_segment(analysis.segment, silenced).keyword != analysis.keyword

    important_results, random_results = [], []
    for name in model.keywords:
        analysis = model.analyze(example_path(name))
        patches = attribute_keyword(model, analysis).patches  # All of them hold input spikes.
        important_results.append(changes_answer(analysis, patches[:6]))
        for _ in range(4):
            random_results.append(changes_answer(analysis, rng.choice(patches, 6, replace=False)))
    assert np.mean(important_results) >= 0.75
    assert np.mean(random_results) <= np.mean(important_results) / 3


def test_silence_has_no_important_patch(model):
    attribution = attribute_keyword(model, model.analyze(example_path("silence")))
    assert attribution.patches == ()
    assert not attribution.importance.any()
