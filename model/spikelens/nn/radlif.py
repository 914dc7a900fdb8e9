"""RadLIF (Bittar and Garner, 2022) with NAR and TR. Tensors are (steps, batch, neurons).

Its layers keep the number of steps, so NAR pads nothing here and is an ordinary residual.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from spikelens.network import THRESHOLD, Junction
from spikelens.nn.layers import clamp_passing_gradient
from spikelens.nn.snn_delays import ResidualBlock
from spikelens.nn.surrogate import apply_boxcar_surrogate

# Time constants of 5 to 25 steps for the voltage, and of 30 to 120 for the adaptation.
_ALPHA_RANGE = (math.exp(-1 / 5), math.exp(-1 / 25))
_BETA_RANGE = (math.exp(-1 / 30), math.exp(-1 / 120))
_A_RANGE, _B_RANGE = (-1, 1), (0, 2)


class BoundedParameter(nn.Module):
    """A learned value for each neuron, which starts uniform within `bounds` and is kept there."""

    def __init__(self, size: int, bounds: tuple[float, float]) -> None:
        super().__init__()
        self.bounds = bounds
        self.value = nn.Parameter(torch.empty(size).uniform_(*bounds))

    def forward(self) -> Tensor:
        return clamp_passing_gradient(self.value, *self.bounds)


class NormalizedLinear(nn.Module):
    """BN(W x), with statistics over both steps and batch."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, output_size, bias=False)
        self.norm = nn.BatchNorm1d(output_size)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.linear(x).flatten(0, 1)).unflatten(0, x.shape[:2])


class RadLIFLayer(nn.Module):
    """Recurrent adaptive LIF neurons. The state starts at zero, and s is the last step's spikes.

    w = beta * w + a * u + b * s                             the adaptation current
    u = alpha * (u - s) + (1 - alpha) * (BN(W x) + V s - w)  the voltage
    s = 1 if u > 1, else 0                                   the spike
    """

    def __init__(self, input_size: int, output_size: int, dropout: float = 0) -> None:
        super().__init__()
        self.feedforward = NormalizedLinear(input_size, output_size)
        self.recurrent = nn.Parameter(nn.init.orthogonal_(torch.empty(output_size, output_size)))
        self.alpha, self.beta, self.a, self.b = (
            BoundedParameter(output_size, bounds)
            for bounds in (_ALPHA_RANGE, _BETA_RANGE, _A_RANGE, _B_RANGE)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        spikes, _ = self.fire_neurons(self.feedforward(x))
        return self.dropout(spikes)

    def fire_neurons(self, current: Tensor) -> tuple[Tensor, Tensor]:
        """Return the spikes and the voltages."""
        alpha, beta, a, b = self.alpha(), self.beta(), self.a(), self.b()
        recurrent = self.recurrent - self.recurrent.diagonal().diag()  # No neuron excites itself.
        u = w = s = torch.zeros_like(current[0])
        spikes, voltages = [], []
        for step_current in current:
            w = beta * w + a * u + b * s
            u = alpha * (u - s) + (1 - alpha) * (step_current + s @ recurrent.T - w)
            s = apply_boxcar_surrogate(u - THRESHOLD)
            spikes.append(s)
            voltages.append(u)
        return torch.stack(spikes), torch.stack(voltages)


class RadLIFReadout(nn.Module):
    """The softmax of u = alpha * u + (1 - alpha) * BN(W x), summed over time."""

    def __init__(self, input_size: int, class_count: int) -> None:
        super().__init__()
        self.feedforward = NormalizedLinear(input_size, class_count)
        self.alpha = BoundedParameter(class_count, _ALPHA_RANGE)

    def forward(self, x: Tensor) -> Tensor:
        current, alpha = self.feedforward(x), self.alpha()
        u = logits = torch.zeros_like(current[0])
        for step_current in current:
            u = alpha * u + (1 - alpha) * step_current
            logits = logits + u.softmax(dim=1)
        return logits


class RadLIF(nn.Sequential):
    """Spikes, (steps, batch, input_size), to logits, (batch, class_count).

    There is one more hidden layer than `junctions`. The defaults are the paper's size for SHD.
    """

    def __init__(
        self,
        input_size: int = 700,
        class_count: int = 20,
        width: int = 1024,
        junctions: Sequence[Junction] = (Junction(),),
        dropout: float = 0,
    ) -> None:
        super().__init__(
            RadLIFLayer(input_size, width, dropout),
            *(ResidualBlock(RadLIFLayer(width, width, dropout), j) for j in junctions),
            RadLIFReadout(width, class_count),
        )
