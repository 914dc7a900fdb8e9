"""Between a model, which holds only the synapses that exist, and its torch network."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from spikelens.arrays import FloatArray
from spikelens.checkpoint import Checkpoint
from spikelens.errors import SpikeLensError
from spikelens.inference.classifier import Classifier
from spikelens.nn.layers import POSITION_SCALE
from spikelens.nn.snn_delays import SNNDelays
from spikelens.weights import ModuleWeights


def to_torch(model: Classifier) -> SNNDelays:
    """Return a copy of `model` that is exact in `eval()`, its initial mode, and can be trained."""
    metadata = model.metadata
    with torch.random.fork_rng(devices=[]):  # The random initial weights are all replaced.
        network = SNNDelays(metadata.network, metadata.front_end.input_size, len(metadata.labels))
    load_weights(network, model.checkpoint, metadata.labels)
    network.checkpoint = model.checkpoint
    return network.eval()


def from_torch(network: nn.Module) -> Classifier:
    """Return the model of a network from `to_torch`, with its delays rounded to whole steps.

    `network` may be wrapped, as by `torch.compile`.
    """
    modules = network.modules() if isinstance(network, nn.Module) else ()
    source = next((module for module in modules if isinstance(module, SNNDelays)), None)
    if source is None or source.checkpoint is None:
        raise SpikeLensError("network must come from a model's to_torch(), which labels it.")
    original = source.checkpoint
    _validate_layers(source, original)
    checkpoint = export_weights(source, original)
    if not all(map(_are_equal, checkpoint.modules, original.modules, strict=True)):
        # These were measured on the weights as they were.
        metadata = checkpoint.metadata.model_copy(update={"scores": {}})
        checkpoint = replace(checkpoint, metadata=metadata, statistics=None)
    return Classifier.from_checkpoint(checkpoint)


@torch.no_grad()
def load_weights(network: SNNDelays, checkpoint: Checkpoint, labels: tuple[str, ...]) -> None:
    """Copy `checkpoint` into `network`, whose classes are `labels`.

    The readout neuron of a label that `checkpoint` lacks keeps its delays, with weights of 0.
    """
    metadata = checkpoint.metadata
    known_rows = [row for row, label in enumerate(labels) if label in metadata.labels]
    source_rows = [metadata.labels.index(labels[row]) for row in known_rows]
    for synapses, weights, config in zip(
        network.list_synapses(), checkpoint.modules, metadata.list_modules(), strict=True
    ):
        weight, delay = map(torch.from_numpy, weights.to_dense(config))
        rows = slice(None) if config.spiking else known_rows
        if not config.spiking:
            weight, delay = weight[source_rows], delay[source_rows]
            synapses.weight.zero_()
        synapses.weight[rows] = weight
        synapses.mask[rows] = (weight != 0).float()
        synapses.position[rows] = delay / POSITION_SCALE
    for module, weights in zip(network.list_hidden_modules(), checkpoint.modules, strict=False):
        for row, values in zip(_list_norm_rows(module.norm), np.asarray(weights.norm), strict=True):
            row.copy_(torch.tensor(values))
    network.offsets[known_rows] = torch.from_numpy(metadata.logit_offsets[source_rows])
    network.temperature = metadata.temperature


@torch.no_grad()
def export_weights(network: SNNDelays, template: Checkpoint) -> Checkpoint:
    """Return `template` with the weights, offsets and temperature of `network`."""
    for name, tensor in network.state_dict().items():
        limit = torch.finfo(torch.float16 if name.endswith("weight") else torch.float32).max
        if not tensor.double().abs().max() <= limit:
            raise SpikeLensError(f"{name} is not finite, or is above {limit:g}: training diverged.")
    norms = [torch.stack(_list_norm_rows(module.norm)) for module in network.list_hidden_modules()]
    modules = tuple(
        ModuleWeights.from_dense(
            _convert_to_numpy(synapses.weight * synapses.mask),
            _convert_to_numpy(synapses.delay.round()),
            None if norm is None else _convert_to_numpy(norm),
        )
        for synapses, norm in zip(network.list_synapses(), [*norms, None], strict=True)
    )
    metadata, offsets = template.metadata, _convert_to_numpy(network.offsets)
    update: dict[str, object] = {"temperature": network.temperature}
    if not np.array_equal(offsets, metadata.logit_offsets):
        update["offsets"] = dict(zip(metadata.labels, offsets.tolist(), strict=True))
    return replace(template, metadata=metadata.model_copy(update=update), modules=modules)


def _validate_layers(network: SNNDelays, checkpoint: Checkpoint) -> None:
    """A layer's repr holds its sizes and settings, all of which the checkpoint has fixed."""
    metadata = checkpoint.metadata
    with torch.device("meta"):
        expected = SNNDelays(metadata.network, metadata.front_end.input_size, len(metadata.labels))
    lines = zip(repr(network).splitlines(), repr(expected).splitlines(), strict=False)
    for line, expected_line in lines:
        if line != expected_line and "BatchNorm1d" not in line:
            raise SpikeLensError(
                f"Only the parameters of network may change, but it has {line.strip()!r} where the "
                f"model has {expected_line.strip()!r}."
            )


def _are_equal(first: ModuleWeights, second: ModuleWeights) -> bool:
    return all(map(np.array_equal, vars(first).values(), vars(second).values(), strict=True))


def _list_norm_rows(norm: nn.BatchNorm1d) -> list[Tensor]:
    return [getattr(norm, name) for name in ("weight", "bias", "running_mean", "running_var")]


def _convert_to_numpy(tensor: Tensor) -> FloatArray:
    return tensor.detach().float().cpu().numpy()
