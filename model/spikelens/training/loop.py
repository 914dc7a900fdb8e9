"""The training loop. Each epoch depends only on the seed and its number, so a run can resume."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from spikelens.errors import SpikeLensError
from spikelens.training.config import ScheduleConfig
from spikelens.training.data import TrainingData
from spikelens.training.output import ResumeState
from spikelens.training.progress import PhaseCallback
from spikelens.training.trainer import Trainer

_MIN_STEPS_PER_EPOCH = 20
_DIVERGENCE_CHECK_INTERVAL_STEPS = 20  # Each check waits for the device.
_MAX_PARAMETER = torch.finfo(torch.float16).max  # A checkpoint's weights are float16.


@dataclass(frozen=True, eq=False)
class TrainingLoop:
    schedule: ScheduleConfig
    state: ResumeState
    steps_per_epoch: int
    on_progress: PhaseCallback

    def seed(self, phase: str, epoch: int = 0) -> None:
        entropy = [self.schedule.seed, zlib.crc32(phase.encode()), epoch]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))

    def run_phase(
        self,
        phase: str,
        trainer: Trainer,
        data: TrainingData,
        epoch_count: int,
        batch_size: int,
        on_epoch_end: Callable[[int], None] = lambda epoch: None,
    ) -> None:
        """Train for whichever of `epoch_count` epochs remain, saving the state after each."""
        first_epoch = 1
        if saved := self.state.get_epoch():
            trainer.load_state_dict(saved["trainer"])
            first_epoch = saved["number"] + 1
        step_count = epoch_count * self.steps_per_epoch
        for epoch in range(first_epoch, epoch_count + 1):
            self.seed(phase, epoch)
            batches = data.sample_batches(batch_size, self.steps_per_epoch)
            for step, batch in enumerate(batches, start=(epoch - 1) * self.steps_per_epoch):
                loss = trainer.train_step(batch, step)
                if step % _DIVERGENCE_CHECK_INTERVAL_STEPS == 0:
                    self._check_divergence(trainer, loss, step)
                self.on_progress(phase, step + 1, step_count)
            self._check_divergence(trainer, loss, step)
            self.state.save_epoch({"number": epoch, "trainer": trainer.state_dict()})
            on_epoch_end(epoch)

    def _check_divergence(self, trainer: Trainer, loss: Tensor, step: int) -> None:
        """A NaN voltage never fires, so the loss alone can stay finite."""
        largest = torch.stack([p.detach().abs().max() for p in trainer.model.parameters()]).max()
        if not (loss.isfinite() and largest <= _MAX_PARAMETER):
            self.state.delete()  # The same run would diverge again.
            raise SpikeLensError(
                f"Training diverged by step {step + 1} (loss {loss:.3g}, largest parameter "
                f"{largest:.3g}); lower schedule.learning_rate and schedule.readout_rate."
            )


def count_steps_per_epoch(data: TrainingData, schedule: ScheduleConfig) -> int:
    return max(data.epoch_size // schedule.batch, _MIN_STEPS_PER_EPOCH)
