"""Live audio: the segmenter and network that a file gets, one chunk at a time."""

import math

from numpy.typing import ArrayLike

from spikelens.analysis.result import Analysis
from spikelens.errors import SpikeLensError
from spikelens.frontend.decoding import Resampler
from spikelens.frontend.phrases import PhraseJoiner
from spikelens.frontend.sample_arrays import read_block_array
from spikelens.frontend.samples import validate_sample_rate
from spikelens.frontend.segmentation import Segment, Segmenter
from spikelens.inference.classifier import Classifier
from spikelens.labels import has_phrase


class Listener:
    """One audio stream. Each word is returned about half a second after it ends."""

    def __init__(self, classifier: Classifier, sample_rate: int, new_word: str = "") -> None:
        """`new_word` is being taught. If it is a phrase, short pauses do not split it."""
        classifier.require_audio()
        validate_sample_rate(sample_rate)
        self.classifier, self.sample_rate = classifier, sample_rate
        self.seconds = 0.0  # The duration pushed so far.
        self._channel_count: int | None = None
        self._is_finished = False
        self._resampler = Resampler(live=True)
        self._segmenter = Segmenter()
        expects_phrase = has_phrase([*classifier.labels, new_word])
        self._phrase_joiner = PhraseJoiner() if expects_phrase else None

    def push(self, samples: ArrayLike) -> list[Analysis]:
        """Take a block, (samples,) or (samples, channels), and return the words that have ended."""
        if self._is_finished:
            raise SpikeLensError("The stream has finished; create a new Listener for more audio.")
        channels = read_block_array(samples)
        if not channels.size:
            return []
        if self._channel_count not in (None, len(channels)):
            raise SpikeLensError(
                f"The block has {len(channels)} channels, but the stream has {self._channel_count}."
            )
        self._channel_count = len(channels)
        self.seconds += channels.shape[1] / self.sample_rate
        chunk = self._resampler.push(channels, self.sample_rate)
        return self._analyze_words(self._segmenter.push(chunk), self.seconds)

    def finish(self) -> list[Analysis]:
        """End the stream, and return any word that was still being spoken."""
        if self._is_finished:
            return []
        self._is_finished = True
        segments = self._segmenter.push(self._resampler.finish())
        return self._analyze_words(segments + self._segmenter.finish(), math.inf)

    def get_pending_segment(self) -> Segment | None:
        """Return the sound in progress, if any, in a window that ends at the newest sample."""
        return self._segmenter.get_pending_segment()

    def _analyze_words(self, segments: list[Segment], elapsed_seconds: float) -> list[Analysis]:
        if self._phrase_joiner:
            segments = self._phrase_joiner.push(segments, elapsed_seconds)
        analyses = map(self.classifier.analyze_segment, segments)
        return [analysis for analysis in analyses if analysis.words]
