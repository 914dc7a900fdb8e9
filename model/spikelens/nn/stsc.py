"""STSC-SNN (Yu et al., 2022) with NAR and TR. Tensors are (steps, batch, neurons).

Its layers keep the number of steps, so NAR pads nothing here and is an ordinary residual.
"""

from collections.abc import Sequence

import torch
from spikingjelly.activation_based.functional import lif_multi_step
from torch import Tensor, nn

from spikelens.network import Junction
from spikelens.nn.snn_delays import ResidualBlock
from spikelens.nn.surrogate import apply_arctan_surrogate

_TIME_CONSTANT_STEPS, _THRESHOLD = 10.0, 0.3
_VOTER_COUNT = 5  # Output neurons for each class.


class TemporalAttention(nn.Module):
    """Each input, filtered over 5 steps, times a gate that depends on all inputs over 3 steps.

    y = depthwise_conv(x) * (1 - sigmoid(linear(relu(conv(x)))))
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.filter = nn.Conv1d(size, size, 5, padding="same", groups=size, bias=False)
        self.gate_convolution = nn.Conv1d(size, size, 3, padding="same", bias=False)
        self.gate_linear = nn.Linear(size, size, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        time_last = x.permute(1, 2, 0)
        filtered = self.filter(time_last).permute(2, 0, 1)
        context = self.gate_convolution(time_last).permute(2, 0, 1).relu()
        return filtered * (1 - self.gate_linear(context).sigmoid())


class LinearLIF(nn.Module):
    """U[t] = 0.9 * H[t-1] + W x[t], a spike where U[t] >= 0.3, and a hard reset."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, output_size, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        current = self.linear(x)
        spikes, _, _ = lif_multi_step(
            current,
            torch.zeros_like(current[0]),
            tau=_TIME_CONSTANT_STEPS,
            decay_input=False,
            v_threshold=_THRESHOLD,
            surrogate_function=apply_arctan_surrogate,
            detach_reset=True,
        )
        return spikes


class Voting(nn.Module):
    """Each class's firing rate, averaged over time and over its five neighbouring neurons."""

    def forward(self, spikes: Tensor) -> Tensor:
        return spikes.unflatten(2, (-1, _VOTER_COUNT)).mean(dim=(0, 3))


class STSCSNN(nn.Sequential):
    """Spike counts, (steps, batch, input_size), to firing rates, (batch, class_count).

    Train it on the squared error from one-hot targets. There is one more hidden layer than
    `junctions`. The defaults are the paper's size for SHD, which it takes in 15 steps of 60 ms.
    """

    def __init__(
        self,
        input_size: int = 700,
        class_count: int = 20,
        width: int = 128,
        junctions: Sequence[Junction] = (Junction(),),
    ) -> None:
        super().__init__(
            TemporalAttention(input_size),
            LinearLIF(input_size, width),
            *(ResidualBlock(LinearLIF(width, width), junction) for junction in junctions),
            LinearLIF(width, class_count * _VOTER_COUNT),
            Voting(),
        )
