"""The result of one run. The page, the JSON, the figures and the exports are views of it."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spikelens.analysis.energy import Energy
from spikelens.arrays import FloatArray, make_read_only
from spikelens.errors import SpikeLensError
from spikelens.frontend.segmentation import Segment
from spikelens.frontend.spectrum import STEP_MS
from spikelens.labels import SILENCE, UNKNOWN
from spikelens.network import Junction, StageKind, StageOutput
from spikelens.temporal import list_windows, pool

_EVENT_DTYPE = [("t", "i8"), ("x", "i8"), ("p", "i8")]
_MIN_NEAR_MISS_PROBABILITY = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """One stage's output for one clip. Arrays are (steps, neurons), and read-only."""

    name: str  # input, module1, module2, nar1, tr1, ..., readout
    kind: StageKind
    values: FloatArray  # Spikes, whose value NAR can raise above 1; for the readout, voltages.
    sources: tuple[str, ...]  # The stages that feed it; for NAR, the skip and then the output.
    step_ms: int
    voltage: FloatArray | None  # Of a module's neurons, before reset.
    junction: Junction | None  # The settings of NAR, TR or pooling.

    @classmethod
    def from_output(cls, output: StageOutput) -> Self:
        """Take the first clip of a batch."""
        return cls(
            name=output.name,
            kind=output.kind,
            values=make_read_only(output.values[:, 0]),
            sources=output.sources,
            step_ms=output.stride * STEP_MS,
            voltage=None if output.voltage is None else make_read_only(output.voltage[:, 0]),
            junction=output.junction,
        )

    def __repr__(self) -> str:
        size = f"{self.steps} steps of {self.step_ms} ms, {self.values.shape[1]} neurons"
        return f"<Stage {self.name!r}: {size}, {self.spikes} spikes>"

    @property
    def steps(self) -> int:
        return len(self.values)

    @property
    def spikes(self) -> int:
        """The number of cells that hold a spike, whatever its value."""
        return 0 if self.kind == "readout" else int(np.count_nonzero(self.values))

    def to_events(self) -> NDArray[np.void]:
        """Return the spikes in Tonic's layout: t in microseconds, x the neuron, and p = 0.

        A spike of value v is v events.
        """
        counts = self.values.astype(np.int64)
        if self.kind == "readout" or not np.array_equal(counts, self.values):
            raise SpikeLensError(f"The stage {self.name!r} holds analogue values, not spikes.")
        steps, neurons = np.nonzero(counts)
        events = np.zeros(len(steps), _EVENT_DTYPE)
        events["t"] = steps * self.step_ms * 1000
        events["x"] = neurons
        return np.repeat(events, counts[steps, neurons])


@dataclass(frozen=True, eq=False, repr=False)
class Reduction:
    """What a TR or pooling stage did to its input. Masks have the input's shape."""

    windows: list[range]  # The input steps of each output step.
    tail: bool  # Whether the last output step is a copy of the last input step.
    merged: NDArray[np.bool_]  # Spikes that were not the one kept in any of their windows.
    lost: NDArray[np.bool_]  # Spikes that are in no window.

    @classmethod
    def from_spikes(cls, before: NDArray[Any], window: int, hop: int, *, tail: bool = True) -> Self:
        windows = list_windows(len(before), window, hop, tail=tail)
        covered_mask, kept_mask = np.zeros(before.shape, bool), np.zeros(before.shape, bool)
        maxima = pool(before, window, hop)
        unmatched_mask = np.ones(maxima.shape, bool)
        for index in range(window):  # The first step that holds a window's maximum is kept.
            steps = slice(index, index + len(maxima) * hop, hop)
            match_mask = unmatched_mask & (before[steps] == maxima)
            unmatched_mask &= ~match_mask
            kept_mask[steps] |= match_mask
            covered_mask[steps] = True
        includes_tail = len(windows) > len(maxima)
        if includes_tail:
            covered_mask[-1] = kept_mask[-1] = True
        spike_mask = before > 0
        return cls(
            windows=windows,
            tail=includes_tail,
            merged=spike_mask & covered_mask & ~kept_mask,
            lost=spike_mask & ~covered_mask,
        )

    def __repr__(self) -> str:
        spikes = f"{self.merged.sum()} spikes merged, {self.lost.sum()} lost"
        return f"<Reduction: {len(self.windows)} windows, {spikes}>"


