"""`spikelens evaluate`: score a model on labelled recordings."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import spikelens
from spikelens.checkpoint import DEFAULT_MODEL
from spikelens_app.cli.options import JsonOption, ModelOption
from spikelens_app.cli.output import print_line, show_progress

_PRINTED_CONFUSION_COUNT = 8


def run_evaluate(
    dataset_path: Annotated[Path, typer.Argument(metavar="DIRECTORY")],
    model: ModelOption = None,
    as_unknown: Annotated[
        str, typer.Option(metavar="WORD,...", help="Keywords to count as unknown.")
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Score a model on a directory of words."""
    from spikelens.evaluation import evaluate

    classifier = spikelens.load(model)
    folded_words = [word.strip() for word in as_unknown.split(",") if word.strip()]
    with show_progress("Scoring") as on_progress:
        report = evaluate(classifier, dataset_path, folded_words, on_progress)
    report = {"model": model or DEFAULT_MODEL} | report
    if as_json:
        print(json.dumps(report))
    else:
        _print_report(report)


def _print_report(report: dict[str, Any]) -> None:
    low, high = report["interval"]
    interval = f"95% interval {low:.2%} to {high:.2%}"
    print_line(f"Model {report['model']}")
    print(f"Accuracy {report['accuracy']:.2%} of {report['clips']:,} clips ({interval})")
    print(f"Calibration error {report['calibration_error']:.3f}")
    print(f"Mean network energy {report['energy_uj']:.2f} µJ")
    print("\nBy word")
    for word, result in report["words"].items():
        print_line(f"  {word:12} {result['accuracy']:6.1%} of {result['clips']:,}")
    if report["confusions"]:
        print("\nCommonest confusions")
    for confusion in report["confusions"][:_PRINTED_CONFUSION_COUNT]:
        print_line(f"  {confusion['said']} heard as {confusion['heard']}: {confusion['clips']}")
