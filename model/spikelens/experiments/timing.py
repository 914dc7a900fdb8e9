"""Timing, for the study and the benchmarks."""

import timeit
from collections.abc import Callable
from statistics import median


def measure_seconds(job: Callable[[], object], repeat_count: int) -> float:
    """Return the median time of `job`, after one call that warms its caches."""
    job()
    return median(timeit.repeat(job, number=1, repeat=repeat_count))
