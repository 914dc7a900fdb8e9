"""`spikelens serve`: run the demo."""

import os
from typing import Annotated

import typer

from spikelens.frontend.samples import DEFAULT_LIMITS, Limits
from spikelens_app.cli.options import (
    MaxMegabytesOption,
    MaxSecondsOption,
    ModelOption,
    validate_positive,
)


def run_serve(
    model: ModelOption = None,
    host: Annotated[
        str, typer.Option(envvar="SPIKELENS_HOST", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="SPIKELENS_PORT", min=0, max=65535, help="The port to listen on.")
    ] = 7860,
    root_path: Annotated[
        str, typer.Option(envvar="SPIKELENS_ROOT_PATH", help="The sub-path behind a proxy.")
    ] = "",
    max_megabytes: MaxMegabytesOption = DEFAULT_LIMITS.megabytes,
    max_seconds: MaxSecondsOption = DEFAULT_LIMITS.seconds,
    memory_megabytes: Annotated[
        float,
        typer.Option(
            envvar="SPIKELENS_MEMORY_MEGABYTES",
            callback=validate_positive,
            help="The limit on all uploads in progress together.",
        ),
    ] = 400,
) -> None:
    """Run the demo (the default command)."""
    from spikelens_app.server.runner import run_server
    from spikelens_app.server.settings import ServerSettings, normalize_root_path

    settings = ServerSettings(
        model=model,
        limits=Limits(max_megabytes, max_seconds),
        root_path=normalize_root_path(root_path),
        memory_megabytes=memory_megabytes,
        # It has no option, since other users of the machine can read a command line.
        password=os.getenv("SPIKELENS_PASSWORD", ""),
    )
    run_server(settings, host, port)
