"""Where training moves a delay so that two of this sound's spikes arrive together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
from spikelens.network import THRESHOLD
from spikelens_app.lessons.delay_learning import (
    MAX_DELAY,
    Iteration,
    compute_surrogate_spike,
    learn_delay,
)
from spikelens_app.lessons.drawing import build_label
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    select_balanced_cell,
    select_numbers,
)

FIXED_DELAY = 2  # Of the later spike's synapse.
GAPS = range(2, 9)  # Steps between the two spikes.
_INITIAL_ERROR = 5  # Of the trained delay, in steps.
_IDLE_STEPS = (20, 25)
_ITERATIONS_PER_FRAME = 3
_KERNEL_HEIGHT = 1.1


@dataclass(frozen=True)
class _Case:
    early_step: int
    late_step: int
    iterations: Sequence[Iteration]


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    spike_steps = _select_spike_steps(context, rng)
    early_step, late_step = spike_steps or _IDLE_STEPS
    gap = late_step - early_step
    target_delay = gap + FIXED_DELAY
    initial_delay = get_initial_delay(target_delay)
    iterations = learn_delay(initial_delay, target_delay)
    learned_delay = round(iterations[-1].delay)
    values = {
        "early_step": early_step,
        "late_step": late_step,
        "arrival": late_step + FIXED_DELAY,
        "initial_delay": initial_delay,
        "learned_delay": learned_delay,
        "final_delay": iterations[-1].delay,
        "iteration_count": len(iterations),
    }
    distractors = [gap, *(learned_delay + shift for shift in (1, -5, 5, 3, -3, 7))]
    choices = [str(choice) for choice in select_numbers(rng, learned_delay, distractors)]
    case = _Case(early_step, late_step, iterations)
    frame_ends = range(1, len(iterations), _ITERATIONS_PER_FRAME)
    return Question(
        values,
        choices,
        str(learned_delay),
        lambda revealed: _build_figure(case, len(iterations) if revealed else 1),
        spotlight=[stage.name for stage in context.list_stages("module")],
        variants=() if spike_steps else ("idle",),
        animation=[_build_figure(case, end) for end in frame_ends],
    )


def get_initial_delay(target_delay: int) -> int:
    """Return a delay that is off towards the side of the kernel that has more room."""
    return target_delay + (_INITIAL_ERROR if target_delay < MAX_DELAY / 2 else -_INITIAL_ERROR)


def _select_spike_steps(context: LessonContext, rng: np.random.Generator) -> tuple[int, int] | None:
    """Return the steps at which two input neurons first fire, a few steps apart."""
    is_spike = context.input_spike_mask
    onsets = np.unique(is_spike.argmax(axis=0)[is_spike.any(axis=0)])
    gaps = onsets[None, :] - onsets[:, None]
    pair = select_balanced_cell(rng, gaps, np.isin(gaps, GAPS))
    return (int(onsets[pair[0]]), int(onsets[pair[1]])) if pair else None


def _build_figure(case: _Case, iteration_count: int) -> Figure:
    """Return the state after the first `iteration_count` iterations."""
    current = case.iterations[iteration_count - 1]
    key = [KeyEntry("real spike", "text", "line"), KeyEntry("surrogate", "tr", "dash")]
    key += [KeyEntry("blur", "spike1"), KeyEntry("at the start", "textMuted", "dash")]
    description = (
        f"Spike A leaves at step {case.early_step} with a delay of {current.delay:.1f}. Spike B "
        f"leaves at step {case.late_step} and arrives at step {case.late_step + FIXED_DELAY}."
    )
    panels = [_build_surrogate_panel(current), _build_delay_panel(case, iteration_count)]
    title = "One neuron learns one delay"
    return Figure("lesson-learning", title, panels, key=key, description=description)


def _build_surrogate_panel(current: Iteration) -> Panel:
    voltages = np.linspace(0, 2 * THRESHOLD, 25)
    layers: list[Layer] = [
        Line([0, THRESHOLD, THRESHOLD, 2 * THRESHOLD], [0, 0, 1, 1], "text"),
        Line(voltages, compute_surrogate_spike(voltages), "tr", 2.5, dashed=True),
        Points([current.voltage], compute_surrogate_spike(np.array([current.voltage])), "tr", 12),
    ]
    x_axis = Axis(0, 2 * THRESHOLD, "voltage", [(0, "0"), (THRESHOLD, f"{THRESHOLD:g}")])
    title = "It fires" if current.voltage >= THRESHOLD else "It is silent"
    return Panel(x_axis, Axis(-0.06, 1.06, ticks=[(0, "0"), (1, "1")]), layers, title)


def _build_delay_panel(case: _Case, iteration_count: int) -> Panel:
    current, initial = case.iterations[iteration_count - 1], case.iterations[0]
    early, late, arrival = case.early_step, case.late_step, case.late_step + FIXED_DELAY
    steps, early_y, late_y = early + np.arange(MAX_DELAY + 1), 1.0, 0.0
    # Each kernel is scaled to its own peak, so that a wide one is visible beside a narrow one.
    heights, initial_heights = (
        early_y + _KERNEL_HEIGHT * each.kernel / each.kernel.max() for each in (current, initial)
    )
    top = early_y + _KERNEL_HEIGHT
    layers: list[Layer] = [
        Rectangles([arrival - 0.5], [-0.4], [arrival + 0.5], [top + 0.1], "highlight", 0.3),
        Line(steps, initial_heights, "textMuted", 1.5, dashed=True),
        Rectangles(steps - 0.4, np.full(len(steps), early_y), steps + 0.4, heights, "spike1", 0.5),
        Segments(
            [early, late],
            [early_y, late_y],
            [early + current.delay, arrival],
            [early_y, late_y],
            "spike1",
            3,
        ),
        Points([early, late], [early_y, late_y], "spike1", 13, "square"),
        Points([early + current.delay, arrival], [early_y, late_y], "text", 9),
    ]
    layers.append(
        build_label(early - 0.4, early_y - 0.4, f"delay {current.delay:.1f}", anchor="start")
    )
    x_axis = Axis(early - 0.8, early + MAX_DELAY + 0.8, "step")
    y_axis = Axis(-0.4, top + 0.1, ticks=[(early_y, "A"), (late_y, "B")])
    title = f"Training round {iteration_count}" if iteration_count > 1 else "Before training"
    return Panel(x_axis, y_axis, layers, title, weight=2.6)
