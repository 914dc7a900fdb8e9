"""Speech synthesis with Kokoro-82M in onnxruntime, from espeak's phonemes."""

import json
import re
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from piper_tts.phonemize_espeak import EspeakPhonemizer

from spikelens.arrays import FloatArray
from spikelens.datasets.hub import download_file
from spikelens.errors import SpikeLensError
from spikelens.frontend.decoding import convert_samples

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
_VOCABULARY_REPOSITORY = "openai/whisper-base"
_OUTPUT_SAMPLE_RATE = 24_000
_STYLE_SIZE = 256
# Kokoro writes English diphthongs and affricates as one symbol each, and has no ʉ.
_SYMBOLS = {
    "aɪ": "I", "aʊ": "W", "eɪ": "A", "ɔɪ": "Y",
    "oʊ": "O", "əʊ": "Q", "dʒ": "ʤ", "tʃ": "ʧ", "ɚ": "əɹ", "ʉ": "u",
}  # fmt: skip


class Kokoro:
    def __init__(self, voice_directory: Path | None = None) -> None:
        """Voices are `NAME.bin` in `voice_directory`, or else are downloaded with the model."""
        self._voice_directory = voice_directory
        self._phonemizer = EspeakPhonemizer()
        tokenizer = json.loads(download_file(REPOSITORY, "tokenizer.json").read_bytes())
        self._token_ids = tokenizer["model"]["vocab"]

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return onnxruntime.InferenceSession(download_file(REPOSITORY, "onnx/model.onnx"))

    def phonemize(self, text: str, accent: str) -> str:
        """`accent` is an espeak voice, such as "en-us"."""
        try:
            sentences = self._phonemizer.phonemize(accent, text)
        except RuntimeError as error:
            raise SpikeLensError(f"synthesis.accents: espeak has no voice {accent!r}.") from error
        phonemes = "".join(map("".join, sentences)).strip()
        for sequence, symbol in _SYMBOLS.items():
            phonemes = phonemes.replace(sequence, symbol)
        return phonemes

    def read_voice(self, name: str) -> FloatArray:
        """Return the voice's style for each length of input, (lengths, 1, _STYLE_SIZE)."""
        if self._voice_directory is not None:
            path = self._voice_directory / f"{name}.bin"
        else:
            advice = " Name a Kokoro voice, or set synthesis.voice_directory to the voice files."
            path = download_file(REPOSITORY, f"voices/{name}.bin", advice)
        try:
            return np.fromfile(path, np.float32).reshape(-1, 1, _STYLE_SIZE)
        except (OSError, ValueError) as error:
            raise SpikeLensError(f"Cannot read the Kokoro voice {str(path)!r}: {error}") from error

    def speak(self, phonemes: str, voice: FloatArray, speed: float) -> FloatArray:
        """Return samples at 16 kHz."""
        token_ids = [self._token_ids[symbol] for symbol in phonemes if symbol in self._token_ids]
        inputs = {
            "input_ids": np.array([[0, *token_ids, 0]], np.int64),
            "style": voice[len(token_ids) - 1].astype(np.float32),
            "speed": np.array([speed], np.float32),
        }
        samples = self._session.run(None, inputs)[0].ravel()
        return convert_samples(samples, _OUTPUT_SAMPLE_RATE)


def list_frequent_words() -> list[str]:
    """Return the lower-case words and word stems of Whisper's tokenizer, most frequent first."""
    token_ids = json.loads(download_file(_VOCABULARY_REPOSITORY, "vocab.json").read_bytes())
    matches = (
        re.fullmatch("Ġ([a-z]{3,9})", token) for token in sorted(token_ids, key=token_ids.get)
    )
    # espeak spells out a stem that has no vowel.
    return [match[1] for match in matches if match and re.search("[aeiouy]", match[1])]
