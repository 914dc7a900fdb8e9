"""Figures of a module's learned delays, and of one neuron's synapses and voltage."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.explanation import Arrival
from spikelens.analysis.figures.captions import format_count, format_stage_label
from spikelens.analysis.figures.palette import Color
from spikelens.analysis.figures.spec import (
    Axis,
    Figure,
    KeyEntry,
    Layer,
    Line,
    Panel,
    Points,
    Rectangles,
    Segments,
)
from spikelens.analysis.result import Stage
from spikelens.inference.event_driven import EventDrivenModule
from spikelens.network import THRESHOLD

_SIGNS: tuple[tuple[int, Color], ...] = ((1, "positive"), (-1, "negative"))
_MIN_STEPS_BEFORE, _STEPS_AFTER = 12, 6


def build_delay_figure(module: EventDrivenModule, stage: Stage) -> Figure:
    """Return a histogram of the delays of a module's synapses, by the sign of their effect."""
    delays = module.weights.delay
    excites = (module.weight > 0) == (module.gain > 0)[module.weights.target]
    bins = np.arange(module.config.max_delay + 1)
    totals = np.bincount(delays, minlength=len(bins))
    excitatory_counts = np.bincount(delays[excites], minlength=len(bins))
    layers = [
        Rectangles(bins + 0.1, 0 * bins, bins + 0.9, excitatory_counts, "positive"),
        Rectangles(bins + 0.1, excitatory_counts, bins + 0.9, totals, "negative"),
    ]
    y_axis = Axis(0, max(int(totals.max()), 1) * 1.04, "synapses")
    title = f"The delays that {format_stage_label(stage.name)} learned"
    mean_ms = float(bins @ totals) / max(len(delays), 1) * stage.step_ms
    caption = f"{format_count(len(delays), 'synapse')}, with a mean delay of {mean_ms:.0f} ms"
    key = [KeyEntry("excites", "positive"), KeyEntry("inhibits", "negative")]
    panel = Panel(_build_delay_axis(module, stage), y_axis, layers, "The module's learned delays")
    return Figure(f"{stage.name}-delays", title, [panel], caption, key, f"{title}: {caption}.")


def build_synapse_figure(module: EventDrivenModule, stage: Stage, neuron: int) -> Figure:
    """Return a dot for each synapse of `neuron`, at its source and delay, sized by its weight."""
    sources, delays, weights = module.get_incoming_synapses(neuron)
    weights = weights * module.gain[neuron]
    sizes = 1 + 8 * np.abs(weights) / np.abs(weights).max(initial=1e-9)
    layers = []
    for sign, color in _SIGNS:
        mask = np.sign(weights) == sign
        layers.append(Points(delays[mask] + 0.5, sources[mask] + 0.5, color, sizes[mask].round(1)))
    y_axis = Axis(0, module.config.input_size, "source neuron", cells=True)
    title = f"The synapses of {_format_neuron(stage, neuron)}, by source and delay"
    caption = f"{format_count(len(weights), 'synapse')}; a larger dot is a stronger one"
    key = [KeyEntry("excites", "positive", "dot"), KeyEntry("inhibits", "negative", "dot")]
    panel = Panel(_build_delay_axis(module, stage), y_axis, layers, f"Neuron {neuron}'s synapses")
    name = f"{stage.name}-neuron{neuron}-synapses"
    return Figure(name, title, [panel], caption, key, f"{title}: {caption}.")


