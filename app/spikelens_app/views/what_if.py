"""An altered network beside the trained one: on the visitor's sound, and on every example clip."""

from functools import lru_cache

from spikelens.examples import get_examples
from spikelens.inference.classifier import Classifier
from spikelens.labels import SILENCE, UNKNOWN
from spikelens_app.experiments.comparison import build_model_comparison
from spikelens_app.views.catalog import ModelCatalog, read_example
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest, ModelDescription

_CACHED_MODEL_COUNT = 64  # A class tries the same few changes.
_LABELS = ("As trained", "Changed")


@register_view("what_if")
def serialize_what_if(catalog: ModelCatalog, request: AnalysisRequest) -> Json:
    trained = catalog.run(request.model_copy(update={"model": _remove_overrides(request.model)}))
    analyses = [trained.analysis]
    if request.model.overrides:
        analyses.append(catalog.run(request).analysis)
    orders = [catalog.get_neuron_order(request.model.name)] * len(analyses)
    return {
        "junctions": trained.classifier.metadata.network.junctions,
        "figure": build_model_comparison(analyses, _LABELS[: len(analyses)], orders),
    }


@register_view("example_results", cost="heavy")
def serialize_example_results(catalog: ModelCatalog, request: ModelDescription) -> Json:
    results = _classify_examples(catalog, request)
    trained_results = _classify_examples(catalog, _remove_overrides(request))
    return {
        "results": results,
        "correct_count": sum(result["is_correct"] for result in results),
        "trained_correct_count": sum(result["is_correct"] for result in trained_results),
    }


def _remove_overrides(model: ModelDescription) -> ModelDescription:
    return model.model_copy(update={"overrides": None})


def _classify_examples(catalog: ModelCatalog, model: ModelDescription) -> list[Json]:
    # Taught words are a visitor's own, so results that depend on them are not cached.
    compute_results = _compute_results.__wrapped__ if model.taught_words else _compute_results
    return compute_results(catalog, model)


@lru_cache(maxsize=_CACHED_MODEL_COUNT)
def _compute_results(catalog: ModelCatalog, model: ModelDescription) -> list[Json]:
    classifier = catalog.get_classifier(model)
    results = []
    for name in get_examples():
        keyword = classifier.analyze_segment(read_example(name).segments[0]).keyword
        is_correct = keyword == _get_true_label(classifier, name)
        results.append({"example": name, "keyword": keyword, "is_correct": is_correct})
    return results


def _get_true_label(classifier: Classifier, example_name: str) -> str:
    if "voice" not in get_examples()[example_name]:
        return SILENCE
    return example_name if example_name in classifier.keywords else UNKNOWN
