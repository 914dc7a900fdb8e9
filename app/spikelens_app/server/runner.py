"""Binds the socket and runs uvicorn."""

import errno
import gc
import os
import socket

import uvicorn

from spikelens import SpikeLensError
from spikelens_app.server.settings import ServerSettings

_SHUTDOWN_TIMEOUT_SECONDS = 1


def run_server(settings: ServerSettings, host: str, port: int) -> None:
    listening_socket = _bind_socket(host, port)
    # The server contacts no other host, but importing Gradio fails on a SOCKS proxy's URL.
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            del os.environ[name]
    from spikelens_app.server.application import create_app
    from spikelens_app.server.body_budget import MAX_JSON_BYTES
    from spikelens_app.server.errors import configure_logging

    app = create_app(settings)
    configure_logging()
    # Imports leave millions of permanent objects. Scanning them would pause every request.
    gc.freeze()
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        ws_max_size=MAX_JSON_BYTES,
        ws_per_message_deflate=False,  # Audio does not compress.
    )
    address = _format_address(host, listening_socket.getsockname()[1])
    print(f"SpikeLens is at http://{address}{settings.root_path}", flush=True)
    uvicorn.Server(config).run([listening_socket])


def _bind_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening_socket = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SpikeLensError(
                f"Port {port} is already in use; stop what is using it, "
                "or choose another with --port."
            ) from error
        raise SpikeLensError(
            f"Cannot listen on port {port} of {host}: {error.strerror}."
        ) from error
    listening_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening_socket


def _format_address(host: str, port: int) -> str:
    if host in ("127.0.0.1", "0.0.0.0"):
        return f"localhost:{port}"
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