@dataclass(frozen=True)
class Word:
    """A word in a recording. Times are in seconds."""

    start: float
    end: float
    keyword: str
    confidence: float
    segment: Segment = field(repr=False)  # `Classifier.analyze_segment` gives its stages.

    def summarize(self) -> dict[str, Any]:
        return {
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "keyword": self.keyword,
            "confidence": round(self.confidence, 4),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Every stage of one word: in a recording of several, the most confident keyword."""

    keyword: str
    confidence: float
    labels: tuple[str, ...]
    evidence: FloatArray  # (steps, classes): the probabilities up to each step of the readout.
    stages: tuple[Stage, ...]
    energy: Energy
    decibels: FloatArray  # (steps, bands): the mel spectrogram that became the input spikes.
    segment: Segment
    words: tuple[Word, ...]  # Every word in the recording.
    seconds: float  # The recording's duration.
    hint: str = ""  # Advice, if the recording is silent, too quiet, clipped or damaged.

    def __repr__(self) -> str:
        result = f"{self.keyword!r} ({self.confidence:.1%}), {self.energy.network_uj:.3g} µJ"
        return f"<Analysis: {result}, {len(self.stages)} stages, words: {len(self.words)}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Show the figure of the whole network in a notebook."""
        return {"text/plain": repr(self), **self.plot()._repr_mimebundle_(**options)}

    @property
    def probabilities(self) -> dict[str, float]:
        return dict(zip(self.labels, self.evidence[-1].tolist(), strict=True))

    @property
    def runner_up(self) -> str:
        """The most probable label after `keyword`."""
        probabilities = self.probabilities
        del probabilities[self.keyword]
        return max(probabilities, key=probabilities.__getitem__)

    @property
    def near_miss(self) -> str | None:
        """The keyword that an answer of `unknown` nearly was, if there is one."""
        runner_up = self.runner_up
        is_close = self.probabilities[runner_up] >= _MIN_NEAR_MISS_PROBABILITY
        return runner_up if self.keyword == UNKNOWN and runner_up != SILENCE and is_close else None

    def stage(self, name: str) -> Stage:
        stages = {stage.name: stage for stage in self.stages}
        if name not in stages:
            raise SpikeLensError(f"There is no stage {name!r}; name one of: {', '.join(stages)}.")
        return stages[name]

    def reduction(self, name: str) -> Reduction:
        """Return the windows of a TR or pooling stage, and the spikes that it merged or lost."""
        stage = self.stage(name)
        if stage.junction is None or stage.kind == "nar":
            raise SpikeLensError(f"The stage {name!r} is not a TR or pooling stage.")
        before = self.stage(stage.sources[0]).values
        window, hop = stage.junction.window, stage.junction.hop
        return Reduction.from_spikes(before, window, hop, tail=stage.kind == "tr")

    def plot(self, stage: str | None = None) -> Any:
        """Return a Plotly figure of the whole network, or of one stage."""
        from spikelens.analysis.figures import plot_analysis

        return plot_analysis(self, stage)

    def summarize(self) -> dict[str, Any]:
        """Return the fields of `classify --json`, apart from the file's name."""
        summary = {
            "keyword": self.keyword,
            "confidence": round(self.confidence, 4),
            "energy_uj": round(self.energy.network_uj, 4),
            "seconds": round(self.seconds, 3),
            "words": [word.summarize() for word in self.words],
        }
        if self.near_miss:
            summary["near_miss"] = self.near_miss
        if self.hint:
            summary["hint"] = self.hint
        return summary
