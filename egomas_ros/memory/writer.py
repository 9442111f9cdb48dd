"""Writes a memory file: observations, heartbeats and events."""

from __future__ import annotations

import json
import logging
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.losses import Loss
from egomas_ros.memory import gaps, leads, rows, tombstones
from egomas_ros.memory.corrections.applying import take_over
from egomas_ros.memory.index.generation import Advance
from egomas_ros.memory.index.writer import Indexer, drop_index
from egomas_ros.memory.lock import WriteLock
from egomas_ros.memory.misread import MISREAD_UNTIL
from egomas_ros.memory.reader import BUILDER, FACTS, WITHOUT_A_MODEL, WORDS, Memory
from egomas_ros.memory.schema import CREATED, open_to_write
from egomas_ros.memory.storing import Receipt, store
from egomas_ros.records import Event, Heartbeat, Observation, Scope, digest
from egomas_ros.settings.memory import DEFAULT_WINDOW
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND, find_zone, machine_zone

logger = logging.getLogger(__name__)

_PAGES_A_STEP = (256, 16)  # Given back in one commit; fewer where there is no room for that.


def _when(builder: str, event: Event) -> tuple[int, ...]:
    """Two like changes in one observation differ in nothing else."""
    return (event.start,) if builder == FACTS else ()


def _open(path: Path, first_values: dict[str, object]) -> sqlite.File:
    try:
        return open_to_write(path, first_values)
    except UnavailableError as error:
        if not (sqlite.is_disk_trouble(error) and drop_index(Path(f"{path.resolve()}.index"))):
            raise
    logger.warning("The disk is full, so the search index is removed until there is room for it.")
    return open_to_write(path, first_values)


