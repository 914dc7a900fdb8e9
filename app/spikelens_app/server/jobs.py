"""The work behind each request, as picklable functions of a `ModelCatalog`.

Worker processes import this module, so it imports no part of the web stack.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from spikelens import Limits, SpikeLensError
from spikelens.frontend.recording import read_recording
from spikelens_app.views import VIEWS
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import encode_json
from spikelens_app.views.recording import serialize_recording
from spikelens_app.views.registry import Download
from spikelens_app.views.requests import ModelDescription

_WORKER_NICENESS = 5


def respond_to_view(catalog: ModelCatalog, name: str, body: bytes) -> Download:
    return VIEWS[name].respond(catalog, body)


def analyze_upload(
    catalog: ModelCatalog, content: bytes, limits: Limits, *, model: ModelDescription
) -> bytes:
    """Return the JSON that the page needs to show, and to keep, an uploaded recording."""
    classifier = catalog.get_classifier(model)
    recording = read_recording(content, limits=limits)
    return encode_json(serialize_recording(classifier, recording))


def summarize_upload(catalog: ModelCatalog, content: bytes, limits: Limits) -> dict[str, Any]:
    return catalog.default.analyze(content, limits=limits).summarize()


def get_default_name(catalog: ModelCatalog) -> str:
    return catalog.default_name


@dataclass(frozen=True)
class CatalogSource:
    """What a worker process needs to load the same catalog as the server."""

    model: str | None
    limits: Limits
    modified_ns: int | None  # None for a pretrained model

    @classmethod
    def from_model(cls, model: str | None, limits: Limits) -> Self:
        path = Path(model or "")
        return cls(model, limits, path.stat().st_mtime_ns if path.is_file() else None)


def run_in_worker[Result](
    source: CatalogSource, job: Callable[..., Result], *arguments: Any
) -> Result:
    return job(_initialize_worker(source), *arguments)


@cache
def _initialize_worker(source: CatalogSource) -> ModelCatalog:
    if CatalogSource.from_model(source.model, source.limits) != source:
        raise SpikeLensError("The model's file has changed on disk; the server needs a restart.")
    if sys.platform != "win32":
        os.nice(_WORKER_NICENESS)
    return ModelCatalog(source.model, source.limits)
