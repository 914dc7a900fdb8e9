"""Files to samples: formats, tracks, channels, damage and limits."""

import csv
import io
import os
import struct
import threading

import av
import numpy as np
import pytest

from audio_helpers import (
    AUDIO_FORMATS,
    AUDIO_TRANSFORMS,
    SAMPLE_RATE,
    concatenate_examples,
    encode_audio,
    generate_silence,
    generate_white_noise,
    load_example,
)
from spikelens import Limits, SpikeLensError
from spikelens.frontend.decoding import decode_audio, decode_file
from spikelens.frontend.recording import read_recording

YES = load_example("yes")
YES_SECONDS = len(YES) / SAMPLE_RATE


def list_keywords(analysis):
    return [word.keyword for word in analysis.words]


def encode_tracks(*tracks, container="matroska"):
    """Encode each (samples, codec) as one audio track."""
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        streams = [output.add_stream(codec, rate=SAMPLE_RATE, layout="mono") for _, codec in tracks]
        for stream, (samples, _) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype("f4"), "fltp", "mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def create_id3_tag(size_bytes):
    syncsafe_size = bytes(size_bytes >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\x03\x00\x00" + syncsafe_size + bytes(size_bytes)


@pytest.mark.parametrize("name", AUDIO_FORMATS)
def test_common_file_formats(model, tmp_path, name):
    samples = load_example("zero")
    (tmp_path / name).write_bytes(encode_audio(samples, *AUDIO_FORMATS[name]))
    analysis = model.analyze(tmp_path / name)
    assert (analysis.keyword, analysis.hint) == ("zero", "")
    assert analysis.seconds == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.1)


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        ("flv", "aac", 44_100),
        ("eac3", "eac3", 48_000),
        ("latm", "aac", 48_000),
        ("tta", "tta", 16_000),
        ("nut", "flac", 16_000),
        ("voc", "pcm_s16le", 16_000),
        ("ircam", "pcm_s16le", 16_000),
        ("sox", "pcm_s32le", 16_000),
        ("rm", "ac3", 48_000),
    ],
)
def test_uncommon_file_formats(model, container, codec, rate):
    analysis = model.analyze(encode_audio(YES, container, codec, rate))
    assert (analysis.keyword, analysis.hint) == ("yes", "")


def test_nist_sphere_is_decoded():
    fields = "channel_count -i 1\nsample_rate -i 16000\nsample_n_bytes -i 2\n"
    header = f"NIST_1A\n   1024\n{fields}sample_byte_format -s2 01\nend_head\n"
    content = header.ljust(1024).encode() + (YES * 32767).astype("<i2").tobytes()
    np.testing.assert_allclose(decode_audio(content), YES, atol=1e-4)


def test_files_from_real_devices(model, data_directory):
    directory = data_directory / "formats"
    for row in csv.DictReader((directory / "expected.csv").read_text().splitlines()):
        if row["seconds"] == "error":
            with pytest.raises(SpikeLensError, match="audio"):
                model.analyze(directory / row["file"])
            continue
        analysis = model.analyze(directory / row["file"])
        assert analysis.seconds == pytest.approx(float(row["seconds"]), abs=0.03), row["file"]
        assert row["keyword"] in ("", analysis.keyword)
        assert "damaged" not in analysis.hint, row["file"]


@pytest.mark.parametrize("transform", AUDIO_TRANSFORMS)
def test_transforms_preserve_the_keyword(model, transform):
    for name in ("yes", "down", "four"):
        assert model.analyze(AUDIO_TRANSFORMS[transform](load_example(name))).keyword == name


def test_transforms_preserve_the_keyword_of_real_speech(shipped_model, speech_paths):
    for name, path in speech_paths.items():
        files = [transform(decode_audio(path)) for transform in AUDIO_TRANSFORMS.values()]
        assert {shipped_model.analyze(file).keyword for file in files} == {name}


