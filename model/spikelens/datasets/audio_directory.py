"""The one reader of a directory of labelled recordings, for training, scoring and teaching."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spikelens.datasets.audio_files import decode_dataset_file, has_audio_suffix, list_files
from spikelens.datasets.clips import cut_clips
from spikelens.datasets.layout import BACKGROUND, LabelledFile, Split, scan_layout
from spikelens.datasets.report import Report
from spikelens.datasets.split_lists import apply_split_lists
from spikelens.datasets.validation_split import Take, choose_validation
from spikelens.errors import SpikeLensError
from spikelens.frontend.segmentation import Segment
from spikelens.labels import SILENCE, UNKNOWN
from spikelens.parallel import ProgressCallback, map_in_threads

type Converter[Data] = Callable[[str, list[Segment]], Data]  # Takes a clip's word and segments.
_logger = logging.getLogger(__name__)
_LISTED_WORD_COUNT = 40
_HELD_OUT_FIRST: list[Split | None] = ["testing", "validation", "training", None]


@dataclass(frozen=True, eq=False)
class Clip[Data]:
    path: Path
    word: str
    data: Data  # What the caller's `convert` made of its segments.


@dataclass(frozen=True)
class WordDirectory[Data]:
    training: list[Clip[Data]]
    validation: list[Clip[Data]]  # Empty if there are too few recordings to hold any out.
    background: list[Path]  # Long recordings of noise.
    description: str  # The clips by word and split, and what was skipped and why.


@dataclass(frozen=True)
class _DecodedFile[Data]:
    file: LabelledFile
    digest: bytes  # Of the samples, so that it is the same for a copy in another container.
    clips: list[Clip[Data]]


def read_directory[Data](
    directory: Path,
    convert: Converter[Data],
    vocabulary: Sequence[str] = (),
    *,
    split: bool = True,
    on_progress: ProgressCallback | None = None,
) -> WordDirectory[Data]:
    """Read the training and validation clips. Without `split`, none is held out for validation.

    Each file is decoded once, and only what `convert` returns is kept. Raises one
    `SpikeLensError` that lists every problem.
    """
    report = Report(directory)
    files, background = _scan_directory(directory, vocabulary, report)

    def convert_unless_testing(file: LabelledFile) -> Converter[Data] | None:
        return None if file.split == "testing" else convert

    decoded = _decode_files(files, convert_unless_testing, vocabulary, report, on_progress)
    decoded = _remove_duplicates(decoded, report)
    _report_unusable_words(files, decoded, vocabulary, report)
    report.raise_problems()

    testing_words = [item.file.word for item in decoded if item.file.split == "testing"]
    decoded = [item for item in decoded if item.file.split != "testing"]
    validation_names = _find_validation_names(decoded, report) if split else set()
    training: list[Clip[Data]] = []
    validation: list[Clip[Data]] = []
    for item in decoded:
        is_held_out = _get_take_name(item.file, report) in validation_names
        (validation if is_held_out else training).extend(item.clips)
    words_by_heading = {
        "training": [clip.word for clip in training],
        "validation": [clip.word for clip in validation],
        "testing": testing_words,
    }
    return WordDirectory(training, validation, background, _describe(words_by_heading, report))


def read_test_clips[Data](
    directory: Path,
    convert: Converter[Data],
    vocabulary: Sequence[str],
    on_progress: ProgressCallback | None = None,
) -> tuple[list[Clip[Data]], str]:
    """Return the clips of the test split, or all clips if there is none, and a description."""
    report = Report(directory)
    files, _ = _scan_directory(directory, vocabulary, report)
    testing_files = [file for file in files if file.split == "testing"]
    heading = "testing" if testing_files else "clips"
    decoded = _decode_files(
        testing_files or files, lambda _: convert, vocabulary, report, on_progress
    )
    clips = [clip for item in decoded for clip in item.clips]
    if not clips:
        report.add_problem("It has no recording to score.")
    report.raise_problems()
    return clips, _describe({heading: [clip.word for clip in clips]}, report)


def read_takes(paths: Sequence[Path], word: str) -> list[Clip[Segment]]:
    """Return every utterance of `word` in these files and directories."""
    report = Report(Path())
    file_paths = [
        file for path in paths for file in (list_files(path) if path.is_dir() else [path])
    ]
    files = [LabelledFile(path, word, speaker="", split=None) for path in file_paths]
    decoded = _decode_files(files, lambda _: lambda _, segments: segments[0], (), report, None)
    decoded = _remove_duplicates(decoded, report)
    report.raise_problems()
    for line in report.describe_skipped():
        _logger.info("%s", line)
    return [clip for item in decoded for clip in item.clips]


def _scan_directory(
    directory: Path, vocabulary: Sequence[str], report: Report
) -> tuple[list[LabelledFile], list[Path]]:
    files = apply_split_lists(scan_layout(directory, vocabulary, report), report)
    background = [f.path for f in files if f.word == BACKGROUND and has_audio_suffix(f.path)]
    return [file for file in files if file.word != BACKGROUND], background


def _decode_files[Data](
    files: list[LabelledFile],
    get_converter: Callable[[LabelledFile], Converter[Data] | None],
    vocabulary: Sequence[str],
    report: Report,
    on_progress: ProgressCallback | None,
) -> list[_DecodedFile[Data]]:
    def decode_file(file: LabelledFile) -> _DecodedFile[Data] | SpikeLensError | None:
        try:
            samples = decode_dataset_file(file.path)
            if file.word != SILENCE and samples.min() == samples.max():
                return None
            clips = []
            if convert := get_converter(file):
                is_keyword = not vocabulary or file.word in vocabulary
                for segments in cut_clips(samples, file.word, is_keyword=is_keyword):
                    clips.append(Clip(file.path, file.word, convert(file.word, segments)))
        except SpikeLensError as error:
            return SpikeLensError(str(error))  # A traceback would keep the samples alive.
        return _DecodedFile(file, hashlib.sha256(samples.tobytes()).digest(), clips)

    decoded = []
    for index, result in enumerate(map_in_threads(decode_file, files)):
        path = files[index].path
        if result is None:
            report.skip(path, "digital silence")
        elif isinstance(result, _DecodedFile):
            decoded.append(result)
        elif has_audio_suffix(path):
            report.add_problem(f"{report.format_path(path)!r}: {result}")
        else:
            report.skip(path, "not audio")
        if on_progress:
            on_progress(index + 1, len(files))
    return decoded


def _remove_duplicates[Data](
    decoded: list[_DecodedFile[Data]], report: Report
) -> list[_DecodedFile[Data]]:
    """Keep one copy of each recording, on the held-out side if any copy is there."""
    copies_by_digest = defaultdict(list)
    for item in decoded:
        copies_by_digest[item.digest].append(item)
    unique = []
    for copies in copies_by_digest.values():
        copies.sort(key=lambda item: _HELD_OUT_FIRST.index(item.file.split))
        if len({item.file.word for item in copies}) > 1:
            reason = "the same audio is labelled with two words"
        else:
            reason = "a copy of another recording"
            unique.append(copies.pop(0))
        for item in copies:
            report.skip(item.file.path, reason)
    return unique


def _report_unusable_words[Data](
    files: list[LabelledFile],
    decoded: list[_DecodedFile[Data]],
    vocabulary: Sequence[str],
    report: Report,
) -> None:
    # A directory with no audio file at all, such as "docs", is not a word.
    words = {file.word for file in files if has_audio_suffix(file.path)} - {UNKNOWN, SILENCE}
    for word in sorted(words - {item.file.word for item in decoded}):
        report.add_empty_word(word, is_required=not vocabulary or word in vocabulary)


def _find_validation_names[Data](decoded: list[_DecodedFile[Data]], report: Report) -> set[str]:
    names = {_get_take_name(i.file, report) for i in decoded if i.file.split == "validation"}
    if names:
        return names
    takes = [
        Take(_get_take_name(item.file, report), item.file.word, item.file.speaker, len(item.clips))
        for item in decoded
    ]
    return choose_validation(takes)


def _get_take_name(file: LabelledFile, report: Report) -> str:
    """Files that differ only in extension are one recording in two formats."""
    return report.format_path(file.path.with_suffix(""))


def _describe(words_by_heading: dict[str, list[str]], report: Report) -> str:
    counts_by_heading = {heading: Counter(words) for heading, words in words_by_heading.items()}
    totals = sum(counts_by_heading.values(), Counter[str]())
    listed_words = sorted(word for word, _ in totals.most_common(_LISTED_WORD_COUNT))
    rows = [("word", *counts_by_heading)]
    rows += [(word, *(str(c[word]) for c in counts_by_heading.values())) for word in listed_words]
    rows.append((f"all {len(totals)}", *(str(c.total()) for c in counts_by_heading.values())))
    lines = [f"{word:20}" + "".join(f"{cell:>12}" for cell in cells) for word, *cells in rows]
    return "\n".join([*lines, *report.describe_skipped()])
