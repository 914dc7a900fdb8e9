"""Reads a directory of words, and the other audio that a recipe names, as the server hears them."""

import logging
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.datasets.audio_directory import Clip, read_directory
from spikelens.datasets.audio_files import list_audio_files
from spikelens.datasets.synthesis import synthesize_directory
from spikelens.errors import SpikeLensError
from spikelens.frontend.segmentation import Segment
from spikelens.labels import SILENCE, UNKNOWN
from spikelens.training import background
from spikelens.training.config import FoldersConfig, MixConfig
from spikelens.training.examples import Example
from spikelens.training.progress import PhaseCallback
from spikelens.training.recipe import Recipe

_HOLDOUT_INTERVAL = 10  # One in this many noise files and synthetic words is kept for calibration.
_GENERATED_NOISE_COUNT, _HELD_OUT_NOISE_COUNT = 150, 15

_logger = logging.getLogger(__name__)


class Group(NamedTuple):
    """Examples that share a sampling weight."""

    name: str
    weight: float
    is_synthetic: bool = False


@dataclass(eq=False)
class Corpus:
    keywords: tuple[str, ...]
    epoch_size: int
    silence_group: Group
    groups: dict[Group, list[Example]] = field(default_factory=lambda: defaultdict(list))
    validation: list[Example] = field(default_factory=list)
    calibration: list[Example] = field(default_factory=list)  # Noise, and words never trained on.
    noise: list[NDArray[np.float16]] = field(default_factory=list)
    speech: list[NDArray[np.float16]] = field(default_factory=list)
    rooms: list[FloatArray] = field(default_factory=list)

    @property
    def labels(self) -> tuple[str, ...]:
        present = {self.get_label(e.word) for examples in self.groups.values() for e in examples}
        return (*self.keywords, *(label for label in (UNKNOWN, SILENCE) if label in present))

    def get_label(self, word: str) -> str:
        return word if word in self.keywords or word == SILENCE else UNKNOWN

    def add_examples(self, group: Group, examples: Iterable[Example]) -> None:
        if group.weight:
            self.groups[group].extend(examples)

    def add_clips(
        self,
        clips: Iterable[Clip[list[Example]]],
        source_name: str,
        keyword_weight: float,
        other_weight: float,
    ) -> None:
        keyword_group = Group(f"{source_name}: keywords", keyword_weight)
        other_group = Group(f"{source_name}: other words", other_weight)
        group_by_label = {UNKNOWN: other_group, SILENCE: self.silence_group}
        for example in chain.from_iterable(clip.data for clip in clips):
            label = self.get_label(example.word)
            self.add_examples(group_by_label.get(label, keyword_group), [example])


def read_corpus(directory: Path, recipe: Recipe, on_progress: PhaseCallback) -> Corpus:
    _validate_directories(directory, recipe.folders)
    on_read = partial(on_progress, "Reading")
    words = read_directory(directory, _convert_clip, recipe.words, on_progress=on_read)
    _logger.info("%s", words.description)
    spoken_words = {clip.word for clip in words.training} - {UNKNOWN, SILENCE}
    keywords = recipe.words or tuple(sorted(spoken_words))
    if missing_words := [word for word in keywords if word not in spoken_words]:
        raise SpikeLensError(
            f"{str(directory)!r} has no training clips of: {', '.join(missing_words)}."
        )

    def read_clips(path: Path) -> list[Clip[list[Example]]]:
        source = read_directory(path, _convert_clip, keywords, split=False, on_progress=on_read)
        _logger.info("%s: %d clips.", path.name, len(source.training))
        return source.training

    mix = recipe.mix
    corpus = Corpus(keywords, len(words.training), Group("silence", mix.silence))
    corpus.validation = [clip.data[0] for clip in words.validation]
    corpus.add_clips(words.training, "words", mix.keywords, mix.other_words)
    for source in recipe.folders.words:
        clips = read_clips(directory / source.path)
        spoken_words |= {clip.word for clip in clips}
        corpus.add_clips(clips, source.path, source.keywords, source.other_words)
    if recipe.synthesis:
        on_synthesis = partial(on_progress, "Synthesising")
        path = synthesize_directory(recipe.synthesis, directory, keywords, on_synthesis)
        _add_synthetic_speech(corpus, mix, read_clips(path), spoken_words)
    rooms = _list_recordings(directory, recipe.folders.rooms)
    corpus.rooms = [background.decode_recording(path) for path in rooms]
    _add_speech(corpus, recipe, _list_recordings(directory, recipe.folders.speech))
    _add_noise(corpus, recipe, _list_recordings(directory, recipe.folders.noise), words.background)

    labels = corpus.labels
    if len(labels) < 2 or not keywords:
        raise SpikeLensError(f"A model needs a keyword and another class, but would have {labels}.")
    corpus.validation = [e for e in corpus.validation if corpus.get_label(e.word) in labels]
    corpus.calibration = [e for e in corpus.calibration if corpus.get_label(e.word) in labels]
    return corpus


