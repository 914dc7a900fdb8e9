"""Short runs that must learn, and the schedule's effects on the network."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.fx.experimental._config

import spikelens
from audio_helpers import generate_silence
from spikelens.evaluation import evaluate
from spikelens.examples import encode_examples, example_path
from spikelens.network import StageOutput
from spikelens.nn import DelayedSynapses
from spikelens.nn.layers import POSITION_SCALE
from spikelens.training import Recipe, constraints, fast, read_recipe, train
from spikelens.training.audio_data import AudioData
from spikelens.training.corpus import Corpus, Group
from spikelens.training.data import Batch
from spikelens.training.distillation import resample_steps, select_hard_examples
from spikelens.training.examples import Example
from spikelens.training.initialization import create_network
from spikelens.training.student import StudentTrainer
from spikelens.training.teachers import create_teacher
from spikelens.training.teachers.base import TeacherOutput
from spikelens.training.teachers.convolutional import ConvolutionalTeacher
from spikelens_app.cli import main
from training_helpers import NO_AUGMENTATION, TINY_RECIPE

LEARNING_RECIPE = TINY_RECIPE.with_overrides(
    network={"width": 24}, schedule={"epochs": 4, "batch": 8}, augmentation=NO_AUGMENTATION
)


def count_synapses(model):
    return [len(module.weight) for module in model.checkpoint.modules]


def test_command_trains_a_model_and_reports_held_out_accuracy(words, tmp_path, capsys):
    (tmp_path / "recipe.toml").write_text(
        'words = ["yes", "go"]\nnetwork = { width = 24, synapses = 2 }\nschedule = { batch = 10 }'
    )
    output_path = tmp_path / "model.safetensors"
    arguments = ["--recipe", str(tmp_path / "recipe.toml"), "--epochs", "6", "--device", "cpu"]
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(words), "--out", str(output_path), *arguments])
    assert capsys.readouterr().out.splitlines() == [
        f"Wrote {output_path}: yes, go, unknown, silence",
        "Held-out accuracy: 6 of 6 clips: too few to tell",
        "  yes      2 of 2 clips: too few to tell",
        "  go       2 of 2 clips: too few to tell",
        "  unknown  2 of 2 clips: too few to tell",
    ]
    model = spikelens.load(output_path)
    assert (model.metadata.format, model.metadata.clip_count) == (2, 6 * 20 * 10)
    assert model.checkpoint.statistics.mean.shape == (24,)
    assert evaluate(model, words)["words"]["yes"] == {"clips": 10, "accuracy": 1}


def test_a_pruned_network_learns_from_the_teacher_alone_and_stays_pruned(words, tmp_path):
    recipe = LEARNING_RECIPE.with_overrides(
        teacher={"epochs": 2, "labels": 0},
        schedule={"prune": [0.75, 0.5, 0.5], "max_offset": 0.25},
    )
    result = train(words, tmp_path / "pruned", recipe)
    assert evaluate(result.model, words)["accuracy"] >= 0.9
    assert count_synapses(result.model) == [192 * 24 * 2 // 4, 576, 576, 24 * 4]

    short = Recipe().with_overrides(schedule={"epochs": 1, "batch": 2})
    tuned = train(words, tmp_path / "tuned", short, result.path).model
    assert count_synapses(tuned) == count_synapses(result.model)
    for model in (result.model, tuned):
        stages = model.analyze(generate_silence(1), sample_rate=16_000).stages
        assert sum(stage.spikes for stage in stages if stage.kind == "module") == 0
    pruning_less = short.with_overrides(schedule={"prune": 0.25})
    assert count_synapses(train(words, tmp_path / "m", pruning_less, result.path).model)[1] == 864


def test_fine_tuning_learns_new_words_with_the_checkpoints_filters(words, tmp_path, model):
    (words / "three").rename(words / "drei")
    filters = model.checkpoint.filters * np.linspace(0.5, 1, 64, dtype=np.float32)[:, None]
    replace(model.checkpoint, filters=filters).write(tmp_path / "start")
    recipe = read_recipe("fine-tune").with_overrides(schedule={"epochs": 2, "batch": 10})
    tuned = train(words, tmp_path / "tuned", recipe, tmp_path / "start").model
    assert tuned.labels == ("drei", "go", "yes", "silence")
    assert np.array_equal(tuned.checkpoint.filters, filters)
    assert tuned.analyze(example_path("three")).keyword == "drei"
    assert tuned.analyze(example_path("noise")).keyword == "silence"


def test_analogue_input_is_costed_as_multiplications(words, tmp_path):
    recipe = read_recipe("paper-2l-2kc").with_overrides(
        network={"width": 8}, schedule={"epochs": 1, "batch": 2}
    )
    energy = train(words, tmp_path / "model", recipe).model.analyze(example_path("go")).energy
    assert [counts.name for counts in energy.modules] == ["module1", "module2", "readout"]
    assert energy.module_uj(energy.modules[0]) == pytest.approx(101 * 140 * 16 * 4.6e-6, rel=1e-2)


def create_batch(model, clip_count=6):
    inputs = torch.from_numpy(encode_examples(model, clip_count)).contiguous()
    decibels = -70 * torch.rand(clip_count, 101, 64)
    return Batch(inputs, torch.arange(clip_count) % 3, None, decibels)


@pytest.mark.parametrize(
    "junctions", [[], [{"hop": 3, "window": 3}] * 3, [{}] * 4, [{"reduce": "none"}] * 2]
)
def test_distillation_trains_a_network_of_any_depth(model, junctions):
    recipe = TINY_RECIPE.with_overrides(
        network={"junctions": junctions}, teacher={"last": 0}, schedule={"batch": 6}
    )
    network, batch = create_network(recipe, ("a", "b", "c"), None), create_batch(model)
    teacher = create_teacher(recipe, 3, torch.device("cpu"))
    distillation = StudentTrainer(network, recipe, 20, teacher).distillation
    stages = fast.compute_stages(network, batch.inputs, whole_steps=True)
    distillation.compute_feature_loss(stages, teacher(batch)).backward()
    assert network.first.synapses.weight.grad.abs().max() > 0


@pytest.mark.parametrize(
    ("device_name", "dtype"), [("meta", torch.float32), ("cpu", torch.bfloat16)]
)
@torch.fx.experimental._config.patch(meta_nonzero_assume_all_nonzero=True)
def test_a_step_keeps_to_its_device_and_precision(model, device_name, dtype):
    """The meta device takes a GPU's branches, and refuses any tensor that was left on the CPU."""
    device = torch.device(device_name)
    recipe = TINY_RECIPE.with_overrides(
        schedule={"energy_uj": 1, "max_offset": 0.25, "prune": 0.5, "merge": True}
    )
    corpus = Corpus(("a", "b"), 4, Group("silence", 0), rooms=[np.ones(9, np.float32)])
    example = Example.from_segment(model.analyze(example_path("yes")).segment, "a")
    corpus.add_examples(Group("keywords", 1), [example])
    data = AudioData.from_corpus(corpus, recipe.augmentation, model.encoder, device)
    network = create_network(recipe, data.labels, None).to(device)
    teacher = ConvolutionalTeacher(64, 2, 0, dtype).to(device)
    trainer = StudentTrainer(network, recipe, 20, teacher, dtype)
    for step, batch in zip((14, 15), data.sample_batches(4, 2), strict=True):
        trainer.compute_loss(batch, step).backward()
        trainer.apply_constraints(step)
    gradients = [parameter.grad for parameter in network.first.parameters()]
    assert {(gradient.device, gradient.dtype) for gradient in gradients} == {
        (device, torch.float32)
    }


