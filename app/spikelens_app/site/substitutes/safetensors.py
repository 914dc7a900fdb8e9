"""The part of `safetensors` that checkpoints use. It reads only files that the builder checked.

A file is the length of a JSON header as 8 bytes, the header, and then each tensor's bytes.
"""

import json
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LENGTH_BYTES = 8
_METADATA_KEY = "__metadata__"


class SafetensorError(Exception):
    pass


class _Reader:
    def __init__(self, content: bytes) -> None:
        header_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "little")
        self._header = json.loads(content[_LENGTH_BYTES:header_end])
        self._data = memoryview(content)[header_end:]

    def metadata(self) -> dict[str, str]:
        return self._header[_METADATA_KEY]

    def keys(self) -> Iterable[str]:
        return [name for name in self._header if name != _METADATA_KEY]

    def get_tensor(self, name: str) -> NDArray[Any]:
        entry = self._header[name]
        kind, bit_count = entry["dtype"][0].lower(), int(entry["dtype"][1:])  # such as "F16"
        start, end = entry["data_offsets"]
        values = np.frombuffer(self._data[start:end], f"<{kind}{bit_count // 8}")
        return values.reshape(entry["shape"]).copy()


def safe_open(path: Path, framework: str) -> AbstractContextManager[_Reader]:
    return nullcontext(_Reader(path.read_bytes()))


def save(tensors: dict[str, NDArray[Any]], metadata: dict[str, str]) -> bytes:
    header: dict[str, Any] = {_METADATA_KEY: metadata}
    data = bytearray()
    # Wider types come first, so that every tensor is aligned.
    for name, tensor in sorted(tensors.items(), key=lambda item: -item[1].itemsize):
        header[name] = {
            "dtype": f"{tensor.dtype.kind.upper()}{8 * tensor.itemsize}",
            "shape": tensor.shape,
            "data_offsets": (len(data), len(data) + tensor.nbytes),
        }
        data += tensor.tobytes()
    encoded_header = json.dumps(header).encode()
    encoded_header += b" " * (-len(encoded_header) % _LENGTH_BYTES)
    return len(encoded_header).to_bytes(_LENGTH_BYTES, "little") + encoded_header + data
