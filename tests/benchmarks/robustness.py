"""The model card's figures as Markdown tables, each through the path that an upload takes.

PYTHONPATH=tests python tests/benchmarks/robustness.py DATA [--model M] [--validation]

With --validation it reads no test data, so its figures may be used to choose a model.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import spikelens
from audio_helpers import (
    AUDIO_TRANSFORMS,
    DISTORTIONS,
    SAMPLE_RATE,
    encode_audio,
    generate_silence,
    trim_silence,
)
from spikelens.evaluation import Outcome, compute_wilson_interval, summarize_outcomes
from spikelens.frontend.decoding import decode_audio

COMMANDS = ("yes", "no", "up", "down", "left", "right", "on", "off", "stop", "go")
RECORDING_COUNT = 300  # Of each kind that is assembled from clips.
TRANSFORMED_CLIP_COUNT = 100


def list_clips(directory):
    """Return (path, label) for a directory with a subdirectory per word."""
    paths = sorted(path for path in directory.glob("*/*") if path.suffix in (".wav", ".flac"))
    return [(path, path.parent.name.strip("_")) for path in paths]


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_rate(name, results):
    low, high = compute_wilson_interval(int(sum(results)), len(results))
    rate = f"{100 * np.mean(results):.1f} % ({100 * low:.1f}–{100 * high:.1f})"
    print_row(name, len(results), rate)


def measure_latency_ms(analysis):
    """The time from the word's end to the end of the step from which its label stays ahead."""
    leaders = analysis.evidence.argmax(axis=1)
    first_step = np.flatnonzero(leaders != leaders[-1]).max(initial=-1) + 1
    word_end_ms = 1000 * (analysis.segment.end - analysis.segment.window_start)
    return (first_step + 1) * analysis.stages[-1].step_ms - word_end_ms


