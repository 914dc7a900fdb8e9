"""The network that training starts from, and what a recipe inherits from a fine-tuned model."""

import torch

from spikelens.checkpoint import Checkpoint
from spikelens.errors import SpikeLensError
from spikelens.inference.classifier import Classifier
from spikelens.network import THRESHOLD
from spikelens.nn.conversion import load_weights
from spikelens.nn.snn_delays import SNNDelays
from spikelens.training.constraints import restore_synapses
from spikelens.training.recipe import Recipe


def inherit_settings(recipe: Recipe, start: Checkpoint) -> Recipe:
    """Return `recipe` with the front end and network of `start`, unless it sets different ones."""
    tables = {"front_end": start.metadata.front_end, "network": start.metadata.network}
    conflicts = [
        f"{name}.{key}"
        for name, table in tables.items()
        for key in sorted(getattr(recipe, name).model_fields_set)
        if getattr(getattr(recipe, name), key) != getattr(table, key)
    ]
    if conflicts:
        raise SpikeLensError(
            f"The recipe sets {', '.join(conflicts)} to other values than the model "
            f"{start.name!r} has. Fine-tuning cannot change those; remove them from the recipe."
        )
    recipe = recipe.with_overrides(**{name: table.model_dump() for name, table in tables.items()})
    # A model that is silent without input stays so.
    hidden_modules = Classifier.from_checkpoint(start).modules[:-1]
    max_offset = max(float(module.offset.max()) for module in hidden_modules)
    is_silent = max_offset < THRESHOLD * (1 - start.metadata.network.leak)
    if is_silent and recipe.schedule.max_offset is None:
        recipe = recipe.with_overrides(schedule={"max_offset": max_offset})
    return recipe


@torch.no_grad()
def create_network(recipe: Recipe, labels: tuple[str, ...], start: Checkpoint | None) -> SNNDelays:
    config, schedule = recipe.network, recipe.schedule
    network = SNNDelays(config, recipe.front_end.input_size, len(labels), schedule.dropout)
    if start is None:
        network.first.synapses.position.mul_(min(schedule.initial_delay / config.max_delay, 1))
    else:
        load_weights(network, start, labels)
        modules = network.list_hidden_modules()
        for module, fraction in zip(modules, recipe.list_prune_fractions(), strict=True):
            if fraction:  # This run chooses afresh which synapses to remove.
                restore_synapses(module.synapses)
    if config.readout == "delayed":  # The paper's readout has no bias.
        network.offsets.zero_().requires_grad_(False)
    return network
