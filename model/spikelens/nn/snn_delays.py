"""SNN-Delays with NAR and TR: the definition of the network. Tensors are (steps, batch, neurons).

    spikes -> module 1 -> module 2 -> NAR -> TR -> module 3 -> NAR -> TR -> readout
                       |______________|         |______________|

The event-driven inference and `training.fast` compute the same thing faster.
"""

from typing import Any, Literal

import torch
from spikingjelly.activation_based.functional import lif_multi_step
from torch import Tensor, nn

from spikelens.checkpoint import Checkpoint
from spikelens.network import THRESHOLD, Junction, ModuleConfig, NetworkConfig
from spikelens.nn.layers import NAR, TR, DelayedSynapses
from spikelens.nn.surrogate import apply_arctan_surrogate


class DelayModule(nn.Module):
    """Delayed synapses, batch norm, leaky integrate-and-fire (LIF) neurons, and dropout.

        U[t] = leak * H[t-1] + BN(I[t])     the voltage, from the synapses' current I
        S[t] = 1 if U[t] >= 1, else 0       the spike
        H[t] = U[t] * (1 - S[t])            the hard reset; the soft one is U[t] - S[t]

    Delayed spikes arrive after the input has ended, so the output is `padding` steps longer.

    >>> DelayModule(8, 32)(torch.ones(101, 2, 8)).shape
    torch.Size([116, 2, 32])
    """

    def __init__(
        self,
        input_size: int,
        output_size: int,
        synapses: int = 4,
        max_delay: int = 15,
        padding: int = 15,
        leak: float = 1 / 3,
        reset: Literal["hard", "soft"] = "hard",
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.leak, self.reset, self.dropout = leak, reset, dropout
        self.synapses = DelayedSynapses(input_size, output_size, synapses, max_delay, padding)
        self.norm = nn.BatchNorm1d(output_size)
        self.surrogate = apply_arctan_surrogate

    def forward(self, x: Tensor) -> Tensor:
        return self.drop_neurons(self.fire_neurons(self.synapses(x)))

    def fire_neurons(self, current: Tensor) -> Tensor:
        normalized = self.norm(current.flatten(0, 1)).view(current.shape)
        spikes, _, _ = lif_multi_step(
            normalized,
            torch.zeros_like(normalized[0]),
            tau=1 / (1 - self.leak),
            decay_input=False,
            v_threshold=THRESHOLD,
            v_reset=0.0 if self.reset == "hard" else None,
            surrogate_function=self.surrogate,
            detach_reset=True,
        )
        return spikes

    def drop_neurons(self, spikes: Tensor) -> Tensor:
        """A dropped neuron is silent for the whole clip."""
        if not (self.training and self.dropout):
            return spikes
        return spikes * nn.functional.dropout(torch.ones_like(spikes[0]), self.dropout)

    def extra_repr(self) -> str:
        return f"leak={self.leak:.4g}, reset={self.reset!r}"


class Readout(nn.Module):
    """Delayed synapses into neurons that never fire: U[t] = leak * U[t-1] + I[t]."""

    def __init__(self, synapses: DelayedSynapses, leak: float) -> None:
        super().__init__()
        self.synapses, self.leak = synapses, leak

    def forward(self, x: Tensor) -> Tensor:
        current = self.synapses(x)
        voltages = [current[0]]
        for step_current in current[1:]:
            voltages.append(self.leak * voltages[-1] + step_current)
        return torch.stack(voltages)


class ResidualBlock(nn.Module):
    """A module after the first, with the NAR and the TR that follow it."""

    def __init__(self, module: nn.Module, junction: Junction) -> None:
        super().__init__()
        self.module = module
        self.nar = NAR(pad=junction.pad) if junction.nar else None
        reduction = TR(junction.window, junction.hop, tail=junction.reduce == "tr")
        self.tr = nn.Identity() if junction.reduce == "none" else reduction

    def forward(self, x: Tensor) -> Tensor:
        output = self.module(x)
        if self.nar is not None:
            output = self.nar(x, output)
        return self.tr(output)


class SNNDelays(nn.Module):
    """Spikes, (steps, batch, input_size), to logits, (batch, class_count)."""

    def __init__(
        self, config: NetworkConfig, input_size: int, class_count: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.config = config
        *hidden, last = config.list_modules(input_size, class_count)
        first, *others = (
            DelayModule(**_get_synapse_arguments(c), leak=c.leak, reset=c.reset, dropout=dropout)
            for c in hidden
        )
        self.first = first
        self.blocks = nn.Sequential(*map(ResidualBlock, others, config.junctions, strict=True))
        self.readout = Readout(DelayedSynapses(**_get_synapse_arguments(last)), last.leak)
        self.temperature = 1.0
        self.offsets = nn.Parameter(torch.zeros(class_count))
        self.checkpoint: Checkpoint | None = None  # What `to_torch` made it from.

    def forward(self, spikes: Tensor) -> Tensor:
        x = torch.as_tensor(spikes, device=self.offsets.device)
        voltage = self.readout(self.blocks(self.first(x)))
        return self.compute_logits(voltage.mean(dim=0))

    def compute_logits(self, scores: Tensor) -> Tensor:
        return scores / self.temperature + self.offsets

    def list_hidden_modules(self) -> list[DelayModule]:
        return [module for module in self.modules() if isinstance(module, DelayModule)]

    def list_synapses(self) -> list[DelayedSynapses]:
        """Each hidden module's synapses, and then the readout's."""
        return [module for module in self.modules() if isinstance(module, DelayedSynapses)]


def _get_synapse_arguments(config: ModuleConfig) -> dict[str, Any]:
    names = ("input_size", "output_size", "synapses", "max_delay", "padding")
    return {name: getattr(config, name) for name in names}
