import pytest
import torch

from spikelens.training import audio_data, corpus
from spikelens.training.augmentation import sources
from training_helpers import write_words


@pytest.fixture(autouse=True)
def seed_torch():
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def shorten_preparation(monkeypatch):
    """At full size, generating noise and calibrating take longer than a test's training."""
    monkeypatch.setattr(sources, "_NOISE_COUNT", 8)
    monkeypatch.setattr(audio_data, "_MIN_CALIBRATION_COUNT", 12)
    monkeypatch.setattr(corpus, "_GENERATED_NOISE_COUNT", 8)
    monkeypatch.setattr(corpus, "_HELD_OUT_NOISE_COUNT", 3)


@pytest.fixture
def words(tmp_path):
    """Ten clips each of "yes", "go" and "three", from five speakers."""
    return write_words(tmp_path / "words", ("yes", "go", "three"))
