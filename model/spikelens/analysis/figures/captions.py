"""Each stage's label, its title in plain words, and its line of numbers."""

import math
import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from spikelens.analysis.result import Analysis, Stage

_ACRONYMS = {"nar": "NAR", "tr": "TR"}


def format_stage_label(name: str) -> str:
    """Return the label of the stage `name`.

    >>> format_stage_label("nar1"), format_stage_label("module2"), format_stage_label("input")
    ('NAR 1', 'Module 2', 'Input')
    """
    parts = re.findall(r"\D+|\d+", name)
    return " ".join(_ACRONYMS.get(part, part.capitalize()) for part in parts)


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the matching number.

    >>> format_count(1, "step"), format_count(1314, "spike")
    ('1 step', '1,314 spikes')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_energy(microjoules: float) -> str:
    """Return two decimals, or two significant digits of a smaller amount.

    >>> format_energy(5.741), format_energy(0.000432), format_energy(0)
    ('5.74 µJ', '0.00043 µJ', '0.00 µJ')
    """
    is_small = 0 < microjoules < 0.1
    decimals = 1 - math.floor(math.log10(microjoules)) if is_small else 2
    return f"{microjoules:,.{decimals}f} µJ"


def is_analogue(stage: Stage) -> bool:
    """Return whether `stage` is an input of real values instead of spikes."""
    return stage.kind == "input" and not np.array_equal(stage.values, np.floor(stage.values))


def format_stage_title(stage: Stage) -> str:
    label = format_stage_label(stage.name)
    match stage.kind:
        case "input":
            return "Sound becomes " + ("analogue values" if is_analogue(stage) else "spikes")
        case "module":
            return f"{label}: neurons fire when delayed spikes arrive together"
        case "nar":
            return f"{label}: pad the skip with zeros, and add it"
        case "readout":
            return "Evidence builds up for each word"
    assert stage.junction is not None
    window, hop = stage.junction.window, stage.junction.hop
    if window == 1:
        return f"{label}: keep " + ("every step" if hop == 1 else f"one step in {hop}")
    return f"{label}: keep the strongest spike in every {window} steps"


def format_stage_caption(analysis: Analysis, stage: Stage) -> str:
    if stage.kind == "input":
        size = f"{stage.steps} steps × {stage.values.shape[1]} neurons"
        return size if is_analogue(stage) else f"{size}, {format_count(stage.spikes, 'spike')}"
    if stage.kind == "readout":
        return f"It ends on “{analysis.keyword}” at {analysis.confidence:.1%}"
    source = analysis.stage(stage.sources[0])
    if stage.kind == "nar":
        output = analysis.stage(stage.sources[1])
        strong_count = np.count_nonzero(stage.values > 1)
        return (
            f"{source.steps} + {stage.steps - source.steps} padding = {stage.steps} steps; "
            f"{source.spikes:,} and {output.spikes:,} spikes make {stage.spikes:,}, "
            f"{strong_count:,} of them strong"
        )
    steps = f"{source.steps} → {format_count(stage.steps, 'step')}"
    if stage.kind == "module":
        fraction = stage.spikes / stage.values.size
        return f"{steps}; {format_count(stage.spikes, 'spike')}, in {fraction:.1%} of the cells"
    return f"{steps}, {source.spikes:,} → {format_count(stage.spikes, 'spike')}"
