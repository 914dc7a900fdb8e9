"""The checkpoint and NPZ formats, and files that released versions wrote."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import spikelens
from spikelens import SpikeLensError
from spikelens.analysis.export import encode_npz
from spikelens.checkpoint import read_checkpoint
from spikelens.examples import example_path
from spikelens_assets import MODELS


def read_metadata(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["spikelens"])


@pytest.fixture(scope="module")
def format_1_export(model_path):
    """The NPZ export that version 0.1.0 wrote for "stop" with the format 1 checkpoint."""
    return dict(np.load(model_path.with_name("export1.npz")))


@pytest.mark.parametrize("name", ["format1.safetensors", "format2.safetensors"])
def test_released_checkpoint_gives_its_literal_results(model_path, format_1_export, name):
    model = spikelens.load(model_path.with_name(name))
    inputs = model.encoder.encode(format_1_export["decibels"])
    stages = model.compute_stages(inputs)
    assert [stage.spikes for stage in stages] == [2493, 457, 381, 820, 1146, 698, 1762, 824, 0]
    for stage in stages:
        np.testing.assert_allclose(stage.values, format_1_export[stage.name], atol=1e-3)
    assert model.compute_evidence(stages[-1])[-1, 8] == pytest.approx(0.974102, abs=1e-5)
    assert model.compute_energy(stages).network_uj == pytest.approx(1.9590696)
    assert model.parameter_count == 477_184


def test_format_1_migration_loses_nothing(model, model_path, tmp_path):
    model.save(tmp_path / "migrated.safetensors")
    migrated, tensors = read_checkpoint(tmp_path / "migrated.safetensors"), load_file(model_path)
    assert np.array_equal(migrated.filters, tensors["filters"])
    for index, config in enumerate(migrated.metadata.list_modules()):
        weight, delay = migrated.modules[index].to_dense(config)
        assert np.array_equal(weight, tensors[f"{index}.weight"])
        assert np.array_equal(delay, tensors[f"{index}.delay"])
        assert np.array_equal(migrated.modules[index].norm, tensors.get(f"{index}.norm"))
    before, after = read_metadata(model_path), read_metadata(tmp_path / "migrated.safetensors")
    for key in ("title", "labels", "temperature", "offsets", "scores", "recipe"):
        assert after[key] == before[key]
    assert before["front_end"].items() <= after["front_end"].items()
    assert (after["format"], after["network"]["max_delay"], after["network"]["padding"]) == (
        2,
        30,
        15,
    )


def test_format_1_migration_drops_only_zero_weights(model_path, tmp_path):
    tensors = load_file(model_path)
    tensors["1.weight"][:, :, 1:] = 0
    save_file(tensors, tmp_path / "pruned", {"spikelens": json.dumps(read_metadata(model_path))})
    weights = read_checkpoint(tmp_path / "pruned").modules[1]
    assert len(weights.weight) == 128 * 128
    assert np.array_equal(weights.weight, tensors["1.weight"][weights.target, weights.source, 0])
    assert np.array_equal(weights.delay, tensors["1.delay"][weights.target, weights.source, 0])


def test_npz_keeps_every_array_of_format_1(model, format_1_export):
    altered = model.altered(model.metadata.network.junctions, delays=False)
    export = np.load(io.BytesIO(encode_npz(altered, altered.analyze(example_path("stop")))))
    for name, expected in format_1_export.items():
        assert (export[name].shape, export[name].dtype.kind) == (
            expected.shape,
            expected.dtype.kind,
        )
    assert (export["format"], export["model"], export["delays"]) == (1, "format1", False)
    assert json.loads(export["network"].item())["junctions"][1]["window"] == 3


@pytest.mark.parametrize(
    ("file_format", "name", "corrupt", "fields", "message"),
    [
        (2, None, None, {"format": 3, "new": 1}, "newer than .* upgrade"),
        (2, None, None, {"temperature": 0}, "temperature"),
        (1, None, None, {"front_end": {"bands": 40}}, "must have shape"),
        (1, "0.delay", lambda x: x + 31, {}, "0.delay must be at most 30"),
        (1, "0.delay", lambda x: x.astype("f4"), {}, "0.delay must be uint8"),
        (2, "filters", lambda x: x * np.nan, {}, "filters has values that are not finite"),
        (2, "1.target", lambda x: x + 1, {}, "1.target must be below 128"),
        (2, "1.target", lambda x: x * 0, {}, "more than 4 synapses"),
        (2, "1.fan_out", lambda x: x + 1, {}, "1.target must have shape"),
        (2, "2.norm", lambda x: -x, {}, "negative variance"),
    ],
)
def test_damaged_checkpoint_names_its_fault(
    model_path, tmp_path, file_format, name, corrupt, fields, message
):
    path = model_path.with_name(f"format{file_format}.safetensors")
    tensors = load_file(path)
    if name:
        tensors[name] = corrupt(tensors[name])
    save_file(tensors, tmp_path / "model", {"spikelens": json.dumps(read_metadata(path) | fields)})
    with pytest.raises(SpikeLensError, match=message):
        spikelens.load(tmp_path / "model")


def test_other_files_are_refused(tmp_path):
    np.save(tmp_path / "array.npy", np.ones(9))
    save_file({"weight": np.ones(1)}, tmp_path / "other.safetensors")
    for name in ("array.npy", "other.safetensors"):
        with pytest.raises(SpikeLensError, match="not a SpikeLens model"):
            spikelens.load(tmp_path / name)
    with pytest.raises(SpikeLensError, match=r"no model 'nope'.*default"):
        spikelens.load("nope")


def test_invalid_model_is_not_written(model, tmp_path):
    with pytest.raises(SpikeLensError, match="cannot be saved"):
        replace(model.checkpoint, filters=model.checkpoint.filters * np.nan).write(tmp_path / "m")
    assert list(tmp_path.iterdir()) == []


def test_file_named_like_a_pretrained_model_is_ambiguous(model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_path, "baseline")
    with pytest.raises(SpikeLensError, match=r"write \./baseline"):
        spikelens.load("baseline")
    assert spikelens.load("./baseline").metadata.title == "NAR + both"


def test_pretrained_models_are_under_15_megabytes():
    assert 1e6 < sum(path.stat().st_size for path in MODELS.iterdir()) < 15e6
