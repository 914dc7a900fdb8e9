"""When a delayed spike arrives, among others that arrive at the same step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spikelens.analysis.explanation import Arrival, explain
from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.spec import Figure, KeyEntry, Labels, Layer, Panel, Segments
from spikelens.analysis.result import Stage
from spikelens_app.lessons.drawing import (
    build_boxes,
    build_column_axis,
    build_label,
    build_row_axis,
)
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_numbers,
)

_CANDIDATE_COUNT = 6
_MAX_ARRIVAL_COUNT = 3
_MIN_COLUMN_COUNT = 12
_PATH_Y = 0.82  # Within a row, below its label.


@dataclass(frozen=True)
class _Coincidence:
    """Spikes that arrive at `neuron` at `step`, each from its own source and with its own delay."""

    neuron: int
    step: int
    arrivals: list[Arrival]
    voltage: float = 0
    offset: float = 0


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    stage = context.list_stages("module")[:2][-1]
    observed = _find_coincidence(context, stage, rng)
    coincidence = observed or _build_hypothetical_coincidence(context, stage, rng)
    arrival, step = coincidence.arrivals[0], coincidence.step

    drawn_amount = round(sum(each.amount for each in coincidence.arrivals), 2)
    voltage, offset = round(coincidence.voltage, 2), round(coincidence.offset, 2)
    values = {
        "max_delay": context.classifier.metadata.network.max_delay,
        "neuron": coincidence.neuron,
        "source": arrival.neuron,
        "fired": arrival.step,
        "delay": arrival.delay,
        "arrival": step,
        "drawn_amount": drawn_amount,
        "other_amount": voltage - drawn_amount - offset,
        "offset": offset,
        "voltage": voltage,
    }
    distractors = [arrival.step, *(step + shift for shift in (2, -2, 4, -4, 6))]
    candidate_steps = select_numbers(rng, step, distractors)
    choices = [str(choice) for choice in candidate_steps]
    # The axis covers every choice, so that its ends rule none out.
    first_step = max(min(arrival.step, candidate_steps[0]) - 1, 0)
    steps = range(first_step, max(candidate_steps[-1] + 3, first_step + _MIN_COLUMN_COUNT))
    figure = partial(_build_figure, stage, coincidence, steps, observed is not None)
    variants = () if observed else ("idle",)
    return Question(values, choices, str(step), figure, (*stage.sources, stage.name), variants)


def _find_coincidence(
    context: LessonContext, stage: Stage, rng: np.random.Generator
) -> _Coincidence | None:
    """Of a few of the module's spikes, return the one that its top arrivals explain best."""
    spikes = np.argwhere((stage.values > 0) & context.sound_driven_masks[stage.name])
    candidates = []
    for step, neuron in rng.permutation(spikes)[:_CANDIDATE_COUNT].tolist():
        explanation = explain(context.classifier, context.analysis, stage.name, neuron, step)
        if arrivals := _select_arrivals(explanation.arrivals, step):
            voltage, offset = explanation.voltage, explanation.offset
            candidates.append(_Coincidence(neuron, step, arrivals, voltage, offset))
    return max(candidates, key=_rank_coincidence, default=None)


def _select_arrivals(arrivals: Sequence[Arrival], step: int) -> list[Arrival]:
    """Return the strongest delayed, excitatory arrivals at `step`, earliest spike first."""
    selected: list[Arrival] = []
    for arrival in arrivals:
        if arrival.amount <= 0 or not arrival.delay or arrival.step + arrival.delay != step:
            continue
        if all(arrival.neuron != each.neuron and arrival.delay != each.delay for each in selected):
            selected.append(arrival)
        if len(selected) == _MAX_ARRIVAL_COUNT:
            break
    return sorted(selected, key=lambda arrival: arrival.step)


def _rank_coincidence(coincidence: _Coincidence) -> tuple[int, float]:
    drawn_amount = sum(arrival.amount for arrival in coincidence.arrivals)
    return len(coincidence.arrivals), -abs(coincidence.voltage - drawn_amount)


def _build_hypothetical_coincidence(
    context: LessonContext, stage: Stage, rng: np.random.Generator
) -> _Coincidence:
    """Return one imagined spike through one of the module's real synapses."""
    weights = context.classifier.get_module(stage.name).weights
    if not len(delayed := np.flatnonzero(weights.delay)):
        raise UnsupportedStepError("Every delay of this network is zero.")
    index = rng.choice(delayed)
    source, delay = int(weights.source[index]), int(weights.delay[index])
    source_step = stage.steps // 3
    arrival = Arrival(source, source_step, delay, value=1, weight=0, amount=0)
    return _Coincidence(int(weights.target[index]), source_step + delay, [arrival])


def _build_figure(
    stage: Stage, coincidence: _Coincidence, steps: range, is_observed: bool, revealed: bool
) -> Figure:
    arrivals = coincidence.arrivals
    columns, target_row = np.arange(len(steps)), len(arrivals) + 0.7
    target_column = coincidence.step - steps.start
    layers: list[Layer] = [
        build_boxes(columns, row, "surface") for row in (*range(len(arrivals)), target_row)
    ]
    for row, arrival in enumerate(arrivals):
        column = arrival.step - steps.start
        if revealed:
            x0, x1 = column + 0.5, target_column + 0.5
            layers.append(Segments([x0], [row + _PATH_Y], [x1], [row + _PATH_Y], "spike1", 3))
        layers.append(build_boxes([column], row, "spike1", outline=not is_observed))
        layers.append(_build_delay_label(arrival.delay, column, row, len(steps)))
    if revealed:
        center = target_column + 0.5
        layers.append(Segments([center], [_PATH_Y], [center], [target_row], "spike1", 3))
        layers.append(build_boxes([target_column], target_row, "tr", outline=not is_observed))
    else:
        layers.append(build_boxes(columns, target_row, "highlight", opacity=0.3))
        layers += [build_label(column + 0.5, target_row + 0.5, "?") for column in columns]

    rows = [(row, f"Neuron {each.neuron}") for row, each in enumerate(arrivals)]
    y_axis = build_row_axis(target_row + 1, [*rows, (target_row, f"Neuron {coincidence.neuron}")])
    key = [KeyEntry("spike" if is_observed else "imagined spike", "spike1")]
    if revealed:
        key.append(KeyEntry("its delay", "spike1", "line"))
        key.append(KeyEntry("the neuron fires" if is_observed else "it arrives", "tr"))
    description = " ".join(
        f"Neuron {each.neuron} fires at step {each.step}, through a delay of {each.delay}."
        for each in arrivals
    )
    title = f"On the way to neuron {coincidence.neuron} of {format_stage_label(stage.name).lower()}"
    panel = Panel(build_column_axis(steps, max_tick_count=10), y_axis, layers)
    return Figure("lesson-delays", title, [panel], key=key, description=description)


def _build_delay_label(delay: int, column: int, row: int, column_count: int) -> Labels:
    """Return a label beside the spike at `column`, on the side that has more room."""
    if column > column_count / 2:
        return build_label(column - 0.2, row + 0.42, f"delay {delay}", anchor="end")
    return build_label(column + 1.2, row + 0.42, f"delay {delay}", anchor="start")
