"""The views behind Teach it a word."""

import pytest
from scipy.signal import resample_poly

from audio_helpers import load_example
from spikelens.frontend.segmentation import find_segments
from spikelens_app.views.requests import MAX_TAUGHT_WORDS, SegmentPayload


def serialize_takes(samples):
    takes = (resample_poly(samples, 100, speed) for speed in (94, 97, 100, 103, 106))
    return [SegmentPayload.from_segment(find_segments(take)[0]).model_dump() for take in takes]


@pytest.fixture(scope="module")
def stored_word(server):
    takes = serialize_takes(load_example("banana"))
    return server.request_view("fit_word", word="fruit", takes=takes).json()["stored_word"]


def test_second_word_keeps_the_first(server, stored_word):
    model = {"name": server.model_name, "taught_words": [stored_word["taught_word"]]}
    takes = serialize_takes(load_example("banana")[::-1])
    second = server.request_view("fit_word", model=model, word="ananab", takes=takes).json()
    model["taught_words"].append(second["stored_word"]["taught_word"])
    segments = [takes[0], serialize_takes(load_example("banana"))[0]]
    predictions = server.request_view("predictions", model=model, segments=segments).json()
    assert [prediction["keyword"] for prediction in predictions] == ["ananab", "fruit"]


def test_taught_word_is_unknown_to_other_visitors(server, stored_word):
    assert "fruit" not in server.request_view("analysis", example="banana").json()["keywords"]


def test_word_is_refused_before_any_take(server, stored_word):
    def get_refusal(word, **fields):
        return server.request_view("new_word", word=word, **fields).json()["refusal"]

    full_model = {
        "name": server.model_name,
        "taught_words": [stored_word["taught_word"]] * MAX_TAUGHT_WORDS,
    }
    assert get_refusal("fruit") is None
    assert "already has" in get_refusal("STOP")
    assert "printable" in get_refusal("a\x1b[0m")
    assert "forget one first" in get_refusal("pear", model=full_model)


def test_only_stored_words_that_fit_are_usable(server, stored_word):
    def change_word(**changes):
        return stored_word | {"taught_word": stored_word["taught_word"] | changes}

    unusable_words = [
        stored_word | {"fingerprint": "0"},
        stored_word | {"model_name": "missing"},
        stored_word | {"model_name": "baseline"},
        change_word(weights="AAAAAA=="),
        change_word(word="yes"),
    ]
    copies = [change_word(word=f"word {index}") for index in range(MAX_TAUGHT_WORDS + 1)]
    response = server.post(
        "lens/views/stored_words", json={"stored_words": unusable_words + copies}
    )
    assert response.json() == [False] * 5 + [True] * MAX_TAUGHT_WORDS + [False]
