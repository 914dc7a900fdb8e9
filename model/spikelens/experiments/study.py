"""The paper's ablation, trained here: does each of NAR and TR help?"""

import json
import logging
from functools import cache
from pathlib import Path

from spikelens.datasets.audio_directory import read_test_clips
from spikelens.errors import SpikeLensError
from spikelens.evaluation import evaluate
from spikelens.examples import encode_examples
from spikelens.experiments.summary import MEASURES, Json, summarize_study
from spikelens.experiments.timing import measure_seconds
from spikelens.experiments.variants import REFERENCE, SEEDS, VARIANTS
from spikelens.files import write_atomically
from spikelens.frontend.encoder import Encoder
from spikelens.inference.classifier import Classifier, load
from spikelens.training.audio_data import AudioData
from spikelens.training.corpus import Corpus, read_corpus
from spikelens.training.device import select_device
from spikelens.training.output import reserve_output_path
from spikelens.training.progress import PhaseCallback, ignore_progress
from spikelens.training.recipe import Recipe, read_recipe
from spikelens.training.run import estimate_disk_bytes, fit_model

DIGITS = ("zero", "one", "two", "three", "four", "five")  # `unknown` in the 12-class test.
_THROUGHPUT_BATCH_SIZE = 256

_logger = logging.getLogger(__name__)


def run_study(
    dataset_path: Path,
    test_set: Path,
    output_directory: Path,
    device: str = "cpu",
    on_progress: PhaseCallback = ignore_progress,
) -> Json:
    """Train whatever `study.json` in `output_directory` lacks, and return its contents.

    Each variant's best model by validation accuracy is kept in `models/`.
    """
    torch_device = select_device(device)
    # A mistake in the test set is reported now, and not after the first run.
    read_test_clips(test_set, lambda word, segments: None, read_recipe("study").words)
    (output_directory / "models").mkdir(parents=True, exist_ok=True)
    results = _Results(output_directory)

    @cache
    def get_corpus() -> Corpus:
        return read_corpus(dataset_path, read_recipe("study"), on_progress)

    for name, seed in [*((name, seed) for seed in SEEDS for name in VARIANTS), (REFERENCE, 0)]:
        if results.has_run(name, seed):
            continue
        path = output_directory / f"{name}-{seed}.safetensors"
        if not path.exists():
            _logger.info("Training %s with seed %d.", name, seed)
            recipe = create_recipe(name, seed)
            encoder = Encoder.from_config(recipe.front_end)
            with reserve_output_path(path, estimate_disk_bytes(recipe)):
                data = AudioData.from_corpus(
                    get_corpus(), recipe.augmentation, encoder, torch_device
                )
                path = fit_model(data, recipe, encoder, path, torch_device, on_progress).path
        results.add_run(name, seed, load(path), test_set)
        path.unlink()
    return results.summarize()


def create_recipe(name: str, seed: int) -> Recipe:
    recipe = read_recipe("study").with_overrides(schedule={"seed": seed})
    if name == REFERENCE:
        tables = read_recipe(REFERENCE).model_dump(include={"title", "front_end", "network"})
        return recipe.with_overrides(**tables)
    variant = VARIANTS[name]
    return recipe.with_overrides(title=variant.title, network={"junctions": variant.junctions})


class _Results:
    """`study.json`, which is rewritten after each run."""

    def __init__(self, directory: Path) -> None:
        self._path, self._model_directory = directory / "study.json", directory / "models"
        self._runs: list[Json] = []
        self._throughputs: dict[str, float] = {}
        if not self._path.exists():
            return
        try:
            study = json.loads(self._path.read_bytes())
            self._runs = study["runs"]
            self._throughputs = {row["name"]: row["throughput"] for row in study["variants"]}
            self.summarize()
        except (ValueError, LookupError, TypeError) as error:
            raise SpikeLensError(f"{str(self._path)!r} is not a study's results.") from error

    def has_run(self, name: str, seed: int) -> bool:
        return any((run["name"], run["seed"]) == (name, seed) for run in self._runs)

    def add_run(self, name: str, seed: int, model: Classifier, test_set: Path) -> None:
        report = evaluate(model, test_set, DIGITS)
        run: Json = {key: report[key] for key in (*MEASURES, "clips")} | {
            "name": name,
            "seed": seed,
            "accuracy": 100 * report["accuracy"],
            "validation": 100 * model.metadata.scores["validation"],
            "parameters": model.parameter_count,
        }
        earlier_scores = [
            earlier["validation"] for earlier in self._runs if earlier["name"] == name
        ]
        if name in VARIANTS and run["validation"] > max(earlier_scores, default=-1):
            model.save(self._model_directory / f"{name}.safetensors")
            self._throughputs[name] = _measure_throughput(model)
        self._runs.append(run)
        write_atomically(self._path, (json.dumps(self.summarize(), indent=1) + "\n").encode())

    def summarize(self) -> Json:
        return summarize_study(self._runs, self._throughputs)


def _measure_throughput(model: Classifier) -> float:
    """Return clips per second. They are speech and not random input, since spikes set the cost."""
    inputs = encode_examples(model, _THROUGHPUT_BATCH_SIZE)
    return _THROUGHPUT_BATCH_SIZE / measure_seconds(lambda: model.compute_scores(inputs), 1)
