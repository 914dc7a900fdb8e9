import numpy as np
import pytest

from audio_helpers import concatenate_examples, encode_audio
from spikelens import SpikeLensError
from spikelens.evaluation import compute_calibration_error, evaluate


@pytest.fixture
def words_directory(tmp_path):
    examples_by_directory = {"Yes": ["yes"], "GO": ["go", "go", "go"], "_unknown": ["three"]}
    for name, examples in examples_by_directory.items():
        (tmp_path / "words" / name).mkdir(parents=True)
        path = tmp_path / "words" / name / "take.wav"
        path.write_bytes(encode_audio(concatenate_examples(*examples)))
    return tmp_path / "words"


def test_directories_match_labels_in_any_spelling(model, words_directory):
    report = evaluate(model, words_directory)
    assert report["words"] == {
        "go": {"clips": 3, "accuracy": 1},
        "unknown": {"clips": 1, "accuracy": 0},
        "yes": {"clips": 1, "accuracy": 1},
    }
    assert report["confusions"] == [{"said": "unknown", "heard": "three", "clips": 1}]


def test_as_unknown_folds_keywords(model, words_directory):
    assert evaluate(model, words_directory, ["Three"])["accuracy"] == 1
    with pytest.raises(SpikeLensError, match="does not know: tree"):
        evaluate(model, words_directory, ["tree"])


def test_parent_directory_is_refused(model, words_directory):
    with pytest.raises(SpikeLensError, match="unclear which directory"):
        evaluate(model, words_directory.parent)


def test_calibration_error_literal():
    confidence, is_correct = np.array([0.9, 0.9, 0.5, 0.5]), np.array([True, True, False, False])
    assert compute_calibration_error(confidence, is_correct) == pytest.approx((0.2 + 1.0) / 4)