class MemoryWriter:
    """Holds a memory's lock until closed. `memory` reads what it commits. Thread-safe."""

    def __init__(
        self,
        path: Path,
        team: Team,
        *,
        holder: str,
        namespace: str | None = None,
        index_now: bool = True,
    ) -> None:
        """Open or create `path`. `holder` names this writer to others that find it locked.

        A memory node gives its ROS `namespace`, where those others can call it.
        Without `index_now`, an index that is behind or lost waits for `sync_index`.
        """
        if path.is_dir():
            raise InputError(f"{path} is a folder; name the memory file itself")
        if team.time_zone:
            find_zone(team.time_zone)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.is_occupied, self._zone_is_set = False, bool(team.time_zone)
        self._has_retimed = self._has_withdrawn = False
        self._site, self._opened_at = Site(team.areas, team.privacy), time.time_ns()
        with ExitStack() as opened:
            opened.callback(WriteLock(path, holder, namespace).release)
            first_values: dict[str, object] = {
                "id": uuid.uuid4().hex,
                "time_zone": team.time_zone or machine_zone(),
                "window": team.memory.window or DEFAULT_WINDOW,
                CREATED: self._opened_at,
                MISREAD_UNTIL: 0,
                BUILDER: WORDS if team.memory.events == WORDS else FACTS,
            }
            self._file = _open(path, first_values)
            opened.callback(self._file.close)
            self.memory = Memory(path)
            opened.callback(self.memory.close)
            self._apply(team)
            gaps.take_word(self.memory, self.remember)
            self._indexer = Indexer(self.memory)
            if index_now:
                self._indexer.sync()
            opened.callback(self._indexer.close)
            self._opened = opened.pop_all()

    def _apply(self, team: Team) -> None:
        kept = self.memory.window // SECOND
        if team.memory.window not in (None, kept):
            raise InputError(
                f"memory.window is {team.memory.window}, but {self.memory.path} has windows of "
                f"{kept} s; set it to {kept}, or use another file"
            )
        for key, value in (("time_zone", team.time_zone), ("first_day", team.first_day)):
            if value and str(value) != self.memory.setting(key):
                self.remember(key, str(value), freeing=True)

    def __enter__(self) -> MemoryWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Bring the index up to date and free the lock."""
        with self._opened:
            retimed, withdrawn = self._has_retimed, self._has_withdrawn
            self._has_retimed = self._has_withdrawn = False
            if retimed or withdrawn:  # The index still counts them at their old times.
                self.rebuild_index()
            if withdrawn:  # As after a forget.
                self.compact(rewrite=True)

    def sync_index(self) -> None:
        """Make everything committed searchable. It costs about 0.1 s when there is news."""
        self._indexer.sync()

    def rebuild_index(self, advance: Advance | None = None) -> None:
        """Write a new generation of the index, switch readers to it, and remove the others."""
        self._indexer.sync(anew=True, advance=advance)

    def drop_index(self) -> bool:
        """Give the index's room to the disk, and tell whether it had any."""
        return self._indexer.drop()

    def replace_index(self, advance: Advance | None = None) -> None:
        """Be rid of the present index, even where there is no room for another beside it."""
        with suppress(UnavailableError):
            return self.rebuild_index(advance)
        with self.occupied():  # Or storing would take the room that is freed.
            self.drop_index()
            try:
                self.rebuild_index(advance)
            except UnavailableError as error:
                logger.warning("%s. The next writer that has room builds it.", error)
        return None

    @contextmanager
    def occupied(self) -> Iterator[None]:
        """Set `is_occupied` for a while, which asks a memory node to store nothing."""
        self.is_occupied = True
        try:
            yield
        finally:
            self.is_occupied = False

    def transaction(self, *, freeing: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        """Commit all that the block does, or nothing. For this package's own modules."""
        self.check_in_place()
        return self._file.transaction(freeing=freeing)

    def compact(self, *, rewrite: bool) -> None:
        """Give free pages back, as far as there is room to. To `rewrite` also clears all scraps."""
        for pages in _PAGES_A_STEP:
            with suppress(UnavailableError):
                while self._file.rows("PRAGMA freelist_count")[0][0]:
                    with self._file.using(freeing=True) as connection:
                        before = connection.execute("PRAGMA page_count").fetchone()
                        connection.executescript(f"PRAGMA incremental_vacuum({pages})")
                        if connection.execute("PRAGMA page_count").fetchone() == before:
                            break
        if rewrite:
            self._file.wipe()

    def remember(self, key: str, value: str | int, *, freeing: bool = False) -> None:
        """Keep a value with the memory; `Memory.setting` gives it back."""
        with self.transaction(freeing=freeing) as connection:
            connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])

    def check_in_place(self) -> None:
        """Raise `UnavailableError` if what is committed would be gone with this process."""
        if not self._file.is_in_place():
            gaps.leave_word(self.memory)
            raise UnavailableError(
                f"{self.memory.path} or its log was deleted or replaced while in use; "
                "stop the base, restore a backup if there is one, and start again"
            )

    def adopt_calendar(self, noted: Mapping[str, str]) -> None:
        """Take the `time_zone` and `first_day` that recordings note, where nobody has set them."""
        memory = self.memory
        with suppress(ValueError):
            if "time_zone" in noted and not self._zone_is_set and not memory.count_observations():
                self.remember("time_zone", find_zone(noted["time_zone"]).key)
            if "first_day" in noted and not memory.setting("first_day"):
                self.remember("first_day", date.fromisoformat(noted["first_day"]).isoformat())

    def add(self, observations: Iterable[Observation], clock: leads.Clock | None = None) -> Receipt:
        """Commit a batch at once. A bad observation is refused alone, and a repeat is harmless."""
        self.note_restore(time.time_ns())
        with self.transaction() as connection:
            is_private = partial(
                self._site.is_private, zone=find_zone(self.memory.setting("time_zone"))
            )
            receipt = store(connection, observations, self.memory, is_private, clock)
            take_over(connection, self.memory, receipt.corrections)
        self.check_in_place()
        if receipt.retimed and not self._has_retimed:
            self._has_retimed = True
            logger.warning(
                "%s holds rows of a log that an earlier release stored without their time of day. "
                "They are stored anew, at the right time.",
                self.memory.path,
            )
        if receipt.withdrawn and not self._has_withdrawn:
            self._has_withdrawn = True
            logger.warning(
                "%s held rows of a log without their time of day, at which they are forgotten "
                "or private. Those are removed.",
                self.memory.path,
            )
        return receipt

    def note_losses(self, agent: str, losses: Iterable[Loss]) -> None:
        """Keep what a robot says it has lost, as gaps."""
        with self.transaction() as connection:
            for loss in losses:
                gaps.note_loss(connection, agent, gaps.dated_loss(self.memory, agent, loss))

    def note_restore(self, now: int) -> None:
        """If this is a backup that has come into use, keep the span since it was made as a gap."""
        self.check_in_place()
        if self.memory.setting(gaps.COPIED):
            with self.transaction() as connection:
                gaps.note_restore(connection, self.memory, now)

    def hear(
        self, heartbeats: Iterable[Heartbeat], arrived: Mapping[str, int] | None = None
    ) -> None:
        """Keep each robot's latest heartbeat, and the gaps that they reveal."""
        if heartbeats := list(heartbeats):
            self.note_restore(heartbeats[0].stamp)
        with self.transaction() as connection:
            spellings = self.memory.spellings()
            sql = f"""SELECT heartbeat, heard FROM agents WHERE {rows.among("name")}
                      AND heartbeat IS NOT NULL ORDER BY heard DESC"""
            for beat in heartbeats:
                heard = (arrived or {}).get(beat.agent, time.time_ns())  # It may have had to wait.
                names = json.dumps([beat.agent, *spellings.of(beat.agent)])
                if before := connection.execute(sql, [names]).fetchone():
                    is_first = (before[1] or 0) < self._opened_at
                    last = Heartbeat(**json.loads(before[0]))
                    gaps.note_gap(connection, last, beat, is_first=is_first)
                connection.execute(
                    "INSERT INTO agents (name, heartbeat, heard) VALUES (?, ?, ?) ON CONFLICT "
                    "(name) DO UPDATE SET heartbeat = excluded.heartbeat, heard = excluded.heard",
                    [beat.agent, json.dumps(asdict(beat)), heard],
                )

    def tombstones_for(
        self, agent: str, last_id: str, clock: leads.Clock | None = None
    ) -> dict[str, Scope]:
        """Note how far a robot has come with the tombstones, and give its next ones by id."""
        reading, agents = self.memory.db.conn, self.memory.db.table("agents")
        number = tombstones.number_of(reading, last_id)
        if number and agents.count_where("name = ? AND forgotten != ?", [agent, number]):
            with self.transaction(freeing=True) as connection:
                sql = "UPDATE agents SET forgotten = ? WHERE name = ?"
                connection.execute(sql, [number, agent])
        return tombstones.after(reading, number, agent, leads.lead_of(self.memory, agent, clock))

    def replace_events(
        self, builder: str, window: int, change: int, events: Sequence[Event], *, provisional: bool
    ) -> list[Event]:
        """Store a window's events, made from its observations up to `change`, and return them."""
        with self.transaction() as connection:
            if tombstones.overtook(connection, window, change):
                return []
            if builder in WITHOUT_A_MODEL and builder != self.memory.builder:
                connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [BUILDER, builder])
            key = [builder, window]
            where = "WHERE builder = ? AND window_start = ?"
            last = connection.execute(f"SELECT build FROM builds {where}", key).fetchone()
            build = last[0] + 1 if last else 1
            stored = [
                replace(
                    event,
                    id=digest(
                        builder, window, event.what, event.observation_ids, *_when(builder, event)
                    ),
                    builder=builder,
                    window_start=window,
                    build=build,
                )
                for event in events
            ]
            stored = list({event.id: event for event in stored}.values())
            connection.execute(f"DELETE FROM events {where}", key)
            connection.executemany(
                f"INSERT INTO events ({rows.EVENT_COLUMNS}) VALUES ({', '.join('?' * 13)})",
                map(rows.event_row, stored),
            )
            connection.execute(
                "INSERT OR REPLACE INTO builds VALUES (?, ?, ?, ?, ?, ?)",
                [*key, change, build, provisional, len(stored)],
            )
        return stored
