"""Takes out of the log of questions what is forgotten or has expired.

A withdrawn entry keeps its time, door and status, so that the audit trail has no hole.
"""

import logging
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import EgomasError, UnavailableError
from egomas_ros.memory import paging, traces
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.history.file import REPLY, log_beside, opened, reading
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, Reply, Request, Scope
from egomas_ros.text.words import terms

logger = logging.getLogger(__name__)

WITHDRAWN = "(withdrawn)"  # In place of an earlier question of a conversation.
_PAGE = 500
_QUOTED = re.compile("“[^”]*")
_BLANK = "UPDATE questions SET oldest = NULL, request = NULL, reply = NULL WHERE"


def _borrowed(reply: Reply) -> list[str]:
    """Give the parts of a reply that can come from records.

    The timeline's own words, like "matched" and "last", are in most replies and in many records.
    """
    value = str(reply.value or "")
    if reply.method != "timeline":
        return [reply.answer, reply.explanation, value]
    is_whole_in_value = reply.value is not None or reply.status != "answered"
    quoted = _QUOTED.findall(f"{reply.answer} {reply.explanation}")
    return [*quoted, value if is_whole_in_value else reply.answer]


class _Forgotten:
    """The records that some tombstones are about to take."""

    def __init__(self, memory: Memory, stones: Sequence[Scope]) -> None:
        self._stones, self._calendar = stones, memory.calendar
        self._ids: set[str] = set()
        self._terms: set[str] = set()
        self._questions: set[str] = set()
        for stone in stones:
            for key, text, speaker in paging.rows_in(memory, stone, "id, text, speaker"):
                self._note(key, text, speaker)
            later = (seen for seen in traces.after(memory, stone) if traces.tells_of(seen, stone))
            for seen in (*later, *(entry.original for entry in corrections.within(memory, stone))):
                self._note(seen.id, seen.text, seen.speaker)

    def _note(self, key: str, *texts: str) -> None:
        self._ids.add(key)
        self._terms.update(terms(" ".join(texts)))

    def _is_cited(self, reply: Reply) -> bool:
        parse = self._calendar.parse
        # By time too: a look may never have been stored.
        cited = [
            Observation(e.agent, parse(e.start), parse(e.end), "", e.kind, place=e.place, id=e.id)
            for e in reply.evidence
        ]
        return any(o.id in self._ids or any(s.holds(o) for s in self._stones) for o in cited)

    def _is_quoted(self, request: Request, reply: Reply) -> bool:
        """An answer may draw on more records than it cites, or on a withdrawn question."""
        sources = [request.question, *request.options, *request.previous]
        sources += [f"{e.text} {e.speaker} {e.place} {e.agent}" for e in reply.evidence]
        said = _borrowed(reply)
        said += [reply.understood_as] if WITHDRAWN in request.previous else []
        own = set(terms(" ".join(said))).difference(terms(" ".join(sources)))
        return any(term in self._terms and not term.isdigit() for term in own)

    def left_of(self, asked: int, request: Request, reply: Reply) -> Request | None:
        """Give what may stay of an entry's request, if the entry may. Ask of the oldest first."""
        previous = [WITHDRAWN if one in self._questions else one for one in request.previous]
        left = request.model_copy(update={"previous": previous})
        spans = (stone for stone in self._stones if not (stone.agents or stone.places))
        is_inside = any(stone.since <= asked <= stone.until for stone in spans)
        if is_inside or self._is_cited(reply) or self._is_quoted(left, reply):
            self._questions.add(request.question)
            return None
        return left


def _entries(memory: Path) -> Iterator[tuple[int, int, str, str]]:
    """Read a page at a time, so that questions are logged meanwhile."""
    sql = """SELECT number, asked, request, reply FROM questions
             WHERE number > ? AND request IS NOT NULL ORDER BY number LIMIT ?"""
    last = 0
    while True:
        # As a writer, which waits for one that has not seen the tombstones yet.
        with opened(memory) as file, file.using() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            page = connection.execute(sql, [last, _PAGE]).fetchall()
        if not page:
            return
        yield from page
        last = page[-1][0]


def _write(memory: Path, write: Callable[[sqlite3.Connection], object], *, clear: bool) -> None:
    """On a full disk the journal is kept in RAM, and then removing needs no room."""
    for journal in ("DELETE", "MEMORY"):
        try:
            with opened(memory) as file:
                file.rows(f"PRAGMA journal_mode = {journal}")
                with file.transaction() as connection:
                    write(connection)
                if clear:  # Rows that moved between pages have left scraps.
                    file.rows("VACUUM")
                return
        except UnavailableError as error:
            if journal == "MEMORY" or not sqlite.is_disk_trouble(error):
                raise


def _unless_damaged(memory: Path, work: Callable[[], None]) -> None:
    """Nobody can tell what a damaged log holds, so all of it goes."""
    if not (path := log_beside(memory)).exists():
        return
    try:
        work()
    except EgomasError as error:
        cause = error.__cause__
        if not (isinstance(cause, sqlite.Error) and sqlite.is_damage(cause)):
            raise
        logger.warning("%s is damaged, and is removed, as it may hold removed records", path)
        path.unlink()


def withdraw_forgotten(memory: Memory, stones: Sequence[Scope]) -> None:
    """Call it once the tombstones are committed, and before their records are removed."""

    def work() -> None:
        forgotten, gone, trimmed = _Forgotten(memory, stones), [], []
        for number, asked, written, reply in _entries(memory.path):
            try:
                request = Request.model_validate_json(written)
                left = forgotten.left_of(asked, request, REPLY.validate_json(reply))
            except ValueError:  # It is damaged, and might hold anything.
                left = None
            if not left:
                gone.append([number])
            elif left.previous != request.previous:
                trimmed.append((left.model_dump_json(), number))

        def write(connection: sqlite3.Connection) -> None:
            connection.executemany(f"{_BLANK} number = ?", gone)
            connection.executemany("UPDATE questions SET request = ? WHERE number = ?", trimmed)

        _write(memory.path, write, clear=True)

    if stones:
        _unless_damaged(memory.path, work)


def expire_questions(memory: Memory, asked_before: int, expired_before: int) -> None:
    """Remove old entries, and withdraw those that cite an expired record."""
    values = {"asked": asked_before, "oldest": expired_before}

    def write(connection: sqlite3.Connection) -> None:
        connection.execute("DELETE FROM questions WHERE asked < :asked", values)
        connection.execute(f"{_BLANK} oldest < :oldest", values)

    def work() -> None:
        with reading(memory.path) as connection:
            sql = "SELECT 1 FROM questions WHERE asked < :asked OR oldest < :oldest LIMIT 1"
            is_due = connection and connection.execute(sql, values).fetchone()
        if is_due:
            _write(memory.path, write, clear=False)

    if asked_before or expired_before:
        _unless_damaged(memory.path, work)
