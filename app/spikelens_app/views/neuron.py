"""One neuron: the causes of its voltage, or for an input neuron the level of its band."""

from spikelens.analysis.explanation import explain
from spikelens.analysis.figures.neuron import (
    build_delay_figure,
    build_synapse_figure,
    build_voltage_figure,
)
from spikelens.analysis.figures.sound import build_band_figure
from spikelens.errors import SpikeLensError
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest, Index, Name

_LISTED_ARRIVAL_COUNT = 6


class BandRequest(AnalysisRequest):
    neuron: Index


class NeuronRequest(AnalysisRequest):
    stage: Name
    neuron: Index
    step: Index


@register_view("band")
def serialize_band(catalog: ModelCatalog, request: BandRequest) -> Json:
    run = catalog.run(request)
    if request.neuron >= run.classifier.metadata.front_end.input_size:
        raise SpikeLensError(f"The input has no neuron {request.neuron}.")
    return {"figure": build_band_figure(run.analysis, run.classifier.encoder, request.neuron)}


@register_view("neuron")
def serialize_neuron(catalog: ModelCatalog, request: NeuronRequest) -> Json:
    run = catalog.run(request)
    neuron, step = request.neuron, request.step
    explanation = explain(run.classifier, run.analysis, request.stage, neuron, step)
    stage, module = run.analysis.stage(request.stage), run.classifier.get_module(request.stage)
    arrivals = explanation.arrivals[:_LISTED_ARRIVAL_COUNT]
    other_arrivals = explanation.arrivals[_LISTED_ARRIVAL_COUNT:]
    return {
        "arrivals": arrivals,
        "other_count": len(other_arrivals),
        "other_amount": sum(arrival.amount for arrival in other_arrivals),
        "offset": explanation.offset,
        "resets": explanation.resets,
        "voltage_figure": build_voltage_figure(module, stage, neuron, step, arrivals),
        "synapse_figure": build_synapse_figure(module, stage, neuron),
        "delay_figure": build_delay_figure(module, stage),
    }
