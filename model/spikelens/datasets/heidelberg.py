"""The Heidelberg spiking data sets, SHD and SSC: HDF5 files, plain or as `.h5.gz` or `.h5.zip`."""

import gzip
import logging
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from spikelens.errors import SpikeLensError
from spikelens.extras import require_extra
from spikelens.frontend.spectrum import STEP_MS

CHANNEL_COUNT, INPUT_SIZE = 700, 140  # Five neighbouring channels are summed into each input.
# Every clip has this length, which holds the longest of either data set. A score is a mean over
# steps, so a length that followed the file's longest clip would change every other clip's result.
STEP_COUNT = 140
_SUFFIXES = (".h5", ".h5.gz", ".h5.zip")  # In order of preference.
_MAX_SECONDS = 10  # A later spike shows that the times are in another unit.
_VALIDATION_FRACTION = 0.1

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SpikeTrains:
    labels: tuple[str, ...]
    counts: NDArray[np.uint8]  # (clips, STEP_COUNT, INPUT_SIZE)
    targets: NDArray[np.int64]  # Indices into `labels`.
    speakers: NDArray[Any] | None

    def select(self, mask: NDArray[np.bool_]) -> Self:
        speakers = None if self.speakers is None else self.speakers[mask]
        return type(self)(self.labels, self.counts[mask], self.targets[mask], speakers)


def find_spike_file(dataset_path: Path, split: str) -> Path | None:
    """Return `dataset_path` if it is a file, else its file of `split`: train, valid or test."""
    if dataset_path.is_file():
        return dataset_path
    paths = [
        path
        for suffix in _SUFFIXES
        for path in sorted(dataset_path.glob(f"[!.]*{suffix}", case_sensitive=False))
        if path.name.lower().endswith(split + suffix)
    ]
    stems = {path.name.lower().partition(".h5")[0] for path in paths}
    if len(stems) > 1:
        raise SpikeLensError(
            f"{str(dataset_path)!r} has {split} files of several data sets "
            f"({', '.join(sorted(stems))}); keep one data set in a directory."
        )
    return paths[0] if paths else None


def read_test_clips(dataset_path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield the label and the counts, (steps, inputs), of each clip of the test file."""
    path = find_spike_file(dataset_path, "test")
    if path is None:
        raise SpikeLensError(f"{str(dataset_path)!r} has no *_test.h5 file of spike trains.")
    trains = read_spike_trains(path)
    for target, counts in zip(trains.targets, trains.counts, strict=True):
        yield trains.labels[target], counts.astype(np.float32)


def read_training_splits(dataset_path: Path) -> tuple[SpikeTrains, SpikeTrains]:
    """Return training and validation clips. The test file is never read.

    SHD has no validation file, so whole speakers are held out of its training file.
    """
    path = find_spike_file(dataset_path, "train")
    if path is None:
        raise SpikeLensError(f"{str(dataset_path)!r} has no *_train.h5 file of spike trains.")
    if "_test.h5" in path.name.lower():
        raise SpikeLensError(f"{path.name!r} is a test file; train on the *_train.h5 file.")
    training = read_spike_trains(path)
    validation_path = find_spike_file(dataset_path, "valid") if dataset_path.is_dir() else None
    if validation_path is None:
        validation_mask = _select_validation_clips(training)
        return training.select(~validation_mask), training.select(validation_mask)
    validation = read_spike_trains(validation_path)
    if validation.labels != training.labels:
        raise SpikeLensError(f"{validation_path.name!r} and {path.name!r} have different labels.")
    return training, validation


def read_spike_trains(path: Path) -> SpikeTrains:
    require_extra("torch")
    import h5py

    errors = (OSError, EOFError, KeyError, ValueError, TypeError, zipfile.BadZipFile, zlib.error)
    try:
        with _open_uncompressed(path) as stream, h5py.File(stream, "r") as file:
            labels = tuple(file["extra/keys"].asstr()[:])
            targets = file["labels"][:].astype(np.int64)
            if not len(targets) or targets.min() < 0 or targets.max() >= len(labels):
                raise ValueError("every clip needs a label that has a name in extra/keys")
            speakers = file["extra/speaker"][:] if "extra/speaker" in file else None
            if speakers is not None and speakers.shape != targets.shape:
                raise ValueError("extra/speaker must have one entry for each clip")
            counts = _bin_spikes(file["spikes/times"], file["spikes/units"], len(targets))
    except errors as error:
        raise SpikeLensError(f"{path.name!r} is not an SHD or SSC file ({error}).") from error
    return SpikeTrains(labels, counts, targets, speakers)


@contextmanager
def _open_uncompressed(path: Path) -> Iterator[IO[bytes]]:
    """HDF5 seeks often, which is slow in a compressed stream, so that is copied to disk first."""
    suffix = path.suffix.lower()
    if suffix not in (".gz", ".zip"):
        with path.open("rb") as file:
            yield file
        return
    with TemporaryFile() as copy:
        with gzip.open(path) if suffix == ".gz" else _open_zip_member(path) as stream:
            shutil.copyfileobj(stream, copy)
        yield copy


def _open_zip_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if Path(name).match("[!.]*.h5")]
        if len(names) != 1:
            raise ValueError(f"the archive must hold one .h5 file, and holds {len(names)}")
        return archive.open(names[0])


def _bin_spikes(times: Any, units: Any, clip_count: int) -> NDArray[np.uint8]:
    shape = (STEP_COUNT, INPUT_SIZE)
    counts = np.zeros((clip_count, *shape), np.uint8)
    truncated_count = 0
    for clip, seconds, channels in zip(counts, times, units, strict=True):
        if not ((seconds >= 0) & (seconds <= _MAX_SECONDS)).all():
            raise ValueError(f"spikes/times must be seconds, from 0 to {_MAX_SECONDS}")
        if not ((channels >= 0) & (channels < CHANNEL_COUNT)).all():
            raise ValueError(f"spikes/units must be from 0 to {CHANNEL_COUNT - 1}")
        if len(seconds) != len(channels):
            raise ValueError("a clip's spikes/times and spikes/units differ in length")
        steps = (seconds.astype(np.float64) * 1000 / STEP_MS).astype(int)
        inputs = channels.astype(int) // (CHANNEL_COUNT // INPUT_SIZE)
        in_range = steps < STEP_COUNT
        truncated_count += not in_range.all()
        cells = np.ravel_multi_index((steps[in_range], inputs[in_range]), shape)
        clip[:] = np.bincount(cells, minlength=clip.size).clip(max=255).reshape(shape)
    if truncated_count:
        limit_seconds = STEP_COUNT * STEP_MS / 1000
        _logger.warning("Clips cut short at %.1f s: %d.", limit_seconds, truncated_count)
    return counts


def _select_validation_clips(trains: SpikeTrains) -> NDArray[np.bool_]:
    """Select whole speakers, as close to a tenth of the clips as they come."""
    clip_count = len(trains.targets)
    if trains.speakers is None or len(np.unique(trains.speakers)) < 2:
        _logger.warning("extra/speaker names fewer than 2 speakers, so validation shares them.")
        return np.random.default_rng(0).permutation(clip_count) < clip_count * _VALIDATION_FRACTION
    speakers, sizes = np.unique(trains.speakers, return_counts=True)
    smallest_first = sizes.argsort(kind="stable")
    totals = sizes[smallest_first].cumsum()[:-1]
    speaker_count = np.abs(totals - clip_count * _VALIDATION_FRACTION).argmin() + 1
    return np.isin(trains.speakers, speakers[smallest_first[:speaker_count]])
