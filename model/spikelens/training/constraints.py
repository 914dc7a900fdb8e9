"""Changes to the parameters between steps: pruning, merging and clamping."""

import torch
from torch import Tensor, nn

from spikelens.nn.layers import POSITION_SCALE, DelayedSynapses


@torch.no_grad()
def prune_synapses(synapses: DelayedSynapses, fraction: float) -> None:
    """Remove the weakest synapses, until `fraction` of them are absent."""
    if count := round(fraction * synapses.weight.numel()):
        magnitude = (synapses.weight * synapses.mask).abs().flatten()
        synapses.mask.view(-1)[magnitude.topk(count, largest=False, sorted=False).indices] = 0


@torch.no_grad()
def restore_synapses(synapses: DelayedSynapses) -> None:
    """Bring back the absent synapses, with no weight and with random delays."""
    is_absent = synapses.mask == 0
    positions = torch.rand_like(synapses.position) * synapses.max_delay / POSITION_SCALE
    synapses.position.copy_(positions.where(is_absent, synapses.position))
    synapses.weight.mul_(synapses.mask)
    synapses.mask.fill_(1)


@torch.no_grad()
def merge_synapses(synapses: DelayedSynapses) -> None:
    """Add up a pair's synapses that round to the same delay. No current changes."""
    delay = synapses.delay.round()
    is_same_delay = (delay[..., None] == delay[..., None, :]) & (synapses.mask[..., None, :] > 0)
    first_index = is_same_delay.byte().argmax(dim=-1)
    weight = synapses.weight * synapses.mask
    synapses.weight.zero_().scatter_add_(2, first_index, weight)
    synapses.mask.mul_(first_index == torch.arange(delay.shape[2], device=delay.device))


@torch.no_grad()
def clamp_delays(synapses: DelayedSynapses) -> None:
    synapses.position.clamp_(0, synapses.max_delay / POSITION_SCALE)


def compute_offsets(norm: nn.BatchNorm1d) -> Tensor:
    """Return the current that batch norm, in `eval()`, gives each neuron that has no input."""
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return norm.bias - norm.running_mean * gain


@torch.no_grad()
def clamp_offsets(norm: nn.BatchNorm1d, max_offset: float) -> None:
    """A neuron with no input settles at offset / (1 - leak). Below the threshold it is silent."""
    norm.bias.sub_((compute_offsets(norm) - max_offset).clamp_min(0))
