"""The page's routes: results, malformed requests, caching and privacy."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
import pytest

from audio_helpers import encode_audio, generate_white_noise, load_example
from server_helpers import get_keyword
from spikelens.examples import example_path


def test_thirty_concurrent_visitors_get_their_own_word(server, model):
    paths = [example_path(name) for name in (model.keywords * 2)[:30]]
    with ThreadPoolExecutor(30) as executor:
        responses = executor.map(lambda path: server.upload(path.read_bytes()), paths)
    keywords = [get_keyword(response.json()) for response in responses]
    assert keywords == [model.analyze(path).keyword for path in paths]


def test_uploaded_segment_gives_the_library_result(server, model):
    content = encode_audio(load_example("go"), "webm", "libopus", 48_000)
    (entry,) = server.upload(content).json()["segments"]
    view = server.request_view("analysis", segment=entry["segment"]).json()
    expected = model.analyze(content)
    assert (view["keyword"], view["confidence"]) == (expected.keyword, expected.confidence)


def test_invalid_audio_gets_a_reason(server):
    nan_file = encode_audio(np.full(999, np.nan), codec="pcm_f32le")
    for content, reason in ((b"", "empty"), (b"rubbish", "not audio"), (nan_file, "NaN")):
        response = server.upload(content)
        assert response.status_code == 400
        assert reason in response.json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("POST", "gradio_api/call/v2/classify", {"json": {}}),
        ("POST", "gradio_api/call/classify", {"json": {"data": []}}),
        ("POST", "gradio_api/call/classify", {"content": b"\xff"}),
        ("POST", "gradio_api/call/other", {"json": {"data": []}}),
        ("POST", "gradio_api/queue/join", {"json": {"data": [{"path": ""}], "fn_index": 99}}),
        ("POST", "gradio_api/queue/join", {"content": bytes(2_000_000)}),
        ("POST", "gradio_api/upload", {"json": {}}),
        ("POST", "gradio_api/upload", {"headers": {"content-type": "multipart/form-data"}}),
        ("POST", "lens/recording", {"files": {"file": b"no model field"}}),
        ("POST", "lens/views/unknown", {"json": {}}),
        ("POST", "lens/views/analysis", {"content": b"{"}),
        ("POST", "lens/views/analysis", {"content": bytes(2_000_000)}),
        ("GET", "gradio_api/queue/data", {}),
        ("GET", "lens/static/" + "a" * 5000, {}),
        ("GET", "lens/static/%00", {}),
        ("GET", "lens/static/..%2Fserver/page.py", {}),
        ("GET", "static/" + "a" * 5000, {}),
        ("GET", "assets/" + "a" * 5000, {}),
        ("GET", "assets/missing.js", {}),
        ("DELETE", "", {}),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_malformed_request_gets_4xx_and_is_not_logged(server, method, path, options):
    response = httpx.request(method, f"{server.url}/{path}", timeout=60, **options)
    assert response.is_client_error
    server.assert_log_is_empty()


def test_unknown_call_gets_an_error_event(server):
    assert "event: error" in server.get("gradio_api/call/classify/0123abc").text
    assert "session_not_found" in server.get("gradio_api/queue/data?session_hash=0").text
    server.assert_log_is_empty()


def test_oversized_list_is_refused_by_its_length(server):
    model = {"name": server.model_name, "overrides": {"junctions": [{}] * 200_000}}
    response = server.request_view("analysis", model=model, example="yes")
    assert response.status_code == 400
    assert "at most" in response.json()["detail"]


def test_model_and_example_cannot_be_paths(server, model_path):
    example = str(example_path("yes").with_suffix(""))
    by_model = server.request_view("analysis", model={"name": str(model_path)}, example="yes")
    assert "no such model" in by_model.json()["detail"]
    assert "no such example" in server.request_view("analysis", example=example).json()["detail"]


def test_playlist_and_gradio_routes_fetch_nothing(server, mock_host):
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{mock_host}/a.wav\n#EXT-X-ENDLIST\n"
    assert server.upload(playlist.encode()).status_code == 400
    for route in ("file", "proxy"):
        assert server.get(f"gradio_api/{route}={mock_host}/a.wav").status_code == 404


def test_audio_is_neither_saved_nor_logged(server):
    content = encode_audio(np.concatenate([load_example("yes"), generate_white_noise(40)]))
    assert get_keyword(server.upload(content).json()) == "yes"
    assert server.post("gradio_api/upload", files={"files": content}).is_success
    assert [path for path in server.directory.rglob("*") if path.is_file()] == []
    server.assert_log_is_empty()


def test_server_binds_to_loopback_and_connects_to_nothing(server):
    assert server.get("config").json()["analytics_enabled"] is False
    connections = psutil.Process(server.process.pid).net_connections()
    assert {tuple(connection.laddr) for connection in connections} == {("127.0.0.1", server.port)}


def test_health_answers_get_and_head(server):
    assert server.get("health").json() == {"status": "ok"}
    assert httpx.head(f"{server.url}/health").status_code == 200


def test_page_and_scripts_are_revalidated(server):
    script = server.get("lens/static/transport/client.js")
    assert script.headers["cache-control"] == server.get("").headers["cache-control"] == "no-cache"
    headers = {"if-none-match": script.headers["etag"]}
    assert server.get("lens/static/transport/client.js", headers=headers).status_code == 304


def test_link_preview_describes_spikelens(server):
    html = server.get("").text
    assert html.count('property="og:title"') == 1
    assert '<meta property="og:title" content="SpikeLens">' in html
    assert "githubusercontent" not in html
