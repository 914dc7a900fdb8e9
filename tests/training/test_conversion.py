"""`to_torch` and `from_torch`, which also hold the event-driven network equal to `spikelens.nn`."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

import spikelens
from spikelens import Classifier, SpikeLensError
from spikelens.checkpoint import Checkpoint, CheckpointMetadata
from spikelens.examples import encode_examples, example_path
from spikelens.network import Junction, NetworkConfig
from spikelens.nn import TR, SNNDelays
from spikelens.nn.conversion import export_weights


def record_spikes(network, inputs):
    """Return the logits, and each hidden module's spikes."""
    spikes = []
    for module in network.list_hidden_modules():
        module.register_forward_hook(lambda module, arguments, output: spikes.append(output))
    with torch.no_grad():
        return network(inputs).numpy(), [tensor.numpy() for tensor in spikes]


def count_differing_clips(model, inputs):
    logits, spikes = record_spikes(model.to_torch(), inputs)
    assert all(module_spikes.any() for module_spikes in spikes)
    differing_count = 0
    for index in range(inputs.shape[1]):
        stages = model.compute_stages(inputs[:, index])
        expected = [stage.values for stage in stages if stage.kind == "module"]
        if all(np.array_equal(a[:, index], b) for a, b in zip(spikes, expected, strict=True)):
            expected_logits = model.metadata.compute_logits(stages[-1].values.mean(axis=0))
            assert logits[index] == pytest.approx(expected_logits, abs=1e-3)
        else:
            differing_count += 1
    return differing_count


@pytest.mark.parametrize(
    "settings",
    [
        {"max_delay": 15, "readout": "linear"},
        {"max_delay": 4, "padding": 9, "reset": "soft", "leak": 0.6, "junctions": []},
        {"junctions": [Junction(nar=False, reduce="pool", window=3), Junction(pad="left", hop=1)]},
        {"max_delay": 7, "padding": 2, "junctions": [Junction(reduce="none")] * 3},
    ],
)
def test_event_driven_network_equals_nn_for_any_configuration(model, settings):
    config, front_end = NetworkConfig(width=12, synapses=2, **settings), model.metadata.front_end
    network = SNNDelays(config, front_end.input_size, 3)
    inputs = encode_examples(model, 4)
    for _ in range(20):  # Batch norm learns its statistics, so that neurons fire.
        with torch.no_grad():
            network(inputs[:, :1])
    metadata = CheckpointMetadata(labels=("a", "b", "c"), front_end=front_end, network=config)
    checkpoint = export_weights(network, Checkpoint("test", metadata, model.encoder.filters, ()))
    assert count_differing_clips(Classifier.from_checkpoint(checkpoint), inputs) == 0


def test_default_model_fires_the_same_spikes_on_200_real_clips(shipped_model, data_directory):
    corpus = data_directory / "speech_commands"
    names = (corpus / "validation_list.txt").read_text().split()[::25][:200]
    inputs = shipped_model.encode_batch([corpus / name for name in names])
    # A voltage within rounding error of the threshold may fall on either side of it.
    assert count_differing_clips(shipped_model, inputs) <= 10


def test_round_trip_gives_the_same_file(model):
    network = model.to_torch()
    assert not network.training
    assert spikelens.from_torch(network).checkpoint.to_bytes() == model.checkpoint.to_bytes()


def test_adam_changes_weights_and_delays_but_not_pruning(model, tmp_path):
    network = model.to_torch().train()
    network.first.synapses.mask[:8, :, 1:] = 0
    before = spikelens.from_torch(network).get_synapses("module1")
    inputs = model.encode_batch([example_path("yes"), example_path("no")])
    targets = torch.tensor([model.labels.index("no"), model.labels.index("yes")])
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    for _ in range(5):
        optimizer.zero_grad()
        cross_entropy(network(inputs), targets).backward()
        optimizer.step()
    spikelens.from_torch(network).save(tmp_path / "tuned.safetensors")

    tuned = spikelens.load(tmp_path / "tuned.safetensors")
    after = tuned.get_synapses("module1")
    assert np.array_equal(after[["source", "target"]], before[["source", "target"]])
    assert (after["weight"] != before["weight"]).mean() > 0.5
    assert (after["delay_ms"] != before["delay_ms"]).mean() > 0.1
    assert after["delay_ms"].max() <= 300
    assert tuned.metadata.scores == {}
    assert tuned.analyze(example_path("yes")).keyword == "no"


def test_from_torch_unwraps_a_compiled_network(model):
    compiled = torch.compile(model.to_torch(), backend="eager")
    assert spikelens.from_torch(compiled).labels == model.labels


def test_from_torch_refuses_what_it_cannot_represent(model):
    with pytest.raises(SpikeLensError, match="to_torch"):
        spikelens.from_torch(torch.nn.Linear(1, 1))
    network = model.to_torch()
    network.blocks[0].tr = TR(window=4, hop=4)
    with pytest.raises(SpikeLensError, match="window=4"):
        spikelens.from_torch(network)
    network = model.to_torch()
    network.first.synapses.weight.data[0, 0, 0] = torch.nan
    with pytest.raises(SpikeLensError, match=r"first\.synapses\.weight is not finite"):
        spikelens.from_torch(network)
