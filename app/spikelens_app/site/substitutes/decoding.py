"""`spikelens.frontend.decoding` without PyAV. The browser decodes visitors' files to 16 kHz."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from spikelens.arrays import FloatArray
from spikelens.frontend.channels import RECORDING_BLOCKS, ChannelMixer
from spikelens.frontend.sample_arrays import read_recording_array
from spikelens.frontend.samples import SAMPLE_RATE, Limits
from spikelens.frontend.timeline import DecodedAudio

AudioFile = str | Path
_CUTOFF_FRACTION = 0.97  # of the Nyquist frequency
_HALF_FILTER_SECONDS = 0.001
_KAISER_BETA = 9


def decode_file(path: AudioFile, limits: Limits) -> DecodedAudio:
    """Read an example clip, which the builder stored as samples."""
    return DecodedAudio(np.load(Path(path).with_suffix(".npy")))


def convert_samples(samples: ArrayLike, sample_rate: int, limits: Limits) -> FloatArray:
    """Mix channels that are already at 16 kHz."""
    assert sample_rate == SAMPLE_RATE
    mixer = ChannelMixer(*RECORDING_BLOCKS)
    channels = read_recording_array(samples, sample_rate, limits)
    return np.concatenate([mixer.push(channels), mixer.finish()])


class Resampler:
    """Turns a live mono stream into 16 kHz, with a windowed sinc and linear interpolation.

    Firefox cannot feed a microphone to an AudioContext at another rate than the device's.
    """

    def __init__(self, *, live: bool) -> None:
        self._pending = np.zeros(0, np.float32)
        self._position = 0.0  # of the next output sample, in the filtered `_pending`

    def push(self, channels: FloatArray, sample_rate: int) -> FloatArray:
        taps = _design_low_pass(sample_rate)
        self._pending = np.concatenate([self._pending, channels[0]])
        if len(self._pending) <= len(taps):
            return self.finish()
        filtered = np.convolve(self._pending, taps, "valid")
        consumed_count = len(filtered) - 1
        stride = sample_rate / SAMPLE_RATE
        positions = np.arange(self._position, consumed_count, stride)
        self._position += len(positions) * stride - consumed_count
        self._pending = self._pending[consumed_count:]
        return np.interp(positions, np.arange(len(filtered)), filtered).astype(np.float32)

    def finish(self) -> FloatArray:
        return np.zeros(0, np.float32)


def _design_low_pass(sample_rate: int) -> FloatArray:
    half_length = round(_HALF_FILTER_SECONDS * sample_rate)
    offsets = np.arange(-half_length, half_length + 1)
    bandwidth = _CUTOFF_FRACTION * min(SAMPLE_RATE / sample_rate, 1)
    taps = np.sinc(bandwidth * offsets) * np.kaiser(len(offsets), _KAISER_BETA)
    return (taps / taps.sum()).astype(np.float32)
