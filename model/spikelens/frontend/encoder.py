"""One second of sound as a binary spike train.

Each mel band has a few neurons of differing sensitivity, as the auditory nerve has. A neuron
fires at every step at which its band is louder than its own threshold.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field

from spikelens.arrays import FloatArray
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.spectrum import (
    DIGITAL_SILENCE,
    FFT_SIZE,
    FRAMES_PER_CLIP,
    WINDOW_LENGTH,
    compute_power_spectra,
)
from spikelens.settings import Settings

MIN_DECIBELS = -150.0
_LOWEST_HZ, _HIGHEST_HZ = 60, 7600
_BIN_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
WORD_FRAMES = 40  # a recording no longer than this has no frames of noise alone
CLICK_FRAMES = 4  # the loudest few frames may be a click, so they do not set the level


class FrontEndConfig(Settings):
    """How sound becomes the network's input."""

    # "analogue" is the paper's log-mel input; "spikes" is for data sets that are spikes already.
    code: Literal["thresholds", "analogue", "spikes"] = "thresholds"
    bands: int = Field(64, ge=8, le=700)
    levels: int = Field(3, ge=1, le=8)  # neurons per band
    range_db: float = Field(50, ge=10, le=100)
    tilt_db: float = Field(12, ge=0, le=60)  # gain of the highest band over the lowest
    high_pass_hz: float = Field(0, ge=0, le=1000)  # cutoff of a fourth-order filter; 0 for none

    @property
    def input_size(self) -> int:
        return self.bands * (self.levels if self.code == "thresholds" else 1)


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """A front end with its mel filters, which checkpoints store because librosa loads slowly."""

    config: FrontEndConfig
    filters: FloatArray  # (bands, FFT_BIN_COUNT)

    @classmethod
    def from_config(cls, config: FrontEndConfig) -> Self:
        from librosa.filters import mel

        filters = mel(
            sr=SAMPLE_RATE, n_fft=FFT_SIZE, n_mels=config.bands, fmin=_LOWEST_HZ, fmax=_HIGHEST_HZ
        )
        # The response of a Butterworth filter in power. The added hertz keeps it finite at DC.
        response = 1 / (1 + (config.high_pass_hz / (_BIN_HZ + 1)) ** 8)
        return cls(config, (filters * response).astype(np.float32))

    @cached_property
    def band_hz(self) -> FloatArray:
        """The centre frequency of each band."""
        total_weight = np.maximum(self.filters.sum(axis=1), 1e-20)
        return (self.filters @ _BIN_HZ / total_weight).astype(np.float32)

    @cached_property
    def thresholds_db(self) -> FloatArray:
        """(bands, levels). Neighbouring bands are staggered, so together they resolve finely."""
        config = self.config
        stagger = np.array([1, 5, 3, 7])[np.arange(config.bands) % 4, None] / 8
        fractions = (np.arange(config.levels) + stagger) / config.levels
        return ((fractions - 1) * config.range_db).astype(np.float32)

    def compute_mel_power(self, samples: FloatArray) -> FloatArray:
        """(steps, bands), with a frame centred on every tenth millisecond."""
        return compute_power_spectra(np.pad(samples, WINDOW_LENGTH // 2)) @ self.filters.T

    def compute_decibels(self, power: FloatArray) -> FloatArray:
        """Mel power, (..., steps, bands), less its noise floor, in dB from its own peak."""
        nonsilent_mask = (power.max(axis=-1, keepdims=True) > DIGITAL_SILENCE * 0.1).astype(
            np.float32
        )
        power = power * nonsilent_mask
        # Digital silence sorts first. The floor is a third of the way up the frames that
        # remain after those and the word itself: the 20th percentile of a full second.
        frame_count = nonsilent_mask.sum(axis=-2, keepdims=True).astype(int)
        rank = np.maximum(FRAMES_PER_CLIP - frame_count + (frame_count - WORD_FRAMES) // 3, 0)
        floor = np.take_along_axis(np.sort(power, axis=-2), rank, axis=-2)
        tilt = np.logspace(0, self.config.tilt_db / 10, self.config.bands, dtype=np.float32)
        power = np.maximum(power - floor, 0) * tilt
        peak = np.sort(power.max(axis=-1))[..., -CLICK_FRAMES, None, None]
        return 10 * np.log10(
            np.clip(power / np.maximum(peak, DIGITAL_SILENCE), 10 ** (MIN_DECIBELS / 10), 1)
        )

    def encode(self, decibels: FloatArray) -> FloatArray:
        """The network's input, (..., steps, inputs). A band's neurons lie side by side."""
        if self.config.code == "analogue":
            return np.maximum(decibels / np.float32(self.config.range_db) + 1, 0)
        repeated = np.repeat(decibels, self.config.levels, axis=-1)
        return (repeated > self.thresholds_db.ravel()).astype(np.float32)
