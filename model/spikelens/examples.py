"""The example clips that ship with the package."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.inference.classifier import Classifier
from spikelens_assets import EXAMPLES


@cache
def get_examples() -> dict[str, dict[str, str]]:
    """Return each clip's entry in the index, by name."""
    return tomllib.loads((EXAMPLES / "index.toml").read_text("utf-8"))


def example_path(name: str) -> Path:
    if name not in get_examples():
        names = ", ".join(get_examples())
        raise SpikeLensError(f"There is no example {name!r}; name one of: {names}.")
    return EXAMPLES / f"{name}.flac"


def encode_examples(classifier: Classifier, count: int) -> FloatArray:
    """Return the spoken examples' input spikes, repeated to make (steps, count, inputs)."""
    paths = [example_path(name) for name, entry in get_examples().items() if "voice" in entry]
    return classifier.encode_batch(paths)[:, np.arange(count) % len(paths)]
