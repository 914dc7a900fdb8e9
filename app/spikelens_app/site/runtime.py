"""Pyodide and the wheels that the views need, from npm and PyPI."""

import logging
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spikelens import SpikeLensError

_PYODIDE_VERSION = "314.0.8"
_PYODIDE_PYTHON_VERSION = "3.14"
_PYODIDE_PLATFORM = "pyemscripten_2026_0_wasm32"
_WHEEL_VERSIONS = {
    "annotated_types": "0.9.0",
    "numpy": "2.6.0",
    "pydantic": "2.14.4",
    "pydantic_core": "2.50.5",
    "segno": "1.6.6",
    "typing_extensions": "4.16.0",
    "typing_inspection": "0.4.5",
}

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    pyodide_path: Path  # npm's tarball
    wheel_paths: tuple[Path, ...]

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Find the runtime's files in `directory`, after downloading any that it lacks."""
        directory.mkdir(parents=True, exist_ok=True)
        pyodide_path = directory / f"pyodide-{_PYODIDE_VERSION}.tgz"
        if not pyodide_path.is_file():
            npm = shutil.which("npm") or "npm"  # On Windows it is npm.cmd.
            _download([npm, "pack", f"pyodide@{_PYODIDE_VERSION}"], directory)
        missing_names = [name for name in _WHEEL_VERSIONS if not _find_wheels(directory, name)]
        if missing_names:
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
            pip += [
                f"--platform={_PYODIDE_PLATFORM}",
                f"--python-version={_PYODIDE_PYTHON_VERSION}",
            ]
            requirements = [f"{name}=={_WHEEL_VERSIONS[name]}" for name in missing_names]
            _download(pip + requirements, directory)
        return cls(pyodide_path, tuple(_find_wheels(directory, n)[0] for n in _WHEEL_VERSIONS))


def _find_wheels(directory: Path, name: str) -> list[Path]:
    paths = directory.glob(f"{name}-{_WHEEL_VERSIONS[name]}-*.whl")
    return [path for path in paths if path.stem.endswith(("-any", _PYODIDE_PLATFORM))]


def _download(command: list[str], directory: Path) -> None:
    command_line = " ".join(command)
    _logger.info("Running %s", command_line)
    try:
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SpikeLensError(
            f"A download failed. Run `{command_line}` on a machine that can, and name the "
            "directory that holds its files with --runtime."
        ) from error
