"""What training needs from a data set, and that interface for SHD and SSC."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

from spikelens.datasets.heidelberg import SpikeTrains
from spikelens.inference.classifier import Classifier

EVALUATION_BATCH_SIZE = 128


class Batch(NamedTuple):
    inputs: Tensor  # (steps, batch, inputs)
    targets: Tensor  # (batch,): indices into the labels
    power: Tensor | None = None  # (batch, frames, bins): the spectra behind `inputs`
    decibels: Tensor | None = None  # (batch, frames, bands)


class TrainingData(Protocol):
    """Random choices use torch's global generator, which the loop seeds for each epoch."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def epoch_size(self) -> int: ...

    def sample_batches(self, batch_size: int, batch_count: int) -> Iterator[Batch]: ...

    def iterate_validation_batches(self) -> Iterator[Batch]:
        """The held-out clips, on which accuracy is reported."""

    def iterate_calibration_batches(self) -> Iterator[Batch]:
        """Further held-out input, which joins those clips to fit the temperature and offsets."""

    def add_statistics(self, model: Classifier) -> Classifier:
        """Return `model` with the statistics that teaching it a word needs."""

    def compute_digest(self) -> str:
        """A hash of the content, which a resumed run must match."""


@dataclass(frozen=True, eq=False)
class SpikeData:
    training: SpikeTrains
    validation: SpikeTrains
    device: torch.device

    @property
    def labels(self) -> tuple[str, ...]:
        return self.training.labels

    @property
    def epoch_size(self) -> int:
        return len(self.training.targets)

    def sample_batches(self, batch_size: int, batch_count: int) -> Iterator[Batch]:
        sampler = RandomSampler(range(self.epoch_size), num_samples=batch_size * batch_count)
        return self._load_batches(self.training, batch_size, sampler)

    def iterate_validation_batches(self) -> Iterator[Batch]:
        return self._load_batches(self.validation, EVALUATION_BATCH_SIZE, None)

    def iterate_calibration_batches(self) -> Iterator[Batch]:
        return iter(())

    def add_statistics(self, model: Classifier) -> Classifier:
        return model  # Words are taught from audio, which this model does not take.

    def compute_digest(self) -> str:
        digest = hashlib.sha256(repr(self.labels).encode())
        for trains in (self.training, self.validation):
            digest.update(trains.counts.data)
            digest.update(trains.targets.data)
        return digest.hexdigest()

    def _load_batches(
        self, trains: SpikeTrains, batch_size: int, sampler: RandomSampler | None
    ) -> Iterator[Batch]:
        dataset = TensorDataset(torch.from_numpy(trains.counts), torch.from_numpy(trains.targets))
        for counts, targets in DataLoader(dataset, batch_size, sampler=sampler):
            inputs = counts.to(self.device).transpose(0, 1).contiguous().float()
            yield Batch(inputs, targets.to(self.device))
