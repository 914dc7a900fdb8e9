"""The event-driven module's loops, compiled."""

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.jit import compile_kernel


@compile_kernel
def deliver_changes(
    x: FloatArray,
    fan_out: NDArray[np.int64],
    weight: FloatArray,
    buffer_index: NDArray[np.uint16],
    delay_buffer: FloatArray,
) -> None:
    """Add each change of an input to `delay_buffer`, at the step at which it arrives.

    Spikes come in bursts. Only a burst's start and end are delivered, so its cost does not grow
    with its length. `integrate_neurons` recovers the current as a running sum.
    """
    step_count, input_size = x.shape
    for step in range(step_count + 1):
        future = delay_buffer[step:].ravel()
        stop = 0
        for source in range(input_size):
            start, stop = stop, stop + fan_out[source]
            value = x[step, source] if step < step_count else np.float32(0)
            change = value - x[step - 1, source] if step else value
            if change:
                indices, weights = buffer_index[start:stop], weight[start:stop]
                for synapse in range(len(indices)):
                    future[indices[synapse]] += change * weights[synapse]


@compile_kernel
def integrate_neurons(
    delay_buffer: FloatArray,
    gain: FloatArray,
    offset: FloatArray,
    leak: np.float32,
    threshold: np.float32,
    hard_reset: bool,
    voltage: FloatArray,
) -> None:
    """Fill `voltage`, (steps, outputs), with each neuron's voltage before reset."""
    step_count, output_size = voltage.shape
    arrivals = np.zeros(output_size, np.float32)
    membrane_potential = np.zeros(output_size, np.float32)
    for step in range(step_count):
        # The compiler vectorizes only a loop that writes to one array.
        for n in range(output_size):
            arrivals[n] += delay_buffer[step, n]
        for n in range(output_size):
            voltage[step, n] = leak * membrane_potential[n] + gain[n] * arrivals[n] + offset[n]
        for n in range(output_size):
            before_reset = voltage[step, n]
            after_reset = np.float32(0) if hard_reset else before_reset - threshold
            membrane_potential[n] = after_reset if before_reset >= threshold else before_reset
