"""Keeps a track's true times where part of it cannot be decoded."""

from dataclasses import dataclass

import numpy as np

from spikelens.arrays import FloatArray
from spikelens.frontend.samples import SAMPLE_RATE, Limits

MIN_GAP_SECONDS = 0.05  # Above the jitter of a recorder's timestamps.
_MIN_REPORTED_SECONDS = 0.1
_MAX_FILLED_SECONDS = 3600
_MIN_MISSING_TAIL_SECONDS = 1


@dataclass(frozen=True)
class DecodedAudio:
    samples: FloatArray  # 16 kHz mono, with zeros for the damaged parts.
    damage_start: float | None = None  # Seconds until the first damaged part, if there is one.


@dataclass(frozen=True)
class Gap:
    """Audio that is missing between two decoded frames, measured by timestamps or in bytes."""

    seconds: float = 0
    size_bytes: int = 0


class Timeline:
    """Collects one track's decoded chunks and the gaps between them, within `limits`."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._parts: list[FloatArray | Gap] = []
        self._sample_count = 0
        self.decoded_bytes = 0
        self.is_interrupted = False  # The demuxer failed before the end of the file.

    def add_chunk(self, chunk: FloatArray) -> None:
        if len(chunk):
            self._parts.append(chunk)
            self._sample_count += len(chunk)

    def add_gap(self, gap: Gap) -> None:
        self._parts.append(gap)

    def assemble(self, declared_seconds: float | None) -> DecodedAudio:
        """Fill the gaps with zeros. `declared_seconds` is a header's duration, if it is exact."""
        if not self._sample_count:
            return DecodedAudio(np.zeros(0, np.float32))
        seconds_per_byte = self._estimate_seconds_per_byte(declared_seconds)
        chunks, damage_starts = [], []
        position, total_seconds = 0.0, self._sample_count / SAMPLE_RATE
        for part in self._parts:
            if isinstance(part, Gap):
                seconds = part.seconds + part.size_bytes * seconds_per_byte
                if seconds >= _MIN_REPORTED_SECONDS:
                    damage_starts.append(position)
                # A jump beyond the limit is more probably a corrupt timestamp than a gap.
                if total_seconds + seconds > min(self._limits.seconds, _MAX_FILLED_SECONDS):
                    continue
                total_seconds += seconds
                chunks.append(np.zeros(round(seconds * SAMPLE_RATE), np.float32))
            else:
                chunks.append(part)
            position += len(chunks[-1]) / SAMPLE_RATE
        if self._is_truncated(total_seconds, declared_seconds):
            damage_starts.append(position)
        return DecodedAudio(np.concatenate(chunks), min(damage_starts, default=None))

    def _is_truncated(self, total_seconds: float, declared_seconds: float | None) -> bool:
        if declared_seconds is None:
            return self.is_interrupted
        tolerance = _MIN_REPORTED_SECONDS if self.is_interrupted else _MIN_MISSING_TAIL_SECONDS
        return declared_seconds - total_seconds > tolerance

    def _estimate_seconds_per_byte(self, declared_seconds: float | None) -> float:
        """The duration of a lost byte: the mean of the rest, unless the header implies it."""
        decoded_seconds = self._sample_count / SAMPLE_RATE
        mean = decoded_seconds / max(self.decoded_bytes, 1)
        lost_bytes = sum(part.size_bytes for part in self._parts if isinstance(part, Gap))
        implied = ((declared_seconds or 0) - decoded_seconds) / max(lost_bytes, 1)
        return implied if mean / 2 < implied < mean * 2 else mean
