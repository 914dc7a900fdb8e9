"""What a teacher provides, and its trainer."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from spikelens.training.data import Batch
from spikelens.training.device import use_precision
from spikelens.training.optimizer import ScheduledOptimizers
from spikelens.training.trainer import Trainer

FEATURE_STEP_COUNT = 25  # The middle features cover a clip in this many steps,
FEATURE_STRIDE = 4  # each as long as this many of the input's.
_LABEL_SMOOTHING = 0.03


class TeacherOutput(NamedTuple):
    middle: Tensor  # (batch, FEATURE_STEP_COUNT, middle_size): which sounds occur, and when
    last: Tensor  # (batch, last_size): the whole word
    logits: Tensor


class Teacher(nn.Module, ABC):
    """A conventional network for the spiking one to imitate. No checkpoint contains it."""

    middle_size: int
    last_size: int

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype

    @abstractmethod
    def compute_output(self, batch: Batch) -> TeacherOutput: ...

    @abstractmethod
    def create_optimizers(self) -> list[torch.optim.Optimizer]: ...

    def forward(self, batch: Batch) -> TeacherOutput:
        with use_precision(batch.targets.device, self.dtype):
            output = self.compute_output(batch)
        return TeacherOutput(*(features.float() for features in output))


class TeacherTrainer(Trainer):
    def __init__(self, teacher: Teacher, step_count: int) -> None:
        self.model = teacher
        self.optimizers = ScheduledOptimizers(teacher.create_optimizers(), step_count)

    def compute_loss(self, batch: Batch, step: int) -> Tensor:
        logits = self.model(batch).logits
        return cross_entropy(logits, batch.targets, label_smoothing=_LABEL_SMOOTHING)