def build_voltage_figure(
    module: EventDrivenModule, stage: Stage, neuron: int, step: int, arrivals: Sequence[Arrival]
) -> Figure:
    """Return the way of each of `arrivals` to `neuron`, above its voltage around `step`."""
    assert stage.voltage is not None
    earliest_step = min([step - _MIN_STEPS_BEFORE, *(arrival.step - 1 for arrival in arrivals)])
    steps = np.arange(max(earliest_step, 0), min(step + _STEPS_AFTER, stage.steps))
    x_axis = Axis(int(steps[0]), int(steps[-1]) + 1, "step", cells=True, step_ms=stage.step_ms)
    panels = [
        _build_arrival_panel(arrivals, x_axis, neuron, step),
        _build_voltage_panel(module, stage, neuron, steps, x_axis, step),
    ]
    key = [
        KeyEntry("excites", "positive", "line"),
        KeyEntry("inhibits", "negative", "line"),
        KeyEntry("threshold", "textMuted", "dash"),
        KeyEntry("spike", "spike1"),
    ]
    title = f"The voltage of {_format_neuron(stage, neuron)}"
    caption = (
        f"At step {step} it is {stage.voltage[step, neuron]:.2f}, against a threshold of "
        f"{THRESHOLD:g}"
    )
    name = f"{stage.name}-neuron{neuron}-step{step}"
    return Figure(name, title, panels, caption, key, f"{title}. {caption}.", "column")


def _format_neuron(stage: Stage, neuron: int) -> str:
    return f"neuron {neuron} of {format_stage_label(stage.name)}"


def _build_delay_axis(module: EventDrivenModule, stage: Stage) -> Axis:
    end = module.config.max_delay + 1
    return Axis(0, end, "delay in steps", cells=True, step_ms=stage.step_ms)


def _build_step_marker(step: int, y_axis: Axis) -> Rectangles:
    return Rectangles([step], [y_axis.start], [step + 1], [y_axis.end], "highlight", 0.25)


def _build_arrival_panel(
    arrivals: Sequence[Arrival], x_axis: Axis, neuron: int, step: int
) -> Panel:
    ticks = [(row + 0.5, str(arrival.neuron)) for row, arrival in enumerate(arrivals)]
    y_axis = Axis(max(len(arrivals), 1), 0, "from", ticks)
    layers: list[Layer] = [_build_step_marker(step, y_axis)]
    amounts = np.array([arrival.amount for arrival in arrivals])
    fired = np.array([arrival.step for arrival in arrivals]) + 0.5
    arrived = fired + [arrival.delay for arrival in arrivals]
    rows = np.arange(len(arrivals)) + 0.5
    for sign, color in _SIGNS:
        mask = np.sign(amounts) == sign
        layers += [
            Segments(fired[mask], rows[mask], arrived[mask], rows[mask], color, 2),
            Points(fired[mask], rows[mask], color, 8, "square"),
            Points(arrived[mask], rows[mask], color, 8),
        ]
    hidden_x_axis = Axis(x_axis.start, x_axis.end, ticks=())
    return Panel(hidden_x_axis, y_axis, layers, f"Spikes fired ■, and reaching neuron {neuron} ●")


def _build_voltage_panel(
    module: EventDrivenModule,
    stage: Stage,
    neuron: int,
    steps: NDArray[np.int64],
    x_axis: Axis,
    step: int,
) -> Panel:
    assert stage.voltage is not None
    voltages, fired = stage.voltage[steps, neuron], stage.values[steps, neuron] > 0
    # A spike adds a second point at the same step, so that the line shows the reset.
    repeats = 1 + fired
    line_voltages = np.repeat(voltages, repeats)
    is_hard_reset = module.config.reset == "hard"
    line_voltages[repeats.cumsum()[fired] - 1] = 0 if is_hard_reset else voltages[fired] - THRESHOLD
    low, high = min(float(voltages.min()), 0), max(float(voltages.max()), THRESHOLD)
    margin = (high - low) * 0.1
    y_axis = Axis(low - margin, high + margin, "voltage")
    layers: list[Layer] = [
        _build_step_marker(step, y_axis),
        Line([x_axis.start, x_axis.end], [THRESHOLD, THRESHOLD], "textMuted", 1, dashed=True),
        Line(np.repeat(steps + 0.5, repeats), line_voltages, "text"),
        Points(steps[fired] + 0.5, voltages[fired], "spike1", 9, "square"),
    ]
    return Panel(x_axis, y_axis, layers)