def test_probe_steps_are_aligned_in_time_whatever_the_stride():
    stage = StageOutput("tr1", "tr", torch.tensor([[4.0], [8], [0], [4]]), stride=3)
    assert resample_steps(stage, start=2, step_count=4).flatten().tolist() == [7, 1, 2, 0]


def test_teacher_selects_low_margin_examples():
    margins = torch.tensor([40.0, 0, 50, 1, 60, 70])
    output = TeacherOutput(margins, -margins, torch.stack([margins, 0 * margins], dim=1))
    batch = Batch(torch.arange(6)[None], torch.arange(10, 16))
    batch, output = select_hard_examples(batch, output, 2)
    assert (batch.inputs.tolist(), batch.targets.tolist()) == ([[1, 3]], [11, 13])
    assert (output.middle.tolist(), output.logits[:, 0].tolist()) == ([0, 1], [0, 1])


def test_energy_estimate_equals_the_counted_operations(model):
    recipe = Recipe().with_overrides(network=model.metadata.network.model_dump())
    network, batch = model.to_torch(), create_batch(model)
    stages = fast.compute_stages(network, batch.inputs, whole_steps=True)
    clips = batch.inputs.numpy().swapaxes(0, 1)
    expected = np.mean([model.compute_energy(model.compute_stages(c)).network_uj for c in clips])
    estimate = StudentTrainer(network, recipe, 20).estimate_energy_uj(stages)
    assert estimate.item() == pytest.approx(expected, rel=0.01)


def test_energy_loss_lowers_the_energy(model):
    batch, energies = create_batch(model), []
    for energy_uj in (None, 0.05):
        torch.manual_seed(0)
        recipe = TINY_RECIPE.with_overrides(schedule={"energy_uj": energy_uj})
        network = create_network(recipe, ("a", "b", "c"), None)
        trainer = StudentTrainer(network, recipe, 40)
        for step in range(40):
            trainer.train_step(batch, step)
        stages = fast.compute_stages(network, batch.inputs, whole_steps=True)
        energies.append(sum(s.values.sum().item() for s in stages if s.kind == "module"))
    assert energies[1] < 0.6 * energies[0]


def test_merging_leaves_one_synapse_for_each_delay_and_the_same_current():
    synapses = DelayedSynapses(1, 1, synapses=8).eval()
    synapses.weight.data[0, 0] = torch.tensor([1.0, 2, 3, 4, 5, 6, 7, 8])
    synapses.position.data[0, 0] = torch.tensor([9, 3, 0.4, 5, 2.7, -0.2, 9, 10]) / POSITION_SCALE
    synapses.mask[0, 0, 0] = 0
    expected = synapses.build_kernel()
    constraints.merge_synapses(synapses)
    assert synapses.weight[0, 0].tolist() == [0, 7, 9, 4, 0, 0, 7, 8]
    assert synapses.mask[0, 0].tolist() == [0, 1, 1, 1, 0, 0, 1, 1]
    torch.testing.assert_close(synapses.build_kernel(), expected)
