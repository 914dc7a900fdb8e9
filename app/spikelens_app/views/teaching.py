"""Teaching a word. The page keeps each taught word, and sends it back with every request."""

import hashlib
from functools import cache

from pydantic import Field

from spikelens.errors import SpikeLensError
from spikelens.inference.classifier import Classifier
from spikelens.inference.enrollment import TakeError, get_statistics, validate_word
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import Download, register_view
from spikelens_app.views.requests import (
    MAX_TAUGHT_WORDS,
    ModelDescription,
    Name,
    Request,
    SegmentPayload,
    TaughtWordPayload,
)


class ModelRequest(Request):
    model: ModelDescription


class NewWordRequest(ModelRequest):
    word: Name


class FitWordRequest(NewWordRequest):
    takes: tuple[SegmentPayload, ...] = Field(max_length=8)


class StoredWord(Request):
    """A taught word, with the name and the fingerprint of the model that it was fitted to."""

    model_name: Name
    fingerprint: Name
    taught_word: TaughtWordPayload


class StoredWordsRequest(Request):
    stored_words: tuple[StoredWord, ...] = Field(max_length=256)


@register_view("new_word")
def check_new_word(catalog: ModelCatalog, request: NewWordRequest) -> Json:
    """Give the reason why `word` cannot be taught, before the visitor records any take."""
    try:
        _get_teachable_classifier(catalog, request)
    except SpikeLensError as error:
        return {"refusal": str(error)}
    return {"refusal": None}


@register_view("fit_word")
def fit_word(catalog: ModelCatalog, request: FitWordRequest) -> Json:
    """Return a `StoredWord`, or a refusal and the index of the take, if one is its cause."""
    takes = [take.to_segment() for take in request.takes]
    try:
        taught_word = _get_teachable_classifier(catalog, request).fit_word(request.word, takes)
    except SpikeLensError as error:
        take_index = error.take_index if isinstance(error, TakeError) else None
        return {"refusal": str(error), "take_index": take_index}
    stored_word = StoredWord(
        model_name=request.model.name,
        fingerprint=_compute_fingerprint(catalog, request.model.name),
        taught_word=TaughtWordPayload.from_taught_word(taught_word),
    )
    return {"refusal": None, "stored_word": stored_word}


@register_view("stored_words")
def check_stored_words(catalog: ModelCatalog, request: StoredWordsRequest) -> list[bool]:
    """Return whether each word still fits its model, whose weights an upgrade may have changed."""
    classifiers: dict[str, Classifier] = {}
    word_counts = dict.fromkeys(catalog.titles, 0)

    def add_word(stored_word: StoredWord) -> bool:
        name = stored_word.model_name
        try:
            is_same_model = stored_word.fingerprint == _compute_fingerprint(catalog, name)
            if not is_same_model or word_counts[name] == MAX_TAUGHT_WORDS:
                return False
            classifier = classifiers.get(name) or catalog.get_classifier(
                ModelDescription(name=name)
            )
            classifiers[name] = classifier.with_taught_words(
                [stored_word.taught_word.to_taught_word()]
            )
        except SpikeLensError:
            return False
        word_counts[name] += 1
        return True

    return [add_word(stored_word) for stored_word in request.stored_words]


@register_view("checkpoint", cost="heavy")
def export_checkpoint(catalog: ModelCatalog, request: ModelRequest) -> Download:
    checkpoint = catalog.get_classifier(request.model).checkpoint
    return Download(checkpoint.to_bytes(), "application/octet-stream")


def _get_teachable_classifier(catalog: ModelCatalog, request: NewWordRequest) -> Classifier:
    if len(request.model.taught_words) == MAX_TAUGHT_WORDS:
        raise SpikeLensError(f"The page holds {MAX_TAUGHT_WORDS} taught words; forget one first.")
    classifier = catalog.get_classifier(request.model)
    get_statistics(classifier)
    validate_word(request.word, classifier.labels)
    return classifier


@cache
def _compute_fingerprint(catalog: ModelCatalog, model_name: str) -> str:
    digest = hashlib.sha256()
    for module in catalog.get_classifier(ModelDescription(name=model_name)).checkpoint.modules:
        digest.update(module.weight.tobytes())
    return digest.hexdigest()
