"""Listing the files under a directory, and decoding them."""

import os
from pathlib import Path

from spikelens.arrays import FloatArray
from spikelens.errors import SpikeLensError
from spikelens.frontend.decoding import decode_audio
from spikelens.frontend.samples import Limits

_DATASET_LIMITS = Limits(megabytes=2000, seconds=4 * 3600)
_AUDIO_SUFFIXES = (
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .au .avi .caf .eac3 .flac .flv .m4a .mka .mkv .mov .mp2 "
    ".mp3 .mp4 .oga .ogg .opus .sph .w64 .wav .wave .weba .webm .wma .wv"
)
_METADATA_DIRECTORIES = ("__MACOSX", "@eaDir", "__pycache__", "$RECYCLE.BIN")


def list_files(directory: Path) -> list[Path]:
    """Return every file under `directory` that is not hidden, following symbolic links."""
    if not directory.is_dir():
        raise SpikeLensError(f"There is no directory {str(directory)!r}.")
    return _list_files(directory, ancestors=frozenset())


def list_entries(directory: Path) -> list[os.DirEntry[str]]:
    """Return the entries of `directory` by name, less hidden ones and operating systems' own."""
    try:
        with os.scandir(directory) as entries:
            visible_entries = [
                entry
                for entry in entries
                if not entry.name.startswith(".") and entry.name not in _METADATA_DIRECTORIES
            ]
    except OSError as error:
        raise SpikeLensError(f"Cannot read {str(directory)!r}: {error.strerror}.") from error
    return sorted(visible_entries, key=lambda entry: entry.name)


def list_audio_files(directory: Path) -> list[Path]:
    """Return the files under `directory` whose extension is that of an audio format."""
    return [path for path in list_files(directory) if has_audio_suffix(path)]


def has_audio_suffix(path: Path) -> bool:
    return path.suffix.lower() in _AUDIO_SUFFIXES.split()


def decode_dataset_file(path: Path) -> FloatArray:
    """Decode under limits far above an upload's, since a data set may have long recordings."""
    return decode_audio(path, _DATASET_LIMITS)


def _list_files(directory: Path, ancestors: frozenset[Path]) -> list[Path]:
    real_path = directory.resolve()
    if real_path in ancestors:  # A link to a directory that contains the link.
        return []
    paths = []
    for entry in list_entries(directory):
        if entry.is_dir():
            paths += _list_files(Path(entry.path), ancestors | {real_path})
        elif entry.is_file() or entry.is_symlink():  # A broken link is reported when it is read.
            paths.append(Path(entry.path))
    return paths
