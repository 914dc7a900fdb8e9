"""The reader of directories of words, on the layouts that people and other tools make."""

import os
import shutil
from collections import Counter
from itertools import count

import numpy as np
import pytest

from audio_helpers import (
    SAMPLE_RATE,
    concatenate_examples,
    encode_audio,
    generate_silence,
    generate_white_noise,
    load_example,
)
from spikelens import SpikeLensError
from spikelens.datasets.audio_directory import read_directory, read_test_clips
from spikelens.datasets.layout import parse_speaker
from spikelens.datasets.validation_split import Take, choose_validation

seeds = count()


def write_clips(directory, *names, samples=None):
    """Each file gets its own noise, so that none is a copy of another."""
    samples = load_example("yes") if samples is None else samples
    for name in names:
        noise = generate_white_noise(len(samples) / SAMPLE_RATE, 0.0005, seed=next(seeds))
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(encode_audio(samples + noise))


def read_words(directory, vocabulary=(), **options):
    return read_directory(directory, lambda _, segments: segments[0], vocabulary, **options)


def count_words(clips):
    return dict(Counter(clip.word for clip in clips))


def list_test_names(directory, vocabulary=("yes", "no")):
    clips, _ = read_test_clips(directory, lambda *_: None, vocabulary)
    return sorted(clip.path.relative_to(directory).as_posix() for clip in clips)


def test_symbolic_links_are_followed_but_not_in_cycles(tmp_path):
    write_clips(tmp_path, "words/six/a.wav", "elsewhere/a.wav")
    (tmp_path / "words/seven").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "words/six/parent").symlink_to(tmp_path / "words")
    assert count_words(read_words(tmp_path / "words").training) == {"seven": 1, "six": 1}
    (tmp_path / "words/eight").symlink_to(tmp_path / "missing")
    with pytest.raises(SpikeLensError, match=r"eight' is a broken link"):
        read_words(tmp_path / "words")


@pytest.mark.parametrize(
    "pattern",
    ["{split}/{word}/{index}.wav", "{word}/{split}/{index}.wav", "{split}/{word}.x{index}.wav"],
)
@pytest.mark.parametrize(
    "splits", [("training", "validation", "testing"), ("Train", "dev", "TEST")]
)
def test_splits_as_directories(tmp_path, pattern, splits):
    for split, clip_count in zip(splits, (3, 2, 1), strict=True):
        for word in ("six", "nine"):
            names = [pattern.format(split=split, word=word, index=i) for i in range(clip_count)]
            write_clips(tmp_path, *names)
    words = read_words(tmp_path)
    assert count_words(words.training) == {"six": 3, "nine": 3}
    assert count_words(words.validation) == {"six": 2, "nine": 2}
    assert words.description.splitlines()[1].split() == ["nine", "3", "2", "1"]
    assert len(list_test_names(tmp_path, ["six"])) == 2


def test_test_and_train_can_be_words(tmp_path):
    write_clips(tmp_path, "test/a.wav", "train/a.wav", "bus/a.wav")
    assert count_words(read_words(tmp_path).training) == {"bus": 1, "test": 1, "train": 1}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["ann/six/1.wav", "ann/nine/1.wav", "bo/six/1.wav"], "unclear which directory"),
        (["words/yes/1.wav", "words/no/1.wav"], "unclear which directory"),
        (["train/yes/1.wav", "no/1.wav"], "looks like a split"),
        (["train/1.wav", "test/1.wav"], "subdirectory per word"),
        (["yes_1.wav", "no_1.wav"], "subdirectory of recordings per word"),
    ],
)
def test_ambiguous_layout_is_refused(tmp_path, names, message):
    write_clips(tmp_path, *names)
    with pytest.raises(SpikeLensError, match=message):
        read_words(tmp_path)
    with pytest.raises(SpikeLensError, match=message):
        list_test_names(tmp_path)


def test_vocabulary_resolves_speaker_subdirectories(tmp_path):
    write_clips(tmp_path, "six/ann/1.wav", "six/bo/1.wav", "nine/ann/1.wav")
    words = read_words(tmp_path, ["six", "nine"], split=False)
    assert count_words(words.training) == {"six": 2, "nine": 1}


