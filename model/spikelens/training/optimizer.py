"""Muon for hidden weights and AdamW for the rest, under one learning-rate schedule."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

_WARM_UP_FRACTION = 0.03  # of the steps; the rates then fall linearly to 0
_INITIAL_RATE_FRACTION = 0.02
_ADAMW_BETAS = (0.9, 0.99)
_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_ADAMW_UPDATE_RMS = 0.2  # Muon's update is scaled to this, so that both take the same rates


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalised, which learns far faster here than Adam.

    It equals `torch.optim.Muon(adjust_lr_fn="match_rms_adamw")`, but takes the `dtype` to work in:
    torch's always uses bfloat16, which is 40 times slower on a CPU with no instructions for it.
    A parameter's dimensions after the first are flattened.
    """

    def __init__(
        self, parameters: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                state = self.state[parameter]
                if not state:
                    state["momentum"] = torch.zeros_like(parameter)
                momentum = state["momentum"].lerp_(parameter.grad, 1 - _MOMENTUM)
                direction = parameter.grad.lerp(momentum, _MOMENTUM).flatten(1)
                update = _orthogonalize(direction.to(self.dtype))
                rate = group["lr"] * _ADAMW_UPDATE_RMS * max(update.shape) ** 0.5
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(update.reshape(parameter.shape), alpha=rate)


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Move every singular value close to 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp_min(1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=a)
    return matrix


def create_adamw(groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
    """Each group gives its `lr`, and its `weight_decay` if it has any."""
    return torch.optim.AdamW(groups, weight_decay=0, betas=_ADAMW_BETAS, fused=True)


class ScheduledOptimizers:
    """Optimizers that step together, their rates rising and then falling over `step_count`."""

    def __init__(self, optimizers: Sequence[torch.optim.Optimizer], step_count: int) -> None:
        def compute_rate_fraction(step: int) -> float:
            progress = step / step_count
            rising = progress / _WARM_UP_FRACTION + _INITIAL_RATE_FRACTION
            falling = (1 - progress) / (1 - _WARM_UP_FRACTION)
            return min(rising, falling)

        self.optimizers = optimizers
        self.schedulers = [LambdaLR(optimizer, compute_rate_fraction) for optimizer in optimizers]
        self._parts: list[Any] = [*self.optimizers, *self.schedulers]

    def step(self) -> None:
        """Apply the gradients, and clear them."""
        for optimizer, scheduler in zip(self.optimizers, self.schedulers, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
