"""Speech Commands' `validation_list.txt` and `testing_list.txt`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from spikelens.datasets.audio_files import has_audio_suffix, list_entries
from spikelens.datasets.layout import SPLITS_BY_NAME, LabelledFile, Split, get_word_key
from spikelens.datasets.report import Report
from spikelens.labels import normalize_word

PathKey = tuple[str, ...]
# Speech Commands' own lists have about 10,000 lines. Users often keep only some of its words.
_MIN_CORPUS_LINE_COUNT = 1000


def apply_split_lists(files: list[LabelledFile], report: Report) -> list[LabelledFile]:
    """Assign the split of each file that a list in `report.directory` names."""
    list_paths = _find_lists(report.directory)
    if not list_paths:
        return files
    files = list(files)
    indices_by_key: defaultdict[PathKey, list[int]] = defaultdict(list)
    for index, file in enumerate(files):
        indices_by_key[_build_key(file.path.relative_to(report.directory).parts)].append(index)
    for list_path, split in list_paths:
        for index in _match_lines(list_path, indices_by_key, report):
            file = files[index]
            if file.split not in (None, split):
                name = report.format_path(file.path)
                report.add_problem(f"{name!r} is assigned to both {file.split} and {split}.")
            files[index] = replace(file, split=split)
    return files


def _find_lists(directory: Path) -> list[tuple[Path, Split]]:
    lists = []
    for entry in list_entries(directory):
        # Windows hides extensions, so a list is often saved as "testing_list.txt.txt".
        match = re.fullmatch(r"(\w+) list( txt)*", normalize_word(entry.name))
        if match and match[1] in SPLITS_BY_NAME and entry.is_file():
            lists.append((Path(entry.path), SPLITS_BY_NAME[match[1]]))
    return lists


def _match_lines(
    list_path: Path, indices_by_key: dict[PathKey, list[int]], report: Report
) -> list[int]:
    lines = [line.strip() for line in list_path.read_text("utf-8-sig", "replace").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    word_keys = {key[0] for key in indices_by_key}
    matched_indices, unmatched_lines, matched_count = [], [], 0
    for line in lines:
        key = _build_key(PurePosixPath(line.strip("\"'").replace("\\", "/")).parts)
        # A line may start anywhere above the directory, so try its longest suffix first.
        suffixes = (key[start:] for start in range(len(key)))
        match = next((suffix for suffix in suffixes if suffix in indices_by_key), None)
        is_removed_word = len(key) == 2 and key[0] not in word_keys
        if match:
            matched_indices += indices_by_key[match]
            matched_count += 1
        elif not (is_removed_word and len(lines) >= _MIN_CORPUS_LINE_COUNT):
            unmatched_lines.append(line)
    if unmatched_lines or not matched_count:
        example = f", but not {unmatched_lines[0][:80]!r}" if unmatched_lines else ""
        report.add_problem(
            f"{list_path.name}: {matched_count} of {len(lines)} lines name a recording{example}. "
            "Write one WORD/FILE per line and save it as UTF-8, or remove the list."
        )
    return matched_indices


def _build_key(parts: Sequence[str]) -> PathKey:
    """Ignore the spelling of directories, and a file's case and audio extension."""
    if not parts:
        return ()
    name = Path(parts[-1])
    stem = name.stem if has_audio_suffix(name) else name.name
    return (*map(get_word_key, parts[:-1]), normalize("NFC", stem).casefold())
