"""File writes that never leave a partial file."""

import secrets
from pathlib import Path

from spikelens.errors import SpikeLensError


def write_atomically(path: Path, content: bytes, *, overwrite: bool = True) -> None:
    """Write `content` beside `path`, then rename it.

    Raises `FileExistsError` if `path` exists and `overwrite` is false, and `SpikeLensError` if
    the write fails.
    """
    temporary_path = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        try:
            temporary_path.write_bytes(content)
            if not overwrite:
                path.touch(exist_ok=False)  # Exclusive creation reserves the name.
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)
    except FileExistsError:
        raise
    except OSError as error:
        raise SpikeLensError(f"Cannot write {str(path)!r}: {error.strerror}.") from error
