"""Untrained models of any shape, for tests of what draws them."""

from dataclasses import replace

import numpy as np

from spikelens import Classifier
from spikelens.network import NetworkConfig
from spikelens.weights import ModuleWeights


def build_random_model(template, *, labels=None, code="thresholds", **network):
    """Return a model with `template`'s filters, and random weights that make it spike sparsely."""
    rng = np.random.default_rng(0)
    labels = labels or template.labels
    metadata = template.metadata.model_copy(
        update={
            "labels": labels,
            "offsets": {},
            "front_end": template.metadata.front_end.model_copy(update={"code": code}),
            "network": NetworkConfig(synapses=1, **network),
        }
    )
    modules = []
    for config in metadata.list_modules():
        shape = (config.output_size, config.input_size, config.synapses)
        weight = rng.normal(0, 1.5 / np.sqrt(config.input_size), shape)
        delay = rng.integers(0, config.max_delay + 1, shape)
        identity_norm = np.float32([[1], [0], [0], [1]]).repeat(config.output_size, axis=1)
        norm = identity_norm if config.spiking else None
        modules.append(ModuleWeights.from_dense(weight, delay, norm))
    checkpoint = replace(
        template.checkpoint, metadata=metadata, modules=tuple(modules), statistics=None
    )
    return Classifier.from_checkpoint(checkpoint)