def test_spellings_of_one_word_are_one_class(tmp_path):
    directories = ["Six", "six", "6", "caf\u00e9", "Cafe\u0301 ", "_unknown", "Other", "Noise"]
    write_clips(tmp_path, *(f"{name}/a.wav" for name in directories), "Background Noise/a.wav")
    words = read_words(tmp_path, ["SIX"], split=False)
    assert count_words(words.training) == {"SIX": 3, "caf\u00e9": 2, "unknown": 2, "silence": 1}
    assert words.background == [tmp_path / "Background Noise/a.wav"]


@pytest.mark.parametrize(
    "content",
    [
        b"yes/a.wav\nno/a.wav\n",
        b"\xef\xbb\xbfyes\\a.wav\r\n\r\nno\\a.wav \r\n",
        b"./words/yes/a.wav\nC:\\data\\words\\No\\A.WAV",
        b'# held out\n"yes/a.flac"\nno/a\n',
    ],
)
def test_split_list_spellings(tmp_path, content):
    write_clips(tmp_path, "yes/a.wav", "yes/b.wav", "no/a.wav", "no/b.wav")
    (tmp_path / "testing_list.txt").write_bytes(content)
    assert list_test_names(tmp_path) == ["no/a.wav", "yes/a.wav"]
    assert {clip.path.name for clip in read_words(tmp_path).training} == {"b.wav"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "0 of 0 lines"),
        (b"yes/a.wav\nyes/z.wav\nup/a.wav\n", r"1 of 3 lines name a recording, but not 'yes/z"),
        ("yes/a.wav".encode("utf-16"), "0 of 1 lines.*UTF-8"),
    ],
)
def test_split_list_that_does_not_match_is_refused(tmp_path, content, message):
    write_clips(tmp_path, "yes/a.wav", "yes/b.wav")
    (tmp_path / "testing_list.txt").write_bytes(content)
    for read in (read_words, list_test_names):
        with pytest.raises(SpikeLensError, match=message):
            read(tmp_path)


def test_corpus_list_may_name_removed_words(tmp_path):
    write_clips(tmp_path, "yes/a.wav", "yes/b.wav")
    lines = ["yes/a.wav", *(f"bed/{index}.wav" for index in range(1000))]
    (tmp_path / "testing_list.txt").write_text("\n".join(lines))
    assert list_test_names(tmp_path) == ["yes/a.wav"]


def test_each_repetition_is_a_clip_and_beeps_are_not(tmp_path):
    beep = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(3200) / SAMPLE_RATE)
    take = np.concatenate([beep, generate_silence(0.6), concatenate_examples(*["yes"] * 20), beep])
    write_clips(tmp_path, "yes/take.wav", samples=take)
    write_clips(tmp_path, "no/twice.wav", samples=concatenate_examples("no", "no"))
    words = read_words(tmp_path)
    assert count_words(words.training) == {"yes": 20, "no": 2}
    assert words.validation == []  # One recording is never on both sides.
    assert min(clip.data.start for clip in words.training if clip.word == "yes") > 0.8


def test_all_problems_are_listed_and_other_files_are_skipped(tmp_path):
    write_clips(tmp_path, "yes/a.wav", "no/a.wav", "no/no extension", "stray.wav")
    np.save(tmp_path / "yes/features.npy", np.ones(9))
    (tmp_path / "yes/notes.docx").write_bytes(b"PK\x03\x04")
    (tmp_path / "yes/._a.wav").write_bytes(b"resource fork")
    (tmp_path / "yes/zeros.wav").write_bytes(encode_audio(generate_silence(1)))
    words = read_words(tmp_path, split=False)
    assert count_words(words.training) == {"no": 2, "yes": 1}
    assert words.description.splitlines()[4:] == [
        "Skipped 1 (not in a word's directory): 'stray.wav'",
        "Skipped 2 (not audio): 'yes/features.npy', 'yes/notes.docx'",
        "Skipped 1 (digital silence): 'yes/zeros.wav'",
    ]

    (tmp_path / "maybe").mkdir()
    (tmp_path / "yes/broken.wav").write_text("text")
    (tmp_path / "no/empty.m4a").touch()
    write_clips(tmp_path, os.fsdecode(b"caf\xe9/a.wav"))
    with pytest.raises(SpikeLensError) as error:
        read_words(tmp_path)
    for expected in ("'maybe' has no usable", "'yes/broken.wav'", "'no/empty.m4a'", "UTF-8"):
        assert expected in str(error.value)


