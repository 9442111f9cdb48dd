"""What happened while recordings were read."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

EXAMPLES = 10

Advance = Callable[[float, float], None]  # Takes how much is done and how much there is.
Progress = Callable[[str], AbstractContextManager[Advance]]  # Takes a stage's title.


@contextmanager
def no_progress(title: str) -> Iterator[Advance]:
    """Show nothing."""
    yield lambda done, total: None


def counted(number: int, noun: str) -> str:
    """Write 1 cue or 2,000 cues."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Tally:
    """Counts things of one sort, and keeps the first few descriptions."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, description: str) -> None:
        """Count one."""
        self.count += 1
        if len(self.examples) < EXAMPLES:
            self.examples.append(" ".join(description.split()))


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
    unplaced: set[str] = field(default_factory=set)  # Agents that private areas cannot hold back.
