"""The study's results, as `spikelens study` wrote them."""

import json
from functools import cache
from typing import Any

from spikelens_assets import STUDY

BASELINE_NAME = "baseline"
FEATURED_NAME = "nar-tr-no"  # The paper's best variant on Speech Commands.


@cache
def read_study() -> dict[str, Any]:
    return json.loads(STUDY.read_text("utf-8"))


def get_variant(name: str) -> dict[str, Any]:
    return next(variant for variant in read_study()["variants"] if variant["name"] == name)


def list_seed_values(name: str, metric: str) -> list[float]:
    """Return `metric` for each training run of the variant `name`."""
    return [run[metric] for run in read_study()["runs"] if run["name"] == name]


def compute_paper_difference(name: str) -> float:
    """Return the accuracy that the paper reports for `name`, less that of its baseline."""
    return get_variant(name)["paper_accuracy"] - get_variant(BASELINE_NAME)["paper_accuracy"]
