"""How well a taught word is recognised, and what it is confused with.

python tests/benchmarks/teaching.py DATA [--model M] [--speakers FIRST STOP]

Each speaker in DATA/new_words teaches each of their words from its first five takes.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import spikelens
from spikelens.frontend.recording import read_recording

TAKE_COUNT = 5


def compute_readout_inputs(model, path):
    """Teaching changes only the readout, so each segment's hidden spikes are computed once."""
    analyses = map(model.analyze_segment, read_recording(path).segments)
    return [analysis.stages[-2].values[:, None] for analysis in analyses]


def gives_taught_word(taught, readout_inputs):
    scores = [taught.modules[-1](spikes)[0].mean(axis=0)[0] for spikes in readout_inputs]
    label_indices = taught.metadata.compute_logits(np.array(scores)).argmax(axis=1)
    return len(taught.labels) - 1 in label_indices


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--speakers", type=int, nargs=2, default=(0, None))
    options = parser.parse_args()
    model = spikelens.load(options.model)
    keyword_paths = sorted(options.data_directory.glob("homemade/[a-z]*/*.flac"))
    keyword_inputs = [compute_readout_inputs(model, path) for path in keyword_paths]

    results, fit_seconds = defaultdict(list), []
    speakers = sorted((options.data_directory / "new_words").iterdir())
    for speaker in speakers[slice(*options.speakers)]:
        paths_by_word = {
            directory.name: sorted(directory.iterdir(), key=lambda path: int(path.stem))
            for directory in sorted(speaker.iterdir())
        }
        other_inputs = {
            word: [compute_readout_inputs(model, path) for path in paths]
            for word, paths in paths_by_word.items()
        }
        for word, paths in paths_by_word.items():
            started = time.perf_counter()
            try:
                taught = model.with_word(word, paths[:TAKE_COUNT])
            except spikelens.SpikeLensError as error:
                print(f"{speaker.name} {word}: {error}")
                results["Later takes recognised"] += [False] * len(paths[TAKE_COUNT:])
                continue
            fit_seconds.append(time.perf_counter() - started)
            for analysis in taught.analyze_batch(paths[TAKE_COUNT:]):
                results["Later takes recognised"].append(analysis.keyword == word)
            for inputs in keyword_inputs:
                results["Keywords taken"].append(gives_taught_word(taught, inputs))
            for other_word in other_inputs.keys() - {word}:
                for inputs in other_inputs[other_word]:
                    results["Other words taken"].append(gives_taught_word(taught, inputs))
    for name, outcomes in results.items():
        print(f"{name:24} {np.mean(outcomes):6.2%} ({sum(outcomes)} of {len(outcomes)})")
    print(f"Slowest fit, from files  {max(fit_seconds):.3f} s")


if __name__ == "__main__":
    main()
