"""Options that several commands share."""

import math
from typing import Annotated

import typer


def validate_positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter(f"must be a number above 0, got {value:g}")
    return value


ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        envvar="SPIKELENS_MODEL",
        metavar="MODEL",
        help="A pretrained model's name, or a checkpoint file. Without it, the default model.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON lines.")]
MaxMegabytesOption = Annotated[
    float,
    typer.Option(
        "--max-megabytes",
        envvar="SPIKELENS_MAX_MEGABYTES",
        callback=validate_positive,
        help="The largest file that is accepted.",
    ),
]
MaxSecondsOption = Annotated[
    float,
    typer.Option(
        "--max-seconds",
        envvar="SPIKELENS_MAX_SECONDS",
        callback=validate_positive,
        help="The longest recording that is accepted.",
    ),
]
