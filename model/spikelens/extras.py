"""Checks for the optional dependencies."""

from importlib.util import find_spec

from spikelens.errors import SpikeLensError

_MODULES_BY_EXTRA = {
    "torch": ("torch", "spikingjelly", "DCLS", "h5py", "librosa", "onnx", "onnxruntime"),
    "synthesis": ("transformers", "piper_tts"),
}


def require_extra(extra: str) -> None:
    """Raise `SpikeLensError`, with the install command, unless `extra` is installed."""
    missing_modules = [name for name in _MODULES_BY_EXTRA[extra] if find_spec(name) is None]
    if missing_modules:
        raise SpikeLensError(
            f"This needs the {extra} extra ({missing_modules[0]} is not installed): "
            f'run pip install ".[{extra}]" in the SpikeLens clone.'
        )
