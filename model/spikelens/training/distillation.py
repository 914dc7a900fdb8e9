"""A loss that draws the spiking network towards its teacher's logits and inner layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from spikelens.frontend.spectrum import STEP_MS
from spikelens.network import NetworkConfig, StageOutput
from spikelens.training.config import DistillationConfig
from spikelens.training.data import Batch
from spikelens.training.device import use_precision
from spikelens.training.teachers.base import (
    FEATURE_STEP_COUNT,
    FEATURE_STRIDE,
    Teacher,
    TeacherOutput,
)

_PROBE_STEP_COUNT = 7  # The middle probe reads this many of the teacher's steps at a time.
_GUMBEL_SCALE = 1.5  # Noise on the top-2 logit margin, so that some high-margin clips are selected.


class Distillation(nn.Module):
    """Two linear probes map spikes to the teacher's features. No checkpoint contains them."""

    def __init__(
        self, config: DistillationConfig, network: NetworkConfig, teacher: Teacher
    ) -> None:
        super().__init__()
        self.config, self.max_delay = config, network.max_delay
        self.middle_probe = nn.Linear(network.width * _PROBE_STEP_COUNT, teacher.middle_size)
        self.last_probe = nn.Linear(network.width, teacher.last_size)

    def compute_logit_loss(self, logits: Tensor, teacher_logits: Tensor) -> Tensor:
        temperature = self.config.temperature
        soft_targets = (teacher_logits / temperature).softmax(dim=1)
        return cross_entropy(logits / temperature, soft_targets) * temperature**2

    def compute_feature_loss(self, stages: Sequence[StageOutput], output: TeacherOutput) -> Tensor:
        middle = self._predict_middle_features(stages)
        readout_input = stages[-2]
        spike_counts = readout_input.values.sum(dim=0, dtype=torch.float32)
        last = self.last_probe(spike_counts * readout_input.stride * STEP_MS / 1000)
        middle_loss = mse_loss(middle, _standardize(output.middle))
        last_loss = mse_loss(last, _standardize(output.last))
        return self.config.middle * middle_loss + self.config.last * last_loss

    def _predict_middle_features(self, stages: Sequence[StageOutput]) -> Tensor:
        """The probe reads the last module's input, or the output of a network's only module."""
        module_indices = [index for index, stage in enumerate(stages) if stage.kind == "module"]
        probed = stages[max(module_indices[-1] - 1, module_indices[0])]
        # Spikes trail the sound by about a third of the delays that they have passed through.
        lag = sum(stages[index].stride for index in module_indices[:-1]) * self.max_delay // 3
        rates = resample_steps(probed, lag, FEATURE_STEP_COUNT + _PROBE_STEP_COUNT - 1)
        windows = rates.unfold(0, _PROBE_STEP_COUNT, 1).transpose(2, 3).flatten(2)
        with use_precision(rates.device, rates.dtype):
            return self.middle_probe(windows).float().transpose(0, 1)


def resample_steps(stage: StageOutput, start: int, step_count: int) -> Tensor:
    """Average `stage` over `step_count` of the teacher's steps, from input step `start` on."""
    device = stage.values.device
    old_starts = torch.arange(len(stage.values), device=device) * stage.stride
    new_starts = torch.arange(step_count, device=device)[:, None] * FEATURE_STRIDE + start
    ends = torch.minimum(old_starts + stage.stride, new_starts + FEATURE_STRIDE)
    overlap = (ends - torch.maximum(old_starts, new_starts)).clamp_min(0) / FEATURE_STRIDE
    return torch.tensordot(overlap.to(stage.values.dtype), stage.values, dims=1)


def select_hard_examples(
    batch: Batch, output: TeacherOutput, count: int
) -> tuple[Batch, TeacherOutput]:
    """Select `count` clips, mostly those whose two best logits are close."""
    best, second = output.logits.topk(2).values.T
    gumbel_noise = -torch.empty_like(best).exponential_().log()
    noisy_margin = best - second - _GUMBEL_SCALE * gumbel_noise
    indices = noisy_margin.argsort()[:count].sort().values
    selected = Batch(batch.inputs[:, indices], batch.targets[indices])
    return selected, TeacherOutput(*(features[indices] for features in output))


def _standardize(features: Tensor) -> Tensor:
    """Each channel is scaled separately, since a few of Whisper's are far larger than the rest."""
    deviation = features.flatten(0, -2).std(dim=0)
    scaled = (features - features.mean(dim=0)) / (deviation + 1e-6)
    return scaled / (scaled.std() + 1e-6)
