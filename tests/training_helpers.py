"""Small data sets and recipes for tests of training."""

from functools import cache

import h5py
import numpy as np
from scipy.signal import resample_poly

from audio_helpers import SAMPLE_RATE, encode_audio, generate_white_noise, load_example
from spikelens.training import Recipe
from spikelens.training.config import AugmentationConfig

SPEAKERS = ("ann", "bo", "cy", "di", "ed")
NO_AUGMENTATION = {
    name: 0
    for name, value in AugmentationConfig()
    if name not in ("noise_db", "noise_speeds", "speech_speeds")
}
TINY_RECIPE = Recipe().with_overrides(
    network={"width": 16, "synapses": 2, "max_delay": 7, "padding": 7, "readout": "linear"},
    schedule={"epochs": 1, "batch": 2},
)


@cache
def encode_take(word, speaker_index, take):
    samples = resample_poly(load_example(word), 18 + speaker_index, 20)
    return encode_audio(samples + generate_white_noise(len(samples) / SAMPLE_RATE, seed=take))


def write_words(directory, words, take_count=2):
    for word in words:
        (directory / word).mkdir(parents=True)
        for index, speaker in enumerate(SPEAKERS):
            for take in range(take_count):
                path = directory / word / f"{speaker}_nohash_{take}.wav"
                path.write_bytes(encode_take(word, index, take))
    return directory


def write_spike_file(path, clips, targets, speakers=None):
    """Write SHD's layout. Each clip is its spikes' times and channels."""
    with h5py.File(path, "w") as file:
        for column, (name, dtype) in enumerate((("times", np.float16), ("units", np.uint16))):
            rows = file.create_dataset(f"spikes/{name}", (len(clips),), h5py.vlen_dtype(dtype))
            for index, clip in enumerate(clips):
                rows[index] = np.array(clip[column], dtype)
        file["labels"], file["extra/keys"] = np.array(targets, np.uint16), [b"low", b"high"]
        if speakers is not None:
            file["extra/speaker"] = np.array(speakers, np.uint16)
    return path


class Killed(Exception):
    """Stands for the process being killed."""


def kill_at(phase, completed_count):
    """Return a progress callback that raises `Killed` at that point of that phase."""

    def on_progress(current_phase, current_count, total_count):
        if (current_phase, current_count) == (phase, completed_count):
            raise Killed

    return on_progress
