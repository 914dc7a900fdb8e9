"""One stage for the page: its raster, its explanation in words, and the cells worth opening."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.figures.captions import format_stage_label, is_analogue
from spikelens.analysis.figures.stages import build_cells, locate_padding
from spikelens.analysis.result import Analysis, Stage
from spikelens_app.views.encoding import Json

_MAP_LABELS = {"input": "Spikes", "nar": "Add the skip", "tr": "Shorten", "pool": "Pool"}
# About the size of the smallest close-up.
_NEIGHBOURHOOD_STEP_COUNT, _NEIGHBOURHOOD_ROW_COUNT = 12, 8


def serialize_stage(analysis: Analysis, stage: Stage, order: NDArray[np.intp]) -> Json:
    cells, label = build_cells(stage, order), format_stage_label(stage.name)
    neurons = np.arange(stage.values.shape[1]) if stage.kind == "input" else order
    result: Json = {
        "name": stage.name,
        "kind": stage.kind,
        "label": label,
        "map_label": _get_map_label(stage),
        "text": _describe_stage(analysis, stage),
        "sources": stage.sources,
        "step_count": stage.steps,
        "step_ms": stage.step_ms,
        "neuron_count": len(neurons),
        "spike_count": stage.spikes,
        "cells": cells,
        "focus": _serialize_cell(stage, *_find_focus(stage, neurons)),
        "shortcuts": [],
    }
    if stage.kind == "nar":
        padding = locate_padding(analysis, stage)
        result["padding"] = (padding.start, padding.stop)
        if padding:
            result["shortcuts"] = [("Show the padding", _find_strongest_cell(stage, padding))]
    elif stage.kind in ("tr", "pool"):
        result |= _serialize_reduction(analysis, stage)
    return result


def _serialize_reduction(analysis: Analysis, stage: Stage) -> Json:
    reduction, source = analysis.reduction(stage.name), analysis.stage(stage.sources[0])
    shortcuts = []
    if reduction.tail:
        tail = range(stage.steps - 1, stage.steps)
        shortcuts.append(("Show the tail", _find_strongest_cell(stage, tail)))
    if reduction.lost.any():
        step, neuron = np.argwhere(reduction.lost)[0]
        shortcuts.append(("Show a lost spike", _serialize_cell(source, neuron, step)))
    return {
        "windows": [(window.start, window.stop) for window in reduction.windows],
        "has_tail": reduction.tail,
        "shortcuts": shortcuts,
    }


def _serialize_cell(stage: Stage, neuron: Any, step: Any) -> Json:
    return {"stage": stage.name, "neuron": int(neuron), "step": int(step)}


def _find_strongest_cell(stage: Stage, steps: range) -> Json:
    values = stage.values[steps.start : steps.stop]
    offset, neuron = np.unravel_index(values.argmax(), values.shape)
    return _serialize_cell(stage, neuron, steps.start + offset)


def _find_focus(stage: Stage, neurons: NDArray[np.intp]) -> tuple[int, int]:
    """Return the neuron and step of an instructive spike, with many active neurons around it."""
    values = stage.values[:, neurons]
    rises = np.diff(values, axis=0, prepend=values[:1]) > 0
    rise_counts = _compute_moving_sum(rises, _NEIGHBOURHOOD_STEP_COUNT, axis=0)
    activity = _compute_moving_sum(np.minimum(rise_counts, 2), _NEIGHBOURHOOD_ROW_COUNT, axis=1)
    if stage.voltage is None:
        interest = np.minimum(values, 2) ** 2
    else:
        # A neuron that mostly stays quiet fires because of its input, not its offset.
        interest = 1 / (values.sum(axis=0) + _NEIGHBOURHOOD_STEP_COUNT)
    step, row = np.unravel_index((rises * activity * interest).argmax(), values.shape)
    return int(neurons[row]), int(step)


def _compute_moving_sum(values: NDArray[Any], size: int, axis: int) -> NDArray[np.int32]:
    totals = values.cumsum(axis, dtype=np.int32)
    indices = np.arange(values.shape[axis])
    upper = totals.take(indices + size // 2, axis, mode="clip")
    return upper - totals.take(indices - size // 2, axis, mode="clip")


def _get_map_label(stage: Stage) -> str:
    if is_analogue(stage):
        return "Input"
    if stage.kind in ("tr", "pool") and stage.junction and stage.junction.hop == 1:
        return "Widen" if stage.junction.window > 1 else "Copy"
    return _MAP_LABELS.get(stage.kind, format_stage_label(stage.name))


def _describe_stage(analysis: Analysis, stage: Stage) -> str:
    if stage.kind == "input":
        if is_analogue(stage):
            return "This model takes each band's level as a number, so Module 1 has to multiply."
        return (
            "Each band of pitch has a few neurons with different thresholds. A neuron fires at "
            "every step at which its band is louder than its threshold."
        )
    source = analysis.stage(stage.sources[0])
    if stage.kind == "module":
        return (
            "Every synapse holds a spike back by a delay that it learned. The output runs on for "
            f"{stage.steps - source.steps} more steps, to let late spikes arrive."
        )
    if stage.kind == "nar":
        return (
            "A Non-Aligned Residual adds a module's input to its output. The output is longer, so "
            "the input is padded with zeros first. Spikes that meet make a strong spike."
        )
    return _describe_reduction(source, stage)


def _describe_reduction(source: Stage, stage: Stage) -> str:
    assert stage.junction is not None
    window, hop = stage.junction.window, stage.junction.hop
    name = "Temporal Reconstruction" if stage.kind == "tr" else "Max pooling"
    if window == 1 and hop == 1:
        return f"With a window and a hop of 1, {name} changes nothing."
    if hop == 1:
        return (
            f"{name} slides its window along one step at a time. The windows overlap, so each "
            "spike lasts longer, and the number of steps hardly changes."
        )
    effect = (
        f"A step now lasts {stage.step_ms} ms, not {source.step_ms}, so what follows has fewer "
        "steps to compute, and its delays reach further back."
    )
    if hop > window:
        return f"{name} hops {hop} steps at a time, and skips those between windows. {effect}"
    return f"{name} turns each window of steps into one step. {effect}"
