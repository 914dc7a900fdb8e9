"""What the page needs before its first analysis."""

from dataclasses import asdict

from spikelens.analysis.figures.palette import PALETTE
from spikelens.examples import get_examples
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import MAX_SILENCED_REGIONS, Request

_PREFERRED_EXAMPLE = "stop"
_FALLBACK_EXAMPLE = "noise"  # for a model that knows none of the spoken examples


@register_view("config")
def serialize_config(catalog: ModelCatalog, request: Request) -> Json:
    examples = get_examples()
    candidates = (_PREFERRED_EXAMPLE, *examples)
    known_examples = (name for name in candidates if name in catalog.default.keywords)
    return {
        "default_model": catalog.default_name,
        "default_example": next(known_examples, _FALLBACK_EXAMPLE),
        "models": catalog.titles,
        "examples": examples,
        "limits": asdict(catalog.limits),
        "max_silenced_regions": MAX_SILENCED_REGIONS,
        "colors": {name: color._asdict() for name, color in PALETTE.items()},
    }
