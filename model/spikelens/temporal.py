"""Temporal Reconstruction (TR) and Non-Aligned Residuals (NAR), for NumPy arrays and tensors.

Time is dimension `dim`. No result depends on a branch over a tensor's values or length, so each
function composes with autograd, `torch.func`, `torch.compile`, tracing and export.
"""

import sys
from types import ModuleType
from typing import Any, Literal

import numpy as np

from spikelens.errors import SpikeLensError

type Array = Any  # A NumPy array or a torch tensor. The result has the argument's type.


def nar(
    skip: Array, output: Array, dim: int = 0, *, pad: Literal["right", "left"] = "right"
) -> Array:
    """Add a module's input to its longer output: y = D(x) + pad(x).

    The padding is zeros on the right. On the left it moves every skipped spike later, out of
    step with the delays that the module has learned. The sum is never clipped.

    >>> nar(np.array([1, 0]), np.array([1, 1, 1]))
    array([2, 1, 1])
    """
    xp = _get_namespace(skip, output)
    skip, output = _move_time_first(skip, dim), _move_time_first(output, dim)
    _validate_nar_arguments(skip, output, pad)
    counts = skip * 1  # Boolean spikes become integers, so that two of them add up to 2.
    zeros = xp.zeros_like(output[skip.shape[0] :])
    padded = xp.concatenate([counts, zeros] if pad == "right" else [zeros, counts])
    return (output + padded).swapaxes(0, dim)


def tr(x: Array, window: int, hop: int, dim: int = 0) -> Array:
    """Keep the maximum of each window, then the last step if no window reached it.

    Windows overlap when hop < window (TR-o) and are adjacent when hop = window (TR-no).

    >>> tr(np.array([0, 1, 0, 0, 2]), window=2, hop=1)
    array([1, 1, 0, 2])
    >>> tr(np.array([0, 1, 0, 0, 0, 0, 2, 0]), window=3, hop=3)  # The 2 is lost.
    array([1, 0, 0])
    """
    xp = _get_namespace(x)
    x = _move_time_first(x, dim)
    pooled = pool(x, window, hop)
    tail_length = 1 * has_tail(x.shape[0], window, hop)
    tail = x[-1:][:tail_length]
    return xp.concatenate([pooled, tail]).swapaxes(0, dim)


def pool(x: Array, window: int, hop: int, dim: int = 0) -> Array:
    """Max pooling, which is TR without its tail step.

    >>> pool(np.array([0, 1, 0, 0, 0, 0, 2, 0]), window=3, hop=3)
    array([1, 0])
    """
    if window < 1 or hop < 1:
        raise SpikeLensError(f"window and hop must be at least 1, got {window} and {hop}.")
    xp = _get_namespace(x)
    x = _move_time_first(x, dim)
    # Slice i holds step i of every window.
    slices = [x[i : (i + 1 - window) or None : hop] for i in range(window)]
    return xp.amax(xp.stack(slices), 0).swapaxes(0, dim)


def has_tail(step_count: int, window: int, hop: int) -> bool:
    """Return whether the last whole window ends before the last step."""
    remainder = (step_count - window) % hop
    return (step_count > 0) & ((step_count < window) | (remainder > 0))


def list_windows(step_count: int, window: int, hop: int, *, tail: bool = True) -> list[range]:
    """Return the input steps of each output step of `tr`, or of `pool` if `tail` is false.

    >>> list_windows(8, window=3, hop=3)
    [range(0, 3), range(3, 6), range(7, 8)]
    """
    windows = [range(start, start + window) for start in range(0, step_count - window + 1, hop)]
    if tail and has_tail(step_count, window, hop):
        windows.append(range(step_count - 1, step_count))
    return windows


def _get_namespace(*arrays: Array) -> ModuleType:
    """Return numpy or torch. A caller that has a tensor has already imported torch."""
    if all(isinstance(array, np.ndarray) for array in arrays):
        return np
    if all(hasattr(array, "__torch_function__") for array in arrays):
        return sys.modules["torch"]
    type_names = " and ".join(type(array).__name__ for array in arrays)
    raise SpikeLensError(f"Spikes must be all NumPy arrays or all tensors, got {type_names}.")


def _has_static_shape(x: Array) -> bool:
    """An FX proxy has no shape to validate."""
    return isinstance(x.shape, tuple)


def _move_time_first(x: Array, dim: int) -> Array:
    if _has_static_shape(x) and not -x.ndim <= dim < x.ndim:
        raise SpikeLensError(f"dim={dim} is out of range for spikes with {x.ndim} dimensions.")
    return x.swapaxes(0, dim)


def _validate_nar_arguments(skip: Array, output: Array, pad: str) -> None:
    if pad not in ("right", "left"):
        raise SpikeLensError(f'pad must be "right" or "left", got {pad!r}.')
    if not _has_static_shape(skip):
        return
    if skip.shape[0] > output.shape[0] or skip.shape[1:] != output.shape[1:]:
        raise SpikeLensError(
            "skip must have the neurons of output and no more steps; with time first, the shapes "
            f"are {tuple(skip.shape)} and {tuple(output.shape)}."
        )
