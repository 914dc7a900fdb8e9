"""Operation counts from real rasters, and the energy that they would take.

These are estimates for 45 nm, 32-bit arithmetic (Horowitz, ISSCC 2014). They leave out neuron
updates and memory, and do not describe the computer that runs this code.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.frontend.spectrum import FFT_SIZE, FRAMES_PER_CLIP

_UJ_PER_PJ = 1e-6


@dataclass(frozen=True)
class OperationCounts:
    """The operations of one module's synapses."""

    name: str
    spike_count: int  # Input spikes, with a strong spike counted by its value.
    mean_fan_out: float  # Synapses per input spike.
    accumulations: int
    accumulations_once: int  # With a strong spike counted once, as the paper's Eq. 6 reads.
    multiplications: int  # Only analogue input needs any (Eq. 7).


@dataclass(frozen=True, repr=False)
class Energy:
    """The estimated energy of one run. Use `dataclasses.replace` to try other constants."""

    modules: tuple[OperationCounts, ...]
    front_end_operations: int
    accumulate_pj: float = 0.9
    multiply_pj: float = 4.6

    def __repr__(self) -> str:
        return f"<Energy: network {self.network_uj:.3g} µJ, front end {self.front_end_uj:.3g} µJ>"

    def module_uj(self, counts: OperationCounts) -> float:
        return self._compute_uj(counts.accumulations, counts.multiplications)

    @property
    def network_uj(self) -> float:
        """The headline figure."""
        return sum(map(self.module_uj, self.modules))

    @property
    def network_once_uj(self) -> float:
        """`network_uj` if a strong spike cost no more than an ordinary one."""
        return sum(self._compute_uj(m.accumulations_once, m.multiplications) for m in self.modules)

    @property
    def front_end_uj(self) -> float:
        return self._compute_uj(0, self.front_end_operations)

    def _compute_uj(self, accumulations: int, multiplications: int) -> float:
        picojoules = accumulations * self.accumulate_pj + multiplications * self.multiply_pj
        return picojoules * _UJ_PER_PJ


def count_operations(
    name: str, inputs: FloatArray, fan_out: NDArray[np.int64], *, analogue: bool = False
) -> OperationCounts:
    """Count a module's operations on `inputs`, (steps, neurons)."""
    if analogue:
        multiplications = len(inputs) * int(fan_out.sum())
        return OperationCounts(name, 0, float(fan_out.mean()), 0, 0, multiplications)
    spikes_per_neuron = inputs.sum(axis=0).astype(np.int64)
    spike_count = int(spikes_per_neuron.sum())
    accumulations = int(spikes_per_neuron @ fan_out)
    accumulations_once = int(np.count_nonzero(inputs, axis=0) @ fan_out)
    mean_fan_out = accumulations / spike_count if spike_count else float(fan_out.mean())
    return OperationCounts(name, spike_count, mean_fan_out, accumulations, accumulations_once, 0)


def count_front_end_operations(filters: FloatArray) -> int:
    """Count a real FFT (2.5 N log2 N) and the non-zero weights of `filters`, for each frame."""
    fft_operations = round(2.5 * FFT_SIZE * math.log2(FFT_SIZE))
    return FRAMES_PER_CLIP * (fft_operations + int(np.count_nonzero(filters)))
