"""Reading an upload into memory, and abandoning its work when the caller leaves."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass

import anyio
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from spikelens import Limits, SpikeLensError
from spikelens_app.server.body_budget import MAX_JSON_BYTES

_MAX_FILE_COUNT = 16
_FORM_MESSAGE = f"The body must be multipart/form-data with 1 to {_MAX_FILE_COUNT} files."


@dataclass(frozen=True)
class Upload:
    files: list[tuple[str, bytes]]  # name and content
    fields: dict[str, str]


class _InMemoryParser(MultiPartParser):
    spool_max_size = 0  # A SpooledTemporaryFile of this size never rolls over to disk.


async def read_upload(request: Request, limits: Limits) -> Upload:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise SpikeLensError(_FORM_MESSAGE)
    stream = _stream_body(request, limits)
    parser = _InMemoryParser(request.headers, stream, max_files=_MAX_FILE_COUNT, max_fields=4)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise SpikeLensError(_FORM_MESSAGE) from error
    files = [
        (part.filename or "", part.file.read())
        for _, part in form.multi_items()
        if isinstance(part, UploadFile)
    ]
    fields = {name: part for name, part in form.items() if isinstance(part, str)}
    await form.close()
    if not files:
        raise SpikeLensError(_FORM_MESSAGE)
    return Upload(files, fields)


async def _stream_body(request: Request, limits: Limits) -> AsyncGenerator[bytes]:
    """Enforce the size limit here, since Starlette's own refusal does not name the limit.

    The form's other fields get `MAX_JSON_BYTES`; decoding checks the file's exact size.
    """
    limits.check_size(int(request.headers.get("content-length", 0)) - MAX_JSON_BYTES)
    size_bytes = 0
    async for chunk in request.stream():
        size_bytes += len(chunk)
        limits.check_size(size_bytes - MAX_JSON_BYTES)
        yield chunk


async def run_while_connected[Result](
    request: Request, run_job: Callable[[], Awaitable[Result]]
) -> Result:
    """Await `run_job()`, and cancel it if the caller disconnects. The body must have been read."""

    async def cancel_on_disconnect() -> None:
        await request.receive()
        task_group.cancel_scope.cancel()

    try:
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(cancel_on_disconnect)
            result = await run_job()
            task_group.cancel_scope.cancel()
            return result
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    raise ClientDisconnect
