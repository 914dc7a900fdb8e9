"""`spikelens teach`: add one word to a model, from a few recordings of it."""

import os
import random
from pathlib import Path
from typing import Annotated

import typer

import spikelens
from spikelens import Classifier, SpikeLensError
from spikelens.datasets.audio_directory import read_takes
from spikelens.datasets.audio_files import list_audio_files
from spikelens.inference.enrollment import TakeError, validate_word
from spikelens_app.cli.options import ModelOption
from spikelens_app.cli.output import print_line

_MIN_STATISTICS_CLIP_COUNT, _MAX_STATISTICS_CLIP_COUNT = 100, 3000


def run_teach(
    word: Annotated[str, typer.Argument(metavar="WORD")],
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Five takes, or their directory.")
    ],
    output_path: Annotated[Path, typer.Option("--out", metavar="FILE", help="The new model.")],
    model: ModelOption = None,
    statistics_directory: Annotated[
        Path | None,
        typer.Option(
            "--statistics",
            metavar="DIRECTORY",
            help="Recordings of varied words, for a model that has no statistics of speech.",
        ),
    ] = None,
) -> None:
    """Add one word to a model, from about five recordings of it."""
    exists_message = f"{str(output_path)!r} already exists; choose another --out."
    if os.path.lexists(output_path):
        raise SpikeLensError(exists_message)
    classifier = spikelens.load(model)
    classifier.require_audio()
    validate_word(word.strip(), classifier.labels)
    takes = read_takes(paths, word)
    if statistics_directory:
        classifier = _add_statistics(classifier, statistics_directory)
    try:
        taught = classifier.with_word(word, [take.data for take in takes])
    except TakeError as error:
        take = takes[error.take_index]
        location = f"{str(take.path)!r} at {take.data.start:.1f} s"
        raise SpikeLensError(f"{location}: {error}") from error

    output_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        taught.checkpoint.write(output_path, overwrite=False)
    except FileExistsError as error:
        raise SpikeLensError(exists_message) from error
    print_line(f"Wrote {output_path}: it knows {taught.labels[-1]!r}, from {len(takes)} takes.")


def _add_statistics(classifier: Classifier, directory: Path) -> Classifier:
    paths = list_audio_files(directory)
    if len(paths) < _MIN_STATISTICS_CLIP_COUNT:
        raise SpikeLensError(
            f"--statistics needs at least {_MIN_STATISTICS_CLIP_COUNT} recordings, "
            f"but {str(directory)!r} has {len(paths)}."
        )
    random.Random(0).shuffle(paths)
    return classifier.with_statistics(paths[:_MAX_STATISTICS_CLIP_COUNT])
