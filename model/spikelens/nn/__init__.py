"""The network as torch modules, in plain DCLS and SpikingJelly. Start with `snn_delays.py`."""

import logging

from spikelens.extras import require_extra

require_extra("torch")
# With a CPU build of torch, importing SpikingJelly warns of Triton, which nothing here uses.
logging.getLogger("torch._library.triton").setLevel(logging.ERROR)

from spikelens.nn.conversion import from_torch, to_torch
from spikelens.nn.layers import NAR, TR, DelayedSynapses
from spikelens.nn.radlif import RadLIF
from spikelens.nn.snn_delays import DelayModule, SNNDelays
from spikelens.nn.stsc import STSCSNN

__all__ = [
    "NAR",
    "STSCSNN",
    "TR",
    "DelayModule",
    "DelayedSynapses",
    "RadLIF",
    "SNNDelays",
    "from_torch",
    "to_torch",
]
