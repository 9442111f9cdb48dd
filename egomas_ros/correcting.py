"""Corrects a memory's records from outside, for the terminal, the Python API and the console."""

from __future__ import annotations

import logging
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from egomas_ros.changing import change
from egomas_ros.errors import InputError
from egomas_ros.records import MAX_EVIDENCE, Correction
from egomas_ros.settings.team import Team

if TYPE_CHECKING:
    from egomas_ros.memory.writer import MemoryWriter
    from egomas_ros.nodes.client.team import Caller

logger = logging.getLogger(__name__)


class Corrections:
    """Those of a memory file, or with none, of the team's. See `change` for the `client`."""

    def __init__(self, memory: Path | None, team: Team, client: Caller | None = None) -> None:
        self._memory, self._team, self._client = memory, team, client

    def make(
        self, key: str, *, text: str | None = None, wrong: bool = False, undo: bool = False
    ) -> Correction:
        """Do one of the three to a record. Questions that are asked afterwards follow it."""
        from egomas_ros.alerts.changes import follow_up
        from egomas_ros.memory.corrections.changes import correct, read_order
        from egomas_ros.nodes.client import corrections as ros

        order = read_order(key, text, wrong=wrong, undo=undo)

        def in_the_file(writer: MemoryWriter) -> Correction:
            made = correct(writer, order)[0]
            for problem in follow_up(writer, self._team):
                logger.warning("%s", problem)
            return made

        def through_the_node(client: Caller, memory_id: str) -> Correction:
            return ros.correct(client, order, memory_id)

        return change(
            self._memory, self._team, "correct", in_the_file, through_the_node, self._client
        )

    def page(self, most: int, offset: int = 0) -> list[Correction]:
        """List some of those in force, the last one made first."""
        from egomas_ros.memory.corrections.table import latest
        from egomas_ros.memory.reader import Memory
        from egomas_ros.nodes.client import corrections as ros
        from egomas_ros.nodes.client.team import TeamClient

        if not (0 < most <= MAX_EVIDENCE and 0 <= offset < 2**32):
            raise InputError(f"list from 1 to {MAX_EVIDENCE} at once, from an offset of 0 or more")
        if self._client:
            return ros.listed(self._client, most, offset)
        if not self._memory and not self._team.memory_file.exists():
            with TeamClient(self._team) as client:
                return ros.listed(client, most, offset)
        with closing(Memory(self._memory or self._team.memory_file)) as memory:
            return latest(memory, most, offset)

    def all(self) -> list[Correction]:
        """List all those in force, the last one made first."""
        found: list[Correction] = []
        while len(page := self.page(MAX_EVIDENCE, len(found))) == MAX_EVIDENCE:
            found += page
        return found + page
