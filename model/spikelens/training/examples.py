"""One second of labelled audio, stored compactly."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.segmentation import Segment
from spikelens.frontend.spectrum import STEP_MS


@dataclass(frozen=True, eq=False, slots=True)
class Example:
    """A segment's window without its zeros, scaled to a peak of 1: no larger than its WAV file."""

    samples: NDArray[np.float16]
    offset: int  # Of `samples` in the window.
    span: tuple[float, float]  # The frames of the window at which the sound starts and ends.
    word: str

    @classmethod
    def from_segment(cls, segment: Segment, word: str) -> Self:
        nonzero = np.flatnonzero(segment.window)
        first, end = (int(nonzero[0]), int(nonzero[-1]) + 1) if len(nonzero) else (0, 0)
        samples = segment.window[first:end]
        samples = samples / np.abs(samples).max(initial=1e-30)
        start_frame, end_frame = (
            (seconds - segment.window_start) * 1000 / STEP_MS
            for seconds in (segment.start, segment.end)
        )
        return cls(samples.astype(np.float16), first, (start_frame, end_frame), word)

    @property
    def window(self) -> NDArray[np.float16]:
        window = np.zeros(SAMPLE_RATE, np.float16)
        window[self.offset : self.offset + len(self.samples)] = self.samples
        return window

    def to_segment(self) -> Segment:
        start, end = (frame * STEP_MS / 1000 for frame in self.span)
        return Segment(start, end, 0, self.window.astype(np.float32))
