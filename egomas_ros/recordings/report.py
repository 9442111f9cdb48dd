"""What happened while recordings were read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

EXAMPLES = 10
_MOST_NAMED = 30  # Files that are listed under one reason.
_WITHIN = re.compile(r", (?:line|row|sheet|item|entry) ")

Advance = Callable[[float, float], None]  # Takes how much is done and how much there is.
Progress = Callable[[str], AbstractContextManager[Advance]]  # Takes a stage's title.


@contextmanager
def no_progress(title: str) -> Iterator[Advance]:
    """Show nothing."""
    yield lambda done, total: None


def counted(number: int, noun: str) -> str:
    """Write 1 cue or 2,000 cues."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _summed_up(names: Sequence[str]) -> list[str]:
    """Name files, or if they are many, their folders and kinds."""
    if len(names) <= _MOST_NAMED:
        return list(names)
    paths = [Path(name) for name in names]
    kinds: dict[Path, list[str]] = defaultdict(list)
    for path in paths:
        kinds[path.parent / f"*{path.suffix}"].append(str(path))
    if len(kinds) > _MOST_NAMED:
        top = next((up for up in paths[0].parents if all(up in p.parents for p in paths)), Path())
        kinds.clear()
        for path in paths:
            kinds[top / "**" / f"*{path.suffix}"].append(str(path))
    return [
        f"{kind} ({counted(len(own), 'file')})" if own[1:] else own[0]
        for kind, own in kinds.items()
    ]


@dataclass
class Tally:
    """Counts things of one sort. It keeps the first few descriptions, and each file's first."""

    count: int = 0
    examples: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # With the reason.

    def add(self, description: str) -> None:
        """Count one, described like `FILE: reason` or `FILE, line 2: reason`."""
        description = " ".join(description.split())
        where, _, why = description.partition(": ")
        if within := _WITHIN.search(where):
            where, why = where[: within.start()], "it has lines that cannot be read"
        self._count(description, where, why)

    def add_file(self, file: Path | str, why: object) -> None:
        """Count a whole file, whatever its name holds."""
        reason = " ".join(str(why).split())
        self._count(f"{file}: {reason}", str(file), reason)

    def _count(self, description: str, file: str, why: str) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES:
            self.examples.append(description)
        self.files.setdefault(file, why)

    def take_back(self, is_read: Callable[[str], bool]) -> None:
        """Leave out the files that are read after all."""
        for file in list(filter(is_read, self.files)):
            del self.files[file]
            self.count -= 1
            self.examples = [told for told in self.examples if not told.startswith(f"{file}: ")]

    def lines(self, *, after_examples: bool = False) -> list[str]:
        """Name every file, those with the same reason together."""
        reasons = defaultdict(list)
        for file, why in self.files.items():
            if not (after_examples and any(told.startswith(file) for told in self.examples)):
                reasons[why].append(file)
        lines = []
        for why, files in reasons.items():
            if len(files) == 1:
                lines.append(f"{files[0]}: {why}")
            else:
                lines.append(f"Each of these {len(files):,} files: {why}")
                lines.extend(f"  {name}" for name in _summed_up(files))
        return lines


@dataclass
class Report:
    """`problems` are lines and files that were lost; `bad_cues` are a data set's known flaws."""

    added: int = 0
    repeated: int = 0
    turned_away: int = 0  # Forgotten, expired or private.
    events: int = 0
    unwritten: int = 0  # Windows whose events stand in for a model that failed.
    agents: set[str] = field(default_factory=set)
    problems: Tally = field(default_factory=Tally)
    bad_cues: Tally = field(default_factory=Tally)
    passed_over: Tally = field(default_factory=Tally)
    private_frames: int = 0  # Glances that the privacy gate kept from the model.
    alerts: int = 0  # That the memory's watches raised.
    unplaced: set[str] = field(default_factory=set)  # Agents that private areas cannot hold back.
