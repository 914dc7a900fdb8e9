"""Peak memory of reading a directory of words for training, up to its first batch.

python tests/benchmarks/training_memory.py DIRECTORY [RECIPE]
"""

import resource
import sys
from pathlib import Path

import torch

from spikelens.frontend.encoder import Encoder
from spikelens.training import Recipe, read_recipe
from spikelens.training.audio_data import AudioData
from spikelens.training.corpus import read_corpus
from spikelens.training.progress import ignore_progress


def get_peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main(directory, recipe_name=None):
    recipe = read_recipe(recipe_name) if recipe_name else Recipe()
    encoder = Encoder.from_config(recipe.front_end)
    print(f"After the imports: {get_peak_gigabytes():.2f} GB", flush=True)
    corpus = read_corpus(Path(directory), recipe, ignore_progress)
    data = AudioData.from_corpus(corpus, recipe.augmentation, encoder, torch.device("cpu"))
    next(data.sample_batches(recipe.schedule.batch, 1))
    clip_count = corpus.epoch_size + len(corpus.validation)
    print(f"After {clip_count:,} clips: {get_peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
