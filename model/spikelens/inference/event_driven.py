"""The event-driven form of `spikelens.nn.DelayModule`: no work is done without a spike."""

from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.network import THRESHOLD, ModuleConfig
from spikelens.weights import ModuleWeights

_HAS_NUMBA = find_spec("numba") is not None  # It does not run in a browser.
_NORM_EPSILON = 1e-5  # The default of torch.nn.BatchNorm1d.


@dataclass(frozen=True, eq=False, repr=False)
class EventDrivenModule:
    """One module with whole-step delays. It keeps no state between calls."""

    config: ModuleConfig
    weights: ModuleWeights
    gain: FloatArray  # Batch norm, folded: current = gain * arrivals + offset.
    offset: FloatArray
    fan_out: NDArray[np.int64]  # The number of synapses of each input.
    weight: FloatArray  # Of each synapse.
    buffer_index: NDArray[np.uint16]  # Of each synapse: delay * outputs + target.
    compiled: bool = _HAS_NUMBA  # Without it, NumPy gives the same bits.

    @classmethod
    def from_weights(cls, weights: ModuleWeights, config: ModuleConfig) -> Self:
        gain = np.ones(config.output_size, np.float32)
        offset = np.zeros(config.output_size, np.float32)
        if weights.norm is not None:
            scale, bias, mean, variance = weights.norm
            gain = scale / np.sqrt(variance + _NORM_EPSILON)
            offset = bias - mean * gain
        fan_out = weights.fan_out.astype(np.int64)
        buffer_index = weights.delay.astype(np.uint16) * config.output_size + weights.target
        weight = weights.weight.astype(np.float32)
        return cls(config, weights, gain, offset, fan_out, weight, buffer_index)

    def get_incoming_synapses(
        self, neuron: int
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], FloatArray]:
        """Return the source, the delay and the weight of each synapse onto `neuron`."""
        indices = np.flatnonzero(self.weights.target == neuron)
        sources = np.searchsorted(self.fan_out.cumsum(), indices, side="right")
        return sources, self.weights.delay[indices].astype(np.int64), self.weight[indices]

    def compute_mean_response(self, step_count: int) -> FloatArray:
        """Return the mean voltage that one spike causes through a weight of 1, with no reset.

        The result is (steps, delays), for an input of `step_count` steps.
        """
        config = self.config
        output_step_count = step_count + config.padding
        arrival_steps = np.arange(step_count)[:, None] + np.arange(config.max_delay + 1)
        remaining_steps = np.maximum(output_step_count - arrival_steps, 0)
        total_voltage = (1 - config.leak**remaining_steps) / (1 - config.leak)
        return (total_voltage / output_step_count).astype(np.float32)

    def without_delays(self) -> Self:
        weights = replace(self.weights, delay=np.zeros_like(self.weights.delay))
        return replace(self, weights=weights, buffer_index=weights.target.copy())

    def __call__(self, x: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the output and the voltage before reset for `x`, (steps, batch, inputs)."""
        config = self.config
        backend = "numba" if self.compiled else "numpy"
        kernels = import_module(f"spikelens.inference.{backend}_kernels")
        step_count, batch_size, _ = x.shape
        shape = (batch_size, step_count + config.padding, config.output_size)
        voltage = np.empty(shape, np.float32)
        threshold = np.float32(THRESHOLD if config.spiking else np.inf)
        leak, hard_reset = np.float32(config.leak), config.reset == "hard"
        buffer_length = step_count + 1 + max(config.max_delay, config.padding)
        for index in range(batch_size):
            delay_buffer = np.zeros((buffer_length, config.output_size), np.float32)
            clip = np.array(x[:, index], np.float32, order="C")
            kernels.deliver_changes(
                clip, self.fan_out, self.weight, self.buffer_index, delay_buffer
            )
            kernels.integrate_neurons(
                delay_buffer, self.gain, self.offset, leak, threshold, hard_reset, voltage[index]
            )
        output = (voltage >= threshold).astype(np.float32) if config.spiking else voltage
        return output.swapaxes(0, 1), voltage.swapaxes(0, 1)
