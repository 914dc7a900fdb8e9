import base64
import json

import numpy as np
import pytest

import spikelens
from spikelens.examples import example_path, get_examples
from spikelens.network import Junction
from spikelens_app.experiments.study import format_headline
from spikelens_app.views import VIEWS, ModelCatalog
from spikelens_assets import STUDY


@pytest.fixture(scope="module")
def request_view(model_path):
    catalog = ModelCatalog(str(model_path))

    def request_json(view_name, **fields):
        return json.loads(VIEWS[view_name].respond(catalog, json.dumps(fields).encode()).content)

    return request_json


def parse_grid(*rows):
    return [[int(digit) for digit in row] for row in rows]


def list_layers(figure, layer_type, panel_index=0):
    return [each for each in figure["panels"][panel_index]["layers"] if each["type"] == layer_type]


@pytest.mark.parametrize(
    ("row", "window", "hop", "name", "expected"),
    [
        ("01002", 2, 1, "TR-o", "TR: 1 1 0 2. Pooling: 1 1 0 2."),
        ("010020", 3, 2, "TR-o", "TR: 1 2 0. Pooling: 1 2."),
        ("100021", 2, 2, "TR-no", "TR: 1 0 2. Pooling: 1 0 2."),
        ("01000020", 3, 3, "TR-no", "TR: 1 0 0. Pooling: 1 0."),
        ("21", 3, 3, "TR-no", "TR: 1. Pooling: nothing."),
        ("0210", 1, 3, "TR with gaps", "TR: 0 0. Pooling: 0 0."),
    ],
)
def test_sandbox_tr(request_view, row, window, hop, name, expected):
    figure = request_view("sandbox_tr", cells=parse_grid(row), window=window, hop=hop)["figure"]
    assert figure["title"].startswith(name)
    assert figure["description"] == expected
    tr_text, pooling_text = expected.removeprefix("TR: ").removesuffix(".").split(". Pooling: ")
    assert ("tail" in figure["caption"]) == (tr_text != pooling_text)


def test_step_in_two_windows_is_linked_to_both(request_view):
    figure = request_view("sandbox_tr", cells=parse_grid("010"), window=2, hop=1)["figure"]
    (links,) = list_layers(figure, "Segments")
    assert list(zip(links["x0"], links["x1"], strict=True)) == [
        (0.5, 1),
        (1.5, 1),
        (1.5, 2),
        (2.5, 2),
    ]


@pytest.mark.parametrize(("pad_left", "expected"), [(False, "2 1 1 0 1"), (True, "1 1 1 0 2")])
def test_sandbox_nar(request_view, pad_left, expected):
    grids = {"skip": parse_grid("101"), "output": parse_grid("11001")}
    figure = request_view("sandbox_nar", **grids, pad_left=pad_left)["figure"]
    assert figure["description"] == f"Sum: {expected}."


@pytest.mark.parametrize(
    ("rows", "delays", "meeting_step"),
    [
        (("0001000000", "0000010000"), [7, 5], 10),  # After the input's last step.
        (("0001000000", "0000010000"), [7, 4], None),
        (("1111111111", "0000000000"), [0, 0], None),
        (("00", "00"), [8, 8], None),
    ],
)
def test_sandbox_delays(request_view, rows, delays, meeting_step):
    figure = request_view("sandbox_delays", cells=parse_grid(*rows), delays=delays)["figure"]
    assert figure["caption"].startswith(
        f"The spikes meet at step {meeting_step}:" if meeting_step else "Each spike adds 0.6"
    )


@pytest.mark.parametrize(
    ("view_name", "fields"),
    [
        ("sandbox_tr", {"cells": [[1], [1, 0]], "window": 1, "hop": 1}),
        ("sandbox_tr", {"cells": [[4]], "window": 1, "hop": 1}),
        ("sandbox_tr", {"cells": [[0] * 13], "window": 1, "hop": 1}),
        ("sandbox_tr", {"cells": [[1]], "window": 0, "hop": 1}),
        ("sandbox_nar", {"skip": [[1, 1]], "output": [[1]]}),
        ("sandbox_nar", {"skip": [[1], [1]], "output": [[1]]}),
        ("sandbox_delays", {"cells": [[1]], "delays": [1, 1]}),
        ("sandbox_delays", {"cells": [[1], [1]], "delays": [1] * 300_000}),
    ],
)
def test_invalid_sandbox_input_is_refused(request_view, view_name, fields):
    with pytest.raises(spikelens.SpikeLensError):
        request_view(view_name, **fields)