def test_long_silence_is_sliced(tmp_path):
    write_clips(tmp_path, "yes/a.wav")
    write_clips(tmp_path, "_silence_/room.wav", samples=generate_white_noise(60))
    assert count_words(read_words(tmp_path).training) == {"silence": 60, "yes": 1}


def test_copy_of_a_held_out_recording_is_not_trained_on(tmp_path):
    write_clips(tmp_path, "test/yes/a.wav", "valid/yes/b.wav", "train/yes/c.wav", "train/no/d.wav")
    write_clips(tmp_path, "train/no/e.wav")
    shutil.copy(tmp_path / "test/yes/a.wav", tmp_path / "train/yes/copy.wav")
    (tmp_path / "train/yes/link.wav").symlink_to(tmp_path / "valid/yes/b.wav")
    shutil.copy(tmp_path / "train/no/e.wav", tmp_path / "train/yes/mislabelled.wav")
    words = read_words(tmp_path)
    assert sorted(clip.path.name for clip in words.training) == ["c.wav", "d.wav"]
    assert [clip.path.name for clip in words.validation] == ["b.wav"]
    assert "Skipped 2 (the same audio is labelled with two words)" in words.description


def trim_example(name):
    samples = load_example(name)
    loud_indices = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[loud_indices[0] : loud_indices[-1]]


def test_phrase_is_one_clip_if_it_fits_the_window(tmp_path):
    pause = generate_silence(0.3)
    phrase = np.concatenate([pause, trim_example("up"), pause, trim_example("on"), pause])
    write_clips(tmp_path, "up on/a.wav", samples=phrase)
    (clip,) = read_words(tmp_path).training
    assert np.square(clip.data.window).sum() == pytest.approx(np.square(phrase).sum(), rel=0.03)

    long_phrase = np.concatenate([trim_example("banana"), pause, trim_example("zero"), pause])
    write_clips(tmp_path, "banana zero/a.wav", samples=long_phrase)
    with pytest.raises(SpikeLensError, match=r"'banana zero' takes more than 1\.1 s"):
        read_words(tmp_path)


@pytest.mark.parametrize(
    "stem", ["ann_nohash_3", "ann__x_1", "7_ann_0", "yes-Ann-2", "yes2 ann (3)"]
)
def test_speaker_is_parsed_from_the_name(stem):
    assert parse_speaker(stem, "yes") == "ann"


@pytest.mark.parametrize(
    ("takes_by_speaker", "expected_count", "keeps_speakers_apart"),
    [
        ({"tom": 17, "sam": 1, "kim": 1, "eve": 1}, 6, True),
        (dict.fromkeys("abcdefghijklmnopqrst", 2), 12, True),
        (dict.fromkeys("abcd", 5), 15, True),
        ({"tom": 10, "sam": 10}, 6, False),
        ({"tom": 1}, 0, True),
    ],
)
def test_validation_is_about_a_tenth_of_every_word(
    takes_by_speaker, expected_count, keeps_speakers_apart
):
    takes = [
        Take(f"{word}/{speaker}{index}", word, speaker, 1)
        for word in ("six", "seven", "nine")
        for speaker, take_count in takes_by_speaker.items()
        for index in range(take_count)
    ]
    names = choose_validation(takes)
    validation = [take for take in takes if take.name in names]
    training_speakers = {take.speaker for take in takes if take.name not in names}
    assert len(validation) == expected_count
    assert set(Counter(take.word for take in validation).values()) <= {expected_count // 3}
    assert training_speakers.isdisjoint(t.speaker for t in validation) == keeps_speakers_apart
