"""Frame-level activity detection: how far each 10 ms frame rises above the noise floor."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import DIGITAL_SILENCE, FFT_BIN_COUNT, FFT_SIZE, view_windows

# Four bands, each with its own noise floor. Thumps and hum lie below them. The weights lift
# the high bands, where consonants such as "s" and "f" are far weaker than any vowel.
_BAND_EDGES = np.array([220, 800, 2000, 3800, 7600]) * FFT_SIZE // SAMPLE_RATE
_BAND_WEIGHTS = np.array([1, 2, 4, 4], np.float32)
_VOWEL_BAND_COUNT = 2
_FLOOR_QUANTILE = 0.15
_MIN_FLOOR_RATIO = 3  # A band counts where its power is this multiple of its floor.

DYNAMIC_RANGE = 10**-2.8  # Sound this far below a word's peak is an echo or a breath.
_MASKING_FRAMES = 50  # A loud frame masks such fainter ones for this long.

_LOOKBACK_FRAMES = 100
_LOOKAHEAD_FRAMES = 25
_MEDIAN_RADIUS = 3  # Of the median filter that removes clicks.
LATENCY_FRAMES = _LOOKAHEAD_FRAMES + _MEDIAN_RADIUS

# A beep is told from a voice by its flux: the fraction of its spectrum that changes in 20 ms.
_MAX_TONE_FLUX = 0.08
_FLUX_LAG_FRAMES = 2
_MIN_TONE_FRAMES = 6
_TONE_EDGE_FRAMES = 4  # The frames that overlap its start and its end are not steady.


class Frame(NamedTuple):
    """One frame's weighted power above the noise floor."""

    position: int
    power: float
    vowel_power: float  # The part below 2 kHz.
    is_active: bool
    is_tone: bool


class ActivityDetector:
    """Classifies each frame of a stream `LATENCY_FRAMES` after it arrives."""

    def __init__(self) -> None:
        history_length = _LOOKBACK_FRAMES + _MEDIAN_RADIUS
        self._band_power = np.zeros((history_length, len(_BAND_WEIGHTS)), np.float32)
        self._flux = np.zeros(history_length, np.float32)
        self._last_spectra = np.zeros((_FLUX_LAG_FRAMES, FFT_BIN_COUNT), np.float32)
        self._recent_power = np.zeros(_MASKING_FRAMES, np.float32)
        self._position = 0

    def push(self, spectra: FloatArray) -> list[Frame]:
        """Take power spectra, (frames, bins), and return the frames whose context is complete."""
        self._append_features(spectra)
        if len(self._band_power) <= _LOOKBACK_FRAMES + _MEDIAN_RADIUS + LATENCY_FRAMES:
            return []
        floor, smoothed = _estimate_floor(self._band_power)
        excess = np.maximum(smoothed - _MIN_FLOOR_RATIO * floor - DIGITAL_SILENCE, 0)
        excess *= _BAND_WEIGHTS
        tone_mask = self._detect_tones(floor)
        excess[tone_mask] = 0
        power = excess.sum(axis=1)
        vowel_power = excess[:, :_VOWEL_BAND_COUNT].sum(axis=1)
        active_mask = power > self._compute_masking_threshold(power)

        positions = range(self._position, self._position + len(power))
        self._position = positions.stop
        self._band_power = self._band_power[len(power) :]
        self._flux = self._flux[len(power) :]
        columns = (power, vowel_power, active_mask, tone_mask)
        return list(map(Frame, positions, *(column.tolist() for column in columns), strict=True))

    def _append_features(self, spectra: FloatArray) -> None:
        extended = np.concatenate([self._last_spectra, spectra])
        self._last_spectra = extended[-_FLUX_LAG_FRAMES:]
        change = np.abs(spectra - extended[:-_FLUX_LAG_FRAMES])
        self._flux = np.concatenate([self._flux, compute_band_power(change).sum(axis=1)])
        self._band_power = np.concatenate([self._band_power, compute_band_power(spectra)])

    def _detect_tones(self, floor: FloatArray) -> NDArray[np.bool_]:
        """Mark the frames that are in or beside a run of frames with a constant spectrum."""
        radius = _TONE_EDGE_FRAMES + _MIN_TONE_FRAMES - 1
        # A frame's flux describes the interval that ends at it, so its centre is earlier.
        first = _LOOKBACK_FRAMES + _MEDIAN_RADIUS - radius + _FLUX_LAG_FRAMES // 2
        indices = first + np.arange(len(floor))[:, None] + np.arange(2 * radius + 1)
        noise_power = _MIN_FLOOR_RATIO * floor.sum(axis=1, keepdims=True)
        excess = self._band_power.sum(axis=1)[indices] - noise_power
        steady_mask = self._flux[indices] < _MAX_TONE_FLUX * excess
        return view_windows(steady_mask.T, _MIN_TONE_FRAMES).all(axis=2).any(axis=0)

    def _compute_masking_threshold(self, power: FloatArray) -> FloatArray:
        history = np.concatenate([self._recent_power, power])
        self._recent_power = history[-_MASKING_FRAMES:]
        return view_windows(history, _MASKING_FRAMES + 1).max(axis=1) * DYNAMIC_RANGE


def compute_band_power(spectra: FloatArray) -> FloatArray:
    """Sum power spectra, (frames, bins), over the four speech bands."""
    return np.add.reduceat(spectra, _BAND_EDGES, axis=1)[:, :-1]


def _estimate_floor(band_power: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The noise floor and the median-filtered power of each frame that has full context."""
    spans = np.sort(view_windows(band_power, 2 * _MEDIAN_RADIUS + 1))
    smoothed = spans[:, :, _MEDIAN_RADIUS]
    # Digital silence says nothing about the room, so it is left out of the floor.
    nonsilent_mask = spans[:, :, 0].max(axis=1) > DIGITAL_SILENCE
    context = _LOOKBACK_FRAMES + _LOOKAHEAD_FRAMES + 1
    candidates = np.where(nonsilent_mask[:, None], smoothed, np.inf)
    ranked = np.sort(view_windows(candidates, context))
    rank = (view_windows(nonsilent_mask, context).sum(axis=1) * _FLOOR_QUANTILE).astype(int)
    floor = ranked[np.arange(len(rank)), :, rank]
    return floor, smoothed[_LOOKBACK_FRAMES:-_LOOKAHEAD_FRAMES]