def test_example_results_equal_the_altered_model(request_view, model, model_path):
    junctions = [Junction(pad="left", reduce="pool", window=4, hop=3), Junction(nar=False)]
    overrides = {"junctions": [each.model_dump() for each in junctions], "delays": False}
    response = request_view("example_results", name=model_path.name, overrides=overrides)
    true_labels = {"banana": "unknown", "noise": "silence"}

    def count_correct(classifier):
        keywords = {name: classifier.analyze(example_path(name)).keyword for name in get_examples()}
        return sum(keyword == true_labels.get(name, name) for name, keyword in keywords.items())

    assert response["correct_count"] == count_correct(model.altered(junctions, delays=False))
    assert response["correct_count"] < response["trained_correct_count"] == count_correct(model)


def test_word_comparison_shows_both_rasters_and_where_they_part(request_view, model, model_path):
    first, second = ({"model": {"name": model_path.name}, "example": name} for name in ("no", "go"))
    figure = request_view("comparison", first=first, second=second)["figure"]
    no, go = (model.analyze(example_path(name)) for name in ("no", "go"))
    (cells,) = list_layers(figure, "Cells")
    expected = no.stage("input").values + 2 * go.stage("input").values
    assert base64.b64decode(cells["values"]) == expected.T.astype(np.uint8).tobytes()

    no_index, go_index = model.labels.index("no"), model.labels.index("go")
    is_resolved = no.evidence[:, no_index] > no.evidence[:, go_index]
    is_resolved &= go.evidence[:, go_index] > go.evidence[:, no_index]
    step = next(step for step in range(len(is_resolved)) if is_resolved[step:].all())
    assert f"part ways at {step * no.stages[-1].step_ms:,} ms" in figure["caption"]


@pytest.mark.parametrize("example", ["silence", "yes"])
def test_word_compared_with_itself_does_not_part(request_view, model_path, example):
    subject = {"model": {"name": model_path.name}, "example": example}
    figure = request_view("comparison", first=subject, second=subject)["figure"]
    assert figure["caption"] == f"Both are heard as “{example}”."


def test_study_figures_hold_the_published_results(request_view):
    variants = json.loads(STUDY.read_text("utf-8"))["variants"]
    tradeoff, differences = request_view("study")["figures"]
    points = [
        pair
        for each in list_layers(tradeoff, "Points")
        for pair in zip(each["x"], each["y"], strict=True)
    ]
    expected = [(each["energy_uj"]["mean"], each["accuracy"]["mean"]) for each in variants]
    assert np.allclose(points, expected, atol=1e-3)
    ours, paper = list_layers(differences, "Points")
    expected = [each["accuracy"]["mean"] - variants[0]["accuracy"]["mean"] for each in variants[1:]]
    assert ours["x"] == pytest.approx(expected, abs=1e-3)
    assert paper["x"] == pytest.approx([0.21, -0.1, -0.08, 0.27, -0.03])  # The paper's Table VI.


@pytest.mark.parametrize(
    ("energy", "accuracy", "expected"),
    [
        (-30, -1, "save energy, but cost some accuracy"),
        (-30, 1, "save energy, and gain some accuracy"),
        (-30, -0.4, "save energy, and change accuracy too little to tell"),
        (30, 1, "use more energy, but gain some accuracy"),
    ],
)
def test_headline_follows_the_intervals(energy, accuracy, expected):
    difference = {
        "energy_percent": {"mean": energy, "interval": 5},
        "accuracy": {"mean": accuracy, "interval": 0.5},
    }
    assert format_headline({"difference": difference}) == f"In our test they {expected}."