class Benchmark:
    def __init__(self, model, data_directory, *, validation):
        self.model, self.data_directory = model, data_directory
        self.rng = np.random.default_rng(0)
        if validation:
            corpus = data_directory / "speech_commands"
            names = (corpus / "validation_list.txt").read_text().split()[::3]
            self.clips = [(corpus / name, name.partition("/")[0]) for name in names]
            noise_paths = sorted((data_directory / "noise/train").iterdir())[::10]
        else:
            self.clips = list_clips(data_directory / "speech_commands_test_set")
            noise_paths = sorted((data_directory / "noise/test").iterdir())
        self.split = "validation" if validation else "test"
        self.commands = [(decode_audio(p), label) for p, label in self.clips if label in COMMANDS]
        self.noise_seconds = [
            noise[start : start + SAMPLE_RATE]
            for noise in map(decode_audio, noise_paths)
            for start in range(0, len(noise) - SAMPLE_RATE + 1, SAMPLE_RATE)
        ]

    def analyze(self, samples):
        """Analyze samples as a WAV file, scaled down if they would clip."""
        return self.model.analyze(encode_audio(samples / max(np.abs(samples).max(), 1)))

    def sample_commands(self, count):
        return [self.commands[i] for i in self.rng.choice(len(self.commands), count, replace=False)]

    def is_rejected(self, analysis):
        return analysis.keyword not in self.model.keywords

    def score_corpus(self):
        outcomes, latencies_ms = [], []
        for path, label in self.clips:
            analysis = self.model.analyze(path)
            outcomes.append(Outcome.from_analysis(label, analysis))
            if analysis.keyword == label and label in COMMANDS:
                latencies_ms.append(measure_latency_ms(analysis))
        report = summarize_outcomes(outcomes, {*COMMANDS, "unknown"})
        correct_count = round(report["accuracy"] * report["clips"])
        print_rate("Speech Commands, 12 classes", np.arange(report["clips"]) < correct_count)
        print_row("Expected calibration error", len(outcomes), f"{report['calibration_error']:.3f}")
        print_row("Mean network energy", len(outcomes), f"{report['energy_uj']:.2f} µJ")
        print_row("Median latency", len(latencies_ms), f"{np.median(latencies_ms):.0f} ms")
        return report

    def score_noise(self):
        audible = [second for second in self.noise_seconds if second.std() > 1e-4]
        results = []
        for samples, label in self.commands:
            noise = audible[self.rng.integers(len(audible))][: len(samples)]
            gain = samples.std() / max(noise.std(), 1e-6) / 10**0.5
            results.append(self.analyze(samples + noise * gain).keyword == label)
        print_rate("Commands with noise at 10 dB", results)
        analyses = map(self.analyze, self.noise_seconds)
        print_rate("Seconds of noise with no keyword", list(map(self.is_rejected, analyses)))
        stages = self.analyze(generate_silence(1)).stages
        print_row("Spikes on digital silence", 1, sum(stage.spikes for stage in stages))

    def score_directory(self, name):
        """Return (path, whether it is a keyword, whether the answer is correct) for each clip."""
        results, outcomes = [], []
        for path, label in list_clips(self.data_directory / name):
            analysis = self.model.analyze(path)
            is_keyword = label in self.model.keywords
            is_correct = analysis.keyword == label if is_keyword else self.is_rejected(analysis)
            results.append((path, is_keyword, is_correct))
            outcomes.append(Outcome.from_analysis(label, analysis))
        print_rate(f"`{name}`: keywords", [c for _, is_keyword, c in results if is_keyword])
        print_rate(f"`{name}`: other words", [c for _, is_keyword, c in results if not is_keyword])
        error = summarize_outcomes(outcomes, self.model.labels)["calibration_error"]
        print_row(f"`{name}`: calibration error", len(outcomes), f"{error:.3f}")
        return results

    def score_sequences(self, name, word_count, pause_seconds, prepare=np.asarray):
        results = []
        for _ in range(RECORDING_COUNT):
            clips, labels = zip(*self.sample_commands(word_count), strict=True)
            parts = [np.append(generate_silence(pause_seconds), prepare(clip)) for clip in clips]
            analysis = self.analyze(np.concatenate([*parts, generate_silence(pause_seconds)]))
            results.append(tuple(word.keyword for word in analysis.words) == labels)
        print_rate(name, results)

    def score_distortions(self):
        commands = self.sample_commands(RECORDING_COUNT)
        for name, distort in DISTORTIONS.items():
            print_rate(name, [self.analyze(distort(x)).keyword == label for x, label in commands])

    def score_transforms(self):
        results = []
        for samples, _ in self.sample_commands(TRANSFORMED_CLIP_COUNT):
            expected = self.analyze(samples).keyword
            files = (transform(samples) for transform in AUDIO_TRANSFORMS.values())
            results += [self.model.analyze(file).keyword == expected for file in files]
        print_rate("The same answer at another rate, position, depth, level or codec", results)


def print_setups(results):
    """A clip's name starts with its recording set-up."""
    groups = defaultdict(list)
    for path, is_keyword, is_correct in results:
        groups[path.name.partition("_")[0], is_keyword].append(is_correct)
    print_header("Set-up", "Keywords correct", "Other words rejected")
    for setup in sorted({setup for setup, _ in groups}):
        columns = (groups[setup, True], groups[setup, False])
        print_row(setup, *(f"{sum(c)} of {len(c)}" if c else "" for c in columns))


def print_confusions(report):
    labels = [*COMMANDS, "unknown", "silence"]
    counts = Counter({(row["said"], row["heard"]): row["clips"] for row in report["confusions"]})
    for label, row in report["words"].items():
        counts[label, label] = round(row["clips"] * row["accuracy"])
    print_header("True \\ predicted", *labels)
    for label in labels:
        print_row(label, *(counts[label, predicted] or "" for predicted in labels))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--validation", action="store_true")
    options = parser.parse_args()
    model = spikelens.load(options.model)
    benchmark = Benchmark(model, options.data_directory, validation=options.validation)

    print_header("Measure", "Count", "Result")
    report = benchmark.score_corpus()
    homemade_results = benchmark.score_directory("homemade")
    benchmark.score_directory(f"other_microphones/{benchmark.split}")
    benchmark.score_noise()
    benchmark.score_sequences("Five words 0.5 s apart, all correct", 5, 0.5)
    benchmark.score_sequences("Two words 0.15 s apart, both correct", 2, 0.15, trim_silence)
    benchmark.score_distortions()
    benchmark.score_transforms()
    print_setups(homemade_results)
    print_confusions(report)


if __name__ == "__main__":
    main()
