"""Adds each question and its reply to the log."""

import logging
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import EgomasError
from egomas_ros.memory import tombstones
from egomas_ros.memory.history.file import REPLY, opened
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team
from egomas_ros.times import from_datetime

logger = logging.getLogger(__name__)

MOST_BYTES = 200_000_000  # Past this the oldest go.
_PATIENCE = 3.0  # Seconds that a reply may wait for the log.
_TROUBLE = (EgomasError, OSError, sqlite.Error)


class QuestionLog:
    """Trouble with the log never costs an answer: that only comes without an id."""

    def __init__(self, memory: Path, team: Team) -> None:
        self.problem = ""
        self._path, self._is_on = memory.expanduser(), team.answering.log

    def begin(self, request: Request) -> Callable[[Reply], Reply]:
        """Call it before answering. What it gives keeps the reply, and gives that its id."""
        if not self._is_on or request.read_only:
            return lambda reply: reply
        return partial(self._keep, request, time.time_ns(), self._forgets())

    def _forgets(self) -> int | None:
        """Count the orders to forget that have been carried out. None while one is under way."""
        with suppress(*_TROUBLE), closing(Memory(self._path)) as memory:
            if memory.setting(tombstones.SCRUB_DUE) and memory.setting(tombstones.REMOVAL_DUE):
                return None
            return memory.setting(tombstones.FORGETS) or 0
        return 0

    def _keep(self, request: Request, asked: int, forgets: int | None, reply: Reply) -> Reply:
        kept = replace(reply, id=secrets.token_hex(8))
        try:
            with opened(self._path, _PATIENCE) as file, file.transaction() as connection:
                # In this lock: a forget that begins later finds the row.
                is_safe = forgets is not None and forgets == self._forgets()
                _add(connection, request, asked, kept, with_text=is_safe)
        except _TROUBLE as error:
            if self.problem != (problem := f"questions are not logged: {error}"):
                logger.warning("%s", problem)
            self.problem = problem
            return reply
        self.problem = ""
        return kept


def _add(
    connection: sqlite3.Connection, request: Request, asked: int, reply: Reply, *, with_text: bool
) -> None:
    starts = (from_datetime(datetime.fromisoformat(seen.start)) for seen in reply.evidence)
    text = [min(starts, default=None), request.model_dump_json(), REPLY.dump_json(reply).decode()]
    row = [reply.id, asked, request.door, reply.status, reply.reason]
    sql = "INSERT INTO questions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    number = connection.execute(sql, row + (text if with_text else [None] * 3)).lastrowid
    if sqlite.used_bytes(connection) > MOST_BYTES:
        sql = """DELETE FROM questions
                 WHERE number <= (SELECT min(number) + (? - min(number)) / 100 FROM questions)"""
        connection.execute(sql, [number])
