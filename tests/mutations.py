"""Seeded corruption of valid audio files and checkpoints, under limits on memory and time.

python tests/mutations.py [COUNT]
"""

import resource
import signal
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import spikelens
from audio_helpers import AUDIO_FORMATS, encode_audio, load_example

FIXTURES = Path(__file__).parent / "fixtures"
TIMEOUT_SECONDS = 20
MEMORY_LIMIT_BYTES = 2**30


def mutate_bytes(content, rng):
    data = bytearray(content)
    max_offset = int(rng.choice([64, 512, 8192, len(data)]))  # Mostly within the header.
    for _ in range(rng.integers(1, 12)):
        offset = int(rng.integers(min(max_offset, len(data))))
        match rng.integers(8):
            case 0:
                del data[offset + 1 :]
            case 1:
                data[offset:offset] = rng.bytes(rng.integers(1, 64))
            case 2:
                data[offset : offset + 4] = rng.choice([b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"])
            case _:
                data[offset] = rng.choice([0, rng.integers(256), rng.integers(48, 58)])
    return bytes(data)


def limit_memory():
    used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used_bytes + MEMORY_LIMIT_BYTES,) * 2)


def main(mutation_count):
    model, samples = spikelens.load(FIXTURES / "format1.safetensors"), load_example("yes")
    clip = encode_audio(samples)
    audio_files = [encode_audio(samples, *arguments) for arguments in AUDIO_FORMATS.values()]
    audio_files += [clip, encode_audio(samples, codec="pcm_f32le")]
    checkpoints = [path.read_bytes() for path in sorted(FIXTURES.glob("*.safetensors"))]
    model.analyze(clip)
    limit_memory()
    warnings.simplefilter("error", RuntimeWarning)

    outcomes = Counter()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "damaged"
        for seed in range(mutation_count):
            rng, is_checkpoint = np.random.default_rng(seed), seed % 4 == 0
            originals = checkpoints if is_checkpoint else audio_files
            path.write_bytes(mutate_bytes(originals[rng.integers(len(originals))], rng))
            signal.alarm(TIMEOUT_SECONDS)  # A hang kills the process.
            try:
                result = (
                    spikelens.load(path).analyze(clip) if is_checkpoint else model.analyze(path)
                )
                assert 0 < result.confidence <= 1, seed
                outcomes["analysed"] += 1
            except spikelens.SpikeLensError:
                outcomes["refused"] += 1
    print(f"{outcomes['analysed']} analysed, {outcomes['refused']} refused")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
