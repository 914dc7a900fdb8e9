"""The `spikelens` command. Each subcommand is a module of this package."""

import gc
import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command line, and raise `SystemExit` with its status."""
    # One clip's matrices are small, so BLAS threads would only compete with the library's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The imports allocate many permanent objects. Scanning them for garbage slows the start.
    gc.disable()
    from spikelens_app.cli.application import run_application

    gc.freeze()
    gc.enable()
    run_application(list(sys.argv[1:] if argv is None else argv))
