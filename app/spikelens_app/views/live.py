"""A live stream as the page sees it: input spikes as they happen, and each word as it ends."""

import numpy as np
from pydantic import Field

from spikelens.analysis.result import Analysis
from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.segmentation import Segment
from spikelens.frontend.spectrum import STEP_MS
from spikelens.inference.listener import Listener
from spikelens_app.views.catalog import ModelCatalog
from spikelens_app.views.encoding import Json, encode_base64
from spikelens_app.views.recording import serialize_live_word
from spikelens_app.views.requests import ModelDescription, Request

_PCM_DTYPE = np.dtype("<i2")
_MAX_BLOCK_SECONDS = 0.5


class StreamRequest(Request):
    model: ModelDescription
    sample_rate: int = Field(ge=0, le=1_000_000)
    new_word: str = Field("", max_length=200)  # The word that is being taught, if any.


class LiveStream:
    """Times in its reports are seconds from the start of the stream."""

    def __init__(self, catalog: ModelCatalog, request: StreamRequest) -> None:
        self._classifier = catalog.get_classifier(request.model)
        self._listener = Listener(self._classifier, request.sample_rate, request.new_word)
        self._max_block_bytes = request.sample_rate * _MAX_BLOCK_SECONDS * _PCM_DTYPE.itemsize

    def validate_block(self, block: bytes) -> bytes:
        if len(block) % _PCM_DTYPE.itemsize or not 0 < len(block) <= self._max_block_bytes:
            raise SpikeLensError(
                f"A block must hold whole 16-bit samples, and at most {_MAX_BLOCK_SECONDS} s."
            )
        return block

    def push(self, blocks: list[bytes]) -> Json:
        """Several blocks mean that the stream is behind, so they get no raster, only words."""
        samples = np.frombuffer(b"".join(blocks), _PCM_DTYPE) / np.float32(2**15)
        analyses = self._listener.push(samples)
        segment = self._listener.get_pending_segment() if len(blocks) == 1 else None
        return self._build_report(analyses, segment)

    def finish(self) -> Json:
        return self._build_report(self._listener.finish(), None)

    def _build_report(self, analyses: list[Analysis], pending: Segment | None) -> Json:
        raster = None
        if pending:
            inputs = self._classifier.encoder.encode(self._classifier.compute_decibels(pending))
            raster = _serialize_raster(inputs, pending.window_start)
        words = [_serialize_word(analysis) for analysis in analyses]
        return {"seconds": self._listener.seconds, "raster": raster, "words": words}


def _serialize_word(analysis: Analysis) -> Json:
    segment = analysis.segment
    return {
        "start": segment.start,
        "end": segment.end,
        "raster": _serialize_raster(analysis.stages[0].values, segment.window_start),
        "recording": serialize_live_word(analysis),
    }


def _serialize_raster(inputs: FloatArray, start: float) -> Json:
    """Pack (steps, neurons) at one bit per cell, since a stream sends ten rasters a second."""
    step_count, neuron_count = inputs.shape
    return {
        "start": start,
        "step_ms": STEP_MS,
        "step_count": step_count,
        "neuron_count": neuron_count,
        "bits": encode_base64(np.packbits(inputs > 0).tobytes()),
    }
