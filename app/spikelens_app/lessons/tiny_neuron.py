"""One neuron with one synapse per input, run by the library's own module."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from spikelens.arrays import FloatArray
from spikelens.inference.event_driven import EventDrivenModule
from spikelens.network import NetworkConfig
from spikelens.weights import ModuleWeights

# At the default leak, the voltage reaches the threshold only if two spikes arrive in one step.
SYNAPSE_WEIGHT = 0.6


def run_neuron(
    inputs: ArrayLike, delays: Sequence[int], max_delay: int
) -> tuple[FloatArray, FloatArray]:
    """Return the spikes and the voltage for `inputs`, (steps, inputs), `max_delay` steps longer."""
    network = NetworkConfig(width=1, synapses=1, max_delay=max_delay, padding=max_delay)
    config = network.list_modules(len(delays), class_count=1)[0]
    weight = np.full(config.shape, SYNAPSE_WEIGHT, np.float32)
    delay = np.reshape(delays, config.shape).astype(np.uint8)
    module = EventDrivenModule.from_weights(ModuleWeights.from_dense(weight, delay, None), config)
    spikes, voltage = module(np.asarray(inputs, np.float32)[:, None])
    return spikes[:, 0, 0], voltage[:, 0, 0]
