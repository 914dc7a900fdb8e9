"""`/classify` through `gradio_client` and through plain HTTP."""

import base64
import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gradio_client import Client, handle_file
from starlette.testclient import TestClient

from audio_helpers import AUDIO_FORMATS, encode_audio, generate_white_noise, load_example
from server_helpers import wait_until
from spikelens import Limits
from spikelens.examples import example_path
from spikelens_app.server import gradio_gateway
from spikelens_app.server.application import create_app
from spikelens_app.server.settings import ServerSettings

FILE_META = {"meta": {"_type": "gradio.FileData"}}


@pytest.fixture(scope="module")
def classify(server):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    yield lambda path: client.predict(handle_file(path), api_name="/classify")
    client.close()


def call_and_collect(server, file, route="call/classify"):
    body = {"file": file} if "v2" in route else {"data": [file]}
    event_id = server.post(f"gradio_api/{route}", json=body).json()["event_id"]
    return server.get(f"gradio_api/{route}/{event_id}").text


def test_result_equals_library_summary_for_every_format(classify, model, tmp_path):
    for name, audio_format in AUDIO_FORMATS.items():
        (tmp_path / name).write_bytes(encode_audio(load_example("zero"), *audio_format))
        expected = {"file": name} | model.analyze(tmp_path / name).summarize()
        assert classify(tmp_path / name) == expected


def test_invalid_file_returns_error_field(classify, tmp_path):
    (tmp_path / "empty.wav").touch()
    assert classify(tmp_path / "empty.wav") == {"file": "empty.wav", "error": "The file is empty."}


def test_files_from_real_devices_have_their_duration(server, classify, data_directory):
    directory = data_directory / "formats"
    if not directory.is_dir():
        pytest.skip("needs the formats directory")
    for row in csv.DictReader((directory / "expected.csv").read_text().splitlines()):
        result = classify(directory / row["file"])
        recording = server.upload((directory / row["file"]).read_bytes()).json()
        if row["seconds"] == "error":
            assert result["error"] == recording["detail"]
        else:
            assert result["seconds"] == pytest.approx(float(row["seconds"]), abs=0.03)
            assert result["seconds"] == pytest.approx(recording["seconds"], abs=0.001)


@pytest.mark.parametrize("route", ["call/classify", "call/v2/classify"])
def test_curl_protocol(server, route):
    files = {"files": example_path("yes").read_bytes()}
    (path,) = server.post("gradio_api/upload", files=files).json()
    assert '"keyword": "yes"' in call_and_collect(server, {"path": path} | FILE_META, route)


def test_concurrent_long_files_each_get_their_own_result(classify, tmp_path):
    names = ("yes", "left", "zero", "down", "stop")
    for name in names:
        samples = np.concatenate([load_example(name), generate_white_noise(40)])
        (tmp_path / f"{name}.wav").write_bytes(encode_audio(samples))
    with ThreadPoolExecutor(len(names)) as executor:
        results = executor.map(classify, [tmp_path / f"{name}.wav" for name in names])
    assert tuple(result["keyword"] for result in results) == names


def test_url_is_refused(classify, mock_host):
    with pytest.raises(Exception, match=r"Upload a file; URLs are not accepted\."):
        classify(f"{mock_host}/yes.wav")


def test_path_from_caller_is_not_opened(server):
    file = {"path": str(example_path("yes"))} | FILE_META
    assert "Upload a file with each call" in call_and_collect(server, file)
    assert server.get(f"gradio_api/file={example_path('yes')}").status_code == 404


def test_modified_result_is_refused(server):
    (path,) = server.post("gradio_api/upload", files={"files": b"not audio"}).json()
    payload = base64.urlsafe_b64encode(json.dumps({"keyword": "yes"}).encode()).decode()
    file = {"path": f"{payload}.{path.rpartition('.')[2]}"}
    assert "Upload a file with each call" in call_and_collect(server, file)


def test_uncollected_result_expires(model_path, monkeypatch):
    monkeypatch.setattr(gradio_gateway, "RESULT_TTL_SECONDS", 1)
    app = create_app(ServerSettings(str(model_path), Limits(), "", 400, ""))
    blocks = app.routes[-1].app.get_blocks()
    with TestClient(app) as client:
        files = {"files": ("secret.flac", example_path("yes").read_bytes())}
        (path,) = client.post("/gradio_api/upload", files=files).json()
        call = client.post("/gradio_api/call/classify", json={"data": [{"path": path}]})
        wait_until(lambda: not blocks._queue.pending_messages_per_session)
        events = client.get(f"/gradio_api/call/classify/{call.json()['event_id']}").text
    assert "event: error" in events
    assert "secret" not in events
    assert not blocks.state_holder.session_data
