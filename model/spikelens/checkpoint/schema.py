"""What a checkpoint of the current format holds, and the validation of its tensors."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from spikelens.arrays import FloatArray
from spikelens.frontend.encoder import FrontEndConfig
from spikelens.frontend.spectrum import FFT_BIN_COUNT
from spikelens.network import ModuleConfig, NetworkConfig
from spikelens.settings import Settings

FORMAT = 2
MAX_LABEL_COUNT = 1000
MAX_OFFSET = 1000
Tensors = dict[str, NDArray[Any]]
Layout = dict[str, tuple[type, tuple[int, ...]]]  # Each tensor's dtype and shape.
_MAX_MAGNITUDE = 1e9


class CheckpointMetadata(Settings):
    """The JSON that is stored beside the tensors."""

    format: int = FORMAT
    title: str = ""
    labels: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        min_length=2, max_length=MAX_LABEL_COUNT
    )
    front_end: FrontEndConfig
    network: NetworkConfig
    temperature: float = Field(1, ge=1e-3, le=1e3)  # Divides the scores.
    offsets: dict[str, Annotated[float, Field(ge=-MAX_OFFSET, le=MAX_OFFSET)]] = Field(
        default_factory=dict
    )
    scores: dict[str, float] = Field(default_factory=dict)  # Accuracy, by split.
    recipe: dict[str, Any] = Field(default_factory=dict)
    clip_count: int | None = Field(None, ge=0)  # Augmented clips seen in training, if recorded.

    @property
    def logit_offsets(self) -> FloatArray:
        """`offsets` in the order of `labels`."""
        return np.array([self.offsets.get(label, 0) for label in self.labels], np.float32)

    def compute_logits(self, scores: FloatArray, progress: FloatArray | float = 1) -> FloatArray:
        """Calibrate `scores` that were summed over the fraction `progress` of the steps."""
        return scores / np.float32(self.temperature) + self.logit_offsets * progress

    def list_modules(self) -> list[ModuleConfig]:
        return self.network.list_modules(self.front_end.input_size, len(self.labels))


@dataclass(frozen=True, eq=False)
class FeatureStatistics:
    """Statistics of the spike counts that reach the readout, over ordinary speech."""

    mean: FloatArray  # (width,)
    covariance: FloatArray  # (width, width)
    class_means: FloatArray  # (classes, width); a row of zeros for a class with no clips.


def validate_tensors(metadata: CheckpointMetadata, tensors: Tensors) -> None:
    """Raise `ValueError` unless `tensors` are exactly those that `metadata` describes."""
    validate_layout(tensors, _build_layout(metadata, tensors))
    for name, tensor in tensors.items():
        if tensor.dtype.kind != "f":
            continue
        if not np.abs(tensor, dtype=np.float32).max(initial=0) <= _MAX_MAGNITUDE:
            raise ValueError(f"{name} has values that are not finite")
    if tensors["filters"].min() < 0:
        raise ValueError("filters has negative values")
    for index, config in enumerate(metadata.list_modules()):
        _validate_module(index, config, tensors)


def validate_layout(tensors: Tensors, expected: Layout) -> None:
    """Raise `ValueError` unless `tensors` has the `expected` names, types and shapes."""
    if mismatched_names := tensors.keys() ^ expected.keys():
        raise ValueError(f"the tensor {min(mismatched_names)!r} is missing or unexpected")
    for name, (dtype, shape) in expected.items():
        if tensors[name].shape != shape:
            raise ValueError(f"{name} must have shape {shape}, got {tensors[name].shape}")
        if tensors[name].dtype != dtype:
            raise ValueError(f"{name} must be {np.dtype(dtype)}, got {tensors[name].dtype}")


def _build_layout(metadata: CheckpointMetadata, tensors: Tensors) -> Layout:
    layout: Layout = {"filters": (np.float32, (metadata.front_end.bands, FFT_BIN_COUNT))}
    for index, config in enumerate(metadata.list_modules()):
        synapse_count = int(np.sum(tensors.get(f"{index}.fan_out", 0), dtype=np.int64))
        layout[f"{index}.fan_out"] = (np.uint16, (config.input_size,))
        layout[f"{index}.target"] = (np.uint16, (synapse_count,))
        layout[f"{index}.delay"] = (np.uint8, (synapse_count,))
        layout[f"{index}.weight"] = (np.float16, (synapse_count,))
        if config.spiking:
            layout[f"{index}.norm"] = (np.float32, (4, config.output_size))
    if "statistics.mean" in tensors:
        width = metadata.network.width
        layout["statistics.mean"] = (np.float32, (width,))
        layout["statistics.covariance"] = (np.float32, (width, width))
        layout["statistics.class_means"] = (np.float32, (len(metadata.labels), width))
    return layout


def _validate_module(index: int, config: ModuleConfig, tensors: Tensors) -> None:
    # The event-driven kernel does not check bounds, so these checks keep it memory-safe.
    target, delay = tensors[f"{index}.target"], tensors[f"{index}.delay"]
    if target.max(initial=0) >= config.output_size:
        raise ValueError(f"{index}.target must be below {config.output_size}")
    if delay.max(initial=0) > config.max_delay:
        raise ValueError(f"{index}.delay must be at most {config.max_delay}")
    first_pairs = np.arange(config.input_size) * config.output_size
    pair = np.repeat(first_pairs, tensors[f"{index}.fan_out"]) + target
    if np.bincount(pair).max(initial=0) > config.synapses:
        raise ValueError(f"module {index} has more than {config.synapses} synapses for one pair")
    if config.spiking and tensors[f"{index}.norm"][3].min() < 0:
        raise ValueError(f"{index}.norm has a negative variance")
