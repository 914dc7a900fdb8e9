"""`spikelens classify`: name the words in audio files."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import spikelens
from spikelens.frontend.samples import DEFAULT_LIMITS
from spikelens.parallel import map_in_threads
from spikelens_app.classification import classify_file
from spikelens_app.cli.options import JsonOption, MaxMegabytesOption, MaxSecondsOption, ModelOption
from spikelens_app.cli.output import escape_control_characters, print_error, print_line

_SMALL_JOB_FILE_COUNT, _SMALL_JOB_FILE_BYTES = 8, 500_000


def run_classify(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    model: ModelOption = None,
    max_megabytes: MaxMegabytesOption = DEFAULT_LIMITS.megabytes,
    max_seconds: MaxSecondsOption = DEFAULT_LIMITS.seconds,
    as_json: JsonOption = False,
) -> None:
    """Name the words in audio files."""
    classifier = spikelens.load(model)
    classifier.require_audio()
    if _is_small_job(files):
        classifier = classifier.without_compilation()
    limits = spikelens.Limits(max_megabytes, max_seconds)
    has_failed = False
    for result in map_in_threads(lambda file: classify_file(classifier, file, file, limits), files):
        has_failed |= "error" in result
        if as_json:
            print(json.dumps(result), flush=True)
        elif "error" in result:
            print_error(f"{escape_control_characters(result['file'])}: {result['error']}")
        else:
            _print_result(result)
    if has_failed:
        raise typer.Exit(1)


def _is_small_job(files: list[str]) -> bool:
    """Return whether `files` would be classified before numba had finished loading."""
    return len(files) <= _SMALL_JOB_FILE_COUNT and all(
        path.is_file() and path.stat().st_size <= _SMALL_JOB_FILE_BYTES for path in map(Path, files)
    )


def _print_result(result: dict[str, Any]) -> None:
    near_miss = f", nearly {result['near_miss']}" if "near_miss" in result else ""
    print_line(f"{result['file']}: {_format_word(result)}{near_miss}, {result['energy_uj']:.2f} µJ")
    if len(result["words"]) > 1:
        for word in result["words"]:
            print_line(f"  {word['start']:6.2f} to {word['end']:6.2f} s  {_format_word(word)}")
    if "hint" in result:
        print_line(f"  {result['hint']}")


def _format_word(word: dict[str, Any]) -> str:
    return f"{word['keyword']} ({word['confidence']:.0%})"
