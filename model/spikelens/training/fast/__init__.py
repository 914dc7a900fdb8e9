"""Faster forms of `spikelens.nn` for training. They use its parameters and give its results."""

from functools import partial

import torch
from torch import Tensor

from spikelens.network import StageOutput, run_network
from spikelens.nn.layers import DelayedSynapses
from spikelens.nn.snn_delays import DelayModule, Readout, SNNDelays
from spikelens.training.fast.convolution import convolve
from spikelens.training.fast.kernels import build_kernel
from spikelens.training.fast.neurons import fire_neurons

_MIN_DECAY = 1e-12  # below float32's precision, and denormal numbers are slow


def compute_stages(network: SNNDelays, spikes: Tensor, whole_steps: bool) -> list[StageOutput]:
    """Every stage's output, in the dtype of `spikes`, with rounded or Gaussian delays."""
    modules = [partial(_apply_module, m, whole_steps) for m in network.list_hidden_modules()]
    readout = partial(_apply_readout, network.readout, whole_steps)
    return run_network(network.config, [*modules, readout], spikes)


def apply_synapses(synapses: DelayedSynapses, x: Tensor, whole_steps: bool) -> Tensor:
    if synapses.max_delay == 0 and synapses.padding == 0:
        weight = (synapses.weight * synapses.mask).sum(dim=2)
        return x @ weight.T.to(x.dtype)
    kernel = build_kernel(synapses, whole_steps)
    return convolve(x, kernel, synapses.max_delay, synapses.padding)


def _apply_module(module: DelayModule, whole_steps: bool, x: Tensor) -> tuple[Tensor, None]:
    current = apply_synapses(module.synapses, x, whole_steps)
    return module.drop_neurons(fire_neurons(module, current)), None


def _apply_readout(readout: Readout, whole_steps: bool, x: Tensor) -> tuple[Tensor, None]:
    current = apply_synapses(readout.synapses, x, whole_steps).float()
    steps = torch.arange(len(current), device=current.device)
    age = steps[:, None] - steps
    decay = torch.threshold(torch.pow(readout.leak, age.abs().float()), _MIN_DECAY, 0).tril()
    return torch.tensordot(decay, current, dims=1), None
