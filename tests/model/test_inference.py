"""Event-driven inference, its operation counts and its explanations, against literal values."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from audio_helpers import SAMPLE_RATE, load_example
from spikelens import Classifier, SpikeLensError, explain
from spikelens.examples import encode_examples, example_path
from spikelens.inference.event_driven import EventDrivenModule
from spikelens.network import Junction, ModuleConfig
from spikelens.weights import ModuleWeights


def with_network(model, **changes):
    network = model.metadata.network.model_copy(update=changes)
    metadata = model.metadata.model_copy(update={"network": network})
    return Classifier.from_checkpoint(replace(model.checkpoint, metadata=metadata))


@pytest.mark.parametrize(
    ("reset", "voltages"),
    [("hard", [0, 0, 0.75, 1.125, 0.75, 0.375]), ("soft", [0, 0, 0.75, 1.125, 0.8125, 0.40625])],
)
def test_literal_voltages(reset, voltages):
    config = ModuleConfig(1, 1, 1, max_delay=2, padding=3, leak=0.5, reset=reset, spiking=True)
    weights = ModuleWeights.from_dense(np.array([[[0.75]]]), np.array([[[2]]]))
    spikes, voltage = EventDrivenModule.from_weights(weights, config)(np.ones((3, 1, 1)))
    assert voltage.ravel().tolist() == voltages
    assert spikes.ravel().tolist() == [0, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("reset", ["hard", "soft"])
def test_numpy_kernels_give_the_same_bits_as_compiled_ones(model, reset):
    compiled = with_network(model, reset=reset)
    for name in ("stop", "noise", "silence"):
        expected = compiled.analyze(example_path(name))
        actual = compiled.without_compilation().analyze(example_path(name))
        for actual_stage, expected_stage in zip(actual.stages, expected.stages, strict=True):
            assert np.array_equal(actual_stage.values, expected_stage.values)
            assert np.array_equal(actual_stage.voltage, expected_stage.voltage)


def test_stage_lengths_and_nar_sums(model):
    analysis = model.altered([Junction(), Junction()]).analyze(example_path("stop"))
    assert [(stage.name, stage.steps, stage.step_ms) for stage in analysis.stages] == [
        ("input", 101, 10), ("module1", 116, 10), ("module2", 131, 10), ("nar1", 131, 10),
        ("tr1", 66, 20), ("module3", 81, 20), ("nar2", 81, 20), ("tr2", 41, 40),
        ("readout", 56, 40),
    ]  # fmt: skip
    assert set(np.unique(analysis.stage("input").values)) == {0, 1}
    for total, skip, output in (("nar1", "module1", "module2"), ("nar2", "tr1", "module3")):
        padded = np.pad(analysis.stage(skip).values, ((0, 15), (0, 0)))
        assert np.array_equal(analysis.stage(total).values, padded + analysis.stage(output).values)


def test_operation_counts_match_a_count_per_spike(model):
    dense = [m.weights.to_dense(m.config) for m in model.modules]
    dense[1][0][::3, ::2] = 0  # So that fan-out differs between neurons.
    modules = tuple(
        ModuleWeights.from_dense(*arrays, module.weights.norm)
        for arrays, module in zip(dense, model.modules, strict=True)
    )
    pruned = Classifier.from_checkpoint(replace(model.checkpoint, modules=modules))
    analysis = pruned.analyze(example_path("three"))
    total = 0
    for index, source in enumerate(("input", "module1", "tr1", "tr2")):
        exists, values = dense[index][0] != 0, analysis.stage(source).values
        spikes = [(int(values[t, n]), int(exists[:, n].sum())) for t, n in np.argwhere(values)]
        counts = analysis.energy.modules[index]
        assert counts.accumulations == sum(value * fan_out for value, fan_out in spikes)
        assert counts.accumulations_once == sum(fan_out for _, fan_out in spikes)
        total += counts.accumulations
    assert analysis.energy.network_uj == pytest.approx(total * 0.9e-6)
    assert analysis.energy.network_once_uj < analysis.energy.network_uj


@pytest.mark.parametrize("reset", ["hard", "soft"])
def test_explanation_adds_up_to_the_voltage(model, reset):
    classifier = with_network(model, reset=reset)
    analysis, rng = classifier.analyze(example_path("zero")), np.random.default_rng(0)
    for name in ("module1", "module2", "module3"):
        stage = analysis.stage(name)
        inputs = analysis.stage(stage.sources[0]).values
        for step, neuron in [*rng.permutation(np.argwhere(stage.values))[:15], (0, 0), (60, 5)]:
            explanation = explain(classifier, analysis, name, neuron, step)
            arrivals = explanation.arrivals
            total = sum(a.amount for a in arrivals) + explanation.offset + explanation.resets
            assert total == pytest.approx(stage.voltage[step, neuron], abs=1e-3)
            assert all(inputs[a.step, a.neuron] and a.step + a.delay <= step for a in arrivals)


def test_concurrent_runs_share_no_state(model):
    names = ["yes", "go", "yes", "five"] * 4
    with ThreadPoolExecutor(4) as executor:
        analyses = list(executor.map(model.analyze, map(example_path, names)))
    for name, analysis in zip(names, analyses, strict=True):
        expected = model.analyze(example_path(name))
        assert analysis.probabilities == expected.probabilities
        assert np.array_equal(analysis.stage("tr2").values, expected.stage("tr2").values)
    with pytest.raises(ValueError, match="read-only"):
        analyses[0].stages[1].values[0, 0] = 1


def test_batch_scores_equal_single_clip_scores(model):
    inputs = encode_examples(model, 9)
    expected = [model.compute_stages(inputs[:, i])[-1].values.mean(axis=0) for i in range(9)]
    np.testing.assert_allclose(model.compute_scores(inputs), expected, atol=1e-4)
    with pytest.raises(SpikeLensError, match=r"shape \(steps, 192\)"):
        model.compute_stages(inputs[:, 0, :140])


def test_analyze_batch_and_encode_batch_keep_the_order(model, tmp_path):
    names = ["yes", "go", "three"] * 7
    paths = [example_path(name) for name in names]
    analyses = model.analyze_batch(paths)
    assert [analysis.keyword for analysis in analyses] == names
    spikes = model.encode_batch(paths)
    assert spikes.shape == (101, 21, 192)
    assert np.array_equal(spikes[:, 4], analyses[4].stage("input").values)

    clips = np.stack([np.resize(load_example(name), SAMPLE_RATE) for name in names[:3]])
    assert [a.keyword for a in model.analyze_batch(clips, sample_rate=SAMPLE_RATE)] == names[:3]
    with pytest.raises(SpikeLensError, match=r"missing\.wav'.*No such file"):
        model.analyze_batch([paths[0], tmp_path / "missing.wav"])
    for single_recording in (str(paths[0]), clips[0]):
        with pytest.raises(SpikeLensError, match="list of recordings"):
            model.analyze_batch(single_recording)


def test_altered_model_leaves_the_original(model):
    before = model.analyze(example_path("up"))
    altered = model.altered(
        [Junction(nar=False), Junction(pad="left", window=3, hop=3)], delays=False
    )
    after = altered.analyze(example_path("up"))
    assert [stage.name for stage in after.stages][3:7] == ["tr1", "module3", "nar2", "tr2"]
    assert after.stage("tr2").steps == 27
    skip = after.stage("nar2").values - after.stage("module3").values
    assert np.array_equal(skip[15:], after.stage("tr1").values)
    assert not altered.get_synapses("module1")["delay_ms"].any()
    assert model.analyze(example_path("up")).confidence == before.confidence
    with pytest.raises(SpikeLensError, match="length 2, got 1"):
        model.altered([Junction()])


def test_synapses_reproduce_the_first_voltages(model):
    """Until a neuron first fires, its voltage is the leaky sum of what its synapses deliver."""
    analysis, synapses = model.analyze(example_path("yes")), model.get_synapses("module1")
    output, inputs = analysis.stage("module1"), analysis.stage("input").values
    first_spike_steps = output.values.argmax(axis=0)
    neuron = first_spike_steps.argmax()
    current = np.full(200, model.modules[0].offset[neuron], float)
    for source, _, weight, delay_ms in synapses[synapses["target"] == neuron]:
        current[delay_ms // 10 :][:101] += weight * inputs[:, source]
    expected = np.convolve(current, (1 / 3) ** np.arange(200))[: first_spike_steps[neuron] + 1]
    np.testing.assert_allclose(output.voltage[: len(expected), neuron], expected, atol=1e-3)
    assert model.get_synapses("readout")["delay_ms"].max() == 30 * 30  # Steps last 30 ms there.


def test_events_repeat_strong_spikes(model):
    stage = replace(
        model.analyze(example_path("yes")).stage("tr2"), values=np.array([[0.0, 1], [2, 0]])
    )
    assert stage.to_events().tolist() == [(0, 1, 0), (30_000, 0, 0), (30_000, 0, 0)]
    assert stage.to_events().dtype.names == ("t", "x", "p")


def test_analysis_and_model_can_be_pickled_and_copied(model):
    analysis = model.analyze(example_path("yes"))
    for copied in (pickle.loads(pickle.dumps(analysis)), copy.deepcopy(analysis)):
        assert copied.probabilities == analysis.probabilities
        assert np.array_equal(copied.stage("tr1").values, analysis.stage("tr1").values)
    assert pickle.loads(pickle.dumps(model)).analyze(example_path("yes")).keyword == "yes"


def test_reprs_are_short(model):
    analysis = model.analyze(example_path("yes"))
    assert repr(model) == "<Classifier 'format1': 3 modules of 128 neurons, 16 keywords>"
    parts = [
        analysis,
        analysis.energy,
        analysis.reduction("tr1"),
        *analysis.stages,
        *analysis.words,
    ]
    parts.append(explain(model, analysis, "module1", 0, 50))
    assert max(len(repr(part)) for part in parts) < 160


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [([0.3, 0.65, 0.05], "go"), ([0.05, 0.9, 0.05], None), ([0, 0.6, 0.4], None)],
)
def test_unknown_names_the_keyword_that_it_nearly_was(model, probabilities, expected):
    analysis = replace(
        model.analyze(example_path("banana")),
        labels=("go", "unknown", "silence"),
        evidence=np.array([probabilities]),
    )
    assert analysis.summarize().get("near_miss") == expected
