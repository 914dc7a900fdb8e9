"""The network's configuration, and the one function that connects modules, NAR and TR.

    spikes -> module 1 -> module 2 -> NAR -> TR -> module 3 -> NAR -> TR -> readout

Every array or tensor is (steps, batch, neurons).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import Field

from spikelens.settings import Settings
from spikelens.temporal import Array, nar, pool, tr

THRESHOLD = 1.0

StageKind = Literal["input", "module", "nar", "tr", "pool", "readout"]
# A module returns its output and, if it records them, its voltages before reset.
Module = Callable[[Array], tuple[Array, Array | None]]


class Junction(Settings):
    """The operations that follow each hidden module after the first."""

    nar: bool = True
    pad: Literal["right", "left"] = "right"  # The side on which NAR pads the skip.
    reduce: Literal["tr", "pool", "none"] = "tr"
    window: int = Field(2, ge=1, le=8)
    hop: int = Field(2, ge=1, le=8)


@dataclass(frozen=True)
class ModuleConfig:
    """The size and dynamics of one hidden module, or of the readout."""

    input_size: int
    output_size: int
    synapses: int  # Per pair of neurons.
    max_delay: int  # In steps.
    padding: int  # The output is this many steps longer than the input.
    leak: float
    reset: Literal["hard", "soft"]
    spiking: bool

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of the dense weights and delays."""
        return self.output_size, self.input_size, self.synapses


class NetworkConfig(Settings):
    """The hidden modules and the readout. There is one more hidden module than junctions."""

    width: int = Field(128, ge=1, le=1024)
    synapses: int = Field(4, ge=1, le=16)  # Per pair of neurons.
    max_delay: int = Field(30, ge=1, le=62)  # In steps.
    padding: int = Field(15, ge=1, le=62)  # Steps that each module adds to its input's length.
    # "delayed" is the paper's leaky integrator. "linear" is one weight per neuron and class.
    readout: Literal["delayed", "linear"] = "delayed"
    leak: float = Field(1 / 3, gt=0, lt=1)  # The fraction of its voltage that a neuron keeps.
    reset: Literal["hard", "soft"] = "hard"
    junctions: tuple[Junction, ...] = Field((Junction(), Junction()), max_length=7)

    def list_modules(self, input_size: int, class_count: int) -> list[ModuleConfig]:
        """Return the configuration of each module, with the readout last."""
        hidden = ModuleConfig(
            input_size=self.width,
            output_size=self.width,
            synapses=self.synapses,
            max_delay=self.max_delay,
            padding=self.padding,
            leak=self.leak,
            reset=self.reset,
            spiking=True,
        )
        first = replace(hidden, input_size=input_size)
        readout = replace(hidden, output_size=class_count, spiking=False)
        if self.readout == "linear":
            readout = replace(readout, synapses=1, max_delay=0, padding=0, leak=0)
        return [first, *[hidden] * len(self.junctions), readout]


@dataclass(frozen=True, eq=False)
class StageOutput:
    """The output of one stage of the network, for a batch."""

    name: str
    kind: StageKind
    values: Array
    sources: tuple[str, ...] = ()  # The stages that feed it; for NAR, the skip and then the output.
    stride: int = 1  # Input steps per step.
    voltage: Array | None = None
    junction: Junction | None = None  # Set for NAR, TR and pooling.


def run_network(
    config: NetworkConfig, modules: Sequence[Module], spikes: Array
) -> list[StageOutput]:
    """Run `spikes` through `modules`, readout last, and return every stage in order."""
    stages = [StageOutput("input", "input", spikes)]
    stages.append(_apply_module(modules[0], stages[-1], "module1", "module"))
    for number, junction in enumerate(config.junctions, start=1):
        skip = stages[-1]
        stages.append(_apply_module(modules[number], skip, f"module{number + 1}", "module"))
        if junction.nar:
            stages.append(_apply_nar(junction, skip, stages[-1], number))
        if junction.reduce != "none":
            stages.append(_apply_reduction(junction, stages[-1], number))
    stages.append(_apply_module(modules[-1], stages[-1], "readout", "readout"))
    return stages


def compute_scores(stages: Sequence[StageOutput]) -> Array:
    """Return each class's readout voltage averaged over time, (batch, classes)."""
    return stages[-1].values.mean(0)


def _apply_module(module: Module, source: StageOutput, name: str, kind: StageKind) -> StageOutput:
    values, voltage = module(source.values)
    return StageOutput(name, kind, values, (source.name,), source.stride, voltage)


def _apply_nar(
    junction: Junction, skip: StageOutput, output: StageOutput, number: int
) -> StageOutput:
    values = nar(skip.values, output.values, pad=junction.pad)
    sources = (skip.name, output.name)
    return StageOutput(f"nar{number}", "nar", values, sources, output.stride, junction=junction)


def _apply_reduction(junction: Junction, source: StageOutput, number: int) -> StageOutput:
    kind: StageKind = "tr" if junction.reduce == "tr" else "pool"
    reduce = tr if kind == "tr" else pool
    values = reduce(source.values, junction.window, junction.hop)
    stride = source.stride * junction.hop
    return StageOutput(f"{kind}{number}", kind, values, (source.name,), stride, junction=junction)
