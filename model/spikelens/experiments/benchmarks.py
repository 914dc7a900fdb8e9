"""Each fast path beside the strongest alternative, with the same weights and threads."""

import copy
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from spikelens.examples import encode_examples, example_path, get_examples
from spikelens.experiments.dense import DenseNetwork, build_onnx_network, build_torch_network
from spikelens.experiments.stock import use_stock_layers
from spikelens.experiments.timing import measure_seconds
from spikelens.frontend.decoding import decode_audio
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.inference.classifier import Classifier
from spikelens.training.data import Batch
from spikelens.training.device import select_dtype
from spikelens.training.initialization import create_network
from spikelens.training.recipe import Recipe
from spikelens.training.student import StudentTrainer

_INFERENCE_BATCH_SIZE, _TRAINING_BATCH_SIZE = 256, 128
_STEP_COUNT, _TIMED_STEP = 1000, 100  # A step at which delays are still learned.


class Comparison(NamedTuple):
    work: str
    baseline: str
    seconds: float
    baseline_seconds: float


def run_benchmarks(model: Classifier) -> Iterator[Comparison]:
    model.require_audio()
    yield from compare_inference(model)
    yield from compare_training_step(model)
    yield compare_recording_lengths(model)


def compare_inference(model: Classifier) -> Iterator[Comparison]:
    """Every side takes the example clips in turn, since the spikes set the event-driven cost."""
    names = [name for name, entry in get_examples().items() if "voice" in entry]
    recordings = cycle([decode_audio(example_path(name)) for name in names])
    batch = np.ascontiguousarray(encode_examples(model, _INFERENCE_BATCH_SIZE))
    clips = cycle([batch[:, [index]].copy() for index in range(len(names))])
    repeat_count = 5 * len(names)

    # These come first, because a dense form's threads keep spinning after it has finished.
    clip_seconds = measure_seconds(lambda: model.compute_stages(next(clips)[:, 0]), repeat_count)
    analysis_seconds = measure_seconds(
        lambda: model.analyze(next(recordings), sample_rate=SAMPLE_RATE), repeat_count
    )
    batch_seconds = measure_seconds(lambda: model.compute_scores(batch), 7)

    def measure_dense(network: DenseNetwork) -> tuple[float, float]:
        one_clip = measure_seconds(lambda: network(next(clips)), repeat_count)
        return one_clip, measure_seconds(lambda: network(batch), 3)

    dense_seconds = {
        "dense, torch": measure_dense(build_torch_network(model)),
        "dense, ONNX Runtime": measure_dense(build_onnx_network(model, len(batch))),
    }
    for baseline, (seconds, _) in sorted(dense_seconds.items(), key=lambda item: item[1][0]):
        yield Comparison("One clip, every stage", baseline, clip_seconds, seconds)
    yield Comparison("Samples to Analysis", "the network alone", analysis_seconds, clip_seconds)
    baseline, (_, seconds) = min(dense_seconds.items(), key=lambda item: item[1][1])
    yield Comparison(f"A batch of {_INFERENCE_BATCH_SIZE}", baseline, batch_seconds, seconds)


def compare_training_step(model: Classifier) -> Iterator[Comparison]:
    """Train `model`'s architecture from the start, in each precision that the CPU computes in."""
    tables = model.metadata.model_dump(include={"front_end", "network"})
    recipe = Recipe().with_overrides(**tables)
    inputs = torch.from_numpy(encode_examples(model, _TRAINING_BATCH_SIZE)).contiguous()
    batch = Batch(inputs, torch.arange(_TRAINING_BATCH_SIZE) % len(model.labels))
    network = create_network(recipe, model.labels, None)

    stock_network = copy.deepcopy(network)
    use_stock_layers(stock_network)
    optimizer = torch.optim.Adam(stock_network.parameters())

    def run_stock_step() -> None:
        cross_entropy(stock_network(batch.inputs), batch.targets).backward()
        optimizer.step()
        optimizer.zero_grad()

    def measure_step(dtype: torch.dtype) -> float:
        trainer = StudentTrainer(network, recipe, _STEP_COUNT, dtype=dtype)
        return measure_seconds(lambda: trainer.train_step(batch, _TIMED_STEP), 7)

    stock_seconds = measure_seconds(run_stock_step, 3)
    for dtype in dict.fromkeys([select_dtype(torch.device("cpu")), torch.float32]):
        work = f"Training step, {str(dtype).removeprefix('torch.')}"
        yield Comparison(work, "DCLS + SpikingJelly", measure_step(dtype), stock_seconds)


def compare_recording_lengths(model: Classifier) -> Comparison:
    speech = np.concatenate([decode_audio(example_path(name)) for name in get_examples()])

    def measure_length(seconds: int) -> float:
        samples = np.resize(speech, seconds * SAMPLE_RATE)
        return measure_seconds(lambda: model.analyze(samples, sample_rate=SAMPLE_RATE), 5)

    short, long = measure_length(30), measure_length(300)
    return Comparison("A 30-second recording", "a five-minute one", short, long)
