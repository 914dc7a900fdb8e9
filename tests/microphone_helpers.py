"""Chromium's fake microphone, and a loopback proxy that delays or cuts connections."""

import queue
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, expect
from scipy.signal import resample_poly

from audio_helpers import (
    SAMPLE_RATE,
    encode_audio,
    generate_silence,
    generate_white_noise,
    load_example,
)
from browser_helpers import wait_for_render

WATCH_MICROPHONE = """
const openStream = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (options) => (window.stream = await openStream(options));
"""  # noqa: E501


@dataclass
class Microphone:
    """`browser` plays the file at `path` from its start each time that a page opens it."""

    browser: Browser
    path: Path

    def set_samples(self, samples):
        self.path.write_bytes(encode_audio(samples, rate=48_000))

    def set_speech(self, *clips):
        self.set_samples(join_clips(*clips))


def join_clips(*clips):
    """Return `clips` with pauses between them, over faint noise that goes on for 5 s."""
    pause = generate_silence(0.5)
    parts = [part for clip in clips for part in (pause, clip)]
    samples = np.concatenate([*parts, generate_silence(5)])
    return samples + generate_white_noise(len(samples) / SAMPLE_RATE, level=0.0005)


def generate_takes(name, speeds=(94, 97, 100, 103, 106)):
    return [resample_poly(load_example(name), 100, speed) for speed in speeds]


def record_word(page):
    """Press the button once, and wait for the answer."""
    page.click("#record")
    expect(page.locator("#record")).to_have_text("Listening…")
    expect(page.locator("#record")).to_have_text("Say a word")
    expect(page.locator("#activity")).to_be_empty()
    wait_for_render(page)


def assert_microphone_released(page):
    """The page must have been opened with `WATCH_MICROPHONE`."""
    page.wait_for_function("stream.getTracks().every((track) => track.readyState === 'ended')")


class Proxy:
    """Forwards TCP to `upstream_port` on loopback."""

    def __init__(self, listening_socket, upstream_port):
        self.url = f"http://127.0.0.1:{listening_socket.getsockname()[1]}"
        self.delay_seconds = 0  # added to everything that the client sends
        self.is_online = threading.Event()  # While it is clear, traffic is held.
        self.is_online.set()
        self._sockets = []
        _start_thread(self._accept_connections, listening_socket, upstream_port)

    def cut_connections(self):
        while self._sockets:
            _close_socket(self._sockets.pop())

    def _accept_connections(self, listening_socket, upstream_port):
        with suppress(OSError):
            while True:
                client, _ = listening_socket.accept()
                upstream = socket.create_connection(("127.0.0.1", upstream_port))
                self._sockets += [client, upstream]
                for source, target in ((client, upstream), (upstream, client)):
                    chunks = queue.SimpleQueue()
                    _start_thread(self._read_chunks, source, chunks, source is client)
                    _start_thread(self._write_chunks, target, chunks)

    def _read_chunks(self, source, chunks, is_delayed):
        with suppress(OSError):
            while chunk := source.recv(65536):
                chunks.put((time.monotonic() + is_delayed * self.delay_seconds, chunk))
        chunks.put(None)

    def _write_chunks(self, target, chunks):
        with suppress(OSError):
            for due_time, chunk in iter(chunks.get, None):
                time.sleep(max(due_time - time.monotonic(), 0))
                self.is_online.wait()
                target.sendall(chunk)
        _close_socket(target)


@contextmanager
def run_proxy(upstream_port):
    listening_socket = socket.create_server(("127.0.0.1", 0))
    proxy = Proxy(listening_socket, upstream_port)
    try:
        yield proxy
    finally:
        _close_socket(listening_socket)
        proxy.is_online.set()
        proxy.cut_connections()


def _start_thread(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _close_socket(open_socket):
    with suppress(OSError):
        open_socket.shutdown(socket.SHUT_RDWR)  # This also wakes a thread that is blocked on it.
    open_socket.close()
