"""The Typer application: the list of commands, and the reporting of errors."""

import io
import sys
from typing import Annotated

import typer

import spikelens
from spikelens_app.cli import (
    bench,
    classify,
    evaluate,
    listen,
    models,
    serve,
    site,
    study,
    teach,
    train,
)
from spikelens_app.cli.output import configure_logging, print_error

application = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
application.command("serve")(serve.run_serve)
application.command("classify")(classify.run_classify)
application.command("listen")(listen.run_listen)
application.command("teach")(teach.run_teach)
application.command("train")(train.run_train)
application.command("evaluate")(evaluate.run_evaluate)
application.command("study")(study.run_study)
application.command("site")(site.run_site)
application.command("models")(models.run_models)
application.command("bench")(bench.run_bench)


def _print_version(requested: bool) -> None:
    if requested:
        print(spikelens.__version__)
        raise typer.Exit


@application.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Say a word, and watch a spiking network recognise it. The default command is serve."""


def run_application(arguments: list[str]) -> None:
    has_command = arguments and not arguments[0].startswith("-")
    if not has_command and arguments[:1] not in (["--help"], ["-h"], ["--version"]):
        arguments = ["serve", *arguments]
    # A redirected stream's encoding may lack "µ" or the letters of a file name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    configure_logging()
    try:
        application(arguments, prog_name="spikelens", help_option_names=["-h", "--help"])
    except (spikelens.SpikeLensError, OSError) as error:
        print_error(f"spikelens: {error}")
        sys.exit(1)
