"""The corpus, its augmentation, and the front end on tensors."""

from functools import partial

import numpy as np
import pytest
import torch

from audio_helpers import SAMPLE_RATE, encode_audio, generate_white_noise, load_example
from spikelens.examples import get_examples
from spikelens.frontend.encoder import Encoder, FrontEndConfig
from spikelens.frontend.segmentation import find_segments
from spikelens.training import Recipe
from spikelens.training.audio_data import AudioData, compute_sampling_weights
from spikelens.training.augmentation import Augmenter, spectrum, waveform
from spikelens.training.augmentation.sampling import ClipSampler
from spikelens.training.augmentation.sources import Sources
from spikelens.training.config import AugmentationConfig
from spikelens.training.corpus import Corpus, Group, read_corpus
from spikelens.training.examples import Example
from spikelens.training.front_end import TorchEncoder
from spikelens.training.progress import ignore_progress
from training_helpers import NO_AUGMENTATION, write_words

CPU = torch.device("cpu")


def generate_tone(hz, seconds):
    return np.sin(2 * np.pi * hz * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE) / 2


def find_pitch_hz(samples):
    peak_bin = np.abs(np.fft.rfft(samples.astype(float))).argmax()
    return round(peak_bin * SAMPLE_RATE / len(samples), -1)


def list_examples(corpus):
    return [example for examples in corpus.groups.values() for example in examples]


@pytest.fixture(scope="module")
def sources():
    speech = [load_example("banana")]
    return Sources.from_recordings([load_example("noise")], speech, [generate_white_noise(1)], CPU)


@pytest.mark.parametrize("code", ["thresholds", "analogue"])
def test_training_encodes_a_clip_as_inference_does(code):
    encoder = Encoder.from_config(FrontEndConfig(code=code, high_pass_hz=220))
    segments = [find_segments(load_example(name))[0] for name in get_examples()]
    examples = [Example.from_segment(segment, "a") for segment in segments]
    corpus = Corpus(("a",), 1, Group("silence", 0), validation=examples)
    data = AudioData.from_corpus(corpus, AugmentationConfig(), encoder, CPU)
    (batch,) = data.iterate_validation_batches()
    decibels = [encoder.compute_decibels(encoder.compute_mel_power(s.window)) for s in segments]
    expected = encoder.encode(np.stack(decibels, axis=1))
    assert np.abs(batch.inputs.numpy() - expected).mean() < 0.002 * expected.mean()


def augment_word(model, sources, **settings):
    """Return the decibels of 24 copies of a word."""
    example = Example.from_segment(find_segments(load_example("stop"))[0], "stop")
    config = AugmentationConfig(**NO_AUGMENTATION | settings)
    augmenter = Augmenter(config, sources, TorchEncoder(model.encoder, CPU))
    windows = torch.from_numpy(example.window).expand(24, -1)
    torch.manual_seed(0)
    return augmenter.augment(windows, torch.tensor(example.span).float().expand(24, -1))[1]


def call_with_seed(function, *arguments):
    torch.manual_seed(1)
    return function(*arguments)


@pytest.mark.parametrize("name", NO_AUGMENTATION)
def test_each_augmentation_key_changes_the_clips(model, sources, name, monkeypatch):
    # These two always vary. Reseeding keeps them equal however many numbers were drawn before.
    for function in (spectrum.sample_time_grid, spectrum.sample_margin_mask):
        monkeypatch.setattr(spectrum, function.__name__, partial(call_with_seed, function))
    value = 3 if name == "equaliser_db" else 0.3 if name in ("stretch", "warp", "contrast") else 1
    plain, augmented = augment_word(model, sources), augment_word(model, sources, **{name: value})
    assert augmented.isfinite().all()
    assert (augmented.clamp_min(-60) - plain.clamp_min(-60)).abs().max() > 3


def test_augmented_words_are_still_recognised(model, sources):
    decibels = augment_word(model, sources, **AugmentationConfig().model_dump())
    scores = model.compute_scores(TorchEncoder(model.encoder, CPU).encode(decibels).numpy())
    predictions = model.metadata.compute_logits(scores).argmax(axis=1)
    assert (predictions == model.labels.index("stop")).mean() > 0.7


def test_noise_is_mixed_at_the_requested_level(sources):
    silence, level = torch.zeros(2, 1, 20_480), torch.tensor([1.0, 3]).view(2, 1, 1)
    noise = waveform.add_noise(ClipSampler(2, CPU), silence, level, sources.hiss, (20, 20))
    norm_per_second = noise.norm(dim=2).flatten() / 1.28**0.5
    assert norm_per_second.tolist() == pytest.approx([0.1, 0.3], 1e-2)


def test_a_words_sampling_weight_goes_as_the_root_of_its_count():
    examples = [Example(np.zeros(0), 0, (0, 0), word) for word in "aaaab"]
    assert compute_sampling_weights(Group("", 6), examples) == pytest.approx([1, 1, 1, 1, 2])
    assert compute_sampling_weights(Group("", 5, True), examples) == pytest.approx([1] * 5)


def test_noise_at_other_speeds_trains_silence(words):
    (words / "_background_noise_").mkdir()
    beep = np.pad(generate_tone(1000, 0.25), SAMPLE_RATE) + generate_white_noise(2.25)
    (words / "_background_noise_/beep.wav").write_bytes(encode_audio(beep))
    recipe = Recipe().with_overrides(augmentation={"noise_speeds": [0.5, 2]})
    corpus = read_corpus(words, recipe, ignore_progress)
    assert [find_pitch_hz(chunk) for chunk in corpus.noise] == [1000, 500, 2000]
    assert 2000 in {find_pitch_hz(e.window) for e in corpus.groups[corpus.silence_group]}


def test_stored_audio_is_at_most_four_bytes_a_sample(words):
    (words / "_background_noise_").mkdir()
    path = words / "_background_noise_/noise.wav"
    sizes = []
    for seconds in (10, 70):
        path.write_bytes(encode_audio(generate_white_noise(seconds, level=0.1)))
        corpus = read_corpus(words, Recipe(), ignore_progress)
        arrays = [*corpus.noise, *(example.samples for example in list_examples(corpus))]
        assert all(array.base is None for array in arrays)  # No view keeps a larger array alive.
        sizes.append(sum(array.nbytes for array in arrays))
    assert 2 < (sizes[1] - sizes[0]) / (60 * SAMPLE_RATE) <= 4


def test_calibration_has_noise_and_words_that_training_lacks(words, tmp_path):
    (tmp_path / "noise").mkdir()
    for index in range(10):
        tone = generate_tone(300 + 100 * index, 1)
        (tmp_path / f"noise/{index}.wav").write_bytes(encode_audio(tone))
    write_words(tmp_path / "synthetic", ["banana", "left"], take_count=1)
    (tmp_path / "synthetic/left").rename(tmp_path / "synthetic/date")
    recipe = Recipe().with_overrides(
        folders={"noise": ["../noise"]}, synthesis={"folder": "../synthetic"}
    )
    corpus = read_corpus(words, recipe, ignore_progress)
    assert {example.word for example in corpus.calibration} == {"date", "silence"}
    trained_words = {example.word for example in list_examples(corpus)}
    assert trained_words == {"yes", "go", "three", "banana", "silence"}
    assert [np.abs(np.fft.rfft(chunk)).argmax() for chunk in corpus.noise] == [
        *range(400, 1300, 100)
    ]
