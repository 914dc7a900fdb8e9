"""Interprets an array of samples: its scale, and which axis holds the channels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.channels import count_distinct_channels
from spikelens.frontend.samples import Limits, validate_samples

_MAX_CHANNEL_COUNT = 8
_MAX_FLOAT_PEAK = 16  # Floats can exceed full scale, but a higher peak is at an integer scale.
_INTEGER_SCALES = (2**15, 2**23, 2**31)
_BATCH_ADVICE = "for several recordings, use analyze_batch."


def read_recording_array(samples: ArrayLike, sample_rate: int, limits: Limits) -> FloatArray:
    """Return a whole recording as (channels, samples), with a full scale of 1."""
    array = _as_real_array(samples)
    limits.check_length(max(array.shape) / sample_rate)
    is_channels_first = array.ndim == 1 or array.shape[0] < array.shape[1]
    array = np.atleast_2d(array) if is_channels_first else array.T
    channels = validate_samples(array.astype(np.float32))
    if array.dtype.kind == "f":
        channels = normalize_scale(channels)
    elif array.itemsize <= 2:
        channels = _scale_integers(channels, array.dtype)
    else:  # Wide integers, as a list gives, often hold samples of fewer bits.
        channels = channels / _infer_integer_scale(channels)
    is_batch = len(channels) > _MAX_CHANNEL_COUNT or (
        is_channels_first and len(channels) > 2 and count_distinct_channels(channels) > 2
    )
    if is_batch:
        raise SpikeLensError(
            f"The samples look like {len(channels)} recordings, not like the channels of one; "
            + _BATCH_ADVICE
        )
    return channels


def read_block_array(samples: ArrayLike) -> FloatArray:
    """Return a block of a stream, (samples,) or (samples, channels), as (channels, samples)."""
    array = _as_real_array(samples)
    if array.ndim == 2 and array.shape[1] <= _MAX_CHANNEL_COUNT:
        array = array.T
    channels = np.atleast_2d(array).astype(np.float32)
    if not channels.size:
        return channels
    if len(channels) > _MAX_CHANNEL_COUNT:
        raise SpikeLensError(
            f"A block can have at most {_MAX_CHANNEL_COUNT} channels, got shape {array.shape}."
        )
    validate_samples(channels)
    if array.dtype.kind == "f":
        return channels
    # One block cannot show the stream's scale, so Python integers count as 16-bit samples.
    return _scale_integers(channels, np.dtype(np.int16) if array.itemsize > 4 else array.dtype)


def normalize_scale(samples: FloatArray) -> FloatArray:
    """Rescale floats that hold integer sample values."""
    if np.abs(samples).max() <= _MAX_FLOAT_PEAK:
        return samples
    return samples / _infer_integer_scale(samples)


def _as_real_array(samples: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise SpikeLensError(
            f"The rows of the samples differ in length; {_BATCH_ADVICE}"
        ) from error
    except (TypeError, RuntimeError) as error:  # A tensor on a GPU, or one that needs gradients.
        raise SpikeLensError(f"The samples cannot be read as a NumPy array: {error}") from error
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise SpikeLensError(
            f"Samples must be real numbers in one or two dimensions, got {array.dtype} of shape "
            f"{array.shape}; {_BATCH_ADVICE}"
        )
    return array


def _scale_integers(samples: FloatArray, dtype: np.dtype[Any]) -> FloatArray:
    full_scale = np.float32(2 ** (8 * dtype.itemsize - 1))
    return samples / full_scale - np.float32(dtype.kind == "u")


def _infer_integer_scale(samples: FloatArray) -> np.float32:
    peak = np.abs(samples).max()
    return np.float32(next((scale for scale in _INTEGER_SCALES if peak <= scale), peak))
