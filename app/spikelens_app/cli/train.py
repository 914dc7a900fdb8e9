"""`spikelens train`: train a model on a directory of words."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from spikelens.extras import require_extra
from spikelens_app.cli.output import print_line, show_progress

DeviceOption = Annotated[
    str, typer.Option("--device", metavar="DEVICE", help="The torch device: cpu, cuda, cuda:1.")
]


def run_train(
    dataset_path: Annotated[
        Path, typer.Argument(metavar="DIRECTORY", help="Recordings by word, or SHD or SSC files.")
    ],
    output_path: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="The model to write; never overwritten.")
    ],
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME_OR_TOML", help="A shipped recipe, or a file.")
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="A model to fine-tune.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Replaces the recipe's seed.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Replaces the recipe's epochs.")] = None,
    device: DeviceOption = "cpu",
) -> None:
    """Train a model on a directory with a subdirectory per word."""
    require_extra("torch")
    from spikelens.training import train
    from spikelens.training.validation import format_score, sum_scores

    with show_phases() as on_progress:
        result = train(
            dataset_path,
            output_path,
            recipe,
            start_from,
            seed=seed,
            epochs=epochs,
            device=device,
            on_progress=on_progress,
        )
    print_line(f"Wrote {result.path}: {', '.join(result.model.labels)}")
    print_line(f"Held-out accuracy: {format_score(sum_scores(result.word_scores))}")
    width = max(map(len, result.word_scores), default=0)
    for word, score in result.word_scores.items():
        print_line(f"  {word:{width}}  {format_score(score)}")


@contextmanager
def show_phases() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that shows a progress bar for each phase, until that phase is complete."""
    bars: dict[str, Callable[[int, int], None]] = {}
    with ExitStack() as stack:

        def update_bar(phase: str, completed_count: int, total_count: int) -> None:
            if phase not in bars:
                bars[phase] = stack.enter_context(show_progress(phase))
            bars[phase](completed_count, total_count)
            if completed_count == total_count:
                bars.clear()
                stack.close()

        yield update_bar
