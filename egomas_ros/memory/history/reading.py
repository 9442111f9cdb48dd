"""Reads the log of questions."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.history.entries import Asked, KeptAnswer
from egomas_ros.memory.history.file import REPLY, reading
from egomas_ros.memory.reader import Memory
from egomas_ros.records import MAX_NAME, Request, printable
from egomas_ros.times import LATEST, Calendar

MOST_LISTED = 1000
_COLUMNS = "id, asked, door, status, reason, request, reply"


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
    kept = _read(row, memory.calendar)
    evidence = kept.reply.evidence if kept.reply else ()
    made = corrections.of(memory, (seen.id for seen in evidence))
    # One that it shows may have been undone.
    since = (made[e.id].changed > row[1] if e.id in made else e.corrected for e in evidence)
    return replace(kept, corrected=any(since))
