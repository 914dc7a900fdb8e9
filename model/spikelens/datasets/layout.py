"""Inferring each file's word, speaker and split from the names in a directory."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from spikelens.datasets.audio_files import has_audio_suffix, list_entries, list_files
from spikelens.datasets.report import Report
from spikelens.errors import SpikeLensError
from spikelens.labels import SILENCE, UNKNOWN, normalize_word

Split = Literal["training", "validation", "testing"]
BACKGROUND = "background noise"  # Long recordings to mix with the words.
SPLITS_BY_NAME: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "training"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval"), "testing"),
}
_SPECIAL_LABELS = {
    **dict.fromkeys(("unknown", "unknown words", "other", "others", "other words"), UNKNOWN),
    **dict.fromkeys(("silence", "noise", "background"), SILENCE),
    BACKGROUND: BACKGROUND,
}


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    word: str
    speaker: str  # Empty if the names do not show one.
    split: Split | None  # None unless a directory or a list assigns it.
    is_nested: bool = False  # Whether it lies in a subdirectory of its word's directory.


def get_word_key(name: str, vocabulary_keys: Collection[str] = ()) -> str:
    """Return `normalize_word(name)`, with other tools' names for the special classes unified.

    >>> get_word_key("_unknown"), get_word_key("Noise"), get_word_key("Noise", ["noise"])
    ('unknown', 'silence', 'noise')
    """
    key = normalize_word(name) or name
    return key if key in vocabulary_keys else _SPECIAL_LABELS.get(key, key)


def scan_layout(directory: Path, vocabulary: Sequence[str], report: Report) -> list[LabelledFile]:
    """Label the files under `directory`. Words in `vocabulary` keep its spelling."""
    paths = list_files(directory)
    parts_by_path = {path: path.relative_to(directory).parts for path in paths}
    audio_parts = [parts for path, parts in parts_by_path.items() if has_audio_suffix(path)]
    split_names = _find_split_directories(audio_parts, report)

    files = []
    for path, parts in parts_by_path.items():
        if file := _parse_path(path, parts, split_names):
            files.append(file)
        elif has_audio_suffix(path):
            report.skip(path, "not in a word's directory")
    if not files:
        raise SpikeLensError(f"{str(directory)!r} needs a subdirectory of recordings per word.")

    vocabulary_keys = {normalize_word(word) for word in vocabulary}
    keys_by_name = {file.word: get_word_key(file.word, vocabulary_keys) for file in files}
    _reject_nested_layout(directory, files, keys_by_name, vocabulary_keys)
    _report_empty_directories(directory, split_names, vocabulary_keys, keys_by_name, report)
    labels_by_key = _choose_labels(files, keys_by_name, vocabulary, report)
    return [replace(file, word=labels_by_key[keys_by_name[file.word]]) for file in files]


def parse_speaker(stem: str, word: str) -> str:
    """Return the speaker in a name like `ann_nohash_0`, `ann__x`, `7_ann_0` or `yes-ann-2`."""
    prefix, *rest = re.split("_nohash_|__", stem)
    if rest:
        return prefix
    word_tokens = normalize_word(word).split()
    tokens = re.split(r"[-_ .()]+", stem.casefold())
    return "_".join(
        token for token in tokens if token.rstrip("0123456789") not in ("", *word_tokens)
    )


def _find_split_directories(audio_parts: list[tuple[str, ...]], report: Report) -> set[str]:
    """Return the top-level names that are splits. "test" and "train" can be words too."""
    top_names = {parts[0] for parts in audio_parts if len(parts) > 1}
    candidates = {name for name in top_names if normalize_word(name) in SPLITS_BY_NAME}
    word_names = {name for name in top_names - candidates if get_word_key(name) != BACKGROUND}
    if not word_names:
        # Edge Impulse exports "training/yes.1a2b.wav", with no directory for the word.
        has_words = all(
            len(parts) > 2 or parts[1].count(".") > 1
            for parts in audio_parts
            if parts[0] in candidates
        )
        if not has_words:
            report.add_problem("Each split's directory needs a subdirectory per word.")
        return candidates
    flat_names = {parts[0] for parts in audio_parts if len(parts) == 2}
    if nested_candidates := candidates - flat_names:
        report.add_problem(
            f"{min(nested_candidates)!r} looks like a split, but {min(word_names)!r} beside it "
            "does not; put every word inside a split's directory, or none."
        )
    return nested_candidates


def _parse_path(path: Path, parts: tuple[str, ...], split_names: set[str]) -> LabelledFile | None:
    *directories, name = parts
    split = None
    if directories and directories[0] in split_names:
        split = SPLITS_BY_NAME[normalize_word(directories.pop(0))]
        if not directories and has_audio_suffix(path):
            return LabelledFile(path, name.partition(".")[0], "", split)
    if not directories:
        return None
    word, *subdirectories = directories
    if subdirectories and not split and normalize_word(subdirectories[0]) in SPLITS_BY_NAME:
        split = SPLITS_BY_NAME[normalize_word(subdirectories.pop(0))]
    speaker = subdirectories[0] if subdirectories else parse_speaker(path.stem, word)
    return LabelledFile(path, word, speaker, split, is_nested=bool(subdirectories))


def _reject_nested_layout(
    directory: Path,
    files: list[LabelledFile],
    keys_by_name: dict[str, str],
    vocabulary_keys: set[str],
) -> None:
    """Refuse a/b/clip.wav unless it is clear that `a` is the word, and not a speaker or a set."""
    audio_files = [file for file in files if has_audio_suffix(file.path)]
    names = {f.word for f in audio_files if keys_by_name[f.word] not in _SPECIAL_LABELS.values()}
    if any(keys_by_name[name] in vocabulary_keys for name in names):
        return
    nested_names = names - {file.word for file in audio_files if not file.is_nested}
    if nested_names and len(nested_names) >= len(names) / 2:
        example = next(file for file in audio_files if file.word in nested_names)
        example_name = example.path.relative_to(directory).as_posix()
        raise SpikeLensError(
            f"It is unclear which directory names the word in {example_name!r}. "
            "Give the directory that holds one subdirectory of recordings per word or, to train "
            "on WORD/SPEAKER/FILE, list the words in a recipe."
        )


def _report_empty_directories(
    directory: Path,
    split_names: set[str],
    vocabulary_keys: set[str],
    keys_by_name: dict[str, str],
    report: Report,
) -> None:
    used_keys = set(keys_by_name.values())
    for parent in [directory / name for name in sorted(split_names)] or [directory]:
        for entry in list_entries(parent):
            key = get_word_key(entry.name, vocabulary_keys)
            if entry.is_symlink() and not Path(entry.path).exists():
                report.add_problem(f"{entry.path!r} is a broken link.")
            elif entry.is_dir() and key not in used_keys:
                report.add_empty_word(entry.name, is_required=key not in _SPECIAL_LABELS.values())


def _choose_labels(
    files: list[LabelledFile],
    keys_by_name: dict[str, str],
    vocabulary: Sequence[str],
    report: Report,
) -> dict[str, str]:
    """Spell each word as `vocabulary` does, or else as most of its files do."""
    labels_by_key = {label: label for label in _SPECIAL_LABELS.values()}
    labels_by_key |= {normalize_word(word): word for word in vocabulary}
    file_counts = Counter(file.word for file in files)
    for name in sorted(file_counts, key=lambda name: (-file_counts[name], not name.islower())):
        label = unicodedata.normalize("NFC", name.strip())
        if not label.isprintable():
            report.add_problem(f"The name {name!r} is not printable UTF-8 text; rename it.")
        labels_by_key.setdefault(keys_by_name[name], label)
    return labels_by_key
