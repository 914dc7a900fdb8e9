"""The study's results, and each of its variants on the visitor's sound."""

import re

from spikelens_app.experiments.study import (
    Variant,
    build_difference_figure,
    build_tradeoff_figure,
    format_estimate,
    format_headline,
)
from spikelens_app.lessons.drawing import format_number
from spikelens_app.lessons.study_results import (
    FEATURED_NAME,
    compute_paper_difference,
    get_variant,
    read_study,
)
from spikelens_app.views.analysis import serialize_prediction
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.lesson import analyze_with_model
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest, Request


@register_view("study")
def serialize_study(catalog: ModelCatalog, request: Request) -> Json:
    study, featured = read_study(), get_variant(FEATURED_NAME)
    difference = featured["difference"]
    return {
        "headline": format_headline(featured),
        "featured": {
            "title": featured["title"],
            "energy": format_estimate(difference["energy_percent"], 0, signed=True),
            "accuracy": format_estimate(difference["accuracy"], 1, signed=True),
            "paper": format_number(compute_paper_difference(FEATURED_NAME), 2, signed=True),
        },
        "conclusion": re.sub(r"-(?=\d)", "−", study["conclusion"]),
        "method": study["method"],
        "figures": [
            build_tradeoff_figure(study["variants"]),
            build_difference_figure(study["variants"]),
        ],
        "rows": [_format_row(row) for row in (*study["variants"], *study["references"])],
    }


@register_view("study_variants")
def serialize_study_variants(catalog: ModelCatalog, request: AnalysisRequest) -> list[Json]:
    outcomes = []
    for variant in read_study()["variants"]:
        analysis = analyze_with_model(catalog, request, variant["name"])
        names = {"name": variant["name"], "title": variant["title"]}
        energy = {"energy_uj": analysis.energy.network_uj}
        outcomes.append(names | energy | serialize_prediction(analysis))
    return outcomes


def _format_row(variant: Variant) -> list[str]:
    return [
        variant["title"],
        format_estimate(variant["accuracy"], 2),
        format_estimate(variant["energy_uj"], 2),
        format_number(variant["spikes"]["mean"]),
        format_number(variant["paper_accuracy"], 2),
    ]
