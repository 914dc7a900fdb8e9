"""Random parameters for each clip of a batch, from torch's global generator."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

_STRENGTH_RANGE = 2.2  # clamped to 1, so 55 % of clips get full strength and 23 % less than half

Transform = Callable[..., Tensor]


class ClipSampler:
    """Every result has the shape (batch, 1, 1), or (batch, 1, size) for a curve."""

    def __init__(self, batch_size: int, device: torch.device) -> None:
        self.batch_size, self.device = batch_size, device
        self.strength = self.sample_uniform(0, _STRENGTH_RANGE).clamp_max(1)

    def sample_uniform(self, low: float, high: float) -> Tensor:
        return torch.empty(self.batch_size, 1, 1, device=self.device).uniform_(low, high)

    def sample_scaled(self, low: float, high: float) -> Tensor:
        """Uniform, times each clip's strength."""
        return self.sample_uniform(low, high) * self.strength

    def sample_mask(self, probability: float) -> Tensor:
        """True with `probability` times each clip's strength."""
        return self.sample_uniform(0, 1) < probability * self.strength

    def transform_selected(
        self, mask: Tensor, transform: Transform, x: Tensor, *others: Tensor
    ) -> Tensor:
        """Apply `transform(sampler, x, *others)` in place, and only to the clips in `mask`."""
        indices = mask.flatten().nonzero().flatten()
        if len(indices):
            sampler = ClipSampler(len(indices), self.device)
            x[indices] = transform(sampler, *(tensor[indices] for tensor in (x, *others)))
        return x

    def sample_curve(self, size: int, term_count: int) -> Tensor:
        """A smooth curve: cosines of up to `term_count` half periods, with amplitudes up to 1."""
        shape = (self.batch_size, term_count, 1)
        amplitude = torch.empty(shape, device=self.device).uniform_(-1, 1)
        phase = torch.empty(shape, device=self.device).uniform_(0, 2 * math.pi)
        half_periods = torch.arange(1, term_count + 1, device=self.device)[:, None]
        angle = half_periods * torch.linspace(0, math.pi, size, device=self.device)
        return (amplitude * (angle + phase).cos()).sum(dim=1, keepdim=True) * self.strength


def convert_db_to_power(decibels: Tensor) -> Tensor:
    return (decibels * (math.log(10) / 10)).exp()


def convert_db_to_amplitude(decibels: Tensor) -> Tensor:
    return convert_db_to_power(decibels / 2)
