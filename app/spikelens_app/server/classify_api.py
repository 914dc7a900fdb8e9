"""The public `/classify` endpoint, for `gradio_client` and curl.

Gradio's protocol has three requests: upload, call and collect. Its own upload route keeps the
file on disk for the call. Ours classifies the file at once and returns the signed result as the
file's "path", so the caller holds it and the audio ends with its request.
"""

import asyncio
import base64
import hmac
import json
import secrets
from collections.abc import AsyncIterator
from typing import Any

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from spikelens import SpikeLensError
from spikelens_app.server import jobs
from spikelens_app.server.errors import ServerBusyError
from spikelens_app.server.scheduler import Scheduler
from spikelens_app.server.uploads import read_upload

_KEEPALIVE_SECONDS = 1
# Gradio serves any file that a result names, so a caller must not be able to forge one.
_SIGNING_KEY = secrets.token_bytes(32)


async def classify(file: gr.FileData) -> dict:
    """Recognise the words in an audio file, as `spikelens classify --json` does."""
    path = dict(file)["path"]
    if "://" in path or path.startswith("data:"):
        raise gr.Error("Upload a file; URLs are not accepted.", print_exception=False)
    payload, _, signature = path.rpartition(".")
    if not hmac.compare_digest(signature.encode(), _compute_signature(payload).encode()):
        raise gr.Error("Upload a file with each call.", print_exception=False)
    return json.loads(base64.urlsafe_b64decode(payload))


def create_upload_route(scheduler: Scheduler) -> Route:
    async def classify_file(name: str, content: bytes) -> dict[str, Any]:
        try:
            return {"file": name} | await scheduler.run_decoding(jobs.summarize_upload, content)
        except SpikeLensError as error:
            return {"file": name, "error": str(error)}
        except ServerBusyError as error:
            return {"file": name, "error": error.detail}

    async def stream_results(files: list[tuple[str, bytes]]) -> AsyncIterator[str]:
        """Yield JSON, after enough whitespace to avoid `gradio_client`'s 5 s read timeout."""
        paths = []
        for name, content in files:
            task = asyncio.create_task(classify_file(name, content))
            try:
                while not (await asyncio.wait([task], timeout=_KEEPALIVE_SECONDS))[0]:
                    yield " "
            finally:
                task.cancel()
            paths.append(_encode_result(task.result()))
        yield json.dumps(paths)

    async def post_upload(request: Request) -> Response:
        upload = await read_upload(request, scheduler.catalog.limits)
        headers = {"content-encoding": "identity"}  # Compression would buffer the whitespace.
        return StreamingResponse(stream_results(upload.files), 200, headers, "application/json")

    return Route("/gradio_api/upload", post_upload, methods=["POST"])


def _encode_result(result: dict[str, Any]) -> str:
    payload = base64.urlsafe_b64encode(json.dumps(result).encode()).decode()
    return f"{payload}.{_compute_signature(payload)}"


def _compute_signature(payload: str) -> str:
    return hmac.new(_SIGNING_KEY, payload.encode(), "sha256").hexdigest()