@pytest.mark.parametrize("encoding", [("wav", "pcm_s16le"), ("adts", "aac", 48_000)], ids=str)
@pytest.mark.parametrize(
    "other_channel",
    [-YES, -0.9 * np.roll(YES, 1), generate_white_noise(YES_SECONDS, 0.2)],
    ids=["inverted", "inverted and delayed", "loud noise"],
)
def test_other_channel_does_not_mask_the_word(model, encoding, other_channel):
    for channels in ([YES, other_channel], [other_channel, YES]):
        content = encode_audio(np.stack(channels), *encoding)
        assert model.analyze(content).keyword == "yes"
        expected_level = np.abs(YES).mean()
        assert np.abs(decode_audio(content)).mean() == pytest.approx(expected_level, rel=0.3)


def test_speakers_on_separate_channels_are_both_kept(model):
    left = np.concatenate([YES, generate_silence(2)])
    right = np.zeros_like(left)
    right[-len(load_example("go")) :] = 0.2 * load_example("go")
    right += generate_white_noise(len(right) / SAMPLE_RATE, 0.0005)
    assert list_keywords(model.analyze(encode_audio(np.stack([left, right])))) == ["yes", "go"]


@pytest.mark.parametrize(
    "first_track",
    [
        generate_silence(1),
        generate_white_noise(1, 0.2),
        np.pad(0.5 * np.sin(np.arange(4000) * 0.4), 6000),
    ],
    ids=["silence", "noise", "beep"],
)
def test_track_with_speech_is_selected(model, first_track):
    content = encode_tracks((first_track, "aac"), (YES, "aac"), container="mp4")
    assert model.analyze(content).keyword == "yes"


def test_first_of_two_speech_tracks_is_selected(model):
    assert model.analyze(encode_tracks((load_example("go"), "flac"), (YES, "flac"))).keyword == "go"


def test_track_without_a_decoder_is_skipped(model):
    content = encode_tracks((load_example("go"), "flac"), (YES, "aac"))
    assert model.analyze(content.replace(b"A_FLAC", b"A_NONE")).keyword == "yes"


@pytest.mark.parametrize(
    ("container", "codec", "chunk_id", "size_offset", "size_format"),
    [
        ("wav", "pcm_s16le", b"data", 4, "<I"),
        ("aiff", "pcm_s16be", b"SSND", 4, ">I"),
        ("caf", "pcm_s16le", b"data", 4, ">Q"),
        ("w64", "pcm_s16le", b"data", 16, "<Q"),
    ],
)
def test_header_that_counts_only_the_first_block(
    container, codec, chunk_id, size_offset, size_format
):
    content = bytearray(encode_audio(YES, container, codec))
    struct.pack_into(size_format, content, content.index(chunk_id) + size_offset, 4096)
    np.testing.assert_allclose(decode_audio(bytes(content))[: len(YES)], YES, atol=1e-4)


@pytest.mark.parametrize("trailer", [b"note\x04\0\0\0text", b"TAG" + b"x" * 125], ids=len)
def test_trailing_metadata_is_not_audio(trailer):
    assert len(decode_audio(encode_audio(YES) + trailer)) == len(YES)


def test_wav_header_before_every_block():
    content = b"".join(map(encode_audio, np.array_split(YES, 5)))
    np.testing.assert_allclose(decode_audio(content), YES, atol=1e-4)
    with pytest.raises(SpikeLensError, match="different formats"):
        decode_audio(content + encode_audio(YES, rate=8000))


def test_mp3_files_joined_end_to_end(model):
    first = encode_audio(YES, "mp3", "libmp3lame", 44_100)
    second = encode_audio(np.stack([load_example("go")] * 2), "mp3", "libmp3lame", 48_000)
    analysis = model.analyze(first + second)
    assert (list_keywords(analysis), analysis.hint) == (["yes", "go"], "")


