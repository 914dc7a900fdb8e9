"""A limit on the memory of all request bodies together, and a timeout for stalled senders."""

import anyio
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spikelens_app.server.errors import ServerBusyError

MAX_JSON_BYTES = 1_000_000
_BODY_READ_TIMEOUT_SECONDS = 30
_LARGE_BODY_FRACTION = 0.75  # The rest is reserved, so that large uploads cannot block a word.


class BodyBudgetMiddleware:
    """Counts bytes from their arrival to the end of their request.

    Nothing is counted by address, since a class shares one, and a stalled sender holds only
    the bytes that it has sent.
    """

    def __init__(self, app: ASGIApp, budget_bytes: float) -> None:
        self._app = app
        self._budget_bytes = budget_bytes
        self._sizes: dict[object, int] = {}  # bytes received, by request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        request_key = object()
        is_complete = False

        async def receive_within_budget() -> Message:
            nonlocal is_complete
            if is_complete:  # Only a disconnect can follow, however long the work takes.
                return await receive()
            with anyio.move_on_after(_BODY_READ_TIMEOUT_SECONDS):
                message = await receive()
                is_complete = not message.get("more_body")
                self._sizes[request_key] += len(message.get("body", b""))
                self._enforce_budget(self._sizes[request_key])
                return message
            raise HTTPException(408, "The upload stalled; please try again.")

        self._sizes[request_key] = 0
        try:
            await self._app(scope, receive_within_budget, send)
        finally:
            del self._sizes[request_key]

    def _enforce_budget(self, size_bytes: int) -> None:
        is_large = size_bytes > MAX_JSON_BYTES
        fraction = _LARGE_BODY_FRACTION if is_large else 1 - _LARGE_BODY_FRACTION
        total_bytes = sum(
            size for size in self._sizes.values() if (size > MAX_JSON_BYTES) == is_large
        )
        # A body that is alone is always accepted: a retry could not succeed either.
        if total_bytes > max(self._budget_bytes * fraction, size_bytes):
            raise ServerBusyError
