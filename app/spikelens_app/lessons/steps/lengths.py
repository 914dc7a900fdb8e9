"""How delays lengthen the stretch of steps that holds spikes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from spikelens.analysis.figures.captions import format_stage_label
from spikelens.analysis.figures.spec import Axis, Figure, KeyEntry, Layer, Panel, Rectangles
from spikelens.analysis.result import Stage
from spikelens_app.lessons.drawing import build_label, build_row_axis
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_numbers,
)

_ROW_PITCH = 1.75


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    stages = [context.analysis.stages[0], *context.list_stages("module")[:2]]
    if not context.classifier.get_module("module1").weights.delay.any():
        raise UnsupportedStepError("Every delay of this network is zero.")
    max_delay = context.classifier.metadata.network.max_delay
    active_steps = np.flatnonzero(context.input_spike_mask.any(axis=1))
    is_idle = not len(active_steps)
    span = range(stages[0].steps) if is_idle else range(active_steps[0], active_steps[-1] + 1)
    arrival_span = range(span.start, span.stop + max_delay)

    skip, output = stages[-2:]
    values = {
        "max_delay": max_delay,
        "steps": skip.steps,
        "longer": output.steps,
        "growth": output.steps - skip.steps,
        "span": len(span),
        "arrival_span": len(arrival_span),
    }
    length = len(span)
    distractors = [length, length - max_delay, length + 2 * max_delay, length + max_delay // 2]
    distractors += [2 * length, length + 3 * max_delay, length + 4 * max_delay]
    choices = [str(choice) for choice in select_numbers(rng, len(arrival_span), distractors)]
    figure = partial(_build_figure, stages, span, arrival_span)
    spotlight = [stage.name for stage in stages]
    variants = ("idle",) if is_idle else ()
    return Question(values, choices, str(len(arrival_span)), figure, spotlight, variants)


def _build_figure(
    stages: Sequence[Stage], span: range, arrival_span: range, revealed: bool
) -> Figure:
    layers: list[Layer] = []
    tops = 0.75 + _ROW_PITCH * np.arange(len(stages))
    for index, (stage, top) in enumerate(zip(stages, tops, strict=True)):
        input_step_count = stages[max(index - 1, 0)].steps
        layers.append(Rectangles([0], [top], [stage.steps], [top + 1], "surface"))
        if index:
            layers.append(
                Rectangles([input_step_count], [top], [stage.steps], [top + 1], "highlight", 0.45)
            )
        if revealed or not index:
            layers.append(_build_activity_bars(stage, top))
        layers.append(build_label(stage.steps + 1, top + 0.5, str(stage.steps), anchor="start"))

    layers += _build_bracket(span, tops[0], f"{len(span)} steps")
    if revealed:
        layers += _build_bracket(arrival_span, tops[1], f"{len(arrival_span)} steps")
    else:
        layers.append(build_label((span.start + span.stop) / 2, tops[1] + 0.5, "?"))
    labels = [format_stage_label(stage.name) for stage in stages]
    x_axis = Axis(
        0, max(stages[-1].steps, span.stop + len(arrival_span) - len(span)) * 1.12, "step"
    )
    y_axis = build_row_axis(tops[-1] + 1, list(zip(tops, labels, strict=True)))
    key = [KeyEntry("spikes in each step", "spike1"), KeyEntry("steps added", "highlight")]
    description = " ".join(
        f"{label} has {stage.steps} steps." for label, stage in zip(labels, stages, strict=True)
    )
    title = "Each module runs longer than its input"
    panel = Panel(x_axis, y_axis, layers)
    return Figure("lesson-lengths", title, [panel], key=key, description=description)


def _build_activity_bars(stage: Stage, top: float) -> Rectangles:
    counts = stage.values.sum(axis=1)
    steps = np.flatnonzero(counts)
    # A minimum height keeps a step with one spike visible.
    heights = 0.08 + 0.92 * counts[steps] / (counts.max() or 1)
    return Rectangles(steps, top + 1 - heights, steps + 1, np.full(len(steps), top + 1), "spike1")


def _build_bracket(steps: range, top: float, text: str) -> list[Layer]:
    bar = Rectangles([steps.start], [top - 0.16], [steps.stop], [top - 0.08], "text")
    return [bar, build_label((steps.start + steps.stop) / 2, top - 0.44, text)]
