"""Runs each job in a queue for its cost, so that slow work never delays a word.

| Queue   | Work                           | Runs in                                  |
|---------|--------------------------------|------------------------------------------|
| light   | one network run, a short file  | threads                                  |
| live    | a chunk of a live stream       | threads                                  |
| heavy   | tens of network runs           | a worker process, at a lower priority    |
| long    | a long file                    | another, which is killed on cancellation |

Slow work gets processes because a busy thread would hold the GIL against every other.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio
import anyio.to_process
import anyio.to_thread

from spikelens import Limits, SpikeLensError
from spikelens_app.server.errors import ServerBusyError
from spikelens_app.server.jobs import CatalogSource, get_default_name, run_in_worker
from spikelens_app.views.catalog import ModelCatalog

_MAX_QUEUED_JOBS = 128
_MAX_SHORT_FILE_BYTES = 4_000_000
_MAX_SHORT_FILE_SECONDS = 10


class _LongFileError(Exception):
    """A file is within the operator's limits, but too long for the light queue."""


@dataclass(frozen=True)
class _ShortFileLimits(Limits):
    def check_length(self, seconds: float) -> None:
        super().check_length(seconds)
        if seconds > _MAX_SHORT_FILE_SECONDS:
            raise _LongFileError


class Scheduler:
    """A job is a function whose first parameter is the `ModelCatalog`."""

    def __init__(self, model: str | None, limits: Limits) -> None:
        self._source = CatalogSource.from_model(model, limits)
        self.catalog = ModelCatalog(model, limits)
        self._light_limiter = anyio.CapacityLimiter(2)
        self._live_limiter = anyio.CapacityLimiter(2)
        self._heavy_limiter = anyio.CapacityLimiter(1)
        self._long_limiter = anyio.CapacityLimiter(1)

    async def start_worker(self) -> None:
        """Start a worker process in advance, so that the first heavy view does not wait for one."""
        with suppress(SpikeLensError):
            await self._run_in_worker(self._heavy_limiter, get_default_name, cancellable=True)

    async def run_light[Result](self, job: Callable[..., Result], *arguments: Any) -> Result:
        limiter = _require_capacity(self._light_limiter)
        return await anyio.to_thread.run_sync(job, self.catalog, *arguments, limiter=limiter)

    async def run_live[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Each connection queues one chunk at a time, so the connection limit bounds the queue."""
        return await anyio.to_thread.run_sync(function, *arguments, limiter=self._live_limiter)

    async def run_heavy[Result](self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await self._run_in_worker(self._heavy_limiter, job, *arguments, cancellable=False)

    async def run_decoding[Result](self, job: Callable[..., Result], content: bytes) -> Result:
        """Run `job(catalog, content, limits)` in the queue for the file's duration.

        Neither size nor header tells the duration, so a small file starts in the light queue,
        and starts again in the long queue once too many seconds have been decoded.
        """
        limits = self._source.limits
        if len(content) <= _MAX_SHORT_FILE_BYTES:
            short_limits = _ShortFileLimits(limits.megabytes, limits.seconds)
            try:
                return await self.run_light(job, content, short_limits)
            except _LongFileError:
                pass
        return await self._run_in_worker(self._long_limiter, job, content, limits, cancellable=True)

    async def _run_in_worker[Result](
        self,
        limiter: anyio.CapacityLimiter,
        job: Callable[..., Result],
        *arguments: Any,
        cancellable: bool,
    ) -> Result:
        # `to_process` would pickle a copy of `arguments` before it waited for the limiter.
        async with _require_capacity(limiter):
            try:
                return await anyio.to_process.run_sync(
                    run_in_worker, self._source, job, *arguments, cancellable=cancellable
                )
            # Ctrl-C reaches the workers too, and is their job's exception.
            except (anyio.BrokenWorkerProcess, KeyboardInterrupt) as error:
                raise SpikeLensError("The server's worker stopped; please try again.") from error


def _require_capacity(limiter: anyio.CapacityLimiter) -> anyio.CapacityLimiter:
    if limiter.statistics().tasks_waiting >= _MAX_QUEUED_JOBS:
        raise ServerBusyError
    return limiter
