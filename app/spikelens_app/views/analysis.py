"""One run as the map and the detail panel need it. Pointing and playback need nothing more."""

from dataclasses import replace

import numpy as np

from spikelens.analysis.energy import Energy
from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.energy import build_energy_figure
from spikelens.analysis.figures.sound import build_sound_figure
from spikelens.analysis.figures.spec import Cells, Figure
from spikelens.analysis.figures.stages import build_network_figure, build_stage_figure
from spikelens.analysis.result import Analysis, Word
from spikelens.frontend.samples import encode_wav
from spikelens_app.views.catalog import ModelCatalog, Run
from spikelens_app.views.encoding import Json, encode_base64, encode_raster
from spikelens_app.views.registry import register_view
from spikelens_app.views.requests import AnalysisRequest
from spikelens_app.views.stages import serialize_stage

CONFIDENCE_THRESHOLD = 0.6  # Below it, the page says that the network is not sure.
_DECIBEL_RESOLUTION = 0.5
_NO_VALUES = np.zeros((0, 0), np.uint8)


@register_view("analysis")
def serialize_analysis(catalog: ModelCatalog, request: AnalysisRequest) -> Json:
    run = catalog.run(request)
    analysis, classifier = run.analysis, run.classifier
    order = catalog.get_neuron_order(request.model.name)
    figures = [
        build_network_figure(analysis, order),
        build_sound_figure(analysis, classifier.encoder.band_hz),
        build_energy_figure(analysis.energy),
        *(build_stage_figure(analysis, stage.name, order) for stage in analysis.stages),
    ]
    return serialize_prediction(analysis) | {
        "near_miss": analysis.near_miss,
        "model_title": catalog.titles[request.model.name],
        "keywords": classifier.keywords,
        "ranked": sorted(analysis.probabilities.items(), key=lambda item: -item[1]),
        "evidence": list(zip(classifier.labels, analysis.evidence.T, strict=True)),
        "energy": _serialize_energy(analysis.energy),
        "junctions": classifier.metadata.network.junctions,
        "front_end": _serialize_front_end(run),
        "neuron_order": order,
        "stages": [serialize_stage(analysis, stage, order) for stage in analysis.stages[:-1]],
        "readout_step_ms": analysis.stages[-1].step_ms,
        "figures": {figure.name: _remove_stage_values(figure) for figure in figures},
        "wav": encode_base64(encode_wav(analysis.segment.window)),
    }


def serialize_prediction(result: Analysis | Word) -> Json:
    return {
        "keyword": result.keyword,
        "confidence": result.confidence,
        "sure": result.confidence >= CONFIDENCE_THRESHOLD,
    }


def _serialize_energy(energy: Energy) -> Json:
    return {
        "accumulate_pj": energy.accumulate_pj,
        "multiply_pj": energy.multiply_pj,
        "network_uj": energy.network_uj,
        "front_end_uj": energy.front_end_uj,
        "front_end_operations": energy.front_end_operations,
        "modules": [
            vars(counts)
            | {"label": format_stage_label(counts.name), "energy_uj": energy.module_uj(counts)}
            for counts in energy.modules
        ],
    }


def _serialize_front_end(run: Run) -> Json:
    encoder = run.classifier.encoder
    attenuation = np.minimum(-run.analysis.decibels / _DECIBEL_RESOLUTION, 255).round()
    return {
        "band_hz": encoder.band_hz.round(),
        "thresholds_db": encoder.thresholds_db.ravel(),
        "attenuation": encode_raster(attenuation),
        "attenuation_unit_db": _DECIBEL_RESOLUTION,
    }


def _remove_stage_values(figure: Figure) -> Figure:
    """Most rasters are in several figures. The page fills them in from the list of stages."""
    panels = [
        replace(
            panel,
            layers=[
                replace(layer, values=_NO_VALUES)
                if isinstance(layer, Cells) and layer.stage
                else layer
                for layer in panel.layers
            ],
        )
        for panel in figure.panels
    ]
    return replace(figure, panels=panels)
