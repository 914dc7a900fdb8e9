"""A directory of synthetic words, for more voices and for words that a data set lacks."""

import logging
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from spikelens.arrays import FloatArray
from spikelens.datasets.audio_files import list_audio_files
from spikelens.extras import require_extra
from spikelens.files import write_atomically
from spikelens.frontend.samples import encode_wav
from spikelens.parallel import ProgressCallback
from spikelens.settings import Settings

if TYPE_CHECKING:
    from spikelens.datasets.kokoro import Kokoro

_BLEND_RANGE = (-0.25, 0.5)  # The weight of a second voice. Below 0 it exaggerates the first.
_LOG_SPEED_RANGE = (-0.2, 0.25)
_PUNCTUATION = list("....!!?,")
_PEAK = 0.7

_logger = logging.getLogger(__name__)

WordList = Annotated[str, Field(pattern=r"^[\w\s'-]*$")]  # Each word names a directory.


class SynthesisConfig(Settings):
    """What to say, in which voices, and where to keep it. Paths are as in `FoldersConfig`."""

    folder: str
    voices: dict[str, PositiveFloat] = Field({"af_heart": 1}, min_length=1)  # Sampling weights.
    voice_directory: str | None = None  # Kokoro's voice files. By default they are downloaded.
    accents: tuple[str, ...] = Field(("en-us",), min_length=1)  # espeak's, for the phonemes.
    takes: dict[Annotated[int, Field(ge=0, le=10_000)], WordList] = Field(default_factory=dict)
    frequent_words: int = Field(0, ge=0, le=10_000)  # This many more words get one take each.


def synthesize_directory(
    config: SynthesisConfig,
    root: Path,
    keywords: Sequence[str],
    on_progress: ProgressCallback,
) -> Path:
    """Write whichever clips `root / config.folder` lacks, as WORD/TAKE.wav, and return it.

    A directory that has clips with other names was made elsewhere, and is left as it is.
    """
    directory = root / config.folder
    existing_paths = set(list_audio_files(directory)) if directory.is_dir() else set()
    if any(not path.stem.isdecimal() for path in existing_paths):
        _logger.info("Using the synthetic speech in %s as it is.", directory)
        return directory

    take_counts = {word: count for count, words in config.takes.items() for word in words.split()}
    paths = [directory / w / f"{i}.wav" for w, count in take_counts.items() for i in range(count)]
    if existing_paths >= set(paths) and len(existing_paths) >= len(paths) + config.frequent_words:
        return directory

    require_extra("synthesis")
    from spikelens.datasets.kokoro import Kokoro

    kokoro = Kokoro(root / config.voice_directory if config.voice_directory else None)
    voices = [kokoro.read_voice(name) for name in config.voices]
    if config.frequent_words:
        other_words = _select_frequent_words(kokoro, config, keywords, set(take_counts))
        paths += [directory / word / "0.wav" for word in other_words]
    missing_paths = [path for path in paths if path not in existing_paths]
    for index, path in enumerate(missing_paths, start=1):
        samples = _speak_take(kokoro, config, voices, path.parent.name, int(path.stem))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, encode_wav(samples))
        on_progress(index, len(missing_paths))
    return directory


def _select_frequent_words(
    kokoro: Kokoro, config: SynthesisConfig, keywords: Sequence[str], listed_words: set[str]
) -> list[str]:
    """Leave out a keyword's homophones and inflections, which must not be taught as `unknown`."""
    from spikelens.datasets.kokoro import list_frequent_words

    def transcribe(word: str) -> str:
        return re.sub("[ˈˌː]", "", kokoro.phonemize(word, config.accents[0]))

    endings = ("", "s", "z", "t", "d")
    excluded = {transcribe(keyword) + ending for keyword in keywords for ending in endings}
    unlisted = (word for word in list_frequent_words() if word not in listed_words)
    allowed = (word for word in unlisted if transcribe(word) not in excluded)
    return list(islice(allowed, config.frequent_words))


def _speak_take(
    kokoro: Kokoro, config: SynthesisConfig, voices: list[FloatArray], word: str, take: int
) -> FloatArray:
    """The voice, accent, speed and intonation depend only on `word` and `take`."""
    rng = np.random.default_rng([take, *word.encode()])
    weights = np.array(list(config.voices.values()))
    first, second = rng.choice(len(voices), size=2, p=weights / weights.sum())
    blend = rng.choice([0, rng.uniform(*_BLEND_RANGE)])
    voice = (1 - blend) * voices[first] + blend * voices[second]
    phonemes = kokoro.phonemize(word, str(rng.choice(config.accents))) + rng.choice(_PUNCTUATION)
    samples = kokoro.speak(phonemes, voice, np.exp(rng.uniform(*_LOG_SPEED_RANGE)))
    return samples * np.float32(_PEAK / max(np.abs(samples).max(), 1e-9))
