"""The views of the Explore tab, called as any host calls them: JSON in, JSON out."""

import base64
import json

import numpy as np
import pytest

from audio_helpers import concatenate_examples
from model_helpers import build_random_model
from spikelens import SpikeLensError
from spikelens.examples import example_path
from spikelens.frontend.recording import read_recording
from spikelens.network import Junction
from spikelens_app.views import VIEWS, ModelCatalog
from spikelens_app.views.model_card import render_model_card
from spikelens_app.views.recording import serialize_recording


@pytest.fixture(scope="module")
def catalog(model_path):
    return ModelCatalog(str(model_path))


def request_view(catalog, name, overrides=None, **fields):
    model = {"name": catalog.default_name, "overrides": overrides}
    body = json.dumps({"model": model, "example": "stop"} | fields).encode()
    return json.loads(VIEWS[name].respond(catalog, body).content)


def override_junctions(**settings):
    return {"junctions": [settings, settings]}


def get_stage(view, name):
    return next(stage for stage in view["stages"] if stage["name"] == name)


def encode_segment(samples):
    audio = base64.b64encode(np.float32(samples).tobytes()).decode()
    return {"start": 0, "end": 1, "window_start": 0, "audio": audio}


def test_neuron_order_is_one_permutation_for_every_word(catalog):
    orders = [request_view(catalog, "analysis", example=e)["neuron_order"] for e in ("no", "go")]
    assert orders[0] == orders[1] != list(range(128))
    assert sorted(orders[0]) == list(range(128))


def test_segment_sent_back_gives_the_recordings_result(catalog, model):
    recording = read_recording(concatenate_examples("yes", "left", "three"), 16000)
    response = serialize_recording(model, recording)
    assert [entry["keyword"] for entry in response["segments"]] == ["yes", "left", "three"]
    for entry in response["segments"]:
        view = request_view(catalog, "analysis", example=None, segment=entry["segment"])
        assert view["confidence"] == entry["confidence"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model": {"name": "../models/default.safetensors"}}, "no such model"),
        ({"example": "../examples/yes"}, "no such example"),
        ({"example": None}, "exactly one of"),
        ({"example": None, "segment": encode_segment([0] * 10)}, "16000 samples, got 10"),
        ({"example": None, "segment": encode_segment([np.nan] * 16000)}, "magnitudes"),
        ({"example": None, "segment": encode_segment([]) | {"audio": "é"}}, "base64"),
        ({"silenced": [[0, 1, 0, 1]] * 65}, "at most 64"),
        ({"energy_constants": {"accumulate_pj": -1, "multiply_pj": 1}}, "accumulate_pj"),
        ({"overrides": {"junctions": [{}]}}, "length 2, got 1"),
    ],
)
def test_invalid_request_names_its_fault(catalog, fields, message):
    with pytest.raises(SpikeLensError, match=message):
        request_view(catalog, "analysis", **fields)


def test_largest_accepted_samples_give_finite_results(catalog):
    segment = encode_segment(np.resize([1e10, -1e10, 0], 16000))
    assert 0 < request_view(catalog, "analysis", example=None, segment=segment)["confidence"] <= 1


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("band", {"neuron": 192}),
        ("neuron", {"stage": "module1", "neuron": 128, "step": 0}),
        ("neuron", {"stage": "module1", "neuron": 0, "step": 116}),
        ("neuron", {"stage": "tr1", "neuron": 0, "step": 0}),
    ],
)
def test_missing_cell_is_refused(catalog, name, fields):
    with pytest.raises(SpikeLensError, match=r"no neuron|hidden module"):
        request_view(catalog, name, **fields)


@pytest.mark.parametrize("example", ["stop", "silence"])
@pytest.mark.parametrize(
    "settings",
    [
        {"nar": False, "reduce": "none"},
        {"pad": "left", "reduce": "pool", "window": 8, "hop": 8},
        {"window": 1, "hop": 8},
        {"window": 8, "hop": 1},
    ],
    ids=str,
)
def test_every_view_answers_for_any_wiring(catalog, settings, example):
    fields = {"overrides": override_junctions(**settings) | {"delays": False}, "example": example}
    view = request_view(catalog, "analysis", **fields)
    focus = get_stage(view, "module3")["focus"]
    neuron_view = request_view(catalog, "neuron", **fields, **focus)
    assert all(arrival["delay"] == 0 for arrival in neuron_view["arrivals"])
    for tally in request_view(catalog, "votes", **fields)["tallies"]:
        total = tally["positive"] + tally["negative"] + tally["offset"]
        assert total == pytest.approx(tally["logit"], abs=1e-3)


def test_shortcuts_exist_only_where_there_is_something_to_show(catalog, model):
    overlapping = request_view(catalog, "analysis", override_junctions(window=2, hop=1))
    assert get_stage(overlapping, "tr1")["shortcuts"] == []
    assert "further back" not in get_stage(overlapping, "tr1")["text"]

    copying = request_view(catalog, "analysis", override_junctions(window=1, hop=1))
    assert "changes nothing" in get_stage(copying, "tr1")["text"]

    view = request_view(catalog, "analysis", override_junctions())
    analysis = model.altered([Junction()] * 2).analyze(example_path("stop"))
    for name, steps in (("nar1", range(116, 131)), ("tr1", range(65, 66))):
        ((_, cell),) = get_stage(view, name)["shortcuts"]
        values = analysis.stage(name).values
        assert cell["step"] in steps
        assert values[cell["step"], cell["neuron"]] == values[steps].max()
    assert analysis.stage("nar1").values[116:].any()


@pytest.mark.parametrize(
    ("labels", "expected"), [(("six", "go", "unknown"), "go"), (("six", "nine"), "noise")]
)
def test_page_opens_on_a_word_that_the_model_knows(model, tmp_path, labels, expected):
    build_random_model(model, labels=labels).save(tmp_path / "own.safetensors")
    response = VIEWS["config"].respond(ModelCatalog(str(tmp_path / "own.safetensors")), b"{}")
    assert json.loads(response.content)["default_example"] == expected


def test_model_card_has_tables_and_no_dead_link():
    html = render_model_card()
    assert "<table>" in html
    assert "Speech Commands" in html
    assert html.count("<a href=") == html.count('<a href="http')
