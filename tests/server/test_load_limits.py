"""Scheduling by cost, and the limits on memory, queues and stalled senders."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import anyio
import httpx
import numpy as np
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from audio_helpers import encode_audio, generate_silence, load_example
from server_helpers import get_keyword, send_partial_request, wait_until
from spikelens import Limits, SpikeLensError
from spikelens.examples import example_path
from spikelens_app.server import body_budget, jobs, scheduler
from spikelens_app.server.body_budget import BodyBudgetMiddleware
from spikelens_app.server.errors import ServerBusyError

WORD_FILE = example_path("yes").read_bytes()


@pytest.fixture(scope="module")
def long_file():
    """Five minutes in fewer bytes than a few seconds of WAV."""
    samples = np.concatenate([load_example("left"), generate_silence(295)])
    return encode_audio(samples, "flac", "flac")


@contextmanager
def suspend_workers(server, long_file):
    """Stop the worker processes, so that slow work stays in progress until the block ends."""
    assert get_keyword(server.upload(long_file).json()) == "left"
    workers = server.list_workers()
    for worker in workers:
        worker.suspend()
    try:
        yield workers
    finally:
        for worker in workers:
            if worker.is_running():
                worker.resume()


def test_word_is_answered_while_long_uploads_are_in_progress(server, long_file):
    assert len(long_file) < 200_000
    with ThreadPoolExecutor(4) as executor:
        with suspend_workers(server, long_file):
            futures = [executor.submit(server.upload, long_file) for _ in range(4)]
            for _ in range(10):
                assert get_keyword(server.upload(WORD_FILE).json()) == "yes"
            assert not any(future.done() for future in futures)
        assert [get_keyword(future.result().json()) for future in futures] == ["left"] * 4


@pytest.mark.parametrize("path", ["lens/recording", "gradio_api/upload"])
def test_disconnect_kills_the_worker_that_holds_the_audio(server, long_file, path):
    fields = {"model": f'{{"name": "{server.model_name}"}}'}
    request = httpx.Request("POST", f"{server.url}/{path}", data=fields, files={"file": long_file})

    with suspend_workers(server, long_file) as workers:
        with send_partial_request(server, request, len(request.read())):
            for _ in range(10):  # The light queue is first in, first out.
                server.upload(WORD_FILE)
        wait_until(lambda: not all(worker.is_running() for worker in workers))
    server.assert_log_is_empty()


def test_stalled_senders_block_nobody(server):
    request = httpx.Request("POST", f"{server.url}/lens/recording", files={"file": WORD_FILE})
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(send_partial_request(server, request, 1000))
        assert get_keyword(server.upload(WORD_FILE).json()) == "yes"
    assert server.get("health").is_success
    server.assert_log_is_empty()


def test_full_queue_raises_busy(model_path, monkeypatch):
    monkeypatch.setattr(scheduler, "_MAX_QUEUED_JOBS", 0)
    job_scheduler = scheduler.Scheduler(str(model_path), Limits())
    with pytest.raises(ServerBusyError):
        anyio.run(job_scheduler.run_light, jobs.get_default_name)


def test_worker_refuses_a_checkpoint_that_has_changed(model_path, tmp_path):
    path = model_path.copy(tmp_path / "mine.safetensors")
    source = jobs.CatalogSource.from_model(str(path), Limits())
    os.utime(path, (0, 0))
    with pytest.raises(SpikeLensError, match="changed on disk"):
        jobs.run_in_worker(source, jobs.get_default_name)


def create_budget_client(budget_bytes):
    async def read_body(request):
        await request.body()
        return Response()

    app = BodyBudgetMiddleware(
        Starlette(routes=[Route("/", read_body, methods=["POST"])]), budget_bytes
    )
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


def test_memory_budget_refuses_only_a_second_large_body():
    client = create_budget_client(4e6)

    async def post_beside_large_body():
        statuses = []

        async def stream_large_body():
            yield bytes(5_000_000)
            for size_bytes in (2_000_000, 100_000):
                statuses.append((await client.post("/", content=bytes(size_bytes))).status_code)

        statuses.append((await client.post("/", content=stream_large_body())).status_code)
        statuses.append((await client.post("/", content=bytes(2_000_000))).status_code)
        return statuses

    assert anyio.run(post_beside_large_body) == [503, 200, 200, 200]


def test_stalled_body_times_out(monkeypatch):
    monkeypatch.setattr(body_budget, "_BODY_READ_TIMEOUT_SECONDS", 0.01)

    async def stall_body():
        yield b"RIFF"
        await anyio.sleep_forever()

    client = create_budget_client(4e6)
    assert anyio.run(lambda: client.post("/", content=stall_body())).status_code == 408
