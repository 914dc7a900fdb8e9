"""The Python objects that `analyze` accepts, and the hints about a recording's level."""

import io

import numpy as np
import pytest

from audio_helpers import (
    SAMPLE_RATE,
    encode_audio,
    generate_silence,
    generate_white_noise,
    load_example,
)
from spikelens import SpikeLensError
from spikelens.frontend.decoding import convert_samples

YES = load_example("yes")
YES_INT16 = (YES * 32767).astype(np.int16)
ARRAYS = {
    "int16": YES_INT16,
    "uint8": (YES * 127 + 128).astype(np.uint8),
    "int32": YES_INT16.astype(np.int32) << 16,
    "24-bit values in int32": YES_INT16.astype(np.int32) << 8,
    "list of floats": YES.tolist(),
    "list of integers": YES_INT16.tolist(),
    "floats at int16 scale": YES_INT16.astype(np.float32),
    "channels first": np.stack([YES, YES]),
    "channels last": np.stack([YES, YES], axis=1).astype(np.float64),
    "inverted channel": np.stack([YES, -YES]),
    "six channels": np.stack([YES] * 6),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_array_is_scaled_and_mixed(name):
    np.testing.assert_allclose(convert_samples(ARRAYS[name], SAMPLE_RATE), YES, atol=0.02)


def test_resampling_preserves_pitch_and_length():
    tone = convert_samples(np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100), 44_100)
    assert len(tone) == SAMPLE_RATE
    assert np.abs(np.fft.rfft(tone)).argmax() == 440


@pytest.mark.parametrize("sample_rate", [None, SAMPLE_RATE])
def test_samples_paired_with_their_rate(model, sample_rate):
    for pair in ((SAMPLE_RATE, YES_INT16), (YES, SAMPLE_RATE)):
        assert model.analyze(pair, sample_rate=sample_rate).keyword == "yes"


def test_file_content_in_any_binary_object(model, tmp_path):
    content = encode_audio(YES, "flac", "flac")
    (tmp_path / "yes").write_bytes(content)
    written_buffer = io.BytesIO()
    written_buffer.write(content)
    with (tmp_path / "yes").open("rb") as file:
        sources = (bytearray(content), memoryview(content), io.BytesIO(content), written_buffer)
        assert {model.analyze(source).keyword for source in (*sources, file)} == {"yes"}


def test_float_wav_at_int16_scale(model):
    analysis = model.analyze(encode_audio(YES_INT16, codec="pcm_f32le"))
    assert (analysis.keyword, analysis.hint) == ("yes", "")


def stack_examples(*names):
    return np.stack([np.resize(load_example(name), SAMPLE_RATE) for name in names])


@pytest.mark.parametrize(
    ("source", "sample_rate", "cause"),
    [
        ("missing.wav", None, "No such file"),
        (".", None, "directory"),
        ("a\0b", None, "cannot be opened"),
        (YES, None, "need their rate"),
        (YES, 16, "sample rate"),
        (YES, "16000", "sample rate"),
        ([], SAMPLE_RATE, "no audio"),
        ([np.inf] * 999, SAMPLE_RATE, "NaN"),
        ((8000, YES), SAMPLE_RATE, "come with the rate 8000"),
        (bytearray(YES_INT16), SAMPLE_RATE, "frombuffer"),
        (io.StringIO("text"), None, "text mode"),
        (np.stack([YES] * 16), SAMPLE_RATE, "analyze_batch"),
        (stack_examples("yes", "no", "up"), SAMPLE_RATE, "analyze_batch"),
        ([YES, YES[:999]], SAMPLE_RATE, "analyze_batch"),
        (YES[None, None], SAMPLE_RATE, "analyze_batch"),
        (["yes.wav", "no.wav"], None, "analyze_batch"),
    ],
    ids=range(16),
)
def test_invalid_source_raises(model, source, sample_rate, cause):
    with pytest.raises(SpikeLensError, match=cause):
        model.analyze(source, sample_rate=sample_rate)


@pytest.mark.parametrize(
    ("samples", "hint"),
    [
        (generate_silence(1), "microphone is on"),
        (YES * 0.003, "very quiet"),
        (np.clip(YES * 5, -1, 1), "clipped"),
    ],
    ids=["silent", "quiet", "clipped"],
)
def test_level_hints(model, samples, hint):
    assert hint in model.analyze(encode_audio(samples)).hint


@pytest.mark.parametrize(
    "samples",
    [
        generate_silence(2),
        generate_silence(2) + 0.2,
        generate_white_noise(3),
        generate_white_noise(1, 0.1),
        generate_white_noise(0.002),
    ],
    ids=["zeros", "DC offset", "quiet noise", "loud noise", "2 ms"],
)
def test_recording_without_speech_is_silence(shipped_model, samples):
    analysis = shipped_model.analyze(encode_audio(samples))
    assert (analysis.keyword, analysis.words) == ("silence", ())
