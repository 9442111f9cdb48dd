"""Goes through what has been stored since the last check."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import closing

from egomas_ros.alerts.incidents import join
from egomas_ros.alerts.notifying import receivers_of
from egomas_ros.answering.standing.context import toolkit_for
from egomas_ros.answering.standing.matching import Sieve
from egomas_ros.errors import one_line
from egomas_ros.memory.alerts import reading
from egomas_ros.memory.alerts.writing import Checked, record
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.models.loading import Models
from egomas_ros.records import Observation
from egomas_ros.settings.team import Team
from egomas_ros.text.words import capital
from egomas_ros.watches import Match

logger = logging.getLogger(__name__)

_IN_FULL, _BY_WORDS = 12, 1024  # Observations in one turn.
MOST_BY_MEANING = 2000  # Of a backlog. The models would take hours over a long one.
_TOO_MANY = (
    f"the watches found a backlog, and read all but its last {MOST_BY_MEANING:,} observations "
    "by facts and words alone"
)


class Checker:
    """Only reads. Serves one thread."""

    def __init__(self, memory: Memory, team: Team, models: Models | None = None) -> None:
        self._memory, self._sieve = memory, Sieve(toolkit_for(memory, team, models), team)
        self._ahead, self._failure = 0, ""

    def warm_up(self) -> None:
        """Load the models, so that the first alert does not wait for them."""
        self._sieve.warm_up()

    def _sifted(self, batch: list[Observation], *, by_meaning: bool) -> list[Match]:
        try:
            return self._sieve.sift(batch, by_meaning=by_meaning)
        except Exception as error:  # One record must not keep all later ones unchecked.
            if batch[1:]:
                return [m for one in batch for m in self._sifted([one], by_meaning=by_meaning)]
            self._failure = f"record {batch[0].id} could not be checked: {one_line(error)}"
            logger.exception("Record %s could not be checked.", batch[0].id)
            return []

    def _turn(
        self, after: int, last: int, begun: Mapping[str, int], *, by_meaning: bool
    ) -> tuple[int, list[tuple[int, Match]]]:
        most = _IN_FULL if by_meaning and self._sieve.reads_meaning else _BY_WORDS
        batch = reading.stored_between(self._memory, after, last, most)
        changes = {seen.id: change for change, seen in batch.items()}
        found = self._sifted(list(batch.values()), by_meaning=by_meaning) if batch else []
        matches = [(changes[match.observation], match) for match in found]
        until = max(batch) if len(batch) == most else last
        return until, [(change, match) for change, match in matches if change > begun[match.watch]]

    def next(self, after: int, *, hurried: bool = True) -> Checked:
        """Check some of what was stored after a change.

        If `hurried`, a backlog is first gone through by words alone, so that few alerts wait.
        """
        last = self._memory.last_change()  # Before the watches: a newer one is for later changes.
        if not (watches := reading.watches(self._memory)):
            return Checked(last)
        self._sieve.follow(watches)
        begun = {kept.watch.id: kept.after for kept in watches}
        until = after = max(after, min(begun.values()))  # A removed watch may have left a backlog.
        matches: list[tuple[int, Match]] = []
        notes, waiting = [self._failure], last - after if self._sieve.reads_meaning else 0
        if is_backlog := hurried and waiting > _IN_FULL:
            ahead = max(after, self._ahead)
            self._ahead, matches = self._turn(ahead, last, begun, by_meaning=False)
        if not is_backlog or self._ahead == last:
            is_old = waiting > MOST_BY_MEANING
            end = last - MOST_BY_MEANING if is_old else last
            until, more = self._turn(after, end, begun, by_meaning=not is_old)
            matches += more
            notes += [_TOO_MANY] if is_old else []
        return Checked(until, matches, [*self._sieve.problems, *filter(None, notes)])


def catch_up(
    writer: MemoryWriter,
    team: Team,
    models: Models | None = None,
    advance: Callable[[float, float], None] = lambda done, total: None,
) -> list[str]:
    """Check all that is due, here and now, and name the new alerts."""
    raised: list[str] = []
    problems: set[str] = set()
    first = after = writer.memory.setting(reading.CHECKED) or 0
    last, receivers = writer.memory.last_change(), receivers_of(team)
    with closing(Memory(writer.memory.path, team.words)) as memory:
        checker = Checker(memory, team, models)
        while True:
            checked = checker.next(after, hurried=False)
            raised += record(writer, checked, join, time.time_ns(), receivers)
            for problem in sorted(set(checked.problems) - problems):
                logger.warning("%s", capital(problem))
            problems.update(checked.problems)
            if (after := checked.until) >= last:
                return raised
            advance(after - first, last - first)
