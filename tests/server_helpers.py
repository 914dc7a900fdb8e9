"""The real `spikelens serve`, in a process of its own, with one directory as its whole disk."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

# The `model` fixture's weights, with the statistics that teaching needs.
FIXTURE_MODEL_PATH = Path(__file__).with_name("fixtures") / "format2.safetensors"


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    directory: Path
    log_path: Path
    model_name: str

    @property
    def port(self):
        return httpx.URL(self.url).port

    def get(self, path, **options):
        return httpx.get(f"{self.url}/{path}", timeout=60, **options)

    def post(self, path, **options):
        return httpx.post(f"{self.url}/{path}", timeout=120, **options)

    def request_view(self, name, **fields):
        body = {"model": {"name": self.model_name}} | fields
        return self.post(f"lens/views/{name}", json=body)

    def upload(self, content, **options):
        fields = {"model": json.dumps({"name": self.model_name})}
        return self.post("lens/recording", data=fields, files={"file": content}, **options)

    def connect_live(self, **options):
        url = self.url.replace("http", "ws", 1) + "/lens/listen"
        return connect(url, max_size=None, open_timeout=60, proxy=None, **options)

    def list_workers(self):
        return psutil.Process(self.process.pid).children()

    def assert_log_is_empty(self):
        assert self.log_path.read_text() == f"SpikeLens is at {self.url}\n"


@contextmanager
def run_server(directory, *arguments, model=FIXTURE_MODEL_PATH, port=0, **environment):
    log_path, working_directory = directory / "log", directory / "disk"
    working_directory.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "spikelens_app", "serve", "--port", str(port), *arguments]
    variables = {"TMPDIR": str(working_directory), "SPIKELENS_MODEL": str(model)}
    with log_path.open("w") as log:
        process = subprocess.Popen(
            command,
            stdout=log,
            stderr=log,
            cwd=working_directory,
            env=os.environ | variables | environment,
            start_new_session=True,
        )
    try:
        wait_until(lambda: "is at " in log_path.read_text() or process.poll() is not None, 180)
        assert process.poll() is None, log_path.read_text()
        url = log_path.read_text().split("is at ")[1].split()[0]
        yield Server(url, process, working_directory, log_path, Path(model).name)
    finally:
        process.terminate()
        process.wait(60)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as free_socket:
        return free_socket.getsockname()[1]


def send_partial_request(server, request, size_bytes):
    """Send the first `size_bytes` of an `httpx.Request`'s body, and return the open socket."""
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(f"POST {request.url.path} HTTP/1.1\r\n{headers}\r\n".encode())
    connection.sendall(request.read()[:size_bytes])
    return connection


def encode_blocks(samples, sample_rate):
    """Return float samples as the page streams them: 16-bit blocks of 100 ms."""
    pcm = (samples * 32767).astype("<i2")
    block_length = sample_rate // 10
    return [pcm[i : i + block_length].tobytes() for i in range(0, len(pcm), block_length)]


def get_keyword(recording):
    """Return the keyword of the selected segment of an upload's or a live word's JSON."""
    return recording["segments"][recording["selected"]]["keyword"]


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"condition still false after {timeout_seconds} s"
        time.sleep(0.02)
