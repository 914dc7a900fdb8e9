"""Pure functions from a request to what the page draws. Importing a module registers its views."""

from spikelens_app.views import (
    analysis,
    attribution,
    comparison,
    config,
    downloads,
    lesson,
    neuron,
    recording,
    sandbox,
    study,
    teaching,
    what_if,
)
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.registry import VIEWS, Download, View

__all__ = [
    "VIEWS",
    "Download",
    "ModelCatalog",
    "View",
    "analysis",
    "attribution",
    "comparison",
    "config",
    "downloads",
    "lesson",
    "neuron",
    "recording",
    "sandbox",
    "study",
    "teaching",
    "what_if",
]
