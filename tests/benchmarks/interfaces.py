"""Times the commands and the library, each beside its baseline in the same run.

python tests/benchmarks/interfaces.py DATA
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import spikelens
from spikelens.evaluation import evaluate

CLIP_COUNT = 600


def measure_seconds(job, repeat_count=3):
    job()
    durations = []
    for _ in range(repeat_count):
        started = time.perf_counter()
        job()
        durations.append(time.perf_counter() - started)
    return median(durations)


def measure_process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return measure_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def print_row(name, seconds, baseline_name=None, baseline_seconds=None):
    comparison = ""
    if baseline_name:
        ratio = seconds / baseline_seconds
        comparison = f"{ratio:6.2f} of {baseline_name} ({baseline_seconds * 1e3:.2f} ms)"
    print(f"{name:36}{seconds * 1e3:10.2f} ms{comparison}", flush=True)


def main(data_directory):
    model = spikelens.load()
    paths = sorted(data_directory.glob("speech_commands_test_set/[a-z]*/*.wav"))[::6][:CLIP_COUNT]
    takes = sorted(data_directory.glob("new_words/s00/print/[0-4].wav"))
    analysis = model.analyze(paths[0])

    classify = ("-m", "spikelens_app", "classify")
    torch_seconds = measure_process("-c", "import torch")
    print_row(
        "classify, one file", measure_process(*classify, paths[0]), "import torch", torch_seconds
    )
    print_row(f"classify, {len(paths)} files", measure_process(*classify, *paths))

    loop_seconds = measure_seconds(lambda: [model.analyze(path) for path in paths]) / len(paths)
    batch_seconds = measure_seconds(lambda: model.analyze_batch(paths)) / len(paths)
    print_row("analyze_batch, per clip", batch_seconds, "a loop over analyze", loop_seconds)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for path in paths:
            (directory / path.parent.name).mkdir(exist_ok=True)
            (directory / path.parent.name / path.name).symlink_to(path.resolve())
        evaluate_seconds = measure_seconds(lambda: evaluate(model, directory)) / len(paths)
    print_row("evaluate, per clip", evaluate_seconds, "a loop over analyze", loop_seconds)

    print_row("load", measure_seconds(spikelens.load))
    print_row(
        "attribute_keyword", measure_seconds(lambda: spikelens.attribute_keyword(model, analysis))
    )
    print_row("with_word, five files", measure_seconds(lambda: model.with_word("print", takes)))
    print_row("plot", measure_seconds(analysis.plot))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
