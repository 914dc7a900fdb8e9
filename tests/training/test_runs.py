"""A run never loses work, overwrites a file, or does something other than what was asked."""

import os
import shutil
from pathlib import Path

import pytest
import torch

import spikelens
from spikelens import SpikeLensError
from spikelens.training import device, train
from spikelens.training.student import StudentTrainer
from training_helpers import TINY_RECIPE, Killed, kill_at, write_words

TWO_EPOCHS = TINY_RECIPE.with_overrides(schedule={"epochs": 2})


def fail_on_progress(phase, completed_count, total_count):
    pytest.fail(f"The error should have come before the phase {phase!r}.")


def kill_after_first_epoch(words, output_path, recipe=TWO_EPOCHS, start_from=None):
    with pytest.raises(Killed):
        train(words, output_path, recipe, start_from, on_progress=kill_at("Training", 21))


def test_a_run_killed_in_each_phase_resumes_to_the_same_file(words, tmp_path):
    write_words(tmp_path / "synthetic", ["yes"], take_count=1)
    recipe = TWO_EPOCHS.with_overrides(
        synthesis={"folder": "../synthetic"},
        teacher={"filter_epochs": 1, "epochs": 2, "candidates": 2},
        schedule={"prune": 0.5, "merge": True, "settle": 0.4, "dropout": 0.1},
    )
    train(words, tmp_path / "whole", recipe)
    for phase, step in [("Teacher", 21), ("Training", 1), ("Training", 21)]:
        with pytest.raises(Killed):
            train(words, tmp_path / "cut", recipe, on_progress=kill_at(phase, step))
    progress = []
    train(
        words, tmp_path / "cut", recipe, on_progress=lambda *arguments: progress.append(arguments)
    )
    steps = [(phase, step) for phase, step, _ in progress if phase != "Reading"]
    assert steps == [("Training", step) for step in range(21, 41)]
    assert (tmp_path / "cut").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not list(tmp_path.glob("cut.*"))


def test_only_the_same_run_is_resumed(words, tmp_path):
    output_path = tmp_path / "model"
    kill_after_first_epoch(words, output_path)
    with pytest.raises(SpikeLensError, match="differs from this one in its recipe;"):
        train(words, output_path, TWO_EPOCHS, seed=5)
    for old_name, new_name in [("yes", "swap"), ("go", "yes"), ("swap", "go")]:
        (words / old_name).rename(words / new_name)
    with pytest.raises(SpikeLensError, match="differs from this one in its clips;"):
        train(words, output_path, TWO_EPOCHS)
    state_path = tmp_path / "model.resume"
    state_path.write_bytes(state_path.read_bytes()[:5000])
    with pytest.raises(SpikeLensError, match=r"damaged.*delete.*model\.resume"):
        train(words, output_path, TWO_EPOCHS)


def test_another_starting_model_of_the_same_name_is_not_resumed(words, tmp_path):
    first, second = (tmp_path / version / "model.safetensors" for version in ("v1", "v2"))
    train(words, first, TINY_RECIPE)
    network = spikelens.load(first).to_torch()
    network.first.synapses.weight.data[0, 0, 0] += 1
    second.parent.mkdir()
    spikelens.from_torch(network).save(second)
    kill_after_first_epoch(words, tmp_path / "tuned", start_from=first)
    with pytest.raises(SpikeLensError, match="in its starting model;"):
        train(words, tmp_path / "tuned", TWO_EPOCHS, second)


def test_a_file_that_appears_during_the_run_is_kept(words, tmp_path):
    output_path = tmp_path / "model.safetensors"
    result = train(
        words, output_path, TINY_RECIPE, on_progress=lambda *_: output_path.write_text("x")
    )
    assert output_path.read_text() == "x"
    assert result.path == tmp_path / "model-2.safetensors"
    assert spikelens.load(result.path).labels == ("go", "three", "yes", "silence")


def test_a_second_run_on_the_same_output_is_refused(words, tmp_path):
    def start_second_run(*_):
        train(words, tmp_path / "model", TINY_RECIPE, on_progress=fail_on_progress)

    with pytest.raises(SpikeLensError, match="Another run is training"):
        train(words, tmp_path / "model", TINY_RECIPE, on_progress=start_second_run)


