"""Long recordings of noise and speech, and generated noise, as examples that are not keywords."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spikelens.arrays import FloatArray
from spikelens.datasets.audio_files import decode_dataset_file
from spikelens.errors import SpikeLensError
from spikelens.frontend.decoding import convert_samples
from spikelens.frontend.samples import SAMPLE_RATE
from spikelens.frontend.segmentation import Segment, find_segments
from spikelens.frontend.utterances import MIN_POWER_RATIO, compute_power

_CHUNK_LENGTH = 30 * SAMPLE_RATE  # Bounds the memory that resampling and segmentation take.


def decode_recording(path: Path) -> FloatArray:
    try:
        return decode_dataset_file(path)
    except SpikeLensError as error:
        raise SpikeLensError(f"{str(path)!r}: {error}") from error


def read_chunks(paths: Iterable[Path]) -> list[NDArray[np.float16]]:
    """Decode `paths` in chunks, each scaled to a peak of 1."""
    chunks = []
    for samples in map(decode_recording, paths):
        for chunk in np.array_split(samples, max(len(samples) // _CHUNK_LENGTH, 1)):
            chunks.append((chunk / np.abs(chunk).max(initial=1e-30)).astype(np.float16))
    return chunks


def perturb_speed(chunk: NDArray[np.float16], speed: float) -> NDArray[np.float16]:
    """Play `chunk` faster and higher, or slower and lower, as another source might sound."""
    sample_rate = int(round(SAMPLE_RATE * speed, -2))
    return convert_samples(chunk.astype(np.float32), sample_rate).astype(np.float16)


def find_sounds(chunk: NDArray[np.floating]) -> list[Segment]:
    """Return the sounds that stand out in `chunk`, as the segmenter would propose them."""
    return find_segments(chunk.astype(np.float32))


def find_speech(chunk: NDArray[np.floating]) -> list[Segment]:
    segments = find_sounds(chunk)
    loudest = max(segments, key=compute_power)
    return [segment for segment in segments if not is_faint(segment, loudest)]


def slice_seconds(chunk: NDArray[np.floating]) -> Iterator[Segment]:
    """Yield the loudest sound of each second, which for steady noise is the whole second."""
    for start in range(0, max(len(chunk) - SAMPLE_RATE // 2, 1), SAMPLE_RATE):
        yield max(find_sounds(chunk[start : start + SAMPLE_RATE]), key=compute_power)


def is_faint(segment: Segment, reference: Segment) -> bool:
    return compute_power(segment) < compute_power(reference) * MIN_POWER_RATIO


def generate_noise(count: int, seed: int) -> Iterator[Segment]:
    """Yield `count` each of blocked microphones or hiss, knocks, pings and beeps."""
    rng = np.random.default_rng(seed)
    seconds = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    hz = np.arange(1, SAMPLE_RATE // 2 + 2)
    for _ in range(count):
        white = rng.standard_normal(SAMPLE_RATE)
        hiss = np.fft.irfft(np.fft.rfft(white) * hz ** rng.uniform(-1.2, 0.2))
        hiss /= np.abs(hiss).max()
        tone = _generate_tone(seconds, rng)
        decay = (seconds > 0.4) * np.exp(-np.abs(seconds - 0.4) / rng.uniform(0.002, 0.15))
        gate = np.abs(seconds - 0.5) < rng.uniform(0.05, 0.6)
        floor = white * 10 ** rng.uniform(-4, -1.5)
        steady = hiss * rng.choice([0, 1, 1])
        for noise in (steady, hiss * decay + floor, tone * decay + floor, tone * gate):
            yield from slice_seconds(noise)


def _generate_tone(seconds: NDArray[np.floating], rng: np.random.Generator) -> NDArray[np.floating]:
    """Half of the tones glide, and half have an overtone."""
    pitch_hz = np.exp(rng.uniform(np.log(50), np.log(5000)))
    glide = rng.choice([0, rng.uniform(-0.4, 0.6)])
    phase = 2 * np.pi * pitch_hz * seconds * (1 + glide * seconds)
    overtone = np.sin(phase * rng.choice([2, 2.76, 3]))
    return np.sin(phase) + overtone * rng.choice([0, 0.5])
