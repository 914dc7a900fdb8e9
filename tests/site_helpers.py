"""Building the static site, and serving it as `python -m http.server` does."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Pyodide and the wheels are downloaded on first use.
RUNTIME_DIRECTORY = Path(__file__).parents[1] / ".pytest_cache/site-runtime"
LOAD_TIMEOUT_MS = 300_000


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_site(directory, *arguments):
    """Build the site under a sub-path of `directory`, and yield its URL."""
    command = [sys.executable, "-m", "spikelens_app", "site", directory / "class/demo"]
    subprocess.run([*command, "--runtime", RUNTIME_DIRECTORY, *arguments], check=True)
    handler = partial(_QuietHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http_server:
        threading.Thread(target=http_server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{http_server.server_port}/class/demo/"
        finally:
            http_server.shutdown()


def wait_for_python(page):
    page.wait_for_selector("#primary-input:not([inert]), #message .error", timeout=LOAD_TIMEOUT_MS)
    assert page.inner_text("#message") == ""
