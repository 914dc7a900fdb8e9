"""Compilation of numerical kernels."""

from collections.abc import Callable
from typing import Any

import numba


def compile_kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile `function` on its first call. The kernel releases the GIL."""
    try:
        return numba.njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # Neither the package nor the home directory is writable.
        return numba.njit(function, nogil=True, **options)
