"""Splits an utterance into words, where the pauses are too short to end the utterance.

Pause length alone cannot tell two words from one: the closure before the "t" of "left" is as
long as the pause between two quick words. So a pause is a boundary only between two vowels that
are further apart than the syllables of one word.
"""

from itertools import pairwise

import numpy as np

from spikelens.frontend.activity import DYNAMIC_RANGE, Frame
from spikelens.frontend.spectrum import view_windows

Frames = list[Frame]  # Active frames in order, not necessarily consecutive.

# A pause is a stretch whose power is this fraction of the peaks on both sides of it, or less.
_MAX_PAUSE_POWER = 0.01
_PEAK_RADIUS_FRAMES = 40
_MIN_PAUSE_FRAMES = 3
_LONG_PAUSE_FRAMES = 10  # Longer than the closure after a leading consonant, as in "stop".

# The distance between two vowels' centroids from which they belong to different words.
_MIN_DISTANCE_FRAMES = 48
_MIN_DISTANCE_ACROSS_LONG_PAUSE_FRAMES = 34

_MIN_WORD_ENERGY = 0.003  # As a fraction of the loudest word in the utterance.
_MIN_VOWEL_FRAMES = 8
_MIN_VOWEL_FRACTION = 0.25  # Of a frame's power, below 2 kHz.
_MIN_VOWEL_POWER = 0.03  # As a fraction of the peak between two pauses.


def split_words(utterance: Frames) -> list[Frames]:
    """Return the frames of each word, without its faint edges."""
    runs, pause_lengths = _split_at_pauses(utterance)
    min_peak = _get_peak(utterance) * DYNAMIC_RANGE
    vowels = [i for i, run in enumerate(runs) if _get_peak(run) > min_peak and _has_vowel(run)]
    first_runs = [0]
    if vowels and vowels[0] > 0:
        index = _select_boundary(pause_lengths, 0, vowels[0])
        # Only a fricative can precede its vowel by so long. Anything else is a knock.
        if pause_lengths[index] >= _LONG_PAUSE_FRAMES and not _is_fricative(runs[index - 1]):
            first_runs.append(index)
    for left, right in pairwise(vowels):
        index = _select_boundary(pause_lengths, left, right)
        is_long = pause_lengths[index] >= _LONG_PAUSE_FRAMES
        min_distance = _MIN_DISTANCE_ACROSS_LONG_PAUSE_FRAMES if is_long else _MIN_DISTANCE_FRAMES
        if compute_centroid(runs[right]) - compute_centroid(runs[left]) >= min_distance:
            first_runs.append(index)
    words = (runs[first:last] for first, last in pairwise([*first_runs, len(runs)]))
    return [_remove_faint_frames([frame for run in word for frame in run]) for word in words]


def split_continuous_speech(utterance: Frames) -> tuple[list[Frames], Frames]:
    """Return at least one word from an utterance that has not ended, and the remaining frames."""
    *words, last_word = split_words(utterance)
    remainder = [frame for frame in utterance if frame.position >= last_word[0].position]
    if len(remainder) < len(utterance):
        return words, remainder
    quietest = min(utterance[len(utterance) // 2 :], key=lambda frame: frame.power)
    split_index = utterance.index(quietest) + 1
    return [_remove_faint_frames(utterance[:split_index])], utterance[split_index:]


def select_words(candidates: list[Frames]) -> list[Frames]:
    """Drop the breaths, knocks and distant voices that were split from a word."""
    candidates = [word for word in candidates if _has_vowel(word)] or candidates
    energies = [sum(frame.power for frame in word) for word in candidates]
    min_energy = max(energies, default=0) * _MIN_WORD_ENERGY
    return [word for word, energy in zip(candidates, energies, strict=True) if energy >= min_energy]


def compute_centroid(frames: Frames) -> float:
    """The mean position, weighted by amplitude."""
    amplitudes = np.sqrt([frame.power for frame in frames])
    return float(amplitudes @ [frame.position for frame in frames] / amplitudes.sum())


def _split_at_pauses(utterance: Frames) -> tuple[list[Frames], list[int]]:
    """Return the runs between pauses, and the length of the pause before each run."""
    positions = np.array([frame.position for frame in utterance]) - utterance[0].position
    power = np.zeros(positions[-1] + 1)
    power[positions] = [frame.power for frame in utterance]
    padded = np.pad(power, _PEAK_RADIUS_FRAMES)
    peaks = view_windows(padded, _PEAK_RADIUS_FRAMES + 1).max(axis=1)
    envelope = np.minimum(peaks[: len(power)], peaks[_PEAK_RADIUS_FRAMES:])
    loud_positions = np.flatnonzero(power > envelope * _MAX_PAUSE_POWER)
    gap_lengths = np.diff(loud_positions) - 1
    is_pause = gap_lengths >= _MIN_PAUSE_FRAMES
    pause_centres = loud_positions[1:][is_pause] - (gap_lengths[is_pause] + 1) // 2
    bounds = [0, *np.searchsorted(positions, pause_centres), len(utterance)]
    runs = [utterance[first:last] for first, last in pairwise(bounds)]
    return runs, [0, *gap_lengths[is_pause].tolist()]


def _select_boundary(pause_lengths: list[int], left: int, right: int) -> int:
    """Return the run after `left`, up to `right`, that most probably starts a word.

    It follows the last long pause, because an earlier one is the closure of a final consonant.
    """
    candidates = range(right, left, -1)
    return max(candidates, key=lambda index: min(pause_lengths[index], _LONG_PAUSE_FRAMES + 2))


def _has_vowel(run: Frames) -> bool:
    min_power = _get_peak(run) * _MIN_VOWEL_POWER
    vowel_frame_count = sum(
        frame.vowel_power > max(frame.power * _MIN_VOWEL_FRACTION, min_power) for frame in run
    )
    return vowel_frame_count >= _MIN_VOWEL_FRAMES


def _is_fricative(run: Frames) -> bool:
    vowel_fraction = sum(frame.vowel_power for frame in run) / sum(frame.power for frame in run)
    return vowel_fraction < _MIN_VOWEL_FRACTION


def _remove_faint_frames(frames: Frames) -> Frames:
    """A breath is active until the word that follows it shows how faint it was."""
    min_power = _get_peak(frames) * DYNAMIC_RANGE
    return [frame for frame in frames if frame.power >= min_power]


def _get_peak(frames: Frames) -> float:
    return max(frame.power for frame in frames)
