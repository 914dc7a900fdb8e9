"""The one training step, which the teacher and the spiking network share."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

from spikelens.training.data import Batch
from spikelens.training.optimizer import ScheduledOptimizers


class Trainer(ABC):
    model: nn.Module  # Everything that this trainer changes.
    optimizers: ScheduledOptimizers

    @abstractmethod
    def compute_loss(self, batch: Batch, step: int) -> Tensor: ...

    def apply_constraints(self, step: int) -> None:  # noqa: B027
        """Adjust the parameters after each update."""

    def train_step(self, batch: Batch, step: int) -> Tensor:
        """Learn from one batch, and return its loss."""
        self.model.train()
        loss = self.compute_loss(batch, step)
        loss.backward()
        self.optimizers.step()
        self.apply_constraints(step)
        return loss.detach()

    def state_dict(self) -> dict[str, Any]:
        return {"model": self.model.state_dict(), "optimizers": self.optimizers.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.optimizers.load_state_dict(state["optimizers"])
