"""Choosing validation recordings for a directory that does not name any."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

_TARGET_FRACTION = 0.1
_MAX_FRACTION = 0.25  # Holding out whole speakers may cost this much of the data.
_MIN_SPEAKER_COUNT = 4


class Take(NamedTuple):
    """A recording. All of its clips go to one side of the split."""

    name: str
    word: str
    speaker: str
    clip_count: int


def choose_validation(takes: Sequence[Take]) -> set[str]:
    """Return the names of about a tenth of each word's `takes`, by speaker where possible."""
    chosen: list[Take] = []
    if len({take.speaker for take in takes}) >= _MIN_SPEAKER_COUNT:
        chosen = _choose_groups(takes, lambda take: take.speaker)
    if _count_clips(chosen).total() > _MAX_FRACTION * _count_clips(takes).total():
        chosen = []
    # Any word that no held-out speaker covers is split by recording.
    for word in _count_clips(takes).keys() - _count_clips(chosen).keys():
        word_takes = [take for take in takes if take.word == word]
        chosen += _choose_groups(word_takes, lambda take: take.name)
    return {take.name for take in chosen}


def _choose_groups(takes: Sequence[Take], get_group: Callable[[Take], str]) -> list[Take]:
    """Hold out whole groups, in a fixed pseudo-random order, but never most of any word."""
    groups = defaultdict(list)
    for take in takes:
        groups[get_group(take)].append(take)
    totals = _count_clips(takes)
    target_count = totals.total() * _TARGET_FRACTION
    # Groups that are small enough come first, then the others by increasing size.
    order = sorted(
        groups,
        key=lambda name: (
            max(_count_clips(groups[name]).total(), target_count),
            zlib.crc32(name.encode(errors="replace")),
        ),
    )
    chosen: list[Take] = []
    chosen_counts: Counter[str] = Counter()
    for name in order:
        counts = _count_clips(groups[name])
        is_nearer_target = chosen_counts.total() + counts.total() / 2 <= target_count
        leaves_half = all(chosen_counts[w] + n <= totals[w] / 2 for w, n in counts.items())
        if leaves_half and (is_nearer_target or not chosen):
            chosen += groups[name]
            chosen_counts += counts
    return chosen


def _count_clips(takes: Sequence[Take]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for take in takes:
        counts[take.word] += take.clip_count
    return counts
