"""Samples to segments: where words are found, and what their windows hold."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audio_helpers import (
    SAMPLE_RATE,
    concatenate_examples,
    generate_silence,
    generate_tone,
    generate_white_noise,
    load_example,
    trim_silence,
)
from spikelens.frontend.segmentation import Segmenter, find_segments

NAMES = ["yes", "three", "stop", "left", "go"]


def add_noise(samples, level=0.002):
    return samples + generate_white_noise(len(samples) / SAMPLE_RATE, level)


def join_with_pause(sounds, seconds):
    parts = [part for sound in sounds for part in (generate_silence(seconds), sound)]
    return np.concatenate([generate_silence(0.3), *parts, generate_silence(0.3)])


def list_keywords(model, samples):
    return [word.keyword for word in model.analyze(samples, sample_rate=SAMPLE_RATE).words]


WORDS = {name: trim_silence(load_example(name)) for name in NAMES}
SLOW_SPEECH = add_noise(concatenate_examples(*NAMES))
QUICK_SPEECH = add_noise(join_with_pause([*WORDS.values(), generate_tone(900, 0.2)], 0.15))


@settings(max_examples=15)
@given(st.lists(st.integers(0, len(SLOW_SPEECH) + len(QUICK_SPEECH)), max_size=60))
def test_chunk_boundaries_do_not_change_segments(boundaries):
    samples = np.concatenate([QUICK_SPEECH, SLOW_SPEECH])
    segmenter = Segmenter()
    chunks = np.split(samples, sorted(boundaries))
    segments = [segment for chunk in chunks for segment in segmenter.push(chunk)]
    for actual, expected in zip(segments + segmenter.finish(), find_segments(samples), strict=True):
        assert (actual.start, actual.end) == (expected.start, expected.end)
        assert np.array_equal(actual.window, expected.window)


def test_history_is_long_enough_for_one_hop_at_a_time():
    samples = add_noise(generate_white_noise(4, 0.1) * (np.arange(4 * SAMPLE_RATE) % 3200 < 1600))
    segmenter = Segmenter()
    segments = [segment for chunk in samples.reshape(-1, 160) for segment in segmenter.push(chunk)]
    windows = [segment.window for segment in segments + segmenter.finish()]
    assert np.array_equal(windows, [segment.window for segment in find_segments(samples)])


def test_burst_is_located_and_returned_within_600_ms():
    samples = generate_white_noise(3)
    samples[2 * SAMPLE_RATE : int(2.4 * SAMPLE_RATE)] += generate_white_noise(0.4, 0.2, seed=1)
    (segment,) = Segmenter().push(samples)
    assert (segment.start, segment.end) == pytest.approx((2, 2.4), abs=0.03)


@pytest.mark.parametrize("silent_seconds", [0, 3])
def test_leading_digital_silence_does_not_lower_the_noise_floor(model, silent_seconds):
    parts = [generate_silence(silent_seconds), generate_white_noise(1.5), SLOW_SPEECH]
    analysis = model.analyze(np.concatenate(parts), sample_rate=SAMPLE_RATE)
    assert [word.keyword for word in analysis.words] == NAMES
    assert analysis.words[0].start == pytest.approx(silent_seconds + 1.75, abs=0.15)


@pytest.mark.parametrize("pause_seconds", [0.12, 0.15, 0.2])
@pytest.mark.parametrize("noise_level", [0, 0.002])
def test_close_words_are_split(model, pause_seconds, noise_level):
    samples = add_noise(join_with_pause(WORDS.values(), pause_seconds), noise_level)
    assert list_keywords(model, samples) == NAMES


def test_window_excludes_the_neighbouring_word():
    samples = join_with_pause([WORDS["go"], 0.1 * WORDS["three"], WORDS["go"]], 0.15)
    _, quiet_word, _ = find_segments(samples)
    expected_peak = 0.1 * np.abs(WORDS["three"]).max()
    assert np.abs(quiet_word.window).max() == pytest.approx(expected_peak, rel=0.02)


@pytest.mark.parametrize("closure_seconds", [0.1, 0.2])
def test_final_consonant_stays_with_its_word(closure_seconds):
    release = np.diff(generate_white_noise(0.08, 0.03))
    samples = join_with_pause([WORDS["go"], release], closure_seconds)
    (segment,) = find_segments(add_noise(samples, 0.0005))
    assert segment.end == pytest.approx(len(samples) / SAMPLE_RATE - 0.3, abs=0.03)


def test_two_syllables_stay_together():
    syllable = WORDS["go"][1000:3400]
    assert len(find_segments(add_noise(join_with_pause([syllable, syllable], 0.12)))) == 1


@pytest.mark.parametrize("frequencies", [[440], [1000], [3000], [770, 1336]], ids=str)
@pytest.mark.parametrize("pause_seconds", [0.06, 0.2])
@pytest.mark.parametrize("word_gain", [1, 0.03])
def test_beep_does_not_change_the_window(model, frequencies, pause_seconds, word_gain):
    beep = sum(generate_tone(frequency, 0.2) for frequency in frequencies)
    word = WORDS["three"] * word_gain
    samples = add_noise(join_with_pause([beep, word, beep], pause_seconds), 1e-4)
    (segment,) = find_segments(samples)
    assert segment.start == pytest.approx(0.5 + 2 * pause_seconds, abs=0.04)
    assert np.abs(segment.window).max() == pytest.approx(np.abs(word).max(), rel=0.05)
    assert model.analyze_segment(segment).keyword == "three"


@pytest.mark.parametrize(
    ("frequency", "decay_seconds"),
    [(3000, 0.004), (70, 0.06), (500, 0.015)],
    ids=["click", "thump", "knock"],
)
@pytest.mark.parametrize("pause_seconds", [0.2, 0.8])
def test_impact_is_not_the_word(model, frequency, decay_seconds, pause_seconds):
    impact = generate_tone(frequency, pause_seconds)
    impact *= 2 * np.exp(-np.arange(len(impact)) / SAMPLE_RATE / decay_seconds)
    samples = add_noise(join_with_pause([impact, WORDS["left"] * 0.2], 0), 0.0005)
    assert model.analyze(samples, sample_rate=SAMPLE_RATE).keyword == "left"


def test_five_minute_recording(model):
    repeat_count = 300 * SAMPLE_RATE // len(SLOW_SPEECH)
    assert list_keywords(model, np.tile(SLOW_SPEECH, repeat_count)) == NAMES * repeat_count


def test_continuous_sound_gives_bounded_segments():
    pulses = generate_white_noise(30, 0.1, seed=1) * (np.arange(30 * SAMPLE_RATE) % 3200 < 1600)
    segments = find_segments(add_noise(pulses))
    assert len(segments) >= 18
    assert all(segment.end - segment.start < 1.7 and segment.window.any() for segment in segments)
