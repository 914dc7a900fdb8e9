"""`spikelens bench`: time inference and training against the strongest alternatives."""

import json

import spikelens
from spikelens.extras import require_extra
from spikelens_app.cli.options import JsonOption, ModelOption
from spikelens_app.cli.output import print_line

_ROW_FORMAT = "{work:28}{ms:9.2f} ms   {baseline:28}{baseline_ms:9.1f} ms {ratio:7.1f}x"


def run_bench(model: ModelOption = None, as_json: JsonOption = False) -> None:
    """Time the network against its dense forms, and against plain DCLS + SpikingJelly."""
    require_extra("torch")
    classifier = spikelens.load(model)
    from spikelens.experiments.benchmarks import run_benchmarks

    if not as_json:
        print_line(f"Median times of the model {classifier.name}")
    for comparison in run_benchmarks(classifier):
        row = {
            "work": comparison.work,
            "baseline": comparison.baseline,
            "ms": comparison.seconds * 1000,
            "baseline_ms": comparison.baseline_seconds * 1000,
            "ratio": comparison.baseline_seconds / comparison.seconds,
        }
        print_line(json.dumps(row) if as_json else _ROW_FORMAT.format(**row))
