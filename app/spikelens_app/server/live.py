"""Live listening over a WebSocket. A stream's state lasts as long as its connection.

The client sends a `StreamRequest` as JSON, then mono little-endian 16-bit samples, and
optionally the text "finish". The server answers each batch of samples with a `LiveStream`
report, or sends `{"error": message}` and closes.
"""

from contextlib import suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from pydantic import ValidationError
from starlette import status
from starlette.routing import WebSocketRoute
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from spikelens import SpikeLensError
from spikelens.settings import format_validation_error
from spikelens_app.server.errors import BUSY_MESSAGE, ServerBusyError
from spikelens_app.server.scheduler import Scheduler
from spikelens_app.views.live import LiveStream, StreamRequest

MAX_CONNECTIONS = 256
# Above this, reports have `is_crowded`, and the page stops requesting each word's figures.
MAX_UNCROWDED_CONNECTIONS = 12
_IDLE_TIMEOUT_SECONDS = 30
_MAX_QUEUED_BLOCKS = 10


def create_live_route(scheduler: Scheduler) -> WebSocketRoute:
    connection_limiter = anyio.CapacityLimiter(MAX_CONNECTIONS)

    async def listen(websocket: WebSocket) -> None:
        await websocket.accept()
        with suppress(WebSocketDisconnect):
            try:
                if not connection_limiter.available_tokens:
                    raise ServerBusyError
                async with connection_limiter:
                    await _serve_stream(websocket, scheduler, connection_limiter)
                await websocket.close()
            except* ServerBusyError:
                await _refuse_stream(websocket, BUSY_MESSAGE, status.WS_1013_TRY_AGAIN_LATER)
            except* SpikeLensError as errors:
                message = str(errors.exceptions[0])
                await _refuse_stream(websocket, message, status.WS_1008_POLICY_VIOLATION)
            except* TimeoutError:
                await websocket.close(status.WS_1001_GOING_AWAY)

    return WebSocketRoute("/lens/listen", listen)


async def _serve_stream(
    websocket: WebSocket, scheduler: Scheduler, connection_limiter: anyio.CapacityLimiter
) -> None:
    first_message = await _receive_message(websocket)
    try:
        request = StreamRequest.model_validate_json(first_message.get("text") or "")
    except ValidationError as error:
        raise SpikeLensError(format_validation_error(error)) from error
    stream = await scheduler.run_light(LiveStream, request)

    block_sender, block_receiver = anyio.create_memory_object_stream[bytes](_MAX_QUEUED_BLOCKS)
    with block_sender, block_receiver:
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(_receive_blocks, websocket, stream, block_sender)
            async for block in block_receiver:
                # Under load, one larger push costs far less than several small ones.
                blocks = [block, *_drain_blocks(block_receiver)]
                report = await scheduler.run_live(stream.push, blocks)
                is_crowded = connection_limiter.borrowed_tokens > MAX_UNCROWDED_CONNECTIONS
                await websocket.send_json(report | {"is_crowded": is_crowded})
    await websocket.send_json(await scheduler.run_live(stream.finish))


async def _receive_blocks(
    websocket: WebSocket, stream: LiveStream, block_sender: MemoryObjectSendStream[bytes]
) -> None:
    with block_sender:
        while (message := await _receive_message(websocket)).get("text") != "finish":
            await block_sender.send(stream.validate_block(message.get("bytes") or b""))


def _drain_blocks(block_receiver: MemoryObjectReceiveStream[bytes]) -> list[bytes]:
    block_count = block_receiver.statistics().current_buffer_used
    return [block_receiver.receive_nowait() for _ in range(block_count)]


async def _receive_message(websocket: WebSocket) -> Message:
    with anyio.fail_after(_IDLE_TIMEOUT_SECONDS):
        message = await websocket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message


async def _refuse_stream(websocket: WebSocket, message: str, close_code: int) -> None:
    await websocket.send_json({"error": message})
    await websocket.close(close_code)
