"""Keyword spotting with a spiking network whose every stage can be inspected.

`spikelens.nn` defines the network in torch. It and `from_torch` need the `torch` extra.
"""

from importlib import import_module
from typing import Any

from spikelens.analysis.attribution import attribute_keyword
from spikelens.analysis.energy import Energy
from spikelens.analysis.explanation import explain
from spikelens.analysis.result import Analysis, Stage, Word
from spikelens.errors import SpikeLensError
from spikelens.frontend.samples import Limits
from spikelens.inference.classifier import Classifier, load
from spikelens.inference.listener import Listener
from spikelens.temporal import nar, pool, tr

__version__ = "0.2.0"
__all__ = [
    "Analysis",
    "Classifier",
    "Energy",
    "Limits",
    "Listener",
    "SpikeLensError",
    "Stage",
    "Word",
    "attribute_keyword",
    "explain",
    "from_torch",
    "load",
    "nar",
    "pool",
    "tr",
]


def from_torch(network: Any) -> Classifier:
    """Convert a network from `Classifier.to_torch` back to a model, after training it."""
    return import_module("spikelens.nn").from_torch(network)


def __getattr__(name: str) -> Any:
    """Import `spikelens.nn`, and with it torch, on first use."""
    if name != "nn":
        raise AttributeError(f"module 'spikelens' has no attribute {name!r}")
    return import_module("spikelens.nn")
