"""The network from stock `Dcls1d` and SpikingJelly layers: the baseline for training."""

import torch
from DCLS.construct.modules import Dcls1d
from spikingjelly.activation_based.surrogate import ATan
from torch import Tensor, nn
from torch.nn.functional import pad

from spikelens.nn import DelayedSynapses, SNNDelays
from spikelens.nn.surrogate import ALPHA


class StockSynapses(nn.Module):
    """A `Dcls1d` with the weights and delays of `synapses`."""

    def __init__(self, synapses: DelayedSynapses) -> None:
        super().__init__()
        output_size, input_size, synapse_count = synapses.weight.shape
        self.padding = (synapses.max_delay, synapses.padding)
        tap_count = synapses.max_delay + 1
        self.dcls = Dcls1d(
            input_size, output_size, synapse_count, dilated_kernel_size=tap_count, bias=False
        )
        with torch.no_grad():
            self.dcls.weight.copy_(synapses.weight * synapses.mask)
            self.dcls.P.copy_(synapses.max_delay // 2 - synapses.delay)
            self.dcls.SIG.fill_(synapses.sigma)
        self.dcls.SIG.requires_grad_(False)

    def forward(self, x: Tensor) -> Tensor:
        return self.dcls(pad(x.permute(1, 2, 0), self.padding)).permute(2, 0, 1)


def use_stock_layers(network: SNNDelays) -> None:
    """Replace the synapses, and select SpikingJelly's fused operator through its own surrogate."""
    hidden_modules = network.list_hidden_modules()
    owners = [*hidden_modules, network.readout]
    for owner, synapses in zip(owners, network.list_synapses(), strict=True):
        owner.register_module("synapses", StockSynapses(synapses))
    for module in hidden_modules:
        module.surrogate = ATan(ALPHA)
