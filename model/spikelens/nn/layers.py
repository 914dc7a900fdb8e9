"""Layers for use in any network: NAR, TR, and synapses with learned delays."""

from typing import Literal

import torch
from DCLS.construct.modules import ConstructKernel1d
from torch import Tensor, nn
from torch.nn.functional import conv1d, pad

from spikelens.temporal import nar, pool, tr

# Steps of delay per unit of the `position` parameter. SNN-Delays trains delays at 100 times the
# weights' learning rate; with this unit, one Adam rate for all parameters does the same.
POSITION_SCALE = 100
# At DCLS's default sigma or less, under 1e-5 of a Gaussian lies outside its nearest five taps.
_NARROW_SIGMA, _NARROW_TAP_COUNT = 0.23, 5


class NAR(nn.Module):
    """The Non-Aligned Residual, `spikelens.nar`. Time is dimension `dim`.

    >>> NAR()(torch.tensor([1, 0]), torch.tensor([1, 1, 1]))
    tensor([2, 1, 1])
    """

    def __init__(self, dim: int = 0, pad: Literal["right", "left"] = "right") -> None:
        super().__init__()
        self.dim, self.pad = dim, pad

    def forward(self, skip: Tensor, output: Tensor) -> Tensor:
        return nar(skip, output, dim=self.dim, pad=self.pad)

    def extra_repr(self) -> str:
        return f"dim={self.dim}, pad={self.pad!r}"


class TR(nn.Module):
    """Temporal Reconstruction, `spikelens.tr`. Without `tail` it is max pooling.

    >>> TR(window=2, hop=2)(torch.tensor([1, 0, 0, 2, 1]))
    tensor([1, 2, 1])
    """

    def __init__(self, window: int = 2, hop: int = 2, dim: int = 0, tail: bool = True) -> None:
        super().__init__()
        self.window, self.hop, self.dim, self.tail = window, hop, dim, tail

    def forward(self, x: Tensor) -> Tensor:
        reduce = tr if self.tail else pool
        return reduce(x, self.window, self.hop, dim=self.dim)

    def extra_repr(self) -> str:
        return f"window={self.window}, hop={self.hop}, dim={self.dim}, tail={self.tail}"


class DelayedSynapses(nn.Module):
    """`synapses` connections per pair of neurons, each with a learned weight w and delay d.

        I[t, j] = sum over inputs i and synapses s of w[j, i, s] * x[t - d[j, i, s], i]

    It maps (steps, batch, input_size) to (steps + padding, batch, output_size), as a convolution
    whose kernel DCLS builds. In `eval()` each delay is rounded to a whole step. In `train()` it is
    a Gaussian `sigma + 0.27` steps wide, since a whole step has no gradient. Delays are clamped to
    0..max_delay, and a synapse whose `mask` is 0 is absent.
    """

    mask: Tensor

    def __init__(
        self,
        input_size: int,
        output_size: int,
        synapses: int = 4,
        max_delay: int = 15,
        padding: int = 15,
        sigma: float = _NARROW_SIGMA,
    ) -> None:
        super().__init__()
        self.max_delay, self.padding, self.sigma = max_delay, padding, sigma
        shape = (output_size, input_size, synapses)
        self.weight = nn.Parameter(nn.init.kaiming_uniform_(torch.empty(shape)))
        # A pair's synapses start in separate parts of the range, so that they learn different lags.
        fractions = (torch.arange(synapses) + torch.rand(shape)) / synapses
        self.position = nn.Parameter(fractions * max_delay / POSITION_SCALE)
        self.register_buffer("mask", torch.ones(shape))
        self.gaussian = GaussianKernel(max_delay + 1)
        self.narrow_gaussian = GaussianKernel(_NARROW_TAP_COUNT)

    @property
    def delay(self) -> Tensor:
        """Each synapse's delay in steps, (output_size, input_size, synapses), not yet rounded."""
        return clamp_passing_gradient(self.position * POSITION_SCALE, 0, self.max_delay)

    def build_kernel(self) -> Tensor:
        """The kernel, (output_size, input_size, max_delay + 1). Its last tap is a delay of 0."""
        weight, delay = self.weight * self.mask, self.delay
        if self.training and (self.sigma > _NARROW_SIGMA or self.max_delay < _NARROW_TAP_COUNT):
            return self.gaussian(weight, delay, self.sigma)
        # Each synapse reaches only a few taps, so only those are computed.
        taps, values = self.max_delay - delay.detach().nan_to_num().round().long(), weight
        if self.training:
            last_tap = (taps + _NARROW_TAP_COUNT // 2).clamp(_NARROW_TAP_COUNT - 1, self.max_delay)
            remaining_delay = delay - (self.max_delay - last_tap)
            values = self.narrow_gaussian(
                weight.view(-1, 1, 1), remaining_delay.view(-1, 1, 1), self.sigma
            )
            taps = last_tap[..., None] + torch.arange(1 - _NARROW_TAP_COUNT, 1, device=taps.device)
        kernel = weight.new_zeros(*weight.shape[:2], self.max_delay + 1)
        return kernel.scatter_add(2, taps.flatten(2), values.reshape(*weight.shape[:2], -1))

    def forward(self, x: Tensor) -> Tensor:
        padded = pad(x.permute(1, 2, 0), (self.max_delay, self.padding))
        current = conv1d(padded.to(self.weight.dtype), self.build_kernel())
        return current.permute(2, 0, 1)

    def extra_repr(self) -> str:
        output_size, input_size, synapses = self.weight.shape
        return f"{input_size}, {output_size}, {synapses=}, max_delay={self.max_delay}"


def clamp_passing_gradient(x: Tensor, low: float, high: float) -> Tensor:
    """The gradient bypasses the clamp, so that a parameter can return from either limit."""
    return x.detach().clamp(low, high) + (x - x.detach())


class GaussianKernel(nn.Module):
    """DCLS's kernel of `tap_count` taps, from (outputs, inputs, synapses) of any size."""

    def __init__(self, tap_count: int) -> None:
        super().__init__()
        self.max_delay = tap_count - 1
        self.dcls = ConstructKernel1d(1, 1, 1, 1, (tap_count,), "gauss")
        # DCLS creates these two in its first call, which torch.compile cannot trace and
        # `.to(device)` does not move. As buffers they broadcast to the same values.
        del self.dcls.IDX, self.dcls.lim
        taps = torch.arange(tap_count).view(-1, 1, 1, 1, 1)
        self.dcls.register_buffer("IDX", taps, persistent=False)
        self.dcls.register_buffer("lim", torch.tensor(tap_count), persistent=False)

    def forward(self, weight: Tensor, delay: Tensor, sigma: float) -> Tensor:
        position = self.max_delay // 2 - delay  # DCLS counts from the middle tap, towards delay 0.
        return self.dcls(weight, position.unsqueeze(0), weight.new_full((), sigma))
