"""A recording reduced to the segments that the network classifies."""

import os
from dataclasses import dataclass
from numbers import Real
from typing import IO, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.decoding import AudioFile, convert_samples, decode_file
from spikelens.frontend.samples import DEFAULT_LIMITS, SAMPLE_RATE, Limits
from spikelens.frontend.segmentation import Segment, find_segments
from spikelens.frontend.timeline import DecodedAudio

AudioSource = AudioFile | IO[bytes] | ArrayLike
_SILENT_PEAK, _QUIET_PEAK, _FULL_SCALE = 1e-7, 0.005, 0.985
_MIN_CLIPPED_SAMPLES = 24


@dataclass(frozen=True)
class Recording:
    segments: list[Segment]  # At least one.
    seconds: float
    hint: str = ""  # Advice about the recording as a whole.


def read_recording(
    source: AudioSource, sample_rate: int | None = None, limits: Limits = DEFAULT_LIMITS
) -> Recording:
    """Decode and segment a file, or samples at `sample_rate`."""
    if isinstance(source, str | os.PathLike):
        audio = decode_file(source, limits)
    elif isinstance(source, bytes | bytearray | memoryview) or hasattr(source, "read"):
        audio = _decode_content(_read_bytes(source, limits), sample_rate, limits)
    else:
        audio = DecodedAudio(convert_samples(*_unpack_samples(source, sample_rate), limits))
    seconds = len(audio.samples) / SAMPLE_RATE
    return Recording(find_segments(audio.samples), seconds, _get_damage_hint(audio))


def _read_bytes(source: Any, limits: Limits) -> bytes:
    if not hasattr(source, "read"):
        return bytes(source)
    try:
        if isinstance(source.read(0), str):
            raise SpikeLensError("The file object is in text mode; open it with mode 'rb'.")
        content = limits.read_stream(source)
        # A buffer that has just been written is positioned at its end.
        if not content and source.seekable():
            source.seek(0)
            content = limits.read_stream(source)
    except (OSError, ValueError) as error:
        raise SpikeLensError(f"The file object cannot be read: {error}") from error
    return content


def _decode_content(content: bytes, sample_rate: int | None, limits: Limits) -> DecodedAudio:
    try:
        return decode_file(content, limits)
    except SpikeLensError as error:
        if sample_rate is None:
            raise
        raise SpikeLensError(
            f"{error} Bytes are read as a file's content; for raw PCM, pass "
            "numpy.frombuffer(content, numpy.int16)."
        ) from error


def _unpack_samples(source: Any, sample_rate: int | None) -> tuple[ArrayLike, int]:
    """Accept Gradio's and SciPy's (rate, samples), and librosa's (samples, rate), as well."""
    if isinstance(source, tuple | list) and len(source) == 2:
        for rate, samples in (source, source[::-1]):
            if isinstance(rate, Real) and not np.isscalar(samples):
                if sample_rate not in (None, rate):
                    raise SpikeLensError(
                        f"sample_rate is {sample_rate}, but the samples come with the rate {rate}."
                    )
                return samples, cast("int", rate)
    if sample_rate is None:
        raise SpikeLensError(
            "Samples need their rate: analyze(samples, sample_rate=16000). "
            "For a list of files, use analyze_batch."
        )
    return source, sample_rate


def _get_damage_hint(audio: DecodedAudio) -> str:
    if audio.damage_start is None:
        return ""
    return (
        f"Part of the file is damaged, first at {audio.damage_start:.1f} s, "
        "so words may be missing."
    )


def get_level_hint(window: FloatArray) -> str:
    """Return advice if a segment's `window` is silent, very quiet or clipped."""
    amplitude = np.abs(window)
    peak = amplitude.max()
    if peak < _SILENT_PEAK:
        return "The recording is completely silent: check that the microphone is on and allowed."
    if peak < _QUIET_PEAK:
        return "The recording is very quiet: move closer to the microphone."
    if np.count_nonzero(amplitude > _FULL_SCALE) >= _MIN_CLIPPED_SAMPLES:
        return "The recording is clipped: speak more softly or move back from the microphone."
    return ""
