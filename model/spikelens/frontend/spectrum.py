"""Short-time power spectra, shared by the segmenter and the encoder."""

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.frontend.samples import SAMPLE_RATE

STEP_MS = 10
HOP_LENGTH = SAMPLE_RATE * STEP_MS // 1000  # samples from one frame to the next
WINDOW_LENGTH = 400  # samples in a frame: 25 ms
FFT_SIZE = 512
FFT_BIN_COUNT = FFT_SIZE // 2 + 1
FRAMES_PER_CLIP = SAMPLE_RATE // HOP_LENGTH + 1  # frames in one second, counting both ends
DIGITAL_SILENCE = 1e-11  # less power than one flickering bit of 16-bit audio has

_HANN = np.hanning(WINDOW_LENGTH + 1)[:-1].astype(np.float32)


def view_windows[Scalar: np.generic](array: NDArray[Scalar], length: int) -> NDArray[Scalar]:
    """Every window along the first axis, as (windows, ..., length).

    It equals NumPy's `sliding_window_view`, whose overhead is a third of a live stream's cost.
    """
    array = np.ascontiguousarray(array)
    shape = (len(array) - length + 1, *array.shape[1:], length)
    return np.ndarray(shape, array.dtype, array, strides=(*array.strides, array.strides[0]))


def compute_power_spectra(samples: FloatArray) -> FloatArray:
    """The power of each whole frame, (frames, FFT_BIN_COUNT), ignoring any DC offset."""
    frames = view_windows(samples, WINDOW_LENGTH)[::HOP_LENGTH]
    spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * _HANN, FFT_SIZE)
    return spectra.real**2 + spectra.imag**2
