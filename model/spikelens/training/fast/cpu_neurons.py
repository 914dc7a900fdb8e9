"""Batch norm and LIF neurons in training mode, fused into one compiled loop for each direction.

On a CPU, stepping through time in Python costs more than the synapses do.
"""

import math
from functools import partial
from typing import Any

import numba
import numpy as np
import torch
from numba.extending import overload
from numpy.typing import NDArray
from torch import Tensor

from spikelens.arrays import FloatArray
from spikelens.jit import compile_kernel
from spikelens.network import THRESHOLD
from spikelens.nn.snn_delays import DelayModule
from spikelens.nn.surrogate import ALPHA

Storage = NDArray[Any]  # (steps, batch, neurons): float32, or the bits of bfloat16 as uint16

_compile = partial(compile_kernel, fastmath=True, error_model="numpy")
_ZERO, _ONE, _THRESHOLD = np.float32(0), np.float32(1), np.float32(THRESHOLD)
_SURROGATE_PEAK, _SURROGATE_SCALE = np.float32(ALPHA / 2), np.float32(math.pi / 2 * ALPHA)


def apply_norm_lif(module: DelayModule, current: Tensor) -> Tensor:
    """`module.fire_neurons(current)` in `train()`."""
    return _NormLIF.apply(current, module.norm.weight, module.norm.bias, module)


class _NormLIF(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, current: Tensor, weight: Tensor, bias: Tensor, module: Any) -> Tensor:
        current, norm = current.contiguous(), module.norm
        mean, variance = map(torch.from_numpy, _compute_moments(_view_as_numpy(current)))
        sample_count = current.shape[0] * current.shape[1]
        norm.running_mean.lerp_(mean, norm.momentum)
        norm.running_var.lerp_(variance * sample_count / (sample_count - 1), norm.momentum)
        scale = torch.rsqrt(variance + norm.eps)
        gain = weight * scale
        offset = bias - mean * gain
        ctx.neuron = (gain.numpy(), np.float32(module.leak), module.reset == "hard")
        spikes, margins = torch.empty_like(current), torch.empty_like(current)
        arrays: list[Any] = [_view_as_numpy(x) for x in (current, spikes, margins, offset)]
        _lif_forward(*arrays, *ctx.neuron)
        ctx.save_for_backward(current, margins, mean, scale)
        return spikes

    @staticmethod
    def backward(ctx: Any, grad_spikes: Tensor) -> tuple[Tensor | None, ...]:
        current, margins, mean, scale = ctx.saved_tensors
        grad_current = torch.empty_like(current)
        tensors = (current, margins, grad_spikes.contiguous(), grad_current, mean, scale)
        arrays: list[Any] = [_view_as_numpy(x) for x in tensors]
        grad_weight, grad_bias = _lif_backward(*arrays, *ctx.neuron)
        return grad_current, torch.from_numpy(grad_weight), torch.from_numpy(grad_bias), None


def _view_as_numpy(x: Tensor) -> Storage:
    x = x.detach()
    return (x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).numpy()


def _load_float(element: Any) -> Any:
    """An element as float32. Numba has no bfloat16, which is the upper half of a float32."""


def _cast_to_storage(array: Storage, value: Any) -> Any:
    """A float32 as an element of `array`."""


@overload(_load_float, strict=False)
def _compile_load_float(element: Any) -> Any:
    if element == numba.float32:
        return lambda element: element
    return lambda element: np.uint32(np.uint32(element) << 16).view(np.float32)


@overload(_cast_to_storage, strict=False)
def _compile_cast_to_storage(array: Any, value: Any) -> Any:
    if array.dtype == numba.float32:
        return lambda array, value: value
    return lambda array, value: np.uint16((np.float32(value).view(np.uint32) + 0x8000) >> 16)


