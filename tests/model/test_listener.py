"""Live audio, one block at a time."""

import numpy as np
import pytest
from scipy.signal import resample_poly

from audio_helpers import SAMPLE_RATE, concatenate_examples, generate_white_noise
from spikelens import SpikeLensError
from spikelens.inference.listener import Listener

NAMES = ["yes", "three", "stop"]
SPEECH = concatenate_examples(*NAMES)
SPEECH = SPEECH + generate_white_noise(len(SPEECH) / SAMPLE_RATE, 0.001)
STREAMS = {
    "float64": SPEECH.astype(np.float64),
    "int16": (SPEECH * 32767).astype(np.int16),
    "one column": SPEECH[:, None],
    "right channel only": np.stack([0 * SPEECH, SPEECH], axis=1),
    "inverted channel": np.stack([SPEECH, -SPEECH], axis=1),
    "noisy channel": np.stack(
        [generate_white_noise(len(SPEECH) / SAMPLE_RATE, 0.05, seed=1), SPEECH], axis=1
    ),
}


def collect_words(listener, blocks):
    analyses = [analysis for block in blocks for analysis in listener.push(block)]
    return [analysis.words[0] for analysis in analyses + listener.finish()]


def test_stream_matches_the_whole_recording(model):
    samples = resample_poly(SPEECH, 3, 1).astype(np.float32)
    actual = collect_words(Listener(model, 48_000), np.array_split(samples, 77))
    expected = model.analyze(samples, sample_rate=48_000).words
    assert [(w.start, w.end, w.keyword, w.confidence) for w in actual] == [
        (w.start, w.end, w.keyword, w.confidence) for w in expected
    ]


@pytest.mark.parametrize("name", STREAMS)
def test_block_formats(model, name):
    # The repeated boundary gives an empty block, and the next one a block of one sample.
    blocks = np.split(STREAMS[name], [500, 500, *range(501, len(SPEECH), 1024)])
    listener = Listener(model, SAMPLE_RATE)
    assert [word.keyword for word in collect_words(listener, blocks)] == NAMES
    assert listener.seconds == pytest.approx(len(SPEECH) / SAMPLE_RATE)


def test_block_length_does_not_change_a_stereo_mix(model):
    stream = STREAMS["noisy channel"]
    results = [
        collect_words(Listener(model, SAMPLE_RATE), np.array_split(stream, n)) for n in (1, 90)
    ]
    assert np.array_equal(*([word.segment.window for word in words] for words in results))


@pytest.mark.parametrize(
    ("block", "cause"),
    [([np.nan] * 9, "NaN"), (b"text", "real numbers"), (np.ones((99, 2)), "2 channels")],
    ids=range(3),
)
def test_invalid_block_raises_and_preserves_the_stream(model, block, cause):
    listener = Listener(model, SAMPLE_RATE)
    listener.push(SPEECH[:100])
    with pytest.raises(SpikeLensError, match=cause):
        listener.push(block)
    assert [word.keyword for word in collect_words(listener, [SPEECH[100:]])] == NAMES


def test_push_after_finish_raises(model):
    listener = Listener(model, 48_000)
    assert listener.finish() == listener.finish() == []
    with pytest.raises(SpikeLensError, match="finished"):
        listener.push(SPEECH)
