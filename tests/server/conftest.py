import socket

import pytest


@pytest.fixture
def mock_host():
    """The URL of a loopback socket. A connection to it fails the test."""
    with socket.create_server(("127.0.0.1", 0)) as listening_socket:
        yield f"http://127.0.0.1:{listening_socket.getsockname()[1]}"
        listening_socket.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening_socket.accept()