@_compile
def _compute_moments(current: Storage) -> tuple[FloatArray, FloatArray]:
    """Each neuron's mean and variance, over steps and batch."""
    step_count, batch_size, neuron_count = current.shape
    totals = np.zeros((2, neuron_count))
    for t in range(step_count):
        sums, squares = np.zeros(neuron_count, np.float32), np.zeros(neuron_count, np.float32)
        for b in range(batch_size):
            for n in range(neuron_count):
                value = _load_float(current[t, b, n])
                sums[n] += value
                squares[n] += value * value
        totals[0] += sums
        totals[1] += squares
    mean = totals[0] / (step_count * batch_size)
    variance = totals[1] / (step_count * batch_size) - mean**2
    return mean.astype(np.float32), np.maximum(variance, 0).astype(np.float32)


@_compile
def _lif_forward(
    current: Storage,
    spikes: Storage,
    margins: Storage,
    offset: FloatArray,
    gain: FloatArray,
    leak: Any,
    hard_reset: bool,
) -> None:
    """Fill `spikes`, and `margins` with each voltage minus the threshold."""
    step_count, batch_size, neuron_count = current.shape
    potential = np.zeros((batch_size, neuron_count), np.float32)
    margin = np.empty(neuron_count, np.float32)
    for t in range(step_count):
        for b in range(batch_size):
            # The compiler uses vector instructions only for a loop that writes to one array.
            for n in range(neuron_count):
                normalized = gain[n] * _load_float(current[t, b, n]) + offset[n]
                margin[n] = leak * potential[b, n] + normalized - _THRESHOLD
            for n in range(neuron_count):
                spikes[t, b, n] = _cast_to_storage(spikes, _ONE if margin[n] >= _ZERO else _ZERO)
            for n in range(neuron_count):
                margins[t, b, n] = _cast_to_storage(margins, margin[n])
            for n in range(neuron_count):
                after_reset = _ZERO if hard_reset else margin[n]
                potential[b, n] = after_reset if margin[n] >= _ZERO else margin[n] + _THRESHOLD


@_compile
def _lif_backward(
    current: Storage,
    margins: Storage,
    grad_spikes: Storage,
    grad_current: Storage,
    mean: FloatArray,
    scale: FloatArray,
    gain: FloatArray,
    leak: Any,
    hard_reset: bool,
) -> tuple[FloatArray, FloatArray]:
    """Fill `grad_current`, and return the gradients of batch norm's weight and bias."""
    step_count, batch_size, neuron_count = current.shape
    grad_weight, grad_bias = np.zeros(neuron_count, np.float32), np.zeros(neuron_count, np.float32)
    grad_voltage = np.zeros((batch_size, neuron_count), np.float32)
    for t in range(step_count - 1, -1, -1):
        for b in range(batch_size):
            for n in range(neuron_count):
                margin = _load_float(margins[t, b, n])
                decay = _ZERO if hard_reset & (margin >= _ZERO) else leak
                scaled = _SURROGATE_SCALE * margin
                slope = _SURROGATE_PEAK / (_ONE + scaled * scaled)
                grad_spike = _load_float(grad_spikes[t, b, n])
                grad_voltage[b, n] = decay * grad_voltage[b, n] + slope * grad_spike
            for n in range(neuron_count):
                grad_current[t, b, n] = _cast_to_storage(grad_current, grad_voltage[b, n])
            for n in range(neuron_count):
                grad_bias[n] += grad_voltage[b, n]
                grad_weight[n] += grad_voltage[b, n] * (_load_float(current[t, b, n]) - mean[n])
    grad_weight *= scale
    # Batch norm's variance and mean depend on the current too.
    variance_term = grad_weight * scale / np.float32(step_count * batch_size)
    mean_term = grad_bias / np.float32(step_count * batch_size) - variance_term * mean
    for t in range(step_count):
        for b in range(batch_size):
            for n in range(neuron_count):
                correction = mean_term[n] + variance_term[n] * _load_float(current[t, b, n])
                corrected = _load_float(grad_current[t, b, n]) - correction
                grad_current[t, b, n] = _cast_to_storage(grad_current, gain[n] * corrected)
    return grad_weight, grad_bias
