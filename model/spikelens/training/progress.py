"""How a run reports its progress. Its messages go to `logging`."""

from collections.abc import Callable

# It takes the name of a phase, the units of work that are complete, and their total.
PhaseCallback = Callable[[str, int, int], None]


def ignore_progress(phase: str, completed_count: int, total_count: int) -> None:
    pass