def _validate_directories(directory: Path, folders: FoldersConfig) -> None:
    names = [*folders.noise, *folders.rooms, *folders.speech, *(w.path for w in folders.words)]
    missing_names = [
        name
        for name in names
        if not ((directory / name).is_dir() and list_audio_files(directory / name))
    ]
    if missing_names and directory.is_dir():
        raise SpikeLensError(
            f"The recipe's folders table names directories, relative to {str(directory)!r}, that "
            f"are missing or hold no audio: {', '.join(missing_names)}."
        )


def _list_recordings(directory: Path, names: Sequence[str]) -> list[Path]:
    return [path for name in names for path in list_audio_files(directory / name)]


def _convert_clip(word: str, segments: list[Segment]) -> list[Example]:
    """Return the clip's word, and then its breaths and clicks as `silence`."""
    utterance, *others = segments
    faint_sounds = [segment for segment in others if background.is_faint(segment, utterance)]
    return [
        Example.from_segment(utterance, word),
        *(Example.from_segment(segment, SILENCE) for segment in faint_sounds),
    ]


def _add_synthetic_speech(
    corpus: Corpus, mix: MixConfig, clips: Sequence[Clip[list[Example]]], spoken_words: set[str]
) -> None:
    keyword_group = Group("synthetic keywords", mix.synthetic_keywords, is_synthetic=True)
    other_group = Group("synthetic other words", mix.synthetic_words, is_synthetic=True)
    for clip in clips:
        example = clip.data[0]
        checksum = zlib.crc32(clip.word.encode(errors="replace"))
        if clip.word in corpus.keywords:
            corpus.add_examples(keyword_group, [example])
        elif clip.word not in spoken_words and checksum % _HOLDOUT_INTERVAL == 0:
            corpus.calibration.append(example)
        else:
            corpus.add_examples(other_group, [example])


def _add_speech(corpus: Corpus, recipe: Recipe, paths: Sequence[Path]) -> None:
    corpus.speech = background.read_chunks(paths)
    chunks = corpus.speech + _perturb_speeds(corpus.speech, recipe.augmentation.speech_speeds)
    examples = _cut_examples(background.find_speech, chunks, UNKNOWN)
    corpus.add_examples(Group("speech", recipe.mix.speech), examples)


def _add_noise(
    corpus: Corpus, recipe: Recipe, paths: Sequence[Path], background_paths: Sequence[Path]
) -> None:
    held_out = paths[::_HOLDOUT_INTERVAL] if len(paths) >= _HOLDOUT_INTERVAL else []
    chunks = background.read_chunks([*(p for p in paths if p not in held_out), *background_paths])
    perturbed = _perturb_speeds(chunks, recipe.augmentation.noise_speeds)
    corpus.noise = chunks + perturbed

    group = corpus.silence_group
    corpus.add_examples(group, _cut_examples(background.slice_seconds, chunks, SILENCE))
    # Steady noise is easy. The copies add only what stands out, such as a bark or a cry.
    corpus.add_examples(group, _cut_examples(background.find_sounds, perturbed, SILENCE))
    generated = background.generate_noise(_GENERATED_NOISE_COUNT, seed=0)
    corpus.add_examples(group, (Example.from_segment(segment, SILENCE) for segment in generated))

    held_out_chunks = background.read_chunks(held_out)
    corpus.calibration += _cut_examples(background.slice_seconds, held_out_chunks, SILENCE)
    generated = background.generate_noise(_HELD_OUT_NOISE_COUNT, seed=1)
    corpus.calibration += (Example.from_segment(segment, SILENCE) for segment in generated)


def _perturb_speeds(
    chunks: Sequence[NDArray[np.float16]], speeds: Sequence[float]
) -> list[NDArray[np.float16]]:
    return [background.perturb_speed(chunk, speed) for speed in speeds for chunk in chunks]


def _cut_examples(
    find: Callable[[NDArray[np.float16]], Iterable[Segment]],
    chunks: Sequence[NDArray[np.float16]],
    word: str,
) -> Iterable[Example]:
    return (Example.from_segment(segment, word) for chunk in chunks for segment in find(chunk))
