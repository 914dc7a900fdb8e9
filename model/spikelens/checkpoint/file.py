"""Reading and writing checkpoint files, and finding the pretrained ones."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from spikelens.arrays import FloatArray
from spikelens.checkpoint.migration import migrate_format_1
from spikelens.checkpoint.schema import (
    FORMAT,
    CheckpointMetadata,
    FeatureStatistics,
    Tensors,
    validate_tensors,
)
from spikelens.errors import SpikeLensError
from spikelens.files import write_atomically
from spikelens.settings import format_validation_error
from spikelens.weights import ModuleWeights
from spikelens_assets import MODELS

DEFAULT_MODEL = "default"
_METADATA_KEY = "spikelens"


@dataclass(frozen=True, eq=False, repr=False)
class Checkpoint:
    """Everything that a model file holds."""

    name: str
    metadata: CheckpointMetadata
    filters: FloatArray  # (bands, FFT_BIN_COUNT): the mel filters.
    modules: tuple[ModuleWeights, ...]  # The readout is last.
    statistics: FeatureStatistics | None = None  # Needed to teach a word.

    def to_bytes(self) -> bytes:
        """Serialize in the current format. A model that could not be read back is refused."""
        tensors = {"filters": self.filters}
        for index, module in enumerate(self.modules):
            tensors |= _add_prefix(str(index), module)
        if self.statistics:
            tensors |= _add_prefix("statistics", self.statistics)
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        try:
            metadata_json = self.metadata.model_dump_json()
            validate_tensors(CheckpointMetadata.model_validate_json(metadata_json), tensors)
        except ValueError as error:
            reason = format_validation_error(error)
            raise SpikeLensError(f"The model cannot be saved ({reason}).") from error
        return save(tensors, {_METADATA_KEY: metadata_json})

    def write(self, path: Path, *, overwrite: bool = True) -> None:
        write_atomically(path, self.to_bytes(), overwrite=overwrite)


def list_pretrained_models() -> list[str]:
    """Return the names of the models in the package, the default first."""
    names = [path.stem for path in MODELS.glob("*.safetensors")]
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, name))


def get_pretrained_path(name: str) -> Path:
    return MODELS / f"{name}.safetensors"


def read_checkpoint(model: str | os.PathLike[str] | None = None) -> Checkpoint:
    """Open a pretrained model by name, or a file of any released format. None is the default."""
    path = _resolve_path(model)
    try:
        with safe_open(path, "numpy") as file:
            fields = _parse_metadata(file.metadata() or {})
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if fields["format"] == 1:
            metadata, tensors = migrate_format_1(fields, tensors)
        else:
            metadata = CheckpointMetadata.model_validate(fields)
        validate_tensors(metadata, tensors)
    # safetensors raises TypeError or AttributeError for a dtype that NumPy lacks.
    except (SafetensorError, OSError, ValueError, TypeError, AttributeError) as error:
        reason = format_validation_error(error) if isinstance(error, ValueError) else error
        raise SpikeLensError(
            f"{path.name!r} is damaged or is not a SpikeLens model ({reason})."
        ) from error

    module_count = len(metadata.list_modules())
    modules = tuple(ModuleWeights(**_select_prefix(str(i), tensors)) for i in range(module_count))
    statistics_tensors = _select_prefix("statistics", tensors)
    statistics = FeatureStatistics(**statistics_tensors) if statistics_tensors else None
    return Checkpoint(path.stem, metadata, tensors["filters"], modules, statistics)


def _resolve_path(model: str | os.PathLike[str] | None) -> Path:
    if model is None:
        return get_pretrained_path(DEFAULT_MODEL)
    path, names = Path(model), list_pretrained_models()
    if model not in names:
        if not path.is_file():
            raise SpikeLensError(
                f"There is no model {str(model)!r}; name a file or one of: {', '.join(names)}."
            )
        return path
    if path.is_file():
        raise SpikeLensError(
            f"{model!r} is both a pretrained model and a file in this directory; "
            f"write ./{model} for the file, or rename it to use the pretrained model."
        )
    return get_pretrained_path(str(model))


def _parse_metadata(header: dict[str, str]) -> dict[str, Any]:
    fields = json.loads(header.get(_METADATA_KEY, "null"))
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        raise ValueError("it has no SpikeLens metadata")
    if fields["format"] > FORMAT:
        raise SpikeLensError(
            f"The model is in format {fields['format']}, newer than the format {FORMAT} that this "
            "version reads; upgrade SpikeLens."
        )
    return fields


def _add_prefix(prefix: str, group: ModuleWeights | FeatureStatistics) -> Tensors:
    return {f"{prefix}.{name}": array for name, array in vars(group).items() if array is not None}


def _select_prefix(prefix: str, tensors: Tensors) -> dict[str, Any]:
    return {
        name.removeprefix(f"{prefix}."): tensor
        for name, tensor in tensors.items()
        if name.startswith(f"{prefix}.")
    }
