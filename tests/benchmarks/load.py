"""The server under load, on loopback: a class, long uploads, live listeners and memory.

    PYTHONPATH=tests python tests/benchmarks/load.py [--model MODEL] [--scale 0.1]

Each simulated visitor makes the requests that the page makes. The client shares the machine
with the server. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import psutil
from scipy.signal import resample_poly
from websockets.asyncio.client import connect

import spikelens
from audio_helpers import (
    SAMPLE_RATE,
    concatenate_examples,
    encode_audio,
    generate_silence,
    generate_white_noise,
    load_example,
)
from server_helpers import encode_blocks, get_keyword, run_server

WORDS = ("yes", "left", "zero", "down", "stop", "three")
LIVE_SAMPLE_RATE = 48_000
BLOCK_SECONDS = 0.1
CLASS_SIZE = 30
LISTENER_COUNT = 100
MAX_MEMORY_GROWTH_MB = 20


class LoadTest:
    def __init__(self, server, client, model, scale):
        self.server, self.client, self.scale = server, client, scale
        self.model_description = {"name": server.model_name}
        self.missed_count = 0
        self.files = [encode_audio(load_example(w), "webm", "libopus", 48_000) for w in WORDS]
        self.speech = np.concatenate([concatenate_examples(*WORDS), generate_silence(1)])
        self.speech += generate_white_noise(len(self.speech) / SAMPLE_RATE)
        self.blocks = encode_blocks(resample_poly(self.speech, 3, 1), LIVE_SAMPLE_RATE)
        self.word_count = len(model.analyze(self.speech, sample_rate=SAMPLE_RATE).words)

    def scale_count(self, count):
        return max(round(count * self.scale), 1)

    def report(self, name, value, limit, unit="s"):
        self.missed_count += value > limit
        verdict = "" if value <= limit else "  MISSED"
        print(f"{name}: {value:.2f} {unit} (target {limit:g} {unit}){verdict}", flush=True)

    async def upload_file(self, content):
        fields = {"model": json.dumps(self.model_description)}
        response = await self.client.post("lens/recording", data=fields, files={"file": content})
        return response.raise_for_status().json()

    async def request_view(self, name, **fields):
        body = {"model": self.model_description} | fields
        return (await self.client.post(f"lens/views/{name}", json=body)).raise_for_status()

    async def visit_page(self, index):
        """Upload a word, and fetch its figures."""
        recording = await self.upload_file(self.files[index % len(WORDS)])
        assert get_keyword(recording) == WORDS[index % len(WORDS)]
        await self.open_recording(recording)

    async def open_recording(self, recording):
        segment = recording["segments"][recording["selected"]]["segment"]
        await self.request_view("analysis", segment=segment)

    async def time_visits(self, visitor_count):
        start_time = time.perf_counter()
        await asyncio.gather(*map(self.visit_page, range(visitor_count)))
        return time.perf_counter() - start_time

    async def time_visits_beside(self, visitor_count, coroutines):
        tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
        await asyncio.sleep(0.3)
        seconds = await self.time_visits(visitor_count)
        assert not all(task.done() for task in tasks), "the background work ended too early"
        await asyncio.gather(*tasks)
        return seconds

    async def listen_live(self, start_delay_seconds, repeat_count=1, is_paced=True):
        """Return how long after its end each word arrived."""
        await asyncio.sleep(start_delay_seconds)
        latencies = []
        url = self.server.url.replace("http", "ws", 1) + "/lens/listen"
        async with connect(url, proxy=None, compression=None) as websocket:
            header = {"model": self.model_description, "sample_rate": LIVE_SAMPLE_RATE}
            await websocket.send(json.dumps(header))
            start_time = time.perf_counter()

            async def send_blocks():
                for count, block in enumerate(self.blocks * repeat_count, 1):
                    due_time = start_time + count * BLOCK_SECONDS * is_paced
                    await asyncio.sleep(due_time - time.perf_counter())
                    await websocket.send(block)
                await websocket.send("finish")

            async with asyncio.TaskGroup() as task_group:
                task_group.create_task(send_blocks())
                async for message in websocket:
                    report = json.loads(message)
                    for word in report["words"]:
                        latencies.append(time.perf_counter() - start_time - word["end"])
                        if is_paced and not report.get("is_crowded"):
                            task_group.create_task(self.open_recording(word["recording"]))
        assert len(latencies) == self.word_count * repeat_count
        return latencies

    async def measure_class(self):
        count = self.scale_count(CLASS_SIZE)
        await self.request_view("importance", example="yes")  # Waits for the worker to start.
        await self.time_visits(count)
        self.report(f"{count} visitors at once", await self.time_visits(count), 1)
        views = (self.request_view("importance", example="stop") for _ in range(count))
        seconds = await self.time_visits_beside(count, views)
        self.report(f'The same, beside {count} requests for "Why this word"', seconds, 2)

    async def measure_long_uploads(self):
        samples = np.resize(self.speech, self.scale_count(300) * SAMPLE_RATE)
        content = encode_audio(samples, "ogg", "libopus", 48_000)
        seconds = await self.time_visits_beside(1, (self.upload_file(content) for _ in range(4)))
        self.report(f"A word beside four Opus files of {len(samples) // SAMPLE_RATE} s", seconds, 1)

    async def measure_listeners(self, count):
        start_delays = np.random.default_rng(0).uniform(0, 1.5, count)
        latencies = np.ravel(await asyncio.gather(*map(self.listen_live, start_delays)))
        name = (
            f"{count} live listeners, {len(latencies)} words, median {np.median(latencies):.2f} s"
        )
        self.report(f"{name}, slowest", latencies.max(), 1)

    async def measure_memory(self):
        """Each round is 200 visits and five minutes of live audio."""
        sizes_mb = []
        for _ in range(4):
            for _ in range(self.scale_count(8)):
                await self.time_visits(25)
            repeat_count = self.scale_count(300 * SAMPLE_RATE / len(self.speech))
            await self.listen_live(0, repeat_count, is_paced=False)
            sizes_mb.append(psutil.Process(self.server.process.pid).memory_info().rss / 1e6)
        worker_sizes_mb = [worker.memory_info().rss / 1e6 for worker in self.server.list_workers()]
        print(f"Resident MB: server {np.round(sizes_mb)}, workers {np.round(worker_sizes_mb)}")
        growth_mb = sizes_mb[-1] - sizes_mb[0]
        self.report("Growth over the last three rounds", growth_mb, MAX_MEMORY_GROWTH_MB, "MB")


async def run_load_test(server, model, scale):
    async with httpx.AsyncClient(base_url=server.url, timeout=120, trust_env=False) as client:
        load_test = LoadTest(server, client, model, scale)
        await load_test.measure_class()
        await load_test.measure_long_uploads()
        for count in (CLASS_SIZE, LISTENER_COUNT):
            await load_test.measure_listeners(load_test.scale_count(count))
        await load_test.measure_memory()
    return load_test.missed_count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="default")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count")
    arguments = parser.parse_args()
    model = spikelens.load(arguments.model)
    model_path = Path(arguments.model)
    served_model = model_path.resolve() if model_path.is_file() else arguments.model
    with (
        tempfile.TemporaryDirectory() as directory,
        run_server(Path(directory), model=served_model) as server,
    ):
        missed_count = asyncio.run(run_load_test(server, model, arguments.scale))
    sys.exit(1 if missed_count else 0)


if __name__ == "__main__":
    main()