@pytest.mark.parametrize(
    ("output_name", "message"),
    [
        ("words", "is a directory; name a file"),
        ("existing", "already exists"),
        ("existing/model", "Cannot write"),
        ("x" * 250, "Cannot write.*too long"),
        ("baseline", "a shipped model's name"),
    ],
)
def test_an_unusable_output_path_is_reported_at_once(words, monkeypatch, output_name, message):
    monkeypatch.chdir(words.parent)
    Path("existing").write_text("x")
    with pytest.raises(SpikeLensError, match=message):
        train(words, output_name, TINY_RECIPE, on_progress=fail_on_progress)
    assert sorted(os.listdir()) == ["existing", "words"]  # noqa: PTH208


def test_a_full_disk_is_reported_at_once(words, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(SpikeLensError, match="MB free"):
        train(words, tmp_path / "model", TINY_RECIPE, on_progress=fail_on_progress)


def test_unusual_paths_and_seeds_work_and_no_local_path_is_stored(words, tmp_path):
    directory = tmp_path / os.fsdecode("café".encode("latin-1"))
    directory.mkdir()
    words = words.rename(directory / "words")
    (directory / "placeholder").touch()
    noise_directory = write_words(tmp_path / "noise", ["noise"], take_count=1)
    recipe = TINY_RECIPE.with_overrides(folders={"noise": [str(noise_directory)]})
    result = train(words, directory / "placeholder", recipe, seed=999_999_999_999_999)
    assert result.path == directory / "placeholder"
    assert spikelens.load(result.path).metadata.recipe["folders"]["noise"] == ["noise"]
    assert tmp_path.name.encode() not in result.path.read_bytes()


def test_a_word_whose_name_is_not_utf8_is_refused_at_once(words, tmp_path):
    (words / "go").rename(words / os.fsdecode("café".encode("latin-1")))
    with pytest.raises(SpikeLensError, match="not printable UTF-8"):
        train(words, tmp_path / "model", TINY_RECIPE, on_progress=kill_at("Training", 1))


@pytest.mark.parametrize("value", [torch.nan, 1e6])
def test_divergence_stops_the_run_and_leaves_no_file(words, tmp_path, monkeypatch, value):
    def corrupt_weight(trainer, step):
        if step == 25:
            trainer.network.first.synapses.weight.data[0, 0, 0] = value

    monkeypatch.setattr(StudentTrainer, "apply_constraints", corrupt_weight)
    with pytest.raises(SpikeLensError, match="diverged by step 4"):
        train(words, tmp_path / "model", TINY_RECIPE, epochs=9)
    assert not list(tmp_path.glob("model*"))


@pytest.mark.parametrize("name", ["tpu", "cuda:99", "meta"])
def test_an_unusable_device_is_reported_in_one_line(words, tmp_path, name):
    with pytest.raises(SpikeLensError, match=rf"^Cannot train on device '{name}' \(.+\)\.$"):
        train(words, tmp_path / "model", device=name, on_progress=fail_on_progress)


def test_a_cpu_without_bfloat16_instructions_trains_in_float32(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert device.select_dtype(torch.device("cpu")) == torch.float32


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"words": ["maybe"]}, "no training clips of: maybe"),
        ({"front_end": {"code": "spikes"}}, r"has no \*_train\.h5"),
        ({"folders": {"noise": ["a"], "rooms": ["b"]}}, "missing or hold no audio: a, b"),
        ({"schedule": {"prune": [0.5, 0.5]}}, "2 values, but the network has 3"),
        ({"words": ["go"], "mix": {"silence": 0, "other_words": 0}}, "a keyword and another class"),
    ],
)
def test_a_recipe_that_does_not_fit_the_data_is_refused(words, tmp_path, overrides, message):
    with pytest.raises(SpikeLensError, match=message):
        train(words, tmp_path / "model", TINY_RECIPE.with_overrides(**overrides))


def test_fine_tuning_refuses_a_recipe_with_another_network(words, tmp_path, model_path):
    with pytest.raises(SpikeLensError, match=r"front_end\.bands.*network\.width"):
        train(words, tmp_path / "model", "paper-3l-1kc", model_path, on_progress=fail_on_progress)
