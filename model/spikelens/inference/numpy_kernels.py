"""`numba_kernels` in plain NumPy. The operations and their order are the same, so the bits are."""

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray


def deliver_changes(
    x: FloatArray,
    fan_out: NDArray[np.int64],
    weight: FloatArray,
    buffer_index: NDArray[np.uint16],
    delay_buffer: FloatArray,
) -> None:
    changes = np.diff(np.pad(x, ((1, 1), (0, 0))), axis=0)
    bounds = [0, *fan_out.cumsum().tolist()]
    for step, source in np.argwhere(changes).tolist():
        synapses = slice(bounds[source], bounds[source + 1])
        amounts = changes[step, source] * weight[synapses]
        np.add.at(delay_buffer[step:].ravel(), buffer_index[synapses], amounts)


def integrate_neurons(
    delay_buffer: FloatArray,
    gain: FloatArray,
    offset: FloatArray,
    leak: np.float32,
    threshold: np.float32,
    hard_reset: bool,
    voltage: FloatArray,
) -> None:
    currents = gain * delay_buffer[: len(voltage)].cumsum(axis=0)
    membrane_potential = np.zeros_like(gain)
    for step, current in enumerate(currents):
        before_reset = voltage[step] = leak * membrane_potential + current + offset
        after_reset = 0 if hard_reset else before_reset - threshold
        membrane_potential = np.where(before_reset >= threshold, after_reset, before_reset)
