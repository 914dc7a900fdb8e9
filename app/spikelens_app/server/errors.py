"""Error responses, and a log that holds nothing that a caller sent."""

import logging
import traceback
from asyncio import CancelledError

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

BUSY_MESSAGE = "The demo is busy; please try again in a moment."


class ServerBusyError(HTTPException):
    def __init__(self) -> None:
        super().__init__(503, BUSY_MESSAGE, {"retry-after": "2"})


def create_error_response(error: Exception) -> Response:
    """Return `{"detail": message}` with an HTTPException's status, or else with 400."""
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    return JSONResponse({"detail": str(error)}, 400)


async def handle_client_error(_: Request, error: Exception) -> Response:
    return create_error_response(error)


class _RedactingFormatter(logging.Formatter):
    """Omits an exception's message, which can quote a file name or a request body."""

    def formatException(self, exception_info: tuple) -> str:
        exception_type, _, stack = exception_info
        return "".join(traceback.format_tb(stack)) + exception_type.__qualname__


def _is_server_fault(record: logging.LogRecord) -> bool:
    """Reject the records that uvicorn writes when it cancels requests at shutdown."""
    is_cancellation = record.exc_info and isinstance(record.exc_info[1], CancelledError)
    return not is_cancellation and "graceful shutdown" not in str(record.msg)


def configure_logging() -> None:
    """Log errors only: the libraries' warnings are about callers' malformed requests."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.ERROR)
    handler.setFormatter(_RedactingFormatter("%(asctime)s %(message)s"))
    handler.addFilter(_is_server_fault)
    logging.basicConfig(handlers=[handler], force=True)