@pytest.mark.parametrize("encoding", [("adts", "aac"), ("flac", "flac")], ids=str)
def test_large_id3_tags_are_skipped(model, encoding):
    content = create_id3_tag(2_000_000) + create_id3_tag(99) + encode_audio(YES, *encoding)
    assert model.analyze(content).keyword == "yes"


def test_latin1_tags_are_accepted(model):
    content = encode_audio(YES)
    assert b"Lavf" in content
    assert model.analyze(content.replace(b"Lavf", b"caf\xe9")).keyword == "yes"


@pytest.mark.parametrize("fill", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "random"])
@pytest.mark.parametrize(
    "encoding",
    [
        ("ipod", "aac"),
        ("flac", "flac"),
        ("mp3", "libmp3lame"),
        ("adts", "aac"),
        ("ogg", "libopus"),
        ("webm", "libopus"),
        ("mpegts", "mp2"),
    ],
    ids=lambda encoding: encoding[0],
)
def test_damage_preserves_times_and_is_reported(model, encoding, fill):
    samples = np.concatenate([generate_silence(11), concatenate_examples("stop")])
    samples[: len(YES)] = YES
    content = bytearray(encode_audio(samples + generate_white_noise(15)[: len(samples)], *encoding))
    expected = model.analyze(content)
    start, end = int(len(content) * 0.4), int(len(content) * 0.6)
    content[start:end] = fill(end - start)

    analysis = model.analyze(content)

    assert list_keywords(analysis) == ["yes", "stop"]
    assert analysis.words[1].start == pytest.approx(expected.words[1].start, abs=0.1)
    assert "damaged" in analysis.hint
    assert expected.hint == ""


@pytest.mark.parametrize("encoding", [("mp3", "libmp3lame"), ("adts", "aac")], ids=str)
def test_damaged_end_is_reported_but_a_trailing_tag_is_not(encoding):
    content = encode_audio(generate_white_noise(6), *encoding)
    half = len(content) // 2
    assert decode_file(content[:half] + bytes(half)).damage_start == pytest.approx(3, abs=0.3)
    assert decode_file(content + create_id3_tag(50_000)).damage_start is None


def test_truncated_file_is_reported():
    content = encode_audio(generate_white_noise(6), "flac", "flac")
    assert decode_file(content[: len(content) // 2]).damage_start == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"just some words" * 99, "not audio"),
        (np.random.default_rng(0).bytes(50_000), "not audio"),
        (encode_audio(generate_silence(1))[:78], "no audio"),
        (encode_audio(generate_silence(1), "mp4", None, video=True), "no audio track"),
        (encode_audio(np.full(SAMPLE_RATE, np.nan), codec="pcm_f32le"), "NaN"),
    ],
    ids=range(6),
)
def test_invalid_file_raises(content, cause):
    with pytest.raises(SpikeLensError, match=cause):
        read_recording(content)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile private.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nprivate.wav\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_playlist_is_refused(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(encode_audio(YES))
    (tmp_path / "list.wav").write_text(playlist)
    with pytest.raises(SpikeLensError, match="not audio"):
        decode_audio("list.wav")


def test_length_limit_stops_decoding_early():
    checked_seconds = []

    class RecordingLimits(Limits):
        def check_length(self, seconds):
            checked_seconds.append(seconds)
            super().check_length(seconds)

    content = encode_audio(generate_silence(120), "flac", "flac")
    with pytest.raises(SpikeLensError, match="longer than the limit of 5 seconds"):
        decode_audio(content, RecordingLimits(seconds=5))
    assert 5 < max(checked_seconds) < 6


def test_size_limit_applies_to_bytes_file_objects_and_pipes(tmp_path):
    content = encode_audio(YES)
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content], daemon=True)
    writer.start()
    for source in (tmp_path / "pipe", content, io.BytesIO(content)):
        with pytest.raises(SpikeLensError, match=r"larger than the limit of 0\.001 MB"):
            read_recording(source, limits=Limits(megabytes=0.001))
    writer.join()
