"""The output path of a run, and the file beside it from which a killed run resumes."""

import io
import logging
import pickle
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from spikelens.checkpoint import Checkpoint, list_pretrained_models
from spikelens.errors import SpikeLensError
from spikelens.files import write_atomically

_logger = logging.getLogger(__name__)


@contextmanager
def reserve_output_path(path: Path, size_bytes: int) -> Iterator[None]:
    """Check that a run can write `size_bytes` at `path`, and keep other runs away from it."""
    name = str(path)
    if name in list_pretrained_models():
        raise SpikeLensError(f"{name!r} is a shipped model's name; use {name}.safetensors.")
    try:
        if path.is_dir():
            example = str(path / "model.safetensors")
            raise SpikeLensError(f"{name!r} is a directory; name a file, such as {example!r}.")
        if path.exists() and not _is_empty_file(path):
            raise SpikeLensError(f"{name!r} already exists; choose another output path.")
        path.parent.mkdir(parents=True, exist_ok=True)
        free_bytes = shutil.disk_usage(path.parent).free
        if free_bytes < size_bytes:
            raise SpikeLensError(
                f"Training needs {size_bytes / 1e6:.1f} MB beside {name!r}, but its disk has "
                f"{free_bytes / 1e6:.1f} MB free."
            )
        lock = FileLock(path.with_name(path.name + ".resume.lock"), blocking=False)
        lock.acquire()
    except Timeout as error:
        raise SpikeLensError(f"Another run is training {name!r}.") from error
    except OSError as error:
        raise SpikeLensError(f"Cannot write {name!r}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def write_without_overwriting(checkpoint: Checkpoint, path: Path) -> Path:
    """Write to `path`, or to a numbered name if a file has appeared there, and return the path."""
    if _is_empty_file(path):  # A placeholder, as from mktemp.
        path.unlink()
    candidate = path
    for number in count(2):
        try:
            checkpoint.write(candidate, overwrite=False)
            break
        except FileExistsError:
            _logger.warning("%s appeared during training, and is kept.", candidate)
            candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


class ResumeState:
    """The results of a run's finished phases, and the last epoch of its current phase."""

    def __init__(self, output_path: Path, identity: dict[str, str]) -> None:
        """`identity` maps each input of the run, by its name in messages, to a digest of it."""
        self.path = output_path.with_name(output_path.name + ".resume")
        self._contents: dict[str, Any] = {"identity": identity, "results": {}, "epoch": None}
        if self.path.exists():
            self._contents = self._read(identity)
            _logger.info("Resuming from %s.", self.path)

    def get_or_compute[Result](self, phase: str, compute: Callable[[], Result]) -> Result:
        results = self._contents["results"]
        if phase not in results:
            results[phase] = compute()
            self.save_epoch(None)
        return results[phase]

    def get_epoch(self) -> dict[str, Any] | None:
        return self._contents["epoch"]

    def save_epoch(self, epoch: dict[str, Any] | None) -> None:
        self._contents["epoch"] = epoch
        buffer = io.BytesIO()
        torch.save(self._contents, buffer)
        write_atomically(self.path, buffer.getvalue())

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self, identity: dict[str, str]) -> dict[str, Any]:
        advice = f"delete {str(self.path)!r} to start again, or choose another output path."
        errors = (
            pickle.UnpicklingError,
            RuntimeError,
            EOFError,
            OSError,
            LookupError,
            ValueError,
            TypeError,
        )
        try:
            contents = torch.load(io.BytesIO(self.path.read_bytes()), "cpu", weights_only=True)
            changed = [name for name in identity if contents["identity"][name] != identity[name]]
        except errors as error:
            raise SpikeLensError(
                f"The unfinished run's state is damaged or from another version; {advice}"
            ) from error
        if changed:
            raise SpikeLensError(
                f"The unfinished run differs from this one in its {' and '.join(changed)}; {advice}"
            )
        return contents
