"""A corpus as augmented batches on the training device."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.data import DataLoader, Sampler, WeightedRandomSampler

from spikelens.frontend.encoder import Encoder
from spikelens.frontend.spectrum import WINDOW_LENGTH
from spikelens.inference.classifier import Classifier
from spikelens.labels import SILENCE
from spikelens.training.augmentation import Augmenter
from spikelens.training.augmentation.sources import Sources
from spikelens.training.config import AugmentationConfig
from spikelens.training.corpus import Corpus, Group
from spikelens.training.data import EVALUATION_BATCH_SIZE, Batch
from spikelens.training.examples import Example
from spikelens.training.front_end import TorchEncoder, compute_power_spectra

_MIN_CALIBRATION_COUNT = 100  # Fewer validation clips than this are joined by augmented copies.
_STATISTICS_CLIP_COUNT = 3000


@dataclass(frozen=True, eq=False)
class AudioData:
    """`training.data.TrainingData` for audio."""

    corpus: Corpus
    labels: tuple[str, ...]
    groups: dict[Group, list[Example]]  # Those of the corpus that are trained on.
    augmenter: Augmenter
    device: torch.device

    @classmethod
    def from_corpus(
        cls, corpus: Corpus, config: AugmentationConfig, encoder: Encoder, device: torch.device
    ) -> Self:
        torch.manual_seed(0)  # The generated noises are the same for every training seed.
        sources = Sources.from_recordings(corpus.noise, corpus.speech, corpus.rooms, device)
        augmenter = Augmenter(config, sources, TorchEncoder(encoder, device))
        return cls(corpus, corpus.labels, dict(corpus.groups), augmenter, device)

    @property
    def epoch_size(self) -> int:
        return self.corpus.epoch_size

    def list_synthetic_keywords(self) -> list[Example]:
        groups = (examples for group, examples in self.groups.items() if group.is_synthetic)
        return [example for example in chain(*groups) if example.word in self.corpus.keywords]

    def without_synthetic_speech(self) -> Self:
        return replace(self, groups={g: e for g, e in self.groups.items() if not g.is_synthetic})

    def without_examples(self, excluded: set[Example]) -> Self:
        groups = {
            group: [example for example in examples if example not in excluded]
            for group, examples in self.groups.items()
        }
        return replace(self, groups=groups)

    def sample_batches(self, batch_size: int, batch_count: int) -> Iterator[Batch]:
        examples = list(chain(*self.groups.values()))
        weights = [w for item in self.groups.items() for w in compute_sampling_weights(*item)]
        sampler = WeightedRandomSampler(weights, batch_size * batch_count)
        return self.load_batches(examples, augment=True, batch_size=batch_size, sampler=sampler)

    def iterate_validation_batches(self) -> Iterator[Batch]:
        return self.load_batches(self.corpus.validation, augment=False)

    def iterate_calibration_batches(self) -> Iterator[Batch]:
        """A few clean clips say nothing of how the model errs. Augmented copies of them do."""
        validation = self.corpus.validation
        copy_count = math.ceil(_MIN_CALIBRATION_COUNT / max(len(validation), 1)) - 1
        yield from self.load_batches(self.corpus.calibration, augment=False)
        yield from self.load_batches(validation * copy_count, augment=True)

    def add_statistics(self, model: Classifier) -> Classifier:
        speech = [example for example in chain(*self.groups.values()) if example.word != SILENCE]
        indices = np.random.default_rng(0).permutation(len(speech))[:_STATISTICS_CLIP_COUNT]
        return model.with_statistics([speech[index].to_segment() for index in indices])

    def compute_digest(self) -> str:
        corpus, digest = self.corpus, hashlib.sha256(repr(self.labels).encode())
        for example in chain(*self.groups.values(), corpus.validation):
            digest.update(repr(example.word).encode())
            digest.update(example.samples.data)
        for recordings in (corpus.noise, corpus.rooms):
            for samples in recordings:
                digest.update(samples.tobytes())
        return digest.hexdigest()

    def load_batches(
        self,
        examples: Sequence[Example],
        *,
        augment: bool,
        batch_size: int = EVALUATION_BATCH_SIZE,
        sampler: Sampler[int] | None = None,
    ) -> Iterator[Batch]:
        loader = DataLoader(examples, batch_size, sampler=sampler, collate_fn=self._collate)  # type: ignore[arg-type, var-annotated]
        encoder = self.augmenter.encoder
        for tensors in loader:
            windows, spans, targets = (tensor.to(self.device) for tensor in tensors)
            if augment:
                power, decibels = self.augmenter.augment(windows, spans)
            else:
                power = compute_power_spectra(pad(windows.float(), [WINDOW_LENGTH // 2] * 2))
                decibels = encoder.compute_decibels(power)
            yield Batch(encoder.encode(decibels), targets, power, decibels)

    def _collate(self, examples: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        windows = np.stack([example.window for example in examples])
        spans = [example.span for example in examples]
        targets = [self.labels.index(self.corpus.get_label(example.word)) for example in examples]
        return torch.from_numpy(windows), torch.tensor(spans).float(), torch.tensor(targets)


def compute_sampling_weights(group: Group, examples: Sequence[Example]) -> list[float]:
    """The weights sum to the group's. A real word's part goes as the square root of its count.

    A synthetic word's goes as its count, which the recipe has chosen.
    """
    exponent = 1 if group.is_synthetic else 0.5
    counts = Counter(example.word for example in examples)
    total = sum(count**exponent for count in counts.values())
    return [group.weight * counts[e.word] ** (exponent - 1) / total for e in examples]
