"""The static site's substitutes, against the libraries that they replace, and its refusals."""

import numpy as np
import pytest
import safetensors.numpy

from server_helpers import FIXTURE_MODEL_PATH
from spikelens import SpikeLensError
from spikelens_app.site.builder import validate_output_directory
from spikelens_app.site.runtime import Runtime
from spikelens_app.site.substitutes import safetensors as substitute
from spikelens_app.site.substitutes.decoding import Resampler


def test_safetensors_substitute_round_trips_through_the_real_library():
    expected = safetensors.numpy.load_file(FIXTURE_MODEL_PATH)
    with substitute.safe_open(FIXTURE_MODEL_PATH, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        content = substitute.save(tensors, file.metadata())
    np.testing.assert_equal(safetensors.numpy.load(content), expected, strict=True)


@pytest.mark.parametrize("sample_rate", [8_000, 16_000, 44_100, 48_000])
def test_resampler_keeps_a_tone_across_blocks_and_removes_aliases(sample_rate):
    times = np.arange(sample_rate) / sample_rate
    samples = np.sin(2 * np.pi * 300 * times)
    if sample_rate > 24_000:
        samples += np.sin(2 * np.pi * 12_000 * times)
    resampler = Resampler(live=True)
    blocks = np.array_split(samples.astype(np.float32), 13)
    output = np.concatenate([resampler.push(block[None], sample_rate) for block in blocks])
    # The filter's first output is centred 1 ms into the input.
    expected = np.sin(2 * np.pi * 300 * (np.arange(len(output)) / 16_000 + 0.001))
    assert len(output) > 15_900
    np.testing.assert_allclose(output, expected, atol=0.01)


def test_another_site_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SpikeLensError, match="not part of a SpikeLens site"):
        validate_output_directory(tmp_path)


def test_missing_npm_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SpikeLensError, match=r"npm pack pyodide@.*--runtime"):
        Runtime.from_directory(tmp_path)
