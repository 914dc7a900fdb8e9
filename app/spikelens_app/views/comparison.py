"""Two sounds through one model, or one sound through two models."""

from spikelens_app.experiments.comparison import build_model_comparison, build_word_comparison
from spikelens_app.views.analysis import serialize_analysis
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest, Name, Request, SegmentPayload


class ComparisonRequest(Request):
    first: AnalysisRequest
    second: AnalysisRequest


@register_view("comparison")
def serialize_comparison(catalog: ModelCatalog, request: ComparisonRequest) -> Json:
    requests = (request.first, request.second)
    first, second = (catalog.run(each).analysis for each in requests)
    orders = [catalog.get_neuron_order(each.model.name) for each in requests]
    sounds = [(each.example, each.segment) for each in requests]
    if request.first.model == request.second.model:
        labels = _label_sounds(sounds)
        figure = build_word_comparison((first, second), labels, orders[0])
    else:
        labels = [
            catalog.titles[each.model.name] + (" (changed)" if each.model.overrides else "")
            for each in requests
        ]
        figure = build_model_comparison((first, second), labels, orders)
    second_view = serialize_analysis(catalog, request.second)
    return {"figure": figure, "second": second_view, "second_label": labels[1]}


def _label_sounds(sounds: list[tuple[Name | None, SegmentPayload | None]]) -> list[str]:
    recording_labels = ("your recording", "the kept recording")
    return [
        f"“{example}”" if example else label
        for (example, _), label in zip(sounds, recording_labels, strict=True)
    ]
