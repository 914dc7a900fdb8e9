"""Joining the segments of a phrase, such as "lights on", that has a pause in it."""

from dataclasses import dataclass, field, replace

import numpy as np

from spikelens.arrays import make_read_only
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.segmentation import Segment

MAX_PAUSE_SECONDS = 0.45
MAX_PHRASE_SECONDS = 1.1  # The window is one second, and a segment's edges are faint.
_SEGMENTER_LATENCY_SECONDS = 0.6


@dataclass
class PhraseJoiner:
    """Holds back a stream's newest segment for as long as the next one could join it."""

    pending: list[Segment] = field(default_factory=list)

    def push(self, segments: list[Segment], elapsed_seconds: float) -> list[Segment]:
        """Take more segments, and return the phrases that are complete at `elapsed_seconds`."""
        phrases = join_phrases(self.pending + segments)
        earliest_start = elapsed_seconds - MAX_PHRASE_SECONDS - _SEGMENTER_LATENCY_SECONDS
        self.pending = [phrase for phrase in phrases[-1:] if phrase.start > earliest_start]
        return phrases[: len(phrases) - len(self.pending)]


def join_phrases(segments: list[Segment]) -> list[Segment]:
    """Join neighbouring `segments` that are a short pause apart and fit one window together."""
    phrases: list[Segment] = []
    for segment in segments:
        if phrases and _can_join(phrases[-1], segment):
            phrases[-1] = _join(phrases[-1], segment)
        else:
            phrases.append(segment)
    return phrases


def _can_join(first: Segment, second: Segment) -> bool:
    pause_seconds, total_seconds = second.start - first.end, second.end - first.start
    return pause_seconds <= MAX_PAUSE_SECONDS and total_seconds <= MAX_PHRASE_SECONDS


def _join(first: Segment, second: Segment) -> Segment:
    origin = round((first.start + second.end - 1) / 2 * SAMPLE_RATE)
    positions = origin + np.arange(SAMPLE_RATE)
    first_samples, second_samples = (
        np.interp(positions, _list_positions(segment), segment.window, left=0, right=0)
        for segment in (first, second)
    )
    pause_centre = (first.end + second.start) / 2 * SAMPLE_RATE
    window = np.where(positions < pause_centre, first_samples, second_samples).astype(np.float32)
    window_start = origin / SAMPLE_RATE
    return replace(first, end=second.end, window_start=window_start, window=make_read_only(window))


def _list_positions(segment: Segment) -> np.ndarray:
    return round(segment.window_start * SAMPLE_RATE) + np.arange(len(segment.window))
