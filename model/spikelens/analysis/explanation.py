"""The causes of one neuron's voltage at one step."""

from dataclasses import dataclass, field

import numpy as np

from spikelens.analysis.result import Analysis
from spikelens.errors import SpikeLensError
from spikelens.inference.classifier import Classifier
from spikelens.network import THRESHOLD


@dataclass(frozen=True)
class Arrival:
    """An input spike that reached the neuron through one synapse."""

    neuron: int
    step: int  # The step at which it was fired. It arrived at step + delay.
    delay: int
    value: float
    weight: float  # With batch norm's gain folded in.
    amount: float  # value * weight, less what has leaked since it arrived.


@dataclass(frozen=True)
class Explanation:
    """The arrivals' amounts, `offset` and `resets` add up to `voltage`."""

    voltage: float
    arrivals: tuple[Arrival, ...] = field(repr=False)  # In order of decreasing effect.
    offset: float  # Batch norm's constant current, after leaking.
    resets: float  # The effect of soft resets. A hard reset moves `first_step` instead.
    first_step: int  # The first step whose input still contributes.


def explain(
    classifier: Classifier, analysis: Analysis, stage: str, neuron: int, step: int
) -> Explanation:
    """Decompose the voltage of `neuron` at `step`, in the hidden module `stage`."""
    output = analysis.stage(stage)
    if output.kind != "module" or output.voltage is None:
        raise SpikeLensError(f"stage must be a hidden module, such as 'module1', got {stage!r}.")
    module = classifier.get_module(stage)
    if not (0 <= step < output.steps and 0 <= neuron < module.config.output_size):
        raise SpikeLensError(f"{stage} has no neuron {neuron} at step {step}.")
    inputs = analysis.stage(output.sources[0]).values
    leak, hard_reset = module.config.leak, module.config.reset == "hard"

    earlier_spike_steps = np.flatnonzero(output.values[:step, neuron])
    first_step = int(earlier_spike_steps[-1]) + 1 if hard_reset and earlier_spike_steps.size else 0
    resets = 0.0 if hard_reset else -THRESHOLD * (leak ** (step - earlier_spike_steps)).sum()
    offset = module.offset[neuron] * (leak ** np.arange(step - first_step + 1)).sum()

    sources, delays, weights = module.get_incoming_synapses(neuron)
    arrival_steps = np.arange(len(inputs))[:, None] + delays  # (steps, synapses)
    contributes = (arrival_steps >= first_step) & (arrival_steps <= step)
    spike_steps, synapses = np.nonzero((inputs[:, sources] != 0) & contributes)
    values = inputs[spike_steps, sources[synapses]]
    folded_weights = weights[synapses].astype(np.float64) * module.gain[neuron]
    amounts = values * folded_weights * leak ** (step - arrival_steps[spike_steps, synapses])

    order = np.argsort(-np.abs(amounts), kind="stable")
    columns = (sources[synapses], spike_steps, delays[synapses], values, folded_weights, amounts)
    arrivals = tuple(map(Arrival, *(column[order].tolist() for column in columns), strict=True))
    voltage = float(output.voltage[step, neuron])
    return Explanation(voltage, arrivals, float(offset), float(resets), first_step)
