import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from spikelens import Classifier
from spikelens.checkpoint import read_checkpoint
from spikelens.examples import encode_examples
from spikelens.experiments import benchmarks, study
from spikelens.experiments.dense import build_onnx_network, build_torch_network
from spikelens.experiments.stock import use_stock_layers
from spikelens.experiments.summary import format_table, summarize_study
from spikelens.experiments.variants import VARIANTS
from spikelens.network import Junction, NetworkConfig
from spikelens.nn import SNNDelays
from spikelens.training import Recipe
from spikelens_app.cli import main
from spikelens_assets import STUDY
from training_helpers import TINY_RECIPE, Killed


def summarize(baseline_accuracies, nar_accuracies):
    runs = [
        {"name": name, "seed": seed, "accuracy": accuracy, "energy_uj": energy}
        | {"energy_once_uj": energy, "spikes": 1, "parameters": 1}
        for name, energy, accuracies in [
            ("baseline", 2, baseline_accuracies),
            ("nar", 1, nar_accuracies),
        ]
        for seed, accuracy in enumerate(accuracies)
    ]
    return summarize_study(runs, {"baseline": 1, "nar": 1})


def test_intervals_use_students_t_and_differences_are_paired_by_seed():
    results = summarize([80, 90, 100], [81.9, 92, 102.1])
    baseline, nar = results["variants"]
    assert baseline["accuracy"]["interval"] == pytest.approx(4.3027 * 10 / 3**0.5, rel=1e-4)
    expected = {"mean": 2, "spread": 0.1, "interval": 4.3027 * 0.1 / 3**0.5}
    assert nar["difference"]["accuracy"] == pytest.approx(expected, rel=1e-4)
    assert "NAR (+2.0 points)" in results["conclusion"]


def test_a_difference_that_only_the_normal_interval_supports_is_not_claimed():
    assert summarize([90, 90, 90], [91, 92, 93])["conclusion"] == (
        "NAR and TR give no measurable gain in accuracy, and no measurable loss. "
        "Energy against the baseline: NAR -50%."
    )
    assert summarize([90], [99])["conclusion"].startswith("NAR and TR give no measurable")


def test_the_shipped_summaries_and_the_docs_follow_from_the_stored_runs(pytestconfig):
    results = json.loads(STUDY.read_bytes())
    throughputs = {row["name"]: row["throughput"] for row in results["variants"]}
    table = format_table(summarize_study(results["runs"], throughputs))
    assert table == format_table(results)
    assert table in (pytestconfig.rootpath / "docs/study.md").read_text("utf-8")


@pytest.mark.parametrize("name", VARIANTS)
def test_the_study_recipe_describes_each_shipped_variant(name):
    metadata = read_checkpoint(name).metadata
    stored = Recipe(**metadata.recipe)
    expected = study.create_recipe(name, stored.schedule.seed)
    keys = {"title", "words", "folders", "front_end", "network", "mix", "teacher", "schedule"}
    assert stored.model_dump(include=keys) == expected.model_dump(include=keys)
    assert metadata.network == expected.network
    runs = json.loads(STUDY.read_bytes())["runs"]
    best_score = max(run["validation"] for run in runs if run["name"] == name)
    assert 100 * metadata.scores["validation"] == best_score


def test_study_trains_only_the_runs_that_it_lacks(words, tmp_path, monkeypatch):
    results = json.loads(STUDY.read_bytes())
    results["runs"] = [run for run in results["runs"] if run["name"] != "nar" or run["seed"] == 0]
    output_directory = tmp_path / "study"
    output_directory.mkdir()
    (output_directory / "study.json").write_text(json.dumps(results))
    monkeypatch.setattr(study, "read_recipe", lambda name: TINY_RECIPE)
    monkeypatch.setattr(study, "DIGITS", ("three",))
    finished_runs = []

    def kill_second_run(phase, completed_count, total_count):
        if phase == "Training" and completed_count == total_count:
            finished_runs.append(phase)
            if len(finished_runs) == 2:
                raise Killed

    with pytest.raises(Killed):
        study.run_study(words, words, output_directory, on_progress=kill_second_run)
    results = study.run_study(words, words, output_directory, on_progress=kill_second_run)
    assert len(finished_runs) == 3
    new_runs = [(run["name"], run["seed"], run["clips"]) for run in results["runs"][-2:]]
    assert new_runs == [("nar", 1, 30), ("nar", 2, 30)]
    assert json.loads((output_directory / "study.json").read_bytes()) == results


def test_bench_command_runs_both_sides_of_every_comparison(model_path, monkeypatch, capsys):
    def call_once(job, repeat_count):
        job()
        return 1

    monkeypatch.setattr(benchmarks, "measure_seconds", call_once)
    monkeypatch.setattr(benchmarks, "_INFERENCE_BATCH_SIZE", 20)
    monkeypatch.setattr(benchmarks, "_TRAINING_BATCH_SIZE", 2)
    with pytest.raises(SystemExit, match="0"):
        main(["bench", "--model", str(model_path), "--json"])
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [row["baseline"] for row in rows[:2]] == ["dense, torch", "dense, ONNX Runtime"]
    assert rows[-2] == {
        "work": "Training step, float32",
        "baseline": "DCLS + SpikingJelly",
        "ms": 1000,
        "baseline_ms": 1000,
        "ratio": 1,
    }


@pytest.mark.parametrize(
    "settings",
    [{}, {"reset": "soft", "junctions": (Junction(pad="left"), Junction(reduce="pool", hop=3))}],
)
def test_dense_baselines_compute_the_same_network(model, settings):
    network = model.metadata.network.model_copy(update=settings)
    metadata = model.metadata.model_copy(update={"network": network})
    model = Classifier.from_checkpoint(replace(model.checkpoint, metadata=metadata))
    inputs = np.ascontiguousarray(encode_examples(model, 3))
    expected = model.compute_scores(inputs)
    for dense_network in (build_torch_network(model), build_onnx_network(model, len(inputs))):
        assert dense_network(inputs).mean(axis=0) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("readout", ["delayed", "linear"])
def test_stock_baseline_computes_the_same_network(readout):
    network = SNNDelays(NetworkConfig(width=12, max_delay=15, readout=readout), 10, 4)
    inputs = (torch.rand(30, 6, 10) < 0.3).float()
    expected = network(inputs)
    use_stock_layers(network)
    torch.testing.assert_close(network(inputs), expected, atol=1e-3, rtol=1e-3)
