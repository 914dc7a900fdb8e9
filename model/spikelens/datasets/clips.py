"""Cutting one labelled file into clips."""

from functools import cache

import numpy as np

from spikelens.arrays import FloatArray
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.segmentation import Segment, find_segments
from spikelens.frontend.utterances import compute_power, find_utterances
from spikelens.inference.classifier import Classifier, load
from spikelens.labels import SILENCE


def cut_clips(samples: FloatArray, word: str, *, is_keyword: bool) -> list[list[Segment]]:
    """Return each clip's segments: its word first, then any other sound that belongs to it.

    Each repetition of a word is a clip, and so is each second of `silence`.
    """
    if word == SILENCE:
        seconds = np.array_split(samples, max(len(samples) // SAMPLE_RATE, 1))
        return [sorted(find_segments(s), key=compute_power, reverse=True) for s in seconds]
    segments = find_segments(samples)
    utterances = find_utterances(segments, _load_detector().is_speech, word if is_keyword else "")
    if len(utterances) > 1:
        return [[utterance] for utterance in utterances]
    (utterance,) = utterances
    others = [s for s in segments if s.start < utterance.start or s.end > utterance.end]
    return [[utterance, *others]]


@cache
def _load_detector() -> Classifier:
    """The default model tells speech from beeps and knocks, whatever the word."""
    return load()
