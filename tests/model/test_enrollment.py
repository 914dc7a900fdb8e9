"""Teaching a word."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

import spikelens
from audio_helpers import SAMPLE_RATE, encode_audio, generate_silence, load_example
from spikelens import SpikeLensError
from spikelens.analysis.attribution import compute_votes
from spikelens.examples import example_path
from spikelens.inference.enrollment import TakeError


@pytest.fixture(scope="module")
def teachable_model(model_path):
    return spikelens.load(model_path.with_name("format2.safetensors"))


def generate_takes(name):
    return [resample_poly(load_example(name), rate, 20) for rate in (18, 19, 21, 22, 23)]


def test_taught_word_is_recognised_saved_and_explained(teachable_model, tmp_path):
    taught = teachable_model.with_word(
        " <b>é</b> ", generate_takes("banana"), sample_rate=SAMPLE_RATE
    )
    taught.save(tmp_path / "taught.safetensors")
    loaded = spikelens.load(tmp_path / "taught.safetensors")
    analysis = loaded.analyze(example_path("banana"))
    assert analysis.keyword == "<b>é</b>"
    assert analysis.probabilities == taught.analyze(example_path("banana")).probabilities
    votes = compute_votes(loaded, analysis)
    total = votes.spikes["<b>é</b>"].sum() + votes.offsets["<b>é</b>"]
    assert total == pytest.approx(votes.logits["<b>é</b>"], abs=1e-3)
    for name in (*teachable_model.keywords, "silence"):
        assert loaded.analyze(example_path(name)).keyword == name
    assert teachable_model.analyze(example_path("banana")).keyword == "unknown"


def test_one_recording_may_hold_every_take(teachable_model):
    takes = [np.append(take, generate_silence(0.6)) for take in generate_takes("banana")]
    taught = teachable_model.with_word("banana", [encode_audio(np.concatenate(takes))])
    assert taught.analyze(example_path("banana")).keyword == "banana"


def test_known_sound_is_refused(teachable_model):
    with pytest.raises(SpikeLensError, match="cannot tell 'sure' from 'yes'"):
        teachable_model.with_word("sure", generate_takes("yes"), sample_rate=SAMPLE_RATE)
    taught = teachable_model.with_word("banana", generate_takes("banana"), sample_rate=SAMPLE_RATE)
    with pytest.raises(SpikeLensError, match="cannot tell 'fruit' from 'banana'"):
        taught.with_word("fruit", generate_takes("banana"), sample_rate=SAMPLE_RATE)


@pytest.mark.parametrize(
    ("word", "message"),
    [("YES", "already has"), ("5", "already has"), ("_silence_", "already has"), (" ", "1 to 40"),
     ("a\x1bb", "printable")],
)  # fmt: skip
def test_invalid_word_is_refused(teachable_model, word, message):
    with pytest.raises(SpikeLensError, match=message):
        teachable_model.with_word(word, generate_takes("banana"), sample_rate=SAMPLE_RATE)


@pytest.mark.parametrize(
    ("name", "message"), [("silence", "no speech"), ("stop", "not sound like")]
)
def test_bad_take_is_identified(teachable_model, name, message):
    takes = generate_takes("banana")
    takes[3] = load_example(name)
    with pytest.raises(TakeError, match=f"Take 4 .*{message}") as error:
        teachable_model.with_word("banana", takes, sample_rate=SAMPLE_RATE)
    assert error.value.take_index == 3
    with pytest.raises(SpikeLensError, match="at least 3 takes"):
        teachable_model.with_word("banana", takes[:2], sample_rate=SAMPLE_RATE)


def test_model_without_statistics_says_how_to_add_them(model):
    takes = generate_takes("banana")
    with pytest.raises(SpikeLensError, match="--statistics"):
        model.with_word("banana", takes, sample_rate=SAMPLE_RATE)
    paths = [example_path(name) for name in model.keywords]
    statistics = model.with_statistics(paths).checkpoint.statistics
    counts = [model.analyze(path).stage("tr2").values.sum(axis=0) for path in paths]
    np.testing.assert_allclose(statistics.class_means[:16], counts)
    np.testing.assert_allclose(statistics.covariance, np.cov(np.transpose(counts)), atol=1e-3)


def test_weights_of_another_model_are_refused(teachable_model):
    taught = teachable_model.fit_word("banana", generate_takes("banana"), sample_rate=SAMPLE_RATE)
    for changes in ({"weights": taught.weights[:9]}, {"weights": taught.weights * np.nan}):
        with pytest.raises(SpikeLensError, match="another model"):
            teachable_model.with_taught_words([replace(taught, **changes)])


def test_phrase_with_a_pause_is_heard_whole(teachable_model):
    def speak_phrase(rate):
        words = [resample_poly(load_example(name), rate, 20) for name in ("up", "on")]
        spans = [np.flatnonzero(np.abs(word) > 0.03 * np.abs(word).max()) for word in words]
        first, second = (w[span[0] : span[-1]] for w, span in zip(words, spans, strict=True))
        return np.pad(np.concatenate([first, generate_silence(0.33), second]), SAMPLE_RATE)

    takes = [speak_phrase(rate) for rate in (17, 18, 19, 21)]
    taught = teachable_model.with_word("up on", takes, sample_rate=SAMPLE_RATE)
    phrase = speak_phrase(20)
    assert len(teachable_model.analyze(phrase, sample_rate=SAMPLE_RATE).words) == 2
    listener = spikelens.Listener(teachable_model, SAMPLE_RATE, new_word="up on")
    (take,) = listener.push(phrase) + listener.finish()
    assert take.seconds > 0.7
    analysis = taught.analyze(phrase, sample_rate=SAMPLE_RATE)
    assert [word.keyword for word in analysis.words] == ["up on"]
