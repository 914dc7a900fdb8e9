"""Finding the utterances of a word in a recording that is labelled with that word."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from spikelens.errors import SpikeLensError
from spikelens.frontend.phrases import MAX_PAUSE_SECONDS, MAX_PHRASE_SECONDS, join_phrases
from spikelens.frontend.segmentation import Segment
from spikelens.labels import has_phrase

MIN_POWER_RATIO = 10**-1.5  # A segment this much weaker than an utterance is a breath or a click.
_MAX_DURATION_RATIO = 1.6  # Of two repetitions of one word.


def find_utterances(
    segments: list[Segment], is_speech: Callable[[Segment], bool], word: str
) -> list[Segment]:
    """Return each repetition of `word` among a recording's `segments`; at least one."""
    if len(segments) == 1:
        return segments
    speech = [segment for segment in segments if is_speech(segment)]
    if not speech:
        return [max(segments, key=compute_power)]
    powers = np.array([compute_power(segment) for segment in speech])
    # The upper quartile is the level of the word even if one repetition is shouted.
    min_power = np.quantile(powers, 0.75, method="higher") * MIN_POWER_RATIO
    speech = [segment for segment, power in zip(speech, powers, strict=True) if power >= min_power]
    if has_phrase([word]):
        return _join_whole_phrases(speech, word)
    if len(speech) == 2 and not _are_repetitions(*speech):
        return [max(speech, key=compute_power)]
    return speech


def compute_power(segment: Segment) -> float:
    """Return the energy of the first difference, which discounts low-frequency thumps."""
    return float(np.square(np.diff(segment.window)).sum())


def _are_repetitions(first: Segment, second: Segment) -> bool:
    shorter, longer = sorted(segment.end - segment.start for segment in (first, second))
    is_apart = second.start - first.end > MAX_PAUSE_SECONDS
    return is_apart and longer <= shorter * _MAX_DURATION_RATIO


def _join_whole_phrases(speech: list[Segment], word: str) -> list[Segment]:
    phrases = join_phrases(speech)
    pauses = [second.start - first.end for first, second in pairwise(phrases)]
    if min(pauses, default=np.inf) <= MAX_PAUSE_SECONDS:
        raise SpikeLensError(
            f"The phrase {word!r} takes more than {MAX_PHRASE_SECONDS:g} s, which is all that the "
            "network hears; say it faster, and leave a second between repetitions."
        )
    return phrases
