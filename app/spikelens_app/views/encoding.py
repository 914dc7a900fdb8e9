"""JSON for what views return: plain data, NumPy values, request models and figures."""

import base64
import json
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from spikelens.analysis.figures.spec import Cells

type Json = dict[str, Any]

_ARRAY_DECIMALS = 4


def encode_base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")


def encode_raster(values: NDArray[Any]) -> str:
    """Encode (steps, neurons) as base64, one byte per cell, neuron after neuron."""
    return encode_base64(values.astype(np.uint8, copy=False).T.tobytes())


def encode_json(value: Any) -> bytes:
    return json.dumps(value, default=_convert, separators=(",", ":"), allow_nan=False).encode()


def _convert(value: Any) -> Any:
    if isinstance(value, Cells):
        column_count, row_count = value.values.shape
        size = {"column_count": column_count, "row_count": row_count}
        return vars(value) | size | {"type": "Cells", "values": encode_raster(value.values)}
    if is_dataclass(value):
        return vars(value) | {"type": type(value).__name__}
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value.astype(np.float64).round(_ARRAY_DECIMALS).tolist()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"A view returned a {type(value).__name__}, which has no JSON form.")
