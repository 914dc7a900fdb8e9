"""How many of one band's neurons fire at one step."""

from functools import partial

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
from spikelens.arrays import FloatArray
from spikelens_app.lessons.drawing import build_label, format_number
from spikelens_app.lessons.question import (
    LessonContext,
    Question,
    UnsupportedStepError,
    select_balanced_cell,
    select_window,
)

_MIN_MARGIN_DB = 2  # From every threshold, so that rounded values compare as the true ones do.
_AXIS_MARGIN_DB = 7  # Below the lowest threshold. A lower level is labelled as quiet.
_WINDOW_STEPS = 17


def build_question(context: LessonContext, rng: np.random.Generator) -> Question:
    encoder, analysis = context.classifier.encoder, context.analysis
    if encoder.config.code != "thresholds":
        raise UnsupportedStepError("This model takes the sound's loudness as numbers, not spikes.")
    stage, decibels = analysis.stages[0], analysis.decibels
    level_count = encoder.config.levels
    spikes = stage.values.reshape(stage.steps, -1, level_count)
    spike_counts = spikes.sum(axis=2).astype(int)

    is_clear = np.abs(decibels[:, :, None] - encoder.thresholds_db).min(axis=2) > _MIN_MARGIN_DB
    is_on_axis = decibels > encoder.thresholds_db[:, 0] - _AXIS_MARGIN_DB
    is_busy_band = spike_counts.max(axis=0) == spike_counts.max()
    candidates = is_clear & is_on_axis
    cell = select_balanced_cell(rng, spike_counts, candidates & is_busy_band, candidates)
    step, band = cell or (stage.steps // 2, encoder.config.bands // 2)

    thresholds, spike_count = encoder.thresholds_db[band], spike_counts[step, band]
    nearest = int(np.abs(thresholds - decibels[step, band]).argmin())
    fires = bool(spikes[step, band, nearest])
    hz = round(float(encoder.band_hz[band]), -1)
    values = {
        "bands": encoder.config.bands,
        "levels": level_count,
        "spikes": stage.spikes,
        "ms": step * stage.step_ms,
        "step_ms": stage.step_ms,
        "hz": hz,
        "level": float(decibels[step, band]),
        "spike_count": spike_count,
        "neuron": band * level_count + nearest,
        "threshold": float(thresholds[nearest]),
        "relation": "above" if fires else "not above",
        "outcome": "fires" if fires else "stays silent",
    }
    figure = partial(
        _build_figure, decibels[:, band], thresholds, spikes[:, band], step, stage.step_ms, hz
    )
    choices = [str(count) for count in range(level_count + 1)]
    variants = () if cell else ("idle",)
    return Question(values, choices, str(spike_count), figure, ("sound", "input"), variants)


def _build_figure(
    levels: FloatArray,
    thresholds: FloatArray,
    spikes: FloatArray,
    step: int,
    step_ms: int,
    hz: float,
    revealed: bool,
) -> Figure:
    window = select_window(step, _WINDOW_STEPS, len(levels))
    steps = np.array(window)
    floor, ceiling = float(thresholds[0]) - _AXIS_MARGIN_DB, 8.0
    start, end = (window.start - 0.5) * step_ms, (window.stop - 0.5) * step_ms
    time, level = step * step_ms, max(float(levels[step]), floor)
    is_shown = (spikes[steps] > 0) & (revealed | (steps != step))[:, None]
    columns, rows = np.nonzero(is_shown)
    ones = np.ones(len(thresholds))
    level_text = f"{format_number(level)} dB" if level > floor else "quiet"
    layers: list[Layer] = [
        Rectangles([time - step_ms / 2], [floor], [time + step_ms / 2], [0], "highlight", 0.3),
        Segments(start * ones, thresholds, end * ones, thresholds, "grid", dashed=True),
        Line(steps * step_ms, levels[steps], "text"),
        Points(steps[columns] * step_ms, thresholds[rows], "spike1", 12, "square"),
        Points([time], [level], "text", 11),
        build_label(time, ceiling / 2, level_text),
    ]
    ticks = [(float(threshold), f"{format_number(threshold)} dB") for threshold in thresholds]
    panel = Panel(Axis(start, end, "ms"), Axis(floor - 1, ceiling, ticks=ticks), layers)
    key = [
        KeyEntry("loudness", "text", "line"),
        KeyEntry("a neuron's threshold", "grid", "dash"),
        KeyEntry("its spike", "spike1"),
    ]
    threshold_list = ", ".join(text for _, text in ticks)
    description = f"At {time} ms the band is {level_text}. The thresholds are {threshold_list}."
    title = f"The band near {hz:,.0f} Hz"
    return Figure("lesson-spikes", title, [panel], key=key, description=description)
