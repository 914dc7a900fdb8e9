"""The kernel that `nn.DelayedSynapses` builds from its weights and delays, built faster.

All synapses share one Gaussian width. So on a CPU, DCLS draws the Gaussian once for each point of
a fine grid of delays, and each synapse interpolates between two of those.
"""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from spikelens.arrays import FloatArray
from spikelens.jit import compile_kernel
from spikelens.nn.layers import DelayedSynapses, GaussianKernel

_GRID_POINTS_PER_STEP = 128
_TAP_ALIGNMENT = 8  # rows of 32 taps are much faster than rows of 31
_MIN_TABLE_VALUE = 1e-12  # smaller values lead to denormal numbers, which are slow
_compile = partial(compile_kernel, fastmath=True)


def build_kernel(synapses: DelayedSynapses, whole_steps: bool) -> Tensor:
    """The kernel for `convolve`, (inputs, outputs, taps), with rounded or Gaussian delays."""
    max_delay = synapses.max_delay
    extra_taps = -(max_delay + 1) % _TAP_ALIGNMENT
    if not whole_steps and not synapses.weight.is_cpu:
        kernel = synapses.build_kernel().flip(2).transpose(0, 1)
        return pad(kernel, (0, extra_taps)).contiguous()
    weight = (synapses.weight * synapses.mask).transpose(0, 1)
    # Delays become indices, so a diverged run's NaN must not reach them.
    delay = synapses.delay.nan_to_num().transpose(0, 1)
    if whole_steps:
        kernel = weight.new_zeros(*weight.shape[:2], max_delay + 1 + extra_taps)
        return kernel.scatter_add_(2, delay.detach().round().long(), weight)
    table = _tabulate_gaussians(synapses.sigma, max_delay, extra_taps)
    return _InterpolatedKernel.apply(weight, delay * _GRID_POINTS_PER_STEP, table)


@lru_cache(maxsize=1)
def _tabulate_gaussians(sigma: float, max_delay: int, extra_taps: int) -> FloatArray:
    """One synapse's kernel at each delay of the grid, (grid points, taps)."""
    delays = torch.arange(max_delay * _GRID_POINTS_PER_STEP + 2) / _GRID_POINTS_PER_STEP
    table = GaussianKernel(max_delay + 1)(torch.ones(()), delays.view(-1, 1, 1), sigma)[:, 0].flip(
        1
    )
    table = torch.threshold(table, _MIN_TABLE_VALUE, 0)
    return pad(table, (0, extra_taps)).contiguous().numpy()


class _InterpolatedKernel(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, position: Tensor, table: FloatArray) -> Tensor:
        """`position` is each synapse's fractional row of `table`."""
        ctx.arrays = (weight.detach().contiguous().numpy(), position.contiguous().numpy(), table)
        return torch.from_numpy(_kernel_forward(*ctx.arrays))

    @staticmethod
    def backward(ctx: Any, grad_kernel: Tensor) -> tuple[Tensor, Tensor, None]:
        grad_weight, grad_position = _kernel_backward(grad_kernel.contiguous().numpy(), *ctx.arrays)
        return torch.from_numpy(grad_weight), torch.from_numpy(grad_position), None


@_compile
def _kernel_forward(weight: FloatArray, position: FloatArray, table: FloatArray) -> FloatArray:
    input_size, output_size, synapse_count = weight.shape
    kernel = np.zeros((input_size, output_size, table.shape[1]), np.float32)
    for i in range(input_size):
        for o in range(output_size):
            for s in range(synapse_count):
                row = np.uint32(position[i, o, s])
                upper = weight[i, o, s] * (position[i, o, s] - np.float32(row))
                lower = weight[i, o, s] - upper
                for tap in range(table.shape[1]):
                    kernel[i, o, tap] += lower * table[row, tap] + upper * table[row + 1, tap]
    return kernel


@_compile
def _kernel_backward(
    grad_kernel: FloatArray, weight: FloatArray, position: FloatArray, table: FloatArray
) -> tuple[FloatArray, FloatArray]:
    input_size, output_size, synapse_count = weight.shape
    grad_weight, grad_position = np.empty_like(weight), np.empty_like(weight)
    for i in range(input_size):
        for o in range(output_size):
            for s in range(synapse_count):
                row = np.uint32(position[i, o, s])
                value = slope = np.float32(0)
                for tap in range(table.shape[1]):
                    value += grad_kernel[i, o, tap] * table[row, tap]
                    slope += grad_kernel[i, o, tap] * (table[row + 1, tap] - table[row, tap])
                grad_weight[i, o, s] = value + (position[i, o, s] - np.float32(row)) * slope
                grad_position[i, o, s] = weight[i, o, s] * slope
    return grad_weight, grad_position
