"""The operator's settings: password, root path, limits, start and stop."""

import base64
import json
import logging
import os
import signal
import subprocess
import sys

import httpx
import psutil
import pytest
from gradio_client import Client, handle_file
from websockets.exceptions import InvalidStatus

from audio_helpers import encode_audio, generate_silence, load_example
from server_helpers import get_keyword, run_server, send_partial_request
from spikelens.examples import example_path
from spikelens_app.server.errors import configure_logging

PASSWORD = "sésame"
AUTH = ("anyone", PASSWORD)
AUTH_HEADERS = {"authorization": "Basic " + base64.b64encode(f":{PASSWORD}".encode()).decode()}


@pytest.fixture(scope="module")
def private_server(tmp_path_factory):
    arguments = ("--max-megabytes", "0.1", "--max-seconds", "2", "--root-path", "class/demo/")
    # Nothing listens at this proxy, and the server must not need it.
    variables = {"SPIKELENS_PASSWORD": PASSWORD, "all_proxy": "socks5://127.0.0.1:1080"}
    with run_server(tmp_path_factory.mktemp("private"), *arguments, **variables) as server:
        yield server


def test_root_path_is_normalized_and_redirects(private_server):
    assert private_server.url == f"http://localhost:{private_server.port}/class/demo"
    response = httpx.get(f"{private_server.url}?example=up")
    assert response.headers["location"] == "/class/demo/?example=up"


@pytest.mark.parametrize("prefix", ["/class/demo", ""], ids=["kept", "stripped"])
def test_proxy_may_keep_or_strip_the_root_path(private_server, prefix):
    base_url = f"http://localhost:{private_server.port}{prefix}"
    for path in ("", "health", "theme.css", "lens/static/transport/client.js"):
        assert httpx.get(f"{base_url}/{path}", auth=AUTH, timeout=60).status_code == 200, path
    assert httpx.get(f"{base_url}/config", auth=AUTH).json()["root"] == private_server.url


def test_password_protects_everything_but_health(private_server):
    content = encode_audio(load_example("yes"))
    assert get_keyword(private_server.upload(content, auth=AUTH).json()) == "yes"
    assert private_server.upload(content, auth=("anyone", "wrong")).status_code == 401
    assert private_server.get("health").status_code == 200
    for path in ("", "config", "lens/static/transport/client.js"):
        response = private_server.get(path, headers={"authorization": "Basic ?"})
        assert response.status_code == 401
        assert response.headers["www-authenticate"].startswith("Basic")
        assert "<h1>This demo needs its password</h1>" in response.text
        assert "set-cookie" not in response.headers


def test_websocket_needs_the_password_or_its_cookie(private_server):
    cookie = private_server.get("", auth=AUTH).headers["set-cookie"].partition(";")[0]
    for headers in (AUTH_HEADERS, {"cookie": cookie}):
        with private_server.connect_live(additional_headers=headers) as websocket:
            assert websocket.ping().wait(60)
    for headers in ({}, {"cookie": cookie[:-1]}):
        with pytest.raises(InvalidStatus, match="403"):
            private_server.connect_live(additional_headers=headers)
    assert "set-cookie" not in private_server.get("health").headers


def test_gradio_client_works_with_password_and_root_path(private_server):
    client = Client(
        private_server.url, headers=AUTH_HEADERS, verbose=False, analytics_enabled=False
    )
    result = client.predict(file=handle_file(example_path("yes")), api_name="/classify")
    client.close()
    assert result["keyword"] == "yes"


def test_limits_are_named_in_refusals(private_server):
    def upload(content):
        return private_server.upload(content, auth=AUTH).json()["detail"]

    assert "limit of 0.1 MB" in upload(bytes(150_000))
    assert "limit of 0.1 MB" in upload(bytes(5_000_000))
    assert "limit of 2 seconds" in upload(encode_audio(generate_silence(60), "flac", "flac"))
    request = httpx.Request("POST", private_server.url, files={"file": bytes(2_000_000)})
    headers = {"content-type": request.headers["content-type"]}
    chunked = private_server.post(
        "lens/recording", content=iter([request.read()]), headers=headers, auth=AUTH
    )
    assert "limit of 0.1 MB" in chunked.json()["detail"]


def test_port_in_use_is_one_line(server):
    command = [sys.executable, "-m", "spikelens_app", "--port", str(server.port)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert f"Port {server.port} is already in use" in result.stderr


def test_interrupt_during_requests_is_quiet_and_leaves_no_worker(tmp_path):
    long_file = encode_audio(generate_silence(290), "flac", "flac")
    with run_server(tmp_path) as server:
        assert server.upload(long_file).is_success
        workers = server.list_workers()
        fields = {"model": json.dumps({"name": server.model_name})}
        url = f"{server.url}/lens/recording"
        request = httpx.Request("POST", url, data=fields, files={"file": long_file})
        with (
            send_partial_request(server, request, 100),
            send_partial_request(server, request, len(request.read())),
            send_partial_request(server, request, len(request.read())),
            server.connect_live(),
        ):
            os.killpg(server.process.pid, signal.SIGINT)  # A terminal signals the whole group.
            server.process.wait(60)
    assert server.log_path.read_text().strip() == f"SpikeLens is at {server.url}"
    assert psutil.wait_procs(workers, timeout=30)[1] == []


def test_logged_exception_omits_its_message(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging()
    file_name = "private.wav"
    try:
        raise KeyError(file_name)
    except KeyError:
        logging.getLogger("uvicorn.error").exception("Exception in ASGI application")
    log = capsys.readouterr().err
    assert "KeyError" in log
    assert "test_operation.py" in log
    assert file_name not in log
