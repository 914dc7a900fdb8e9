"""The live WebSocket."""

import base64
import json
from contextlib import ExitStack

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosedOK, InvalidStatus

from audio_helpers import SAMPLE_RATE, concatenate_examples, generate_silence, load_example
from server_helpers import encode_blocks, get_keyword
from spikelens_app.server.live import MAX_CONNECTIONS


def send_header(websocket, server, **overrides):
    header = {"model": {"name": server.model_name}, "sample_rate": SAMPLE_RATE}
    websocket.send(json.dumps(header | overrides))


def stream_samples(server, samples):
    """Return one report for each block of 100 ms, and the report after "finish"."""
    reports = []
    with server.connect_live() as websocket:
        send_header(websocket, server)
        for message in [*encode_blocks(samples, SAMPLE_RATE), "finish"]:
            websocket.send(message)
            reports.append(json.loads(websocket.recv()))
        with pytest.raises(ConnectionClosedOK):
            websocket.recv()
    return reports


def decode_raster(raster):
    bits = np.unpackbits(np.frombuffer(base64.b64decode(raster["bits"]), np.uint8))
    shape = raster["step_count"], raster["neuron_count"]
    return bits[: np.prod(shape)].reshape(shape)


def test_stream_gives_the_words_and_spikes_of_the_same_file(server, model):
    samples = concatenate_examples("yes", "three", "down")
    pcm = np.frombuffer(b"".join(encode_blocks(samples, SAMPLE_RATE)), "<i2")
    expected_words = model.analyze(pcm, sample_rate=SAMPLE_RATE).words
    words = [word for report in stream_samples(server, samples) for word in report["words"]]
    assert [get_keyword(word["recording"]) for word in words] == ["yes", "three", "down"]
    for word, expected in zip(words, expected_words, strict=True):
        assert (word["start"], word["end"]) == (expected.start, expected.end)
        expected_spikes = model.analyze_segment(expected.segment).stage("input").values
        assert np.array_equal(decode_raster(word["raster"]), expected_spikes)


def test_spikes_arrive_before_the_word_and_never_in_silence(server):
    samples = np.concatenate([generate_silence(1), load_example("zero"), generate_silence(2)])
    reports = stream_samples(server, samples)
    raster_indices = [index for index, report in enumerate(reports) if report["raster"]]
    (word_index,) = [index for index, report in enumerate(reports) if report["words"]]
    assert 10 <= raster_indices[0] < raster_indices[-1] < word_index
    assert all(decode_raster(reports[index]["raster"]).any() for index in raster_indices)


def test_finish_reports_the_word_in_progress(server):
    (word,) = stream_samples(server, np.trim_zeros(load_example("yes")))[-1]["words"]
    assert get_keyword(word["recording"]) == "yes"


@pytest.mark.parametrize(
    ("overrides", "message", "reason"),
    [
        ({"model": {"name": "missing"}}, bytes(2), "no such model"),
        ({"sample_rate": 10}, bytes(2), "4 to 384 kHz"),
        ({"sample_rate": "fast"}, bytes(2), "sample_rate"),
        ({}, bytes(3), "whole 16-bit samples"),
        ({}, bytes(100_000), "at most 0.5 s"),
        ({}, "hello", "whole 16-bit samples"),
    ],
    ids=["model", "rate", "rate type", "odd length", "long block", "text"],
)
def test_invalid_stream_gets_a_reason(server, overrides, message, reason):
    with server.connect_live() as websocket:
        send_header(websocket, server, **overrides)
        if not overrides:
            websocket.send(message)
        assert reason in json.loads(websocket.recv())["error"]
    server.assert_log_is_empty()


def test_early_finish_and_abrupt_close_are_not_logged(server):
    assert stream_samples(server, generate_silence(0))[0]["words"] == []
    for last_message in ("finish", bytes(3200)):
        with server.connect_live() as websocket:
            send_header(websocket, server)
            for message in (bytes(3200), last_message, bytes(3200)):
                websocket.send(message)
    assert server.get("health").is_success
    server.assert_log_is_empty()


def test_other_origin_is_refused(server, mock_host):
    for origin in (mock_host, "null"):
        with pytest.raises(InvalidStatus, match="403"):
            server.connect_live(origin=origin)
    with server.connect_live(origin=server.url) as websocket:
        assert websocket.ping().wait(60)


def test_connection_limit_refuses_the_newcomer_and_evicts_nobody(server):
    def read_first_report(websocket):
        send_header(websocket, server)
        websocket.send(bytes(3200))
        return json.loads(websocket.recv())

    with ExitStack() as stack:
        websockets = [stack.enter_context(server.connect_live()) for _ in range(MAX_CONNECTIONS)]
        with server.connect_live() as newcomer:
            assert "busy" in json.loads(newcomer.recv())["error"]
        report = read_first_report(websockets[0])
        assert (report["seconds"], report["is_crowded"]) == (0.1, True)
    assert len(stream_samples(server, generate_silence(0.1))) == 2
