"""Finds each spoken word in a stream of audio, and cuts out the second around it.

Energy-based segmentation also returns non-speech segments. The classifier labels them
`silence`. Every decision rests on a bounded stretch of audio around it, so the way that a
stream is cut into chunks cannot change the result.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from spikelens.arrays import FloatArray, make_read_only
from spikelens.frontend.activity import LATENCY_FRAMES, ActivityDetector, Frame
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import (
    FFT_BIN_COUNT,
    HOP_LENGTH,
    WINDOW_LENGTH,
    compute_power_spectra,
)
from spikelens.frontend.splitting import (
    compute_centroid,
    select_words,
    split_continuous_speech,
    split_words,
)

# In frames of 10 ms.
_MIN_SILENCE_FRAMES = 25  # This much inactivity ends an utterance.
_MAX_UTTERANCE_FRAMES = 160
_MIN_SEGMENT_FRAMES = 6
MARGIN_FRAMES = 25  # Kept on each side of a word, unless another sound is nearer.
_GUARD_FRAMES = 3  # Left out beside that other sound.
_HISTORY_FRAMES = MARGIN_FRAMES + _MAX_UTTERANCE_FRAMES + LATENCY_FRAMES + 10

_BLOCK_LENGTH = 5 * SAMPLE_RATE
_FADE = np.linspace(0, 1, HOP_LENGTH, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Segment:
    """A stretch of a recording that may be a word. Times are seconds into the recording."""

    start: float
    end: float
    window_start: float
    window: FloatArray  # One second, centred on the sound, and zero beyond its margins.


class Segmenter:
    """Give it 16 kHz chunks with `push`, then call `finish`. Its memory is bounded."""

    def __init__(self) -> None:
        self._detector = ActivityDetector()
        self._recent_samples = np.zeros(0, np.float32)
        self._sample_count = 0
        self._frame_count = 0
        self._utterance: list[Frame] = []  # The active frames that are in no segment yet.
        # The positions of tones and of words' ends, which no other word's margin may reach.
        self._boundaries: deque[int] = deque(maxlen=_HISTORY_FRAMES)
        self._has_segment = False

    def push(self, chunk: FloatArray) -> list[Segment]:
        """Take more audio, and return the segments that are now complete."""
        segments = []
        for start in range(0, len(chunk), _BLOCK_LENGTH):
            block = chunk[start : start + _BLOCK_LENGTH]
            history = self._recent_samples[-_HISTORY_FRAMES * HOP_LENGTH :]
            self._recent_samples = np.concatenate([history, block])
            self._sample_count += len(block)
            unframed_length = self._sample_count - self._frame_count * HOP_LENGTH
            if unframed_length >= WINDOW_LENGTH:
                spectra = compute_power_spectra(self._recent_samples[-unframed_length:])
                self._frame_count += len(spectra)
                segments += self._process_spectra(spectra)
        return segments

    def finish(self) -> list[Segment]:
        """Return the remaining segments. A stream without any gives its last second."""
        silence = np.zeros((LATENCY_FRAMES + _MIN_SILENCE_FRAMES + 1, FFT_BIN_COUNT), np.float32)
        segments = self._process_spectra(silence)
        if self._has_segment:
            return segments
        span = (max(self._sample_count - SAMPLE_RATE, 0), self._sample_count)
        return [self._extract_segment(span, span, sum(span) // 2)]

    def get_pending_segment(self) -> Segment | None:
        """Return the sound in progress, if any, in a window that ends at the newest sample."""
        if len(self._utterance) < _MIN_SEGMENT_FRAMES:
            return None
        start, end = _to_sample(self._utterance[0].position - 1), self._sample_count
        padded_span = (start - MARGIN_FRAMES * HOP_LENGTH, end)
        return self._extract_segment((start, end), padded_span, end - SAMPLE_RATE // 2)

    def _process_spectra(self, spectra: FloatArray) -> list[Segment]:
        segments = []
        for frame in self._detector.push(spectra):
            if frame.is_tone:
                self._boundaries.append(frame.position)
            elif frame.is_active:
                self._utterance.append(frame)
            if not self._utterance:
                continue
            if frame.position - self._utterance[-1].position > _MIN_SILENCE_FRAMES:
                words, self._utterance = split_words(self._utterance), []
                segments += self._create_segments(words)
            elif frame.position - self._utterance[0].position >= _MAX_UTTERANCE_FRAMES:
                words, self._utterance = split_continuous_speech(self._utterance)
                segments += self._create_segments(words)
        return segments

    def _create_segments(self, words: list[list[Frame]]) -> list[Segment]:
        self._boundaries.extend(word[index].position for word in words for index in (0, -1))
        boundaries = [*self._boundaries, *(frame.position for frame in self._utterance[:1])]
        segments = []
        for word in select_words(words):
            if len(word) < _MIN_SEGMENT_FRAMES:
                continue
            start, end = word[0].position - 1, word[-1].position + 1
            before = [start - b - _GUARD_FRAMES for b in boundaries if b <= start]
            after = [b - end - _GUARD_FRAMES for b in boundaries if b >= end]
            left, right = (max(min([MARGIN_FRAMES, *gaps]), 0) for gaps in (before, after))
            span = (_to_sample(start), min(_to_sample(end), self._sample_count))
            padded_span = (_to_sample(start - left), _to_sample(end + right))
            centre = _to_sample(round(compute_centroid(word)))
            segments.append(self._extract_segment(span, padded_span, centre))
            self._has_segment = True
        return segments

    def _extract_segment(
        self, span: tuple[int, int], padded_span: tuple[int, int], centre: int
    ) -> Segment:
        """All arguments are sample indices into the stream."""
        origin = centre - SAMPLE_RATE // 2
        first = max(origin, padded_span[0], 0)
        last = min(origin + SAMPLE_RATE, padded_span[1], self._sample_count)
        discarded_count = self._sample_count - len(self._recent_samples)
        samples = self._recent_samples[first - discarded_count : last - discarded_count]
        window = np.zeros(SAMPLE_RATE, np.float32)
        if len(samples) >= 2 * len(_FADE):
            # Without these, an offset or a rumble would make a click at each cut.
            samples = samples - np.float32(samples.mean(dtype=np.float64))
            samples[: len(_FADE)] *= _FADE
            samples[-len(_FADE) :] *= _FADE[::-1]
            window[first - origin : last - origin] = samples
        start, end, window_start = (index / SAMPLE_RATE for index in (*span, origin))
        return Segment(start, end, window_start, make_read_only(window))


def find_segments(samples: FloatArray) -> list[Segment]:
    """Every possible word in a whole recording; at least one."""
    segmenter = Segmenter()
    return segmenter.push(samples) + segmenter.finish()


def _to_sample(position: int) -> int:
    """The index of the sample at the centre of a frame."""
    return position * HOP_LENGTH + WINDOW_LENGTH // 2
