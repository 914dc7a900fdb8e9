"""A small convolutional teacher, which needs no download and is cheap on a CPU.

Its filters slide along frequency as well as time, so it learns quickly that a word is the same in
a higher voice.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from spikelens.training.data import Batch
from spikelens.training.optimizer import Muon, create_adamw
from spikelens.training.teachers.base import FEATURE_STEP_COUNT, Teacher, TeacherOutput

_RANGE_DB = 70
_LEARNING_RATE, _WEIGHT_DECAY = 0.005, 0.1


class ConvolutionalTeacher(Teacher):
    middle_size, last_size = 128, 192

    def __init__(self, bands: int, class_count: int, block_count: int, dtype: torch.dtype) -> None:
        """Kernel sizes and strides are (time, frequency)."""
        super().__init__(dtype)
        self.across_bands = nn.Sequential(
            *_create_convolution(1, 32, (5, 5), (2, 2)),
            *_create_convolution(32, 32, (3, 3), (1, 2)),
            *_create_convolution(32, 64, (3, 3), (2, 2)),
            *(_ResidualBlock(64, (3, 3)) for _ in range(block_count)),
        )
        self.to_middle = nn.Sequential(
            *_create_convolution(64 * math.ceil(bands / 8), self.middle_size, (1, 1)),
            *(_ResidualBlock(self.middle_size, (3, 1)) for _ in range(2)),
        )
        self.to_last = nn.Sequential(
            *_create_convolution(self.middle_size, self.last_size, (3, 1), (2, 1)),
            *(_ResidualBlock(self.last_size, (3, 1)) for _ in range(2)),
        )
        self.head = nn.Linear(self.last_size, class_count)

    def compute_output(self, batch: Batch) -> TeacherOutput:
        assert batch.decibels is not None
        levels = relu(batch.decibels / _RANGE_DB + 1) * 2
        # These permutations keep channels last in memory, where convolutions are fastest.
        x = self.across_bands(levels[..., None].permute(0, 3, 1, 2))
        bands_as_channels = x.permute(0, 2, 3, 1).flatten(2)
        middle = self.to_middle(bands_as_channels[:, :, None].permute(0, 3, 1, 2))
        last = self.to_last(middle).mean(dim=(2, 3))
        return TeacherOutput(middle[:, :, :FEATURE_STEP_COUNT, 0].mT, last, self.head(last))

    def create_optimizers(self) -> list[torch.optim.Optimizer]:
        _, *hidden = (parameter for parameter in self.parameters() if parameter.ndim == 4)
        hidden_set = set(hidden)
        others = [parameter for parameter in self.parameters() if parameter not in hidden_set]
        return [
            Muon(hidden, _LEARNING_RATE, _WEIGHT_DECAY, self.dtype),
            create_adamw([{"params": others, "lr": _LEARNING_RATE}]),
        ]


class _ResidualBlock(nn.Module):
    def __init__(self, width: int, size: tuple[int, int]) -> None:
        super().__init__()
        *second, _ = _create_convolution(width, width, size)
        self.body = nn.Sequential(*_create_convolution(width, width, size), *second)

    def forward(self, x: Tensor) -> Tensor:
        return relu(x + self.body(x))


def _create_convolution(
    input_size: int, output_size: int, size: tuple[int, int], stride: tuple[int, int] = (1, 1)
) -> list[nn.Module]:
    padding = (size[0] // 2, size[1] // 2)
    convolution = nn.Conv2d(input_size, output_size, size, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(output_size), nn.ReLU(inplace=True)]
