import os
from pathlib import Path

import pytest
from hypothesis import settings

import spikelens
from server_helpers import run_server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run in parallel processes.


@pytest.fixture(scope="session")
def model_path():
    """A small format 1 checkpoint that never changes: 3 x 128, TR-o (2, 1) then TR-no (3, 3)."""
    return Path(__file__).parent / "fixtures/format1.safetensors"


@pytest.fixture(scope="session")
def model(model_path):
    return spikelens.load(model_path)


@pytest.fixture(scope="session")
def shipped_model():
    """Only for tests of the default model's quality."""
    return spikelens.load()


@pytest.fixture(scope="session")
def data_directory():
    if not os.getenv("SPIKELENS_DATA"):
        pytest.skip("needs real speech: set SPIKELENS_DATA")
    return Path(os.environ["SPIKELENS_DATA"])


@pytest.fixture(scope="session")
def speech_paths(data_directory):
    """The path of a real validation clip, by word."""
    corpus = data_directory / "speech_commands"
    names = (corpus / "validation_list.txt").read_text().split()
    words = ("yes", "left", "stop", "three")
    return {word: corpus / next(n for n in names if n.startswith(word)) for word in words}


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`spikelens serve` with the `model` fixture's weights."""
    with run_server(tmp_path_factory.mktemp("server")) as running_server:
        yield running_server
