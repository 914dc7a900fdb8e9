"""Combines channels, and chooses among tracks, by where the speech is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spikelens.arrays import FloatArray
from spikelens.frontend.activity import compute_band_power
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import DIGITAL_SILENCE, WINDOW_LENGTH, compute_power_spectra

_SPECTRUM_BLOCK_LENGTH = 80_000  # Bounds the memory that the spectra take.
_PEAK_RANK = 6  # The loudest few frames may be a click, so they do not set the peak.
_MAX_CONTRAST = 1e4  # Beyond 40 dB, a cleaner recording is not more like speech.
_MIN_SPEECH_CONTRAST_DB = 10  # Stationary noise measures about 3 dB.
_NOISE_CONTRAST_FRACTION = 0.4
_NOISE_FLOOR_RATIO = 4
_TRACK_CONTRAST_FRACTION = 0.75
_DECIMATION = 8
_MAX_INVERTED_CORRELATION = -0.1
_MIN_COPY_CORRELATION = 0.5
# The samples over which channel weights are constant, and the earlier ones that they depend on.
RECORDING_BLOCKS = (20 * SAMPLE_RATE, SAMPLE_RATE)
LIVE_BLOCKS = (SAMPLE_RATE // 10, SAMPLE_RATE // 2)


class Contrast(NamedTuple):
    decibels: float  # The ratio of peak to noise floor, averaged over the speech bands.
    floor_power: float


def measure_contrast(samples: FloatArray) -> Contrast:
    """Speech has a high contrast in every band, a beep in one, and stationary noise in none."""
    if len(samples) < WINDOW_LENGTH:
        return Contrast(0, 0)
    starts = range(0, len(samples) - WINDOW_LENGTH + 1, _SPECTRUM_BLOCK_LENGTH)
    blocks = (samples[start : start + _SPECTRUM_BLOCK_LENGTH] for start in starts)
    band_power = np.concatenate([compute_band_power(compute_power_spectra(b)) for b in blocks])
    ranked = np.sort(band_power, axis=0)
    peak, floor = ranked[-min(_PEAK_RANK, len(ranked))], ranked[len(ranked) // 10]
    min_power = peak.max() / _MAX_CONTRAST + DIGITAL_SILENCE
    decibels = 10 * np.log10((peak + min_power) / (floor + min_power))
    return Contrast(float(decibels.mean()), float(floor.sum()))


def select_track(contrasts_db: Sequence[float]) -> int:
    """The index of the first track that is about as speech-like as any other."""
    threshold = max(contrasts_db) * _TRACK_CONTRAST_FRACTION
    return next(index for index, contrast in enumerate(contrasts_db) if contrast >= threshold)


def count_distinct_channels(channels: FloatArray) -> int:
    """How many of (channels, samples) are neither silent nor correlated with an earlier one."""
    correlation = np.abs(_compute_correlation(channels))
    is_copy = np.tril(correlation > _MIN_COPY_CORRELATION, k=-1).any(axis=1)
    is_silent = correlation.diagonal() == 0
    return int(np.count_nonzero(~is_copy & ~is_silent))


class ChannelMixer:
    """Averages a 16 kHz stream's channels, with inverted ones restored and noisy ones left out.

    The weights are constant within a block, and are estimated from that block and the
    `context_length` samples before it. Blocks are counted from the start of the stream, so the
    chunk sizes do not affect the output.
    """

    def __init__(self, block_length: int, context_length: int) -> None:
        self._block_length = block_length
        self._context_length = context_length
        self._context: list[FloatArray] = []
        self._pending: list[FloatArray] = []
        self._pending_length = 0
        self._excluded_channels = np.zeros(0, int)

    def push(self, channels: FloatArray) -> FloatArray:
        """Take (channels, samples), and return the mix of the blocks that are now complete."""
        if len(channels) <= 1:
            return channels.ravel()
        self._pending.append(channels)
        self._pending_length += channels.shape[1]
        return self._mix_pending(self._pending_length // self._block_length * self._block_length)

    def finish(self) -> FloatArray:
        """Return the mix of the last, incomplete block."""
        return self._mix_pending(self._pending_length)

    def _mix_pending(self, length: int) -> FloatArray:
        if not length:
            return np.zeros(0, np.float32)
        pending = np.concatenate(self._pending, axis=1)
        self._pending = [pending[:, length:].copy()]
        self._pending_length -= length
        starts = range(self._block_length, length, self._block_length)
        blocks = np.split(pending[:, :length], starts, axis=1)
        return np.concatenate([self._mix_block(block) for block in blocks])

    def _mix_block(self, block: FloatArray) -> FloatArray:
        channels = np.concatenate([*self._context, block], axis=1)
        self._context = [channels[:, -self._context_length :].copy()]
        contrast_db, floor = np.array([measure_contrast(channel) for channel in channels]).T
        best = contrast_db.argmax()
        # A pause says nothing about where the speech is, so it leaves the selection as it was.
        if contrast_db[best] >= _MIN_SPEECH_CONTRAST_DB:
            lacks_speech = contrast_db < contrast_db[best] * _NOISE_CONTRAST_FRACTION
            is_noisier = floor > floor[best] * _NOISE_FLOOR_RATIO
            self._excluded_channels = np.flatnonzero(lacks_speech & is_noisier)
        inverted_mask = _compute_correlation(channels)[best] < _MAX_INVERTED_CORRELATION
        # The first channel keeps its sign, so that the output does not flip between blocks.
        weights = np.where(inverted_mask == inverted_mask[0], 1, -1).astype(np.float32)
        weights[self._excluded_channels] = 0
        return (weights @ block / np.abs(weights).sum()).astype(np.float32)


def _compute_correlation(channels: FloatArray) -> FloatArray:
    """The correlation matrix around 300 to 1000 Hz, above hum and tolerant of small delays."""
    length = channels.shape[1] // _DECIMATION * _DECIMATION
    decimated = channels[:, :length].reshape(len(channels), length // _DECIMATION, _DECIMATION)
    differences = np.diff(decimated.mean(axis=2), axis=1)
    norms = np.linalg.norm(differences, axis=1, keepdims=True)
    normalized = differences / np.maximum(norms, 1e-20)
    return (normalized @ normalized.T).astype(np.float32)
