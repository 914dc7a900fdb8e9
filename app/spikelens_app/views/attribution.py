"""Why this word: the spikes' votes, and the sound that mattered."""

import numpy as np

from spikelens.analysis.attribution import Votes, attribute_keyword, compute_votes
from spikelens.analysis.figures.attribution import (
    build_importance_figure,
    build_vote_figure,
    describe_top_patch,
)
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest


@register_view("votes")
def serialize_votes(catalog: ModelCatalog, request: AnalysisRequest) -> Json:
    run = catalog.run(request)
    votes = compute_votes(run.classifier, run.analysis)
    order = catalog.get_neuron_order(request.model.name)
    return {
        "tallies": [_serialize_tally(votes, label) for label in votes.logits],
        "figure": build_vote_figure(run.analysis, votes, order),
    }


@register_view("importance", cost="heavy")
def serialize_importance(catalog: ModelCatalog, request: AnalysisRequest) -> Json:
    run = catalog.run(request)
    attribution = attribute_keyword(run.classifier, run.analysis)
    band_hz = run.classifier.encoder.band_hz
    return {
        "supporting_regions": [
            (patch.steps.start, patch.steps.stop, patch.bands.start, patch.bands.stop)
            for patch in attribution.patches
            if patch.importance > 0
        ],
        "text": describe_top_patch(run.analysis, attribution, band_hz),
        "figure": build_importance_figure(run.analysis, attribution, band_hz),
    }


def _serialize_tally(votes: Votes, label: str) -> Json:
    values = votes.spikes[label].astype(np.float64)
    return {
        "label": label,
        "positive": values[values > 0].sum(),
        "negative": values[values < 0].sum(),
        "offset": votes.offsets[label],
        "logit": votes.logits[label],
    }
