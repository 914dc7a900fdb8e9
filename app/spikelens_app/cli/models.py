"""`spikelens models`: list the pretrained models."""

import json

import spikelens
from spikelens.checkpoint import DEFAULT_MODEL, get_pretrained_path, list_pretrained_models
from spikelens_app.cli.options import JsonOption


def run_models(as_json: JsonOption = False) -> None:
    """List the pretrained models."""
    for name in list_pretrained_models():
        classifier = spikelens.load(get_pretrained_path(name))
        metadata = classifier.metadata
        entry = {
            "name": name,
            "default": name == DEFAULT_MODEL,
            "title": metadata.title,
            "parameters": classifier.parameter_count,
            "labels": metadata.labels,
            "scores": metadata.scores,
        }
        text = (
            f"{name:12} {metadata.title:24} {classifier.parameter_count / 1e6:.2f} M parameters, "
            f"{metadata.scores['validation']:.1%} on validation clips"
        )
        print(json.dumps(entry) if as_json else text)
