"""Whether one neuron of the first module reaches the threshold at one step."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
from spikelens.arrays import FloatArray
from spikelens.network import THRESHOLD
from spikelens_app.lessons.drawing import build_label, format_number
from spikelens_app.lessons.question import (
    LessonContext,
    Mask,
    Question,
    UnsupportedStepError,
    select_balanced_cell,
)

_OUTCOMES = ("stays silent", "fires")
_MIN_MARGIN = 0.05  # From the threshold, so that rounded values give the true outcome.
_STEPS_BEFORE, _STEPS_AFTER = 10, 2  # Drawn around the step in question.


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    stage = context.analysis.stage("module1")
    network = context.classifier.metadata.network
    assert stage.voltage is not None
    # Row t of these arrays describes the change from step t to step t + 1.
    previous, voltage, fires = stage.voltage[:-1], stage.voltage[1:], stage.values[1:] > 0
    current = voltage - network.leak * previous

    is_valid = (previous < THRESHOLD - _MIN_MARGIN) & (np.abs(voltage - THRESHOLD) > _MIN_MARGIN)
    is_valid &= context.sound_driven_masks[stage.name]
    # Ignoring either the previous voltage or its leak gives the wrong answer for these.
    is_instructive = is_valid & (current < THRESHOLD) & (previous + current > THRESHOLD)
    has_input = context.analysis.stages[0].spikes > 0
    is_legible = _find_legible_steps(stage.voltage)[1:]
    masks = (is_instructive & is_legible, is_instructive, is_valid & (current > 0), is_valid)
    if not (cell := select_balanced_cell(rng, fires, *masks)):
        raise UnsupportedStepError("In this model, every neuron of module 1 fires without sound.")
    step, neuron = cell[0] + 1, cell[1]

    # The displayed terms are rounded so that they add up to the displayed voltage.
    displayed_previous = round(float(previous[cell]), 2)
    remainder = round(displayed_previous * round(network.leak, 2), 2)
    displayed_voltage = round(float(voltage[cell]), 2)
    outcome = _OUTCOMES[bool(fires[cell])]
    values = {
        "neuron": neuron,
        "step": step,
        "before": step - 1,
        "leak": network.leak,
        "held": displayed_previous,
        "kept": remainder,
        "current": displayed_voltage - remainder,
        "voltage": displayed_voltage,
        "outcome": outcome,
    }
    variants = [] if has_input else ["idle"]
    variants += ["soft_reset"] if network.reset == "soft" else []
    resets_to_zero = network.reset == "hard"
    trace = stage.voltage[:, neuron]
    figure = partial(_build_figure, trace, neuron, step, remainder, resets_to_zero)
    return Question(values, _OUTCOMES, outcome, figure, (stage.name,), variants)


def _find_legible_steps(voltage: FloatArray) -> Mask:
    """Return the steps whose figure has a modest range, and one or two earlier spikes."""
    padded = np.pad(voltage, ((_STEPS_BEFORE, _STEPS_AFTER), (0, 0)))
    windows = sliding_window_view(padded, _STEPS_BEFORE + 1 + _STEPS_AFTER, axis=0)
    is_modest = (windows.min(axis=2) > -0.6 * THRESHOLD) & (windows.max(axis=2) < 2 * THRESHOLD)
    earlier_spike_counts = (windows[:, :, :_STEPS_BEFORE] >= THRESHOLD).sum(axis=2)
    return is_modest & (earlier_spike_counts > 0) & (earlier_spike_counts < 3)


def _build_figure(
    voltage: FloatArray,
    neuron: int,
    step: int,
    remainder: float,
    resets_to_zero: bool,
    revealed: bool,
) -> Figure:
    window = range(max(step - _STEPS_BEFORE, 0), min(step + _STEPS_AFTER + 1, len(voltage)))
    start, end = window.start - 0.5, window.stop - 0.5
    steps = np.arange(window.start, window.stop if revealed else step)
    low = min(float(voltage[window].min()), 0) - 0.1
    peak = max(float(voltage[window].max()), 1.4 * THRESHOLD) + 0.1
    label_gap = (peak - low) * 0.11
    spike_steps = steps[voltage[steps] >= THRESHOLD]
    spike_voltages = voltage[spike_steps]
    reset_voltages = np.zeros(len(spike_steps)) if resets_to_zero else spike_voltages - THRESHOLD
    previous_text = format_number(voltage[step - 1], 2)
    layers: list[Layer] = [
        Rectangles([step - 0.5], [low], [step + 0.5], [peak], "highlight", 0.3),
        Segments([start], [THRESHOLD], [end], [THRESHOLD], "negative", dashed=True),
        Segments(spike_steps, spike_voltages, spike_steps, reset_voltages, "spike1", dashed=True),
        Line(steps, voltage[steps], "text"),
        Points(steps, voltage[steps], "text", 6),
        Points(spike_steps, spike_voltages, "spike1", 13, "square"),
        build_label(step - 0.6, voltage[step - 1] - label_gap, previous_text, anchor="end"),
        build_label(step, peak + label_gap, format_number(voltage[step], 2) if revealed else "?"),
    ]
    key = [
        KeyEntry("voltage", "text", "line"),
        KeyEntry("threshold", "negative", "dash"),
        KeyEntry("spike and reset", "spike1"),
    ]
    if revealed:
        layers.insert(2, Segments([step], [remainder], [step], [voltage[step]], "tr", 5))
        key.append(KeyEntry("input", "tr", "line"))
    x_axis = Axis(
        start, end, "step", [(each, str(each)) for each in window[(step - window.start) % 2 :: 2]]
    )
    panel = Panel(x_axis, Axis(low, peak + 2 * label_gap), layers)
    description = f"The voltage of neuron {neuron}, which is {previous_text} at step {step - 1}."
    title = f"Neuron {neuron} of module 1"
    return Figure("lesson-neuron", title, [panel], key=key, description=description)
