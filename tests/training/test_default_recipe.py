"""The default recipe from end to end, with Whisper and Kokoro from huggingface.co."""

import logging
import re

import numpy as np
import pytest

from audio_helpers import encode_audio, generate_silence, generate_white_noise, load_example
from spikelens import SpikeLensError
from spikelens.datasets import kokoro
from spikelens.datasets.synthesis import SynthesisConfig, synthesize_directory
from spikelens.frontend.decoding import decode_audio
from spikelens.training import read_recipe, train
from training_helpers import encode_take, write_words


def ignore_progress(completed_count, total_count):
    pass


@pytest.fixture
def voice_directory(tmp_path):
    """Kokoro accepts a voice of zeros, which needs no download but is not intelligible."""
    (tmp_path / "voices").mkdir()
    np.zeros((510, 256), np.float32).tofile(tmp_path / "voices/zeros.bin")
    return tmp_path / "voices"


def test_short_run_of_the_default_recipe(tmp_path, voice_directory, caplog):
    words = write_words(tmp_path / "speech_commands", ["yes", "go", "three"])
    write_words(tmp_path / "audiomnist", ["one"], take_count=1)
    write_words(tmp_path / "other_words", ["banana"], take_count=1)
    for name, samples in [
        ("noise/train", load_example("noise")),
        ("rooms", generate_white_noise(0.3)),
        ("other_speech/train", load_example("left")),
    ]:
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.wav").write_bytes(encode_audio(samples))
    # The synthesiser's first take of "yes" is another word, which the filter must drop.
    (tmp_path / "synthetic_speech/yes").mkdir(parents=True)
    (tmp_path / "synthetic_speech/yes/0.wav").write_bytes(encode_take("go", 0, 7))
    (tmp_path / "synthetic_speech/yes/1.wav").write_bytes(encode_take("yes", 0, 7))
    synthesis = {"takes": {2: "yes", 1: "cat"}, "frequent_words": 0, "voices": {"zeros": 1}}
    recipe = read_recipe("default").with_overrides(
        words=["yes", "go"],
        synthesis=synthesis | {"voice_directory": str(voice_directory)},
        network={"width": 32},
        teacher={"model": "openai/whisper-tiny", "filter_epochs": 1, "epochs": 1},
        schedule={"epochs": 1, "batch": 4},
    )
    with caplog.at_level(logging.INFO, "spikelens"):
        model = train(words, tmp_path / "model", recipe).model

    assert re.search("Dropped 1 of 2 synthetic keywords", caplog.text)
    assert model.analyze(tmp_path / "synthetic_speech/cat/0.wav").seconds > 0.3
    assert model.labels == ("yes", "go", "unknown", "silence")
    assert model.metadata.clip_count == 80
    *hidden, readout = model.checkpoint.modules
    assert [module.fan_out.mean() for module in hidden] == pytest.approx([50] * 3, abs=0.5)
    assert max(module.delay.max() for module in hidden) == 15
    assert (len(readout.weight), readout.delay.max()) == (32 * 4, 0)
    assert model.checkpoint.filters[0].max() < 0.01 * model.checkpoint.filters[10].max()
    stages = model.analyze(generate_silence(1), sample_rate=16_000).stages
    assert sum(stage.spikes for stage in stages if stage.kind == "module") == 0


def test_synthesis_makes_only_what_is_missing_and_no_homophone(
    tmp_path, voice_directory, monkeypatch
):
    monkeypatch.setattr(
        kokoro, "list_frequent_words", lambda: ["too", "twos", "stop", "cat", "dog"]
    )
    config = SynthesisConfig(
        folder="speech",
        voices={"zeros": 1},
        voice_directory="voices",
        takes={1: "stop"},
        frequent_words=1,
    )
    directory = synthesize_directory(config, tmp_path, ["two", "stop"], ignore_progress)
    paths = sorted(directory.rglob("*.wav"))
    assert paths == [directory / "cat/0.wav", directory / "stop/0.wav"]
    assert all(0.3 < len(decode_audio(path)) / 16_000 < 3 for path in paths)

    (voice_directory / "zeros.bin").unlink()
    synthesize_directory(config, tmp_path, ["two", "stop"], pytest.fail)
    paths[1].unlink()
    with pytest.raises(SpikeLensError, match=r"Kokoro voice.*zeros\.bin"):
        synthesize_directory(config, tmp_path, ["two", "stop"], ignore_progress)
