"""The shipped weights, through the path that an upload takes. No test set is read here."""

import numpy as np
import pytest

from audio_helpers import DISTORTIONS, SAMPLE_RATE, generate_silence, load_example
from spikelens.evaluation import Outcome, evaluate, summarize_outcomes
from spikelens.frontend.decoding import decode_audio


@pytest.fixture(scope="module")
def validation_clips(data_directory):
    """Every tenth validation clip of Speech Commands, as (samples, label)."""
    corpus = data_directory / "speech_commands"
    paths = [corpus / name for name in (corpus / "validation_list.txt").read_text().split()[::10]]
    return [(decode_audio(path), path.parent.name) for path in paths]


def test_examples_are_classified_correctly(shipped_model):
    expected = {word: word for word in shipped_model.keywords}
    expected |= {"banana": "unknown", "noise": "silence", "silence": "silence"}
    analyses = shipped_model.analyze_batch(map(load_example, expected), sample_rate=SAMPLE_RATE)
    assert [analysis.keyword for analysis in analyses] == list(expected.values())


def test_digital_silence_causes_no_spikes(shipped_model):
    analysis = shipped_model.analyze(generate_silence(1), sample_rate=SAMPLE_RATE)
    assert [stage.spikes for stage in analysis.stages] == [0] * 9


def test_validation_accuracy_calibration_and_energy(shipped_model, validation_clips):
    outcomes = [
        Outcome.from_analysis(label, shipped_model.analyze(samples, sample_rate=SAMPLE_RATE))
        for samples, label in validation_clips
    ]
    report = summarize_outcomes(outcomes, shipped_model.labels)
    assert report["accuracy"] >= 0.94
    assert report["calibration_error"] <= 0.04
    assert report["energy_uj"] <= 5


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_distorted_keywords(shipped_model, validation_clips, distortion):
    clips = [clip for clip in validation_clips[::4] if clip[1] in shipped_model.keywords]
    recordings = (DISTORTIONS[distortion](samples) for samples, _ in clips)
    analyses = shipped_model.analyze_batch(recordings, sample_rate=SAMPLE_RATE)
    predicted = np.array([analysis.keyword for analysis in analyses])
    assert np.mean(predicted == [label for _, label in clips]) >= 0.85


@pytest.mark.parametrize(
    ("name", "min_accuracy"), [("other_microphones/validation", 0.92), ("homemade", 0.82)]
)
def test_other_microphones(shipped_model, data_directory, name, min_accuracy):
    assert evaluate(shipped_model, data_directory / name)["accuracy"] >= min_accuracy
