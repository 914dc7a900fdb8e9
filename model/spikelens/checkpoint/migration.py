"""Conversion of checkpoints in released formats to the current format."""

from typing import Any

import numpy as np

from spikelens.checkpoint.schema import CheckpointMetadata, Layout, Tensors, validate_layout
from spikelens.weights import ModuleWeights

# Format 1 does not store these, because every network had the same values.
_FORMAT_1_NETWORK = {"max_delay": 30, "padding": 15, "readout": "delayed"}


def migrate_format_1(
    fields: dict[str, Any], tensors: Tensors
) -> tuple[CheckpointMetadata, Tensors]:
    """Convert dense (outputs, inputs, synapses) weights and delays to lists of synapses."""
    metadata = CheckpointMetadata.model_validate(fields | {"format": 2})
    network = metadata.network.model_copy(update=_FORMAT_1_NETWORK)
    metadata = metadata.model_copy(update={"network": network})

    migrated = dict(tensors)
    for index, config in enumerate(metadata.list_modules()):
        weight_name, delay_name = f"{index}.weight", f"{index}.delay"
        layout: Layout = {
            weight_name: (np.float16, config.shape),
            delay_name: (np.uint8, config.shape),
        }
        validate_layout({name: tensors[name] for name in layout if name in tensors}, layout)
        weights = ModuleWeights.from_dense(tensors[weight_name], tensors[delay_name])
        for field in ("fan_out", "target", "delay", "weight"):
            migrated[f"{index}.{field}"] = getattr(weights, field)
    return metadata, migrated
