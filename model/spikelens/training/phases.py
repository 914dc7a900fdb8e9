"""The phases of a run: filtering synthetic speech, training the teacher, training the student."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from spikelens.calibration import calibrate_checkpoint
from spikelens.checkpoint import Checkpoint, CheckpointMetadata
from spikelens.frontend.encoder import Encoder
from spikelens.inference.classifier import Classifier
from spikelens.nn.conversion import export_weights
from spikelens.nn.snn_delays import SNNDelays
from spikelens.training.audio_data import AudioData
from spikelens.training.data import TrainingData
from spikelens.training.initialization import create_network
from spikelens.training.loop import TrainingLoop
from spikelens.training.recipe import Recipe
from spikelens.training.student import StudentTrainer
from spikelens.training.teachers import create_teacher
from spikelens.training.teachers.base import Teacher, TeacherTrainer
from spikelens.training.validation import WordScore, compute_accuracy, score_batches, score_words

_FILTER_PHASE, _TEACHER_PHASE, _STUDENT_PHASE = "Speech filter", "Teacher", "Training"
_FILTER_COPY_COUNT = 4  # Augmented copies of a synthetic keyword, whose probabilities are averaged.
_MIN_KEYWORD_PROBABILITY = 0.1
_REPORT_COUNT = 3  # Validation runs, the final one included.

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Phases:
    recipe: Recipe
    encoder: Encoder
    start: Checkpoint | None  # The model to fine-tune.
    loop: TrainingLoop
    device: torch.device

    def run(self, data: TrainingData) -> tuple[Checkpoint, dict[str, WordScore]]:
        """Return the calibrated model, and its results on the validation clips."""
        teacher = None
        if self.recipe.teacher.epochs:
            assert isinstance(data, AudioData)
            data = self._filter_synthetic_keywords(data)
            teacher = self._load_teacher(data)
        checkpoint = self._train_student(data, teacher)
        return self._calibrate(checkpoint, data)

    def _filter_synthetic_keywords(self, data: AudioData) -> AudioData:
        """Kokoro often adds a sound after a lone word, or mispronounces it in a foreign voice."""
        examples, epoch_count = data.list_synthetic_keywords(), self.recipe.teacher.filter_epochs
        if not (examples and epoch_count):
            return data

        def find_unrecognized() -> list[int]:
            teacher = self._train_teacher(
                _FILTER_PHASE, data.without_synthetic_speech(), epoch_count
            )
            with torch.no_grad():
                probabilities = [
                    teacher(batch).logits.softmax(dim=1).gather(1, batch.targets[:, None])
                    for batch in data.load_batches(examples * _FILTER_COPY_COUNT, augment=True)
                ]
            mean = torch.cat(probabilities).view(_FILTER_COPY_COUNT, -1).mean(dim=0)
            return (mean < _MIN_KEYWORD_PROBABILITY).nonzero().flatten().tolist()

        indices = self.loop.state.get_or_compute(_FILTER_PHASE, find_unrecognized)
        _logger.info("Dropped %d of %d synthetic keywords.", len(indices), len(examples))
        return data.without_examples({examples[index] for index in indices})

    def _load_teacher(self, data: AudioData) -> Teacher:
        def train_weights() -> dict[str, Any]:
            return self._train_teacher(
                _TEACHER_PHASE, data, self.recipe.teacher.epochs
            ).state_dict()

        weights = self.loop.state.get_or_compute(_TEACHER_PHASE, train_weights)
        teacher = create_teacher(self.recipe, len(data.labels), self.device)
        teacher.load_state_dict(weights)
        return teacher

    def _train_teacher(self, phase: str, data: AudioData, epoch_count: int) -> Teacher:
        self.loop.seed(phase)
        teacher = create_teacher(self.recipe, len(data.labels), self.device)
        trainer = TeacherTrainer(teacher, epoch_count * self.loop.steps_per_epoch)
        self.loop.run_phase(phase, trainer, data, epoch_count, self.recipe.schedule.batch)
        return teacher.eval()

    def _train_student(self, data: TrainingData, teacher: Teacher | None) -> Checkpoint:
        schedule = self.recipe.schedule
        self.loop.seed(_STUDENT_PHASE)
        network = create_network(self.recipe, data.labels, self.start).to(self.device)
        step_count = schedule.epochs * self.loop.steps_per_epoch
        trainer = StudentTrainer(network, self.recipe, step_count, teacher)
        report_epochs = {schedule.epochs * n // _REPORT_COUNT for n in range(1, _REPORT_COUNT)}

        def report_accuracy(epoch: int) -> None:
            if epoch in report_epochs:
                checkpoint = self._export(network, data)
                scores, true_labels = score_batches(checkpoint, data.iterate_validation_batches())
                if true_labels:
                    accuracy = compute_accuracy(score_words(checkpoint, scores, true_labels))
                    _logger.info("Epoch %d: %.1f%% on validation clips.", epoch, 100 * accuracy)

        batch_size = schedule.batch * (self.recipe.teacher.candidates if teacher else 1)
        self.loop.run_phase(
            _STUDENT_PHASE, trainer, data, schedule.epochs, batch_size, report_accuracy
        )
        return self._export(network, data)

    def _export(self, network: SNNDelays, data: TrainingData) -> Checkpoint:
        recipe = self.recipe
        metadata = CheckpointMetadata(
            title=recipe.title,
            labels=data.labels,
            front_end=recipe.front_end,
            network=recipe.network,
            recipe=recipe.dump_without_local_paths(),
            clip_count=recipe.schedule.epochs * self.loop.steps_per_epoch * recipe.schedule.batch,
        )
        return export_weights(network, Checkpoint("", metadata, self.encoder.filters, ()))

    def _calibrate(
        self, checkpoint: Checkpoint, data: TrainingData
    ) -> tuple[Checkpoint, dict[str, WordScore]]:
        self.loop.seed("calibration")
        scores, true_labels = score_batches(checkpoint, data.iterate_validation_batches())
        word_scores = {}
        if true_labels:
            more_scores, more_labels = score_batches(checkpoint, data.iterate_calibration_batches())
            checkpoint = calibrate_checkpoint(
                checkpoint,
                np.concatenate([scores, more_scores]),
                true_labels + more_labels,
                self.recipe.calibration.model_dump(),
            )
            word_scores = score_words(checkpoint, scores, true_labels)
            update = {"scores": {"validation": compute_accuracy(word_scores)}}
            checkpoint = replace(checkpoint, metadata=checkpoint.metadata.model_copy(update=update))
        return data.add_statistics(Classifier.from_checkpoint(checkpoint)).checkpoint, word_scores
