"""What reading a directory skipped, and the problems that stop it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from spikelens.errors import SpikeLensError

_LISTED_PATH_COUNT = 10
_LISTED_PROBLEM_COUNT = 100


@dataclass
class Report:
    directory: Path
    problems: list[str] = field(default_factory=list)
    skipped: defaultdict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    def skip(self, path: Path, reason: str) -> None:
        self.skipped[reason].append(path)

    def add_problem(self, message: str) -> None:
        if message not in self.problems[:_LISTED_PROBLEM_COUNT]:
            self.problems.append(message)

    def add_empty_word(self, name: str, *, is_required: bool) -> None:
        if is_required:
            self.add_problem(f"{name!r} has no usable recording; add some, or remove it.")
        else:
            self.skip(self.directory / name, "empty")

    def raise_problems(self) -> None:
        """Raise one `SpikeLensError` that lists every problem, if there is any."""
        if not self.problems:
            return
        lines = self.problems[:_LISTED_PROBLEM_COUNT]
        if omitted_count := len(self.problems) - len(lines):
            lines.append(f"{omitted_count} more problems are not shown.")
        lines += self.describe_skipped()
        heading = f"The recordings in {str(self.directory)!r} cannot be used:"
        raise SpikeLensError("\n  ".join([heading, *lines]))

    def describe_skipped(self) -> list[str]:
        lines = []
        for reason, paths in self.skipped.items():
            names = [repr(self.format_path(path)) for path in paths[:_LISTED_PATH_COUNT]]
            ellipsis = ", ..." if len(paths) > len(names) else ""
            lines.append(f"Skipped {len(paths)} ({reason}): {', '.join(names)}{ellipsis}")
        return lines

    def format_path(self, path: Path) -> str:
        is_inside = path.is_relative_to(self.directory)
        return (path.relative_to(self.directory) if is_inside else path).as_posix()
