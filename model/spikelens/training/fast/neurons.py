"""`DelayModule.fire_neurons` for training, on any device."""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from spikelens.network import THRESHOLD
from spikelens.nn.snn_delays import DelayModule
from spikelens.nn.surrogate import ALPHA
from spikelens.training.fast.cpu_neurons import apply_norm_lif


def fire_neurons(module: DelayModule, current: Tensor) -> Tensor:
    if current.is_cpu and module.norm.training:
        return apply_norm_lif(module, current)
    return fire_neurons_portably(module, current)


def fire_neurons_portably(module: DelayModule, current: Tensor) -> Tensor:
    """In plain torch operations, a few for each step, so that it needs no compiler."""
    normalized = module.norm(current.flatten(0, 1).float()).view(current.shape)
    return _LIF.apply(normalized, module.leak, module.reset == "hard").to(current.dtype)


def integrate_voltages(current: Tensor, leak: float, threshold: float, hard_reset: bool) -> Tensor:
    """Turn `current`, in place, into the voltages before reset."""
    for previous, voltage in pairwise(current.unbind()):
        if hard_reset:
            voltage.addcmul_(previous, previous < threshold, value=leak)
        else:
            voltage.add_(previous - threshold * (previous >= threshold), alpha=leak)
    return current


class _LIF(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, current: Tensor, leak: float, hard_reset: bool) -> Tensor:
        voltages = integrate_voltages(current.clone(), leak, THRESHOLD, hard_reset)
        ctx.leak, ctx.hard_reset = leak, hard_reset
        ctx.save_for_backward(voltages)
        return (voltages >= THRESHOLD).to(current.dtype)

    @staticmethod
    def backward(ctx: Any, grad_spikes: Tensor) -> tuple[Tensor, None, None]:
        (voltages,) = ctx.saved_tensors
        scaled_margins = math.pi / 2 * ALPHA * (voltages - THRESHOLD)
        grad_voltages = grad_spikes * (ALPHA / 2) / (1 + scaled_margins.square())
        is_retained = voltages < (THRESHOLD if ctx.hard_reset else math.inf)
        steps, retained_steps = grad_voltages.unbind(), is_retained.unbind()
        for t in reversed(range(len(steps) - 1)):
            steps[t].addcmul_(steps[t + 1], retained_steps[t], value=ctx.leak)
        return grad_voltages, None, None
