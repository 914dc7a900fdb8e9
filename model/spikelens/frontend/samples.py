"""The sample format that the library works in, 16 kHz mono float32, and the limits on input."""

import io
import wave
from dataclasses import dataclass
from numbers import Real
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError

SAMPLE_RATE = 16_000
_SAMPLE_RATES = range(4_000, 384_001)
_MAX_AMPLITUDE = 1e10  # Above any integer format's full scale, and its square fits float32.
_CODEC_PADDING_SECONDS = 0.2
_READ_BYTES = 2**20


@dataclass(frozen=True)
class Limits:
    """The largest recording that is accepted."""

    megabytes: float = 50
    seconds: float = 300

    def check_size(self, size_bytes: int) -> None:
        if size_bytes > self.megabytes * 1e6:
            raise SpikeLensError(
                f"The file is larger than the limit of {self.megabytes:g} MB; trim it."
            )

    def read_stream(self, stream: IO[bytes]) -> bytes:
        """Read to the end, which for a pipe is unknown in advance, or refuse at the size limit."""
        blocks, size_bytes = [], 0
        while block := stream.read(_READ_BYTES):
            size_bytes += len(block)
            self.check_size(size_bytes)
            blocks.append(block)
        return b"".join(blocks)

    def check_length(self, seconds: float) -> None:
        if seconds > self.seconds + _CODEC_PADDING_SECONDS:
            raise SpikeLensError(
                f"The recording is longer than the limit of {self.seconds:g} seconds; trim it."
            )


DEFAULT_LIMITS = Limits()


def validate_sample_rate(sample_rate: int) -> None:
    if not isinstance(sample_rate, Real) or sample_rate not in _SAMPLE_RATES:
        raise SpikeLensError(f"The sample rate is {sample_rate!r} Hz; use 4 to 384 kHz.")


def validate_samples(samples: NDArray[Any]) -> FloatArray:
    if not samples.size:
        raise SpikeLensError("The recording holds no audio that can be decoded.")
    if not np.abs(samples).max() < _MAX_AMPLITUDE:
        raise SpikeLensError("The recording holds NaN or infinite samples; export it again.")
    return samples


def encode_wav(samples: FloatArray) -> bytes:
    """Encode as 16-bit WAV, normalized to 80 % of full scale."""
    gain = 0.8 * 32767 / max(float(np.abs(samples).max()), 1e-3)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes((samples * gain).round().astype("<i2").tobytes())
    return file.getvalue()
