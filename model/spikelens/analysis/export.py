"""An analysis as an NPZ file, which NumPy opens without pickle."""

import io
from typing import Any

import numpy as np

from spikelens.analysis.result import Analysis
from spikelens.inference.classifier import Classifier

NPZ_FORMAT = 1


def encode_npz(classifier: Classifier, analysis: Analysis) -> bytes:
    """Serialize every stage of `analysis`, with the name and configuration of `classifier`."""
    arrays: dict[str, Any] = {
        "format": NPZ_FORMAT,
        "stages": [stage.name for stage in analysis.stages],
        "step_ms": [stage.step_ms for stage in analysis.stages],
        "labels": analysis.labels,
        "keyword": analysis.keyword,
        "evidence": analysis.evidence,
        "decibels": analysis.decibels,
        "energy_uj": analysis.energy.network_uj,
        "model": classifier.name,
        "network": classifier.metadata.network.model_dump_json(),
        "delays": any(module.weights.delay.any() for module in classifier.modules),
    }
    for stage in analysis.stages:
        arrays[stage.name] = stage.values
        if stage.voltage is not None:
            arrays[f"{stage.name}_voltage"] = stage.voltage
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
