"""Answers the lesson's questions as a student would: from the text and the figure alone."""

import re

import numpy as np


def read_numbers(text):
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


def read_last_row(text):
    """Return the last run of single digits in `text`."""
    return [int(digit) for digit in re.findall(r"holds ((?:\d ?)+)", text)[-1].split()]


def read_labels(figure):
    layers = [layer for panel in figure["panels"] for layer in panel["layers"]]
    return [layer for layer in layers if layer["type"] == "Labels"]


def read_drawn_rows(figure):
    """Return the texts in `figure`, as rows from the top, each from left to right."""
    rows = {}
    for layer in read_labels(figure):
        for x, y, text in zip(layer["x"], layer["y"], layer["text"], strict=True):
            rows.setdefault(round(y, 2), []).append((x, text))
    return [[text for _, text in sorted(rows[y])] for y in sorted(rows)]


def read_tick_texts(figure):
    return [text for _, text in figure["panels"][0]["y"]["ticks"]]


def select_nearest(step, value):
    """Return the one choice that is much nearer to `value` than any other."""
    errors = np.abs([read_numbers(choice)[0] - value for choice in step["choices"]])
    smallest, second_smallest = np.sort(errors)[:2]
    assert smallest < second_smallest / 10
    return step["choices"][errors.argmin()]


def solve_spikes(step):
    if "no sound" in step["question"]:
        return "0"
    level = read_numbers(step["question"])[1]
    thresholds = [read_numbers(text)[0] for text in read_tick_texts(step["question_figure"])]
    assert level not in thresholds
    return str(sum(level > threshold for threshold in thresholds))


def solve_neuron(step):
    numbers = read_numbers(step["question"])
    leak = read_numbers(step["equation"])[0]
    return "fires" if leak * numbers[2] + numbers[-1] >= 1 else "stays silent"


def solve_delays(step):
    _, source_step, delay, _ = read_numbers(step["question"])
    return f"{source_step + delay:.0f}"


def solve_lengths(step):
    span, _, max_delay, _ = read_numbers(step["question"])
    return f"{span + max_delay:.0f}"


def solve_nar(step):
    skip, output, total = read_drawn_rows(step["question_figure"])
    cells = [(int(a), int(b)) for a, b, c in zip(skip, output, total, strict=True) if c == "?"]
    return str(sum(a + b > 1 for a, b in cells))


def solve_tr(step):
    values = read_last_row(step["question"])
    window = int(re.search(r"of (\d) steps", step["text"][0])[1])
    spacing = re.search(r"start (\d) steps apart", step["text"][0])
    hop = int(spacing[1]) if spacing else 1 if "every step" in step["text"][0] else window
    starts = range(0, len(values) - window + 1, hop)
    return " ".join(str(max(values[start : start + window])) for start in starts)


def solve_decision(step):
    figure = step["question_figure"]
    rows = zip(read_tick_texts(figure), read_drawn_rows(figure)[1:], strict=True)
    scores = {label: sum(read_numbers(" ".join(row))) for label, row in rows if row[-1] == "?"}
    assert sorted(scores) == sorted(step["choices"])
    best, second_best = sorted(scores.values(), reverse=True)[:2]
    assert best - second_best > 0.01
    return max(scores, key=scores.get)


def solve_energy(step):
    _, spike_count, fan_out = read_numbers(step["question"])
    return select_nearest(step, spike_count * fan_out * read_numbers(step["equation"])[0] / 1e6)


def solve_learning(step):
    source_step, _, arrival_step = read_numbers(step["question"])
    return f"{arrival_step - source_step:.0f}"


def solve_study(step):
    baseline_count, variant_count = read_numbers(step["question"])
    return select_nearest(step, 100 * variant_count / baseline_count)


def solve_step(step):
    """Return the choice that follows from what `step` shows before its answer is revealed."""
    return globals()[f"solve_{step['key']}"](step)
