"""Terminal output: escaping, log messages and progress bars."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def escape_control_characters(text: str) -> str:
    r"""Make a file name or label safe to print.

    >>> escape_control_characters("\x1b[2J.wav")
    '\\x1b[2J.wav'
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_line(text: str) -> None:
    print(escape_control_characters(text), flush=True)


def print_error(text: str) -> None:
    """Print to standard error. `text` may have several lines."""
    for line in text.split("\n"):
        print(escape_control_characters(line), file=sys.stderr, flush=True)


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_error(self.format(record))


def configure_logging() -> None:
    """Send the library's messages to standard error."""
    logger = logging.getLogger("spikelens")
    logger.handlers = [_StandardErrorHandler()]
    logger.setLevel(logging.INFO)


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that takes the completed count and the total. Only a terminal shows it."""
    from tqdm import tqdm

    with tqdm(desc=description, leave=False, disable=None) as bar:

        def update_bar(completed_count: int, total_count: int) -> None:
            bar.total = total_count
            bar.update(completed_count - bar.n)

        yield update_bar
