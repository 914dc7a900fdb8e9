"""The first module that Pyodide runs. It installs the substitutes before the library loads."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_SUBSTITUTES = "spikelens_app.site.substitutes"


class _DeferredModule(ModuleType):
    """Imports its target on first use, since the target itself imports the library."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def start_backend(model: str | None = None) -> Any:
    safetensors = import_module(f"{_SUBSTITUTES}.safetensors")
    sys.modules["safetensors"] = sys.modules["safetensors.numpy"] = safetensors
    sys.modules["spikelens.frontend.decoding"] = _DeferredModule(f"{_SUBSTITUTES}.decoding")
    return import_module("spikelens_app.site.backend").Backend(model)
