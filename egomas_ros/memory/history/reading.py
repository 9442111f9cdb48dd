"""Reads the log of questions."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.memory.history.file import REPLY, reading
from egomas_ros.memory.reader import Memory
from egomas_ros.records import MAX_NAME, Reply, Request, printable
from egomas_ros.times import LATEST, Calendar

MOST_LISTED = 1000
_COLUMNS = "id, asked, door, status, reason, request, reply"


@dataclass(frozen=True)
class Asked:
    """A question in the log. Its words are `withdrawn` when the records behind it are removed."""

    id: str
    asked: str
    door: str
    status: str
    reason: str
    question: str = ""
    answer: str = ""
    withdrawn: bool = True


@dataclass(frozen=True)
class KeptAnswer(Asked):
    """The same, with all of the request and the reply as they were then."""

    request: Request | None = None
    reply: Reply | None = None
    corrected: bool = False  # Whether some of its evidence has been corrected since.


def _read(row: Sequence[Any], calendar: Calendar) -> KeptAnswer:
    head = row[0], calendar.iso(row[1]), row[2], row[3], row[4]
    if row[5] is None:
        return KeptAnswer(*head)
    request, reply = Request.model_validate_json(row[5]), REPLY.validate_json(row[6])
    return KeptAnswer(*head, request.question, reply.answer, False, request, reply)


def history(
    memory: Memory, limit: int = 50, *, before: str = "", unanswered: bool = False
) -> list[Asked]:
    """List questions, newest first, from `before` an id on."""
    if not 1 <= limit <= MOST_LISTED + 1:  # One more tells whether there are more.
        raise InputError(f"limit: must be from 1 to {MOST_LISTED}")
    sql = f"""SELECT {_COLUMNS} FROM questions
              WHERE number < CASE :before WHEN '' THEN {LATEST}
                             ELSE (SELECT number FROM questions WHERE id = :before) END
              AND (NOT :unanswered OR status != 'answered') ORDER BY number DESC LIMIT :limit"""
    values = {"before": printable(before), "unanswered": unanswered, "limit": limit}
    with reading(memory.path) as connection:
        rows = connection.execute(sql, values).fetchall() if connection else []
    calendar = memory.calendar
    whole = (_read(row, calendar) for row in rows)
    return [Asked(*(getattr(one, field.name) for field in fields(Asked))) for one in whole]


def kept_answer(memory: Memory, answer_id: str) -> KeptAnswer:
    """Give one in full, or raise `InputError`."""
    answer_id, sql = (
        printable(answer_id)[:MAX_NAME],
        f"SELECT {_COLUMNS} FROM questions WHERE id = ?",
    )
    with reading(memory.path) as connection:
        row = connection.execute(sql, [answer_id]).fetchone() if connection else None
    if not row:
        raise InputError(f"no answer {answer_id[:40]!r} is kept; it may have expired")
    return _read(row, memory.calendar)
