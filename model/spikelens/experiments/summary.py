"""The study's statistics: from its runs to `study.json`, and from that to a table."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy import stats

from spikelens.experiments.variants import (
    BASELINE,
    REFERENCE,
    REFERENCE_PAPER_ACCURACY,
    REFERENCE_TITLE,
    SEEDS,
    VARIANTS,
)

Json = dict[str, Any]
MEASURES = ("accuracy", "energy_uj", "energy_once_uj", "spikes")
_METHOD = (
    "Each network is trained separately, at width 128 for 15 epochs, and scored on the 12-class "
    "Speech Commands test set. Intervals are 95 %, from Student's t over the seeds. Differences "
    "from the baseline are paired by seed, on the same test clips. The paper's 3L-1KC is one run "
    "for as long, at width 512 with analogue input. The paper's figures are its own, from one run "
    "each on 35 words with analogue input, so only their differences can be compared with ours."
)


def summarize_study(runs: list[Json], throughputs: Mapping[str, float]) -> Json:
    """Return the contents of `study.json`. `throughputs` are clips per second, by variant."""
    runs_by_name = {
        name: [run for run in runs if run["name"] == name] for name in (*VARIANTS, REFERENCE)
    }
    variants = [
        {"name": name, "title": variant.title, "paper_accuracy": variant.paper_accuracy}
        | _summarize_runs(runs_by_name[name])
        | {"difference": _compare_runs(runs_by_name[name], runs_by_name[BASELINE])}
        | {"throughput": throughputs[name]}
        for name, variant in VARIANTS.items()
        if runs_by_name[name]
    ]
    references = [
        {"title": REFERENCE_TITLE, "paper_accuracy": REFERENCE_PAPER_ACCURACY}
        | _summarize_runs([run])
        for run in runs_by_name[REFERENCE]
    ]
    return {
        "method": _METHOD,
        "conclusion": _write_conclusion(variants),
        "variants": variants,
        "references": references,
        "runs": runs,
    }


def summarize_values(values: Sequence[float]) -> Json:
    """Return the mean, the standard deviation, and the half-width of a 95 % interval.

    >>> round(summarize_values([89, 90, 91])["interval"], 3)
    2.484
    """
    if len(values) < 2:
        return {"mean": fmean(values), "spread": None, "interval": None}
    standard_deviation = stdev(values)
    critical_value = float(stats.t.ppf(0.975, len(values) - 1))
    interval = critical_value * standard_deviation / math.sqrt(len(values))
    return {"mean": fmean(values), "spread": standard_deviation, "interval": interval}


def format_table(study: Json) -> str:
    """Return the results as Markdown, with 95 % intervals."""
    header = (
        "Variant", "Seeds", "Accuracy (%)", "Against the baseline", "The paper's (%)", "Spikes",
        "Energy (µJ)", "Strong spikes once (µJ)", "Parameters", "Clips/s",
    )  # fmt: skip
    lines = [f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    for row in study["variants"] + study["references"]:
        difference = row.get("difference")
        cells = (
            row["title"],
            str(row["seeds"]),
            _format_estimate(row["accuracy"]),
            _format_estimate(difference["accuracy"], sign="+") if difference else "",
            str(row["paper_accuracy"]),
            _format_estimate(row["spikes"], digits=0),
            _format_estimate(row["energy_uj"]),
            _format_estimate(row["energy_once_uj"]),
            f"{row['parameters']:,}",
            f"{row['throughput']:,.0f}" if "throughput" in row else "",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", study["conclusion"]])


def _summarize_runs(runs: list[Json]) -> Json:
    summaries = {key: summarize_values([run[key] for run in runs]) for key in MEASURES}
    return {"seeds": len(runs), "parameters": runs[0]["parameters"]} | summaries


def _compare_runs(runs: list[Json], baseline_runs: list[Json]) -> Json | None:
    """Pair each run with the baseline's of the same seed."""
    baseline_by_seed = {run["seed"]: run for run in baseline_runs}
    pairs = [
        (run, baseline_by_seed[run["seed"]]) for run in runs if run["seed"] in baseline_by_seed
    ]
    if not pairs or runs is baseline_runs:
        return None
    accuracy = [run["accuracy"] - baseline["accuracy"] for run, baseline in pairs]
    energy = [100 * (run["energy_uj"] / baseline["energy_uj"] - 1) for run, baseline in pairs]
    return {"accuracy": summarize_values(accuracy), "energy_percent": summarize_values(energy)}


def _write_conclusion(variants: list[Json]) -> str:
    """State what the intervals support, and no more."""
    differences = {row["title"]: row["difference"] for row in variants if row["difference"]}
    if not differences:
        return "No variant has been compared with the baseline yet."
    significant = [
        f"{title} ({difference['accuracy']['mean']:+.1f} points)"
        for title, difference in differences.items()
        if _excludes_zero(difference["accuracy"])
    ]
    sentences = ["NAR and TR give no measurable gain in accuracy, and no measurable loss."]
    if significant:
        sentences = [
            f"Accuracy differs measurably from the baseline's for {', '.join(significant)}."
        ]
    energies = [f"{title} {d['energy_percent']['mean']:+.0f}%" for title, d in differences.items()]
    sentences.append(f"Energy against the baseline: {', '.join(energies)}.")
    seed_count = min(row["seeds"] for row in variants)
    if seed_count < len(SEEDS):
        sentences.append(f"Seeds so far: {seed_count} of {len(SEEDS)}.")
    return " ".join(sentences)


def _excludes_zero(estimate: Json) -> bool:
    return estimate["interval"] is not None and abs(estimate["mean"]) > estimate["interval"]


def _format_estimate(estimate: Json, digits: int = 2, sign: str = "") -> str:
    mean = f"{estimate['mean']:{sign},.{digits}f}"
    return mean if estimate["interval"] is None else f"{mean} ± {estimate['interval']:,.{digits}f}"
