"""What a request is about: one second of sound, and a description of the model."""

import base64
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.segmentation import Segment
from spikelens.inference.enrollment import TaughtWord
from spikelens.network import Junction
from spikelens.settings import Settings
from spikelens_app.views.encoding import encode_base64

MAX_TAUGHT_WORDS = 16
MAX_SILENCED_REGIONS = 64
_FLOAT32 = np.dtype("<f4")
_MAX_BASE64_LENGTH = 2 * _FLOAT32.itemsize * SAMPLE_RATE
_MAX_MAGNITUDE = 1e10  # Squares of larger values can overflow float32 in the spectrum.

type Name = Annotated[str, Field(max_length=255)]
type Index = Annotated[int, Field(ge=0, le=100_000)]
type Number = Annotated[float, Field(ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE)]
type Base64Floats = Annotated[str, Field(max_length=_MAX_BASE64_LENGTH)]
type Picojoules = Annotated[float, Field(ge=0, le=1e6)]
# First step, end step, first band and end band. Ends are exclusive.
type Region = tuple[Index, Index, Index, Index]


class Request(Settings):
    """The base of every view's request. Each of a subclass's fields needs a size limit."""


class SegmentPayload(Request):
    """A `Segment` as JSON. Its samples are float32, so that results equal the library's."""

    start: Number
    end: Number
    window_start: Number
    audio: Base64Floats

    @classmethod
    def from_segment(cls, segment: Segment) -> Self:
        audio = _encode_floats(segment.window)
        return cls(
            start=segment.start, end=segment.end, window_start=segment.window_start, audio=audio
        )

    def to_segment(self) -> Segment:
        window = _decode_floats(self.audio, "audio")
        if len(window) != SAMPLE_RATE:
            raise SpikeLensError(f"audio must have {SAMPLE_RATE} samples, got {len(window)}.")
        return Segment(self.start, self.end, self.window_start, window)


class TaughtWordPayload(Request):
    word: Name
    weights: Base64Floats
    offset: Number

    @classmethod
    def from_taught_word(cls, word: TaughtWord) -> Self:
        return cls(word=word.word, weights=_encode_floats(word.weights), offset=word.offset)

    def to_taught_word(self) -> TaughtWord:
        return TaughtWord(self.word, _decode_floats(self.weights, "weights"), self.offset)


class NetworkOverrides(Request):
    junctions: tuple[Junction, ...] = Field(max_length=7)
    delays: bool = True


class ModelDescription(Request):
    name: Name
    overrides: NetworkOverrides | None = None
    taught_words: tuple[TaughtWordPayload, ...] = Field((), max_length=MAX_TAUGHT_WORDS)


class EnergyConstants(Request):
    accumulate_pj: Picojoules
    multiply_pj: Picojoules


class AnalysisRequest(Request):
    model: ModelDescription
    example: Name | None = None
    segment: SegmentPayload | None = None
    silenced: tuple[Region, ...] = Field((), max_length=MAX_SILENCED_REGIONS)
    energy_constants: EnergyConstants | None = None

    @model_validator(mode="after")
    def _validate_sound(self) -> Self:
        if (self.example is None) == (self.segment is None):
            raise ValueError("exactly one of example and segment is required")
        return self


def _encode_floats(values: FloatArray) -> str:
    return encode_base64(values.astype(_FLOAT32).tobytes())


def _decode_floats(text: str, field_name: str) -> FloatArray:
    try:
        values = np.frombuffer(base64.b64decode(text, validate=True), _FLOAT32)
    except ValueError as error:
        raise SpikeLensError(f"{field_name} must be float32 values in base64.") from error
    if not np.all(np.abs(values) <= _MAX_MAGNITUDE):
        raise SpikeLensError(f"{field_name} must have magnitudes of at most {_MAX_MAGNITUDE:g}.")
    return values
