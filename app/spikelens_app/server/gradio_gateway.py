"""Middleware in front of Gradio's own routes: an allowlist, and validation of API calls."""

import asyncio
import re
import secrets
from typing import Literal

import gradio as gr
from gradio.queueing import Queue
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spikelens_app.server.errors import ServerBusyError, create_error_response

RESULT_TTL_SECONDS = 30
MAX_UNCOLLECTED_RESULTS = 256
# Gradio has many more routes, some of which serve files, redirect or fetch. None is needed.
_ASSET_PATH = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/[\w./-]{1,200}"
    r"|gradio_api/(info|openapi\.json|app_id))/?"
)
_RESULT_PATH = re.compile(r"/gradio_api/(queue/data|heartbeat/[\w-]+|call/(v2/)?classify/\w+)")
_CALL_PATH = re.compile(r"/gradio_api/(queue/join|call/(v2/)?classify)/?")


class _FileReference(BaseModel):
    """Only the path: Gradio downloads or copies a file object that also has its `meta` field."""

    path: str


class _Call(BaseModel):
    data: tuple[_FileReference]
    fn_index: Literal[0] = 0
    session_hash: str | None = Field(None, max_length=100)


class _NamedCall(BaseModel):
    file: _FileReference


class GradioGateway:
    def __init__(self, app: ASGIApp, blocks: gr.Blocks) -> None:
        self._app = app
        self._blocks = blocks
        self._expiry_timers: dict[str, asyncio.TimerHandle] = {}  # by Gradio's session hash

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"].removeprefix(scope["root_path"])
        try:
            if scope["method"] == "POST" and _CALL_PATH.fullmatch(path):
                await self._forward_call(Request(scope, receive), path, send)
            elif scope["method"] == "GET" and _RESULT_PATH.fullmatch(path):
                await self._forward_result_stream(scope, receive, send)
            elif scope["method"] in ("GET", "HEAD") and _ASSET_PATH.fullmatch(path):
                # Gradio's `deep_link` parameter names a directory to read.
                await self._app({**scope, "query_string": b""}, receive, send)
            else:
                raise HTTPException(404, "Not found.")
        except (HTTPException, ClientDisconnect) as error:
            await create_error_response(error)(scope, receive, send)

    async def _forward_call(self, request: Request, path: str, send: Send) -> None:
        body = await request.body()
        try:
            if "/v2/" in path:
                call = _Call(data=(_NamedCall.model_validate_json(body).file,))
            else:
                call = _Call.model_validate_json(body)
        except ValidationError as error:
            raise HTTPException(422, "/classify takes one uploaded file.") from error
        if sum(map(len, self._queue.pending_event_ids_session.values())) >= MAX_UNCOLLECTED_RESULTS:
            raise ServerBusyError
        call.session_hash = call.session_hash or secrets.token_hex()
        self._schedule_expiry(call.session_hash)
        messages: list[Message] = [
            {"type": "http.request", "body": call.model_dump_json().encode()}
        ]

        async def receive_validated_body() -> Message:
            return messages.pop() if messages else await request.receive()

        scope = {
            **request.scope,
            "path": request.scope["path"].replace("/call/v2/", "/call/"),
        }
        await self._app(scope, receive_validated_body, send)

    async def _forward_result_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except RuntimeError as error:
            # For an unknown or expired call, Gradio sends an error event and then raises a 404.
            if not isinstance(error.__cause__, HTTPException):
                raise
            await send({"type": "http.response.body"})

    def _schedule_expiry(self, session_hash: str) -> None:
        if session_hash in self._expiry_timers:
            self._expiry_timers[session_hash].cancel()
        self._expiry_timers[session_hash] = asyncio.get_running_loop().call_later(
            RESULT_TTL_SECONDS, self._discard_results, session_hash
        )

    def _discard_results(self, session_hash: str) -> None:
        """Gradio has no setting for this: it keeps a call's input and result indefinitely."""
        for values_by_session in (
            self._expiry_timers,
            self._queue.pending_messages_per_session,
            self._queue.pending_event_ids_session,
            self._blocks.state_holder.session_data,
            self._blocks.state_holder.time_last_used,
        ):
            values_by_session.pop(session_hash, None)

    @property
    def _queue(self) -> Queue:
        return self._blocks._queue
