"""Parallel evaluation of independent clips."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

ProgressCallback = Callable[[int, int], None]  # Takes the completed count and the total.


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Yield `function(item)` in order, on every core, with a bounded number of pending results."""
    worker_count = os.process_cpu_count() or 1
    if worker_count == 1:  # Pyodide, for one, cannot start a thread.
        yield from map(function, items)
        return
    with ThreadPoolExecutor(worker_count) as executor:
        yield from executor.map(function, items, buffersize=8 * worker_count)
