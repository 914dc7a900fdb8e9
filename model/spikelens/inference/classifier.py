"""A trained model, and the library's entry point."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.energy import Energy, count_front_end_operations, count_operations
from spikelens.analysis.result import Analysis, Stage, Word
from spikelens.arrays import FloatArray, make_read_only
from spikelens.checkpoint import Checkpoint, CheckpointMetadata, read_checkpoint
from spikelens.errors import SpikeLensError
from spikelens.frontend.encoder import MIN_DECIBELS, Encoder
from spikelens.frontend.phrases import join_phrases
from spikelens.frontend.recording import AudioSource, Recording, get_level_hint, read_recording
from spikelens.frontend.samples import DEFAULT_LIMITS, Limits
from spikelens.frontend.segmentation import Segment
from spikelens.frontend.spectrum import STEP_MS
from spikelens.frontend.utterances import find_utterances
from spikelens.inference import enrollment
from spikelens.inference.enrollment import TaughtWord
from spikelens.inference.event_driven import EventDrivenModule
from spikelens.labels import SILENCE, UNKNOWN, has_phrase
from spikelens.network import Junction, StageOutput, compute_scores, run_network
from spikelens.parallel import map_in_threads

Take = AudioSource | Segment
_SYNAPSE_DTYPE = [("source", "i4"), ("target", "i4"), ("weight", "f4"), ("delay_ms", "i4")]


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """It keeps no state between calls, so any number of threads may share one."""

    checkpoint: Checkpoint
    encoder: Encoder
    modules: tuple[EventDrivenModule, ...]  # The readout is last.

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        metadata = checkpoint.metadata
        configs = metadata.list_modules()
        modules = map(EventDrivenModule.from_weights, checkpoint.modules, configs, strict=True)
        return cls(checkpoint, Encoder(metadata.front_end, checkpoint.filters), tuple(modules))

    def __repr__(self) -> str:
        size = f"{len(self.modules) - 1} modules of {self.metadata.network.width} neurons"
        return f"<Classifier {self.name!r}: {size}, {len(self.keywords)} keywords>"

    @property
    def name(self) -> str:
        return self.checkpoint.name

    @property
    def metadata(self) -> CheckpointMetadata:
        return self.checkpoint.metadata

    @property
    def labels(self) -> tuple[str, ...]:
        return self.metadata.labels

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in (UNKNOWN, SILENCE))

    @property
    def parameter_count(self) -> int:
        """A weight for each synapse and, as the paper counts them, a delay if it can have one."""
        return sum(
            len(module.weight) * (2 if module.config.max_delay else 1) for module in self.modules
        )

    def analyze(
        self,
        recording: AudioSource,
        *,
        sample_rate: int | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Analysis:
        """Find and classify the words in a file, or in samples at `sample_rate`."""
        self.require_audio()
        return self.analyze_recording(read_recording(recording, sample_rate, limits))

    def analyze_batch(
        self,
        recordings: Iterable[AudioSource],
        *,
        sample_rate: int | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> list[Analysis]:
        """Return `analyze` of each recording, in order, using every core."""
        return self._map_analyses(lambda analysis: analysis, recordings, sample_rate, limits)

    def encode_batch(
        self,
        recordings: Iterable[AudioSource],
        *,
        sample_rate: int | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> FloatArray:
        """Return the input spikes that `analyze` uses, as (steps, batch, inputs)."""
        clips = self._map_analyses(lambda a: a.stages[0].values, recordings, sample_rate, limits)
        if not clips:
            raise SpikeLensError("encode_batch needs at least one recording.")
        return np.stack(clips, axis=1)

    def analyze_recording(self, recording: Recording) -> Analysis:
        """Return the analysis of the most confident keyword, with the list of all the words."""
        words: list[Word] = []
        best, best_rank = None, (False, False, -1.0)
        for analysis in map(self.analyze_segment, self.list_segments(recording)):
            words.extend(analysis.words)
            rank = (analysis.keyword in self.keywords, bool(analysis.words), analysis.confidence)
            if best is None or rank > best_rank:
                best, best_rank = analysis, rank
        assert best is not None  # A recording has at least one segment.
        hint = f"{recording.hint} {best.hint}".strip()
        return replace(best, words=tuple(words), seconds=recording.seconds, hint=hint)

    def list_segments(self, recording: Recording) -> list[Segment]:
        """Return the segments to classify. A model that knows a phrase hears it whole."""
        return join_phrases(recording.segments) if has_phrase(self.labels) else recording.segments

    def analyze_segment(
        self, segment: Segment, silenced: NDArray[np.bool_] | None = None
    ) -> Analysis:
        """Run the network on one segment, less the (steps, bands) cells set in `silenced`."""
        decibels = self.compute_decibels(segment)
        if silenced is not None:
            decibels = np.where(silenced, MIN_DECIBELS, decibels)
        stages = self.compute_stages(self.encoder.encode(decibels))
        evidence = self.compute_evidence(stages[-1])
        keyword, confidence = self.labels[evidence[-1].argmax()], float(evidence[-1].max())
        word = Word(segment.start, segment.end, keyword, confidence, segment)
        return Analysis(
            keyword=keyword,
            confidence=confidence,
            labels=self.labels,
            evidence=evidence,
            stages=stages,
            energy=self.compute_energy(stages),
            decibels=make_read_only(decibels),
            segment=segment,
            words=() if keyword == SILENCE else (word,),
            seconds=segment.end - segment.start,
            hint=get_level_hint(segment.window),
        )

    def require_audio(self) -> None:
        if self.metadata.front_end.code == "spikes":
            raise SpikeLensError(
                f"The model {self.name!r} takes spike trains from HDF5 files, not audio."
            )

    def compute_decibels(self, segment: Segment) -> FloatArray:
        """Return the mel spectrogram that becomes the input spikes, (steps, bands)."""
        self.require_audio()
        return self.encoder.compute_decibels(self.encoder.compute_mel_power(segment.window))

    def compute_stages(self, inputs: FloatArray) -> tuple[Stage, ...]:
        """Return every stage for one clip, (steps, inputs)."""
        return tuple(map(Stage.from_output, self._run_clip(inputs)))

    def compute_scores(self, inputs: FloatArray) -> FloatArray:
        """Return (batch, classes) scores for (steps, batch, inputs), using every core."""
        clips = np.asarray(inputs).swapaxes(0, 1)
        scores = map_in_threads(lambda clip: compute_scores(self._run_clip(clip)), clips)
        return np.concatenate(list(scores))

    def compute_evidence(self, readout: Stage) -> FloatArray:
        """Return each class's probability up to each step, (steps, classes)."""
        step_count = np.float32(readout.steps)
        progress = np.arange(1, readout.steps + 1, dtype=np.float32)[:, None] / step_count
        partial_scores = readout.values.cumsum(axis=0) / step_count
        logits = self.metadata.compute_logits(partial_scores, progress)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return make_read_only(odds)

    def compute_energy(self, stages: Sequence[Stage]) -> Energy:
        """Count the operations that produced `stages`."""
        values_by_name = {stage.name: stage.values for stage in stages}
        module_stages = [stage for stage in stages if stage.kind in ("module", "readout")]
        has_analogue_input = self.metadata.front_end.code == "analogue"
        counts = []
        for stage, module in zip(module_stages, self.modules, strict=True):
            (source,) = stage.sources
            analogue = has_analogue_input and source == "input"
            inputs = values_by_name[source]
            counts.append(count_operations(stage.name, inputs, module.fan_out, analogue=analogue))
        return Energy(tuple(counts), self._front_end_operations)

    def get_module(self, name: str) -> EventDrivenModule:
        """Return the module called `name`: "module1", "module2", ... or "readout"."""
        names = [*(f"module{number}" for number in range(1, len(self.modules))), "readout"]
        if name not in names:
            raise SpikeLensError(f"There is no module {name!r}; name one of: {', '.join(names)}.")
        return self.modules[names.index(name)]

    def get_synapses(self, name: str) -> NDArray[np.void]:
        """Return a structured array of a module's synapses: source, target, weight, delay_ms.

        Batch norm's gain is folded into `weight`, so it is the voltage that one spike adds.
        """
        module = self.get_module(name)
        empty_clip = np.zeros((1, self.metadata.front_end.input_size), np.float32)
        stride = next(stage.stride for stage in self._run_clip(empty_clip) if stage.name == name)
        synapses = np.empty(len(module.weight), _SYNAPSE_DTYPE)
        synapses["source"] = module.weights.source
        synapses["target"] = module.weights.target
        synapses["weight"] = module.weight * module.gain[module.weights.target]
        synapses["delay_ms"] = module.weights.delay.astype(np.int32) * stride * STEP_MS
        return synapses

    def altered(self, junctions: Sequence[Junction], *, delays: bool = True) -> Self:
        """Return the same weights with other junctions, for which they were not trained."""
        expected_count = len(self.metadata.network.junctions)
        if len(junctions) != expected_count:
            raise SpikeLensError(
                f"junctions must have length {expected_count}, got {len(junctions)}."
            )
        network = self.metadata.network.model_copy(update={"junctions": tuple(junctions)})
        metadata = self.metadata.model_copy(update={"network": network})
        modules = self.modules if delays else tuple(m.without_delays() for m in self.modules)
        weights = tuple(module.weights for module in modules)
        checkpoint = replace(self.checkpoint, metadata=metadata, modules=weights)
        return replace(self, checkpoint=checkpoint, modules=modules)

    def without_compilation(self) -> Self:
        """Return the same model on NumPy alone, which starts sooner but runs each clip slower."""
        return replace(self, modules=tuple(replace(m, compiled=False) for m in self.modules))

    def with_word(
        self, word: str, takes: Iterable[Take], *, sample_rate: int | None = None
    ) -> Self:
        """Return a model that also knows `word`, from about five recordings of it."""
        return self.with_taught_words([self.fit_word(word, takes, sample_rate=sample_rate)])

    def fit_word(
        self, word: str, takes: Iterable[Take], *, sample_rate: int | None = None
    ) -> TaughtWord:
        """Fit a readout neuron for `word`. A recording may hold several repetitions."""
        enrollment.get_statistics(self)
        segments: list[Segment] = []
        for take in _list_batch(takes):
            if isinstance(take, Segment):
                segments.append(take)
            else:
                recording = read_recording(take, sample_rate)
                segments += find_utterances(recording.segments, self.is_speech, word)
        return enrollment.fit_word(self, word, [self.analyze_segment(s) for s in segments])

    def with_taught_words(self, taught_words: Iterable[TaughtWord]) -> Self:
        checkpoint = reduce(enrollment.add_word, taught_words, self.checkpoint)
        readout_config = checkpoint.metadata.list_modules()[-1]
        readout = EventDrivenModule.from_weights(checkpoint.modules[-1], readout_config)
        return replace(self, checkpoint=checkpoint, modules=(*self.modules[:-1], readout))

    def with_statistics(self, recordings: Iterable[Take]) -> Self:
        """Return a model that can be taught words, from a few thousand clips of varied words."""

        def analyze_take(take: Take) -> Analysis:
            return self.analyze_segment(take) if isinstance(take, Segment) else self.analyze(take)

        analyses = map_in_threads(analyze_take, _list_batch(recordings))
        statistics = enrollment.compute_statistics(self.labels, analyses)
        return replace(self, checkpoint=replace(self.checkpoint, statistics=statistics))

    def to_torch(self) -> Any:
        """Return a `torch.nn.Module` from spikes, (steps, batch, inputs), to logits."""
        return import_module("spikelens.nn").to_torch(self)  # torch is optional.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint that `load` and `--model` open."""
        self.checkpoint.write(Path(path))

    @cached_property
    def _front_end_operations(self) -> int:
        if self.metadata.front_end.code == "spikes":
            return 0
        return count_front_end_operations(self.encoder.filters)

    def _map_analyses[Result](
        self,
        select: Callable[[Analysis], Result],
        recordings: Iterable[AudioSource],
        sample_rate: int | None,
        limits: Limits,
    ) -> list[Result]:
        def analyze_item(item: tuple[int, AudioSource]) -> Result:
            index, recording = item
            try:
                return select(self.analyze(recording, sample_rate=sample_rate, limits=limits))
            except SpikeLensError as error:
                is_path = isinstance(recording, str | os.PathLike)
                name = repr(str(recording)) if is_path else f"recordings[{index}]"
                raise SpikeLensError(f"{name}: {error}") from error

        return list(map_in_threads(analyze_item, enumerate(_list_batch(recordings))))

    def is_speech(self, segment: Segment) -> bool:
        return self.analyze_segment(segment).keyword != SILENCE

    def _run_clip(self, inputs: FloatArray) -> list[StageOutput]:
        clip = np.array(inputs, np.float32)
        input_size = self.metadata.front_end.input_size
        if clip.ndim != 2 or clip.shape[1] != input_size:
            raise SpikeLensError(
                f"The model {self.name!r} takes clips of shape (steps, {input_size}), "
                f"got {clip.shape}."
            )
        return run_network(self.metadata.network, self.modules, clip[:, None])


def load(model: str | os.PathLike[str] | None = None) -> Classifier:
    """Open a pretrained model by name, or a checkpoint file. None is the default model."""
    return Classifier.from_checkpoint(read_checkpoint(model))


def _list_batch[Item](recordings: Iterable[Item]) -> list[Item]:
    """Refuse a single path, file or clip, whose elements would be mistaken for recordings."""
    is_samples = isinstance(recordings, np.ndarray) and recordings.dtype.kind in "fiu"
    is_one_clip = is_samples and np.asarray(recordings).ndim == 1
    if is_one_clip or isinstance(recordings, str | bytes | os.PathLike):
        raise SpikeLensError("Expected a list of recordings, got a single recording.")
    return list(recordings)
