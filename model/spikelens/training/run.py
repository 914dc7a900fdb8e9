"""From a data set and a recipe to a checkpoint on disk."""

import hashlib
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from spikelens.checkpoint import Checkpoint, read_checkpoint
from spikelens.datasets import heidelberg
from spikelens.errors import SpikeLensError
from spikelens.frontend.encoder import Encoder
from spikelens.inference.classifier import Classifier
from spikelens.training.audio_data import AudioData
from spikelens.training.corpus import read_corpus
from spikelens.training.data import SpikeData, TrainingData
from spikelens.training.device import select_device
from spikelens.training.initialization import inherit_settings
from spikelens.training.loop import TrainingLoop, count_steps_per_epoch
from spikelens.training.output import ResumeState, reserve_output_path, write_without_overwriting
from spikelens.training.phases import Phases
from spikelens.training.progress import PhaseCallback, ignore_progress
from spikelens.training.recipe import Recipe, read_recipe
from spikelens.training.teachers import create_teacher
from spikelens.training.validation import WordScore

_STATE_BYTES_PER_PARAMETER = 14  # Its value and AdamW's two moments, and half of a mask entry.


@dataclass(frozen=True, eq=False)
class TrainingResult:
    path: Path  # The output path, unless another file took that name during the run.
    model: Classifier
    word_scores: dict[str, WordScore]  # On the validation clips, by label.


def train(
    dataset_path: str | os.PathLike[str],
    output_path: str | os.PathLike[str],
    recipe: str | Path | Recipe | None = None,
    start_from: str | Path | None = None,
    *,
    seed: int | None = None,
    epochs: int | None = None,
    device: str = "cpu",
    on_progress: PhaseCallback = ignore_progress,
) -> TrainingResult:
    """Train on a directory of words, or on SHD or SSC. After a kill, the same call resumes.

    `start_from` is a model to fine-tune. `seed` and `epochs` replace the recipe's.
    """
    dataset_path, output_path = Path(dataset_path), Path(output_path)
    is_spike_data = heidelberg.find_spike_file(dataset_path, "train") is not None
    start = None if start_from is None else read_checkpoint(start_from)
    overrides = {"seed": seed, "epochs": epochs}
    recipe = _resolve_recipe(recipe, start, is_spike_data)
    recipe = recipe.with_overrides(schedule={k: v for k, v in overrides.items() if v is not None})
    _validate_recipe(recipe, dataset_path, is_spike_data)
    torch_device = select_device(device)
    encoder = (
        Encoder(recipe.front_end, start.filters) if start else Encoder.from_config(recipe.front_end)
    )
    with reserve_output_path(output_path, estimate_disk_bytes(recipe)):
        data: TrainingData
        if is_spike_data:
            data = SpikeData(*heidelberg.read_training_splits(dataset_path), torch_device)
        else:
            corpus = read_corpus(dataset_path, recipe, on_progress)
            data = AudioData.from_corpus(corpus, recipe.augmentation, encoder, torch_device)
        return fit_model(data, recipe, encoder, output_path, torch_device, on_progress, start)


def fit_model(
    data: TrainingData,
    recipe: Recipe,
    encoder: Encoder,
    output_path: Path,
    device: torch.device,
    on_progress: PhaseCallback,
    start: Checkpoint | None = None,
) -> TrainingResult:
    """Train on `data`, which has been read, and write the model."""
    identity = {
        "recipe": recipe.model_dump_json(),
        "clips": data.compute_digest(),
        "starting model": hashlib.sha256(start.to_bytes()).hexdigest() if start else "",
    }
    state = ResumeState(output_path, identity)
    steps_per_epoch = count_steps_per_epoch(data, recipe.schedule)
    loop = TrainingLoop(recipe.schedule, state, steps_per_epoch, on_progress)
    checkpoint, word_scores = Phases(recipe, encoder, start, loop, device).run(data)
    path = write_without_overwriting(checkpoint, output_path)
    state.delete()
    model = Classifier.from_checkpoint(replace(checkpoint, name=path.stem))
    return TrainingResult(path, model, word_scores)


def estimate_disk_bytes(recipe: Recipe) -> int:
    """Return the size of two resume files, since one replaces the other.

    It loads the teacher, so a failed download is reported before any audio is read.
    """
    class_count = max(len(recipe.words), 2)
    modules = recipe.network.list_modules(recipe.front_end.input_size, class_count)
    parameter_count = sum(2 * math.prod(module.shape) for module in modules)
    if recipe.teacher.epochs:
        teacher = create_teacher(recipe, class_count, torch.device("cpu"))
        parameter_count += sum(parameter.numel() for parameter in teacher.parameters())
    return 2 * parameter_count * _STATE_BYTES_PER_PARAMETER


def _resolve_recipe(
    recipe: str | Path | Recipe | None, start: Checkpoint | None, is_spike_data: bool
) -> Recipe:
    if recipe is None and start is not None:
        recipe = "fine-tune"
    elif recipe is None:
        front_end = {"code": "spikes", "bands": heidelberg.INPUT_SIZE} if is_spike_data else {}
        recipe = Recipe().with_overrides(front_end=front_end)
    if not isinstance(recipe, Recipe):
        recipe = read_recipe(recipe)
    return inherit_settings(recipe, start) if start else recipe


def _validate_recipe(recipe: Recipe, dataset_path: Path, is_spike_data: bool) -> None:
    front_end = recipe.front_end
    recipe.list_prune_fractions()
    if is_spike_data and (front_end.code, front_end.input_size) != (
        "spikes",
        heidelberg.INPUT_SIZE,
    ):
        raise SpikeLensError(
            f"{str(dataset_path)!r} is not a directory of words. For HDF5 spike trains, front_end "
            f'must have code = "spikes" and bands = {heidelberg.INPUT_SIZE}, as in the shd recipe.'
        )
    if is_spike_data and (recipe.teacher.epochs or recipe.words):
        raise SpikeLensError("teacher.epochs and words need audio; remove them for HDF5 files.")
    if not is_spike_data and front_end.code == "spikes":
        raise SpikeLensError(
            f'front_end.code is "spikes", but {str(dataset_path)!r} has no *_train.h5.'
        )
    if front_end.code == "analogue" and recipe.schedule.energy_uj:
        raise SpikeLensError("schedule.energy_uj counts spikes, so it needs spikes as input.")
