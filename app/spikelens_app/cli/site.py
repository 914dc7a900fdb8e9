"""`spikelens site`: write the demo as static files."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from spikelens_app.cli.options import ModelOption
from spikelens_app.cli.output import escape_control_characters


def run_site(
    output_directory: Annotated[Path, typer.Argument(metavar="DIRECTORY", file_okay=False)],
    model: ModelOption = None,
    runtime_directory: Annotated[
        Path | None,
        typer.Option(
            "--runtime",
            metavar="DIRECTORY",
            file_okay=False,
            help="Where Pyodide and the wheels are kept. Missing ones are downloaded into it.",
        ),
    ] = None,
) -> None:
    """Write the whole demo as static files, for any web host."""
    from spikelens_app.site.builder import build_site, validate_output_directory
    from spikelens_app.site.runtime import Runtime

    validate_output_directory(output_directory)
    with tempfile.TemporaryDirectory() as download_directory:
        runtime = Runtime.from_directory(runtime_directory or Path(download_directory))
        build_site(output_directory, model, runtime)
    print(escape_control_characters(f"Wrote the site to {output_directory}"))
