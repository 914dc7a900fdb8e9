"""The model file: safetensors, with versioned metadata that describes how to use it."""

from spikelens.checkpoint.file import (
    DEFAULT_MODEL,
    Checkpoint,
    get_pretrained_path,
    list_pretrained_models,
    read_checkpoint,
)
from spikelens.checkpoint.schema import FORMAT, CheckpointMetadata, FeatureStatistics

__all__ = [
    "DEFAULT_MODEL",
    "FORMAT",
    "Checkpoint",
    "CheckpointMetadata",
    "FeatureStatistics",
    "get_pretrained_path",
    "list_pretrained_models",
    "read_checkpoint",
]
