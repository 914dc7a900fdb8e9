"""What static/site/worker.js calls in Pyodide, in place of the server's routes."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from spikelens import SpikeLensError
from spikelens.frontend.recording import read_recording
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens_app.views import VIEWS, Download, ModelCatalog
from spikelens_app.views.encoding import Json, encode_json
from spikelens_app.views.live import LiveStream, StreamRequest
from spikelens_app.views.recording import serialize_recording
from spikelens_app.views.requests import ModelDescription


class Backend:
    def __init__(self, model: str | None) -> None:
        self._catalog = ModelCatalog(model)
        self._streams: dict[int, LiveStream] = {}

    def call_method(self, method: str, parameters: str, arrays: Iterable[Any]) -> tuple[str, bytes]:
        """Take JSON and JavaScript typed arrays. Return a media type, or "error", and content."""
        buffers = [array.to_bytes() for array in arrays]
        try:
            result = getattr(self, method)(buffers, **json.loads(parameters))
        except SpikeLensError as error:
            return "error", str(error).encode()
        if isinstance(result, Download):
            return result.media_type, result.content
        return "application/json", encode_json(result)

    def respond_to_view(self, _: list[bytes], name: str, body: str) -> Download:
        return VIEWS[name].respond(self._catalog, body.encode())

    def analyze_upload(self, channels: list[bytes], model: Json) -> Json:
        """Each of `channels` is float32 at 16 kHz."""
        samples = np.stack([np.frombuffer(channel, np.float32) for channel in channels])
        recording = read_recording(samples, SAMPLE_RATE, self._catalog.limits)
        classifier = self._catalog.get_classifier(ModelDescription.model_validate(model))
        return serialize_recording(classifier, recording)

    def open_stream(self, _: list[bytes], stream_id: int, request: str) -> None:
        stream_request = StreamRequest.model_validate_json(request)
        self._streams[stream_id] = LiveStream(self._catalog, stream_request)

    def push_blocks(self, blocks: list[bytes], stream_id: int) -> Json:
        return self._streams[stream_id].push(blocks)

    def finish_stream(self, _: list[bytes], stream_id: int) -> Json:
        return self._streams[stream_id].finish()

    def close_stream(self, _: list[bytes], stream_id: int) -> None:
        self._streams.pop(stream_id, None)
