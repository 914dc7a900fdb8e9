"""One module's parameters, holding only the synapses that exist."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.network import ModuleConfig


@dataclass(frozen=True, eq=False)
class ModuleWeights:
    """`target`, `delay` and `weight` have one entry per synapse, ordered by source neuron."""

    fan_out: NDArray[np.uint16]  # (inputs,): the number of synapses of each source neuron.
    target: NDArray[np.uint16]
    delay: NDArray[np.uint8]  # In steps.
    weight: NDArray[np.float16]
    # (4, outputs): batch norm's weight, bias, mean and variance. The readout has none.
    norm: FloatArray | None = None

    @classmethod
    def from_dense(
        cls, weight: NDArray[Any], delay: NDArray[Any], norm: FloatArray | None = None
    ) -> Self:
        """Convert (outputs, inputs, synapses) arrays, in which a weight of 0 is no synapse."""
        weight = weight.astype(np.float16).transpose(1, 0, 2)
        exists = weight != 0
        targets = np.arange(weight.shape[1], dtype=np.uint16)[:, None]
        return cls(
            fan_out=np.count_nonzero(exists, axis=(1, 2)).astype(np.uint16),
            target=np.broadcast_to(targets, weight.shape)[exists],
            delay=delay.transpose(1, 0, 2)[exists].astype(np.uint8),
            weight=weight[exists],
            norm=norm,
        )

    @property
    def source(self) -> NDArray[np.int64]:
        """The source neuron of each synapse."""
        return np.repeat(np.arange(len(self.fan_out)), self.fan_out)

    def to_dense(self, config: ModuleConfig) -> tuple[FloatArray, NDArray[np.uint8]]:
        """Return the weights and delays as (outputs, inputs, synapses), with 0 for no synapse."""
        source = self.source
        pair = source * config.output_size + self.target
        order = np.argsort(pair, kind="stable")
        index_in_pair = np.arange(len(pair)) - np.searchsorted(pair[order], pair[order])
        index = (self.target[order], source[order], index_in_pair)
        weight, delay = np.zeros(config.shape, np.float32), np.zeros(config.shape, np.uint8)
        weight[index] = self.weight[order]
        delay[index] = self.delay[order]
        return weight, delay
