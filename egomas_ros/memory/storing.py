"""Puts a batch of observations into the tables, inside the writer's transaction."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from egomas_ros.errors import InputError
from egomas_ros.facts import check_facts, facts_of
from egomas_ros.memory import fact_rows, leads, rows, tombstones, traces
from egomas_ros.memory.corrections.arrivals import Arrivals, unpacked
from egomas_ros.memory.corrections.table import Entry
from egomas_ros.memory.misread import Misreadings
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.spellings import Spellings
from egomas_ros.records import MISREAD_START, Observation, name_key

_FIND = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE id = ?"
_FIND_ALIKE = f"""
    SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE agent = ? AND start = ?
    AND text = ? AND kind = ? AND camera = ? AND speaker = ? AND place = ?"""
_PUT = (
    f"INSERT OR REPLACE INTO observations ({rows.OBSERVATION_COLUMNS}) "
    f"VALUES ({', '.join('?' * 15)})"
)
_COUNT_AGENT = """
    INSERT INTO agents (name, observations, first, last, longest) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (name) DO UPDATE SET
        observations = observations + excluded.observations,
        first = min(coalesce(first, excluded.first), excluded.first),
        last = max(coalesce(last, 0), excluded.last), longest = max(longest, excluded.longest)"""
_COUNT_KIND = """
    INSERT INTO kinds VALUES (?, ?)
    ON CONFLICT (name) DO UPDATE SET observations = observations + excluded.observations"""
# A model is not made to write a window again for that.
_REOPEN = """
    UPDATE windows SET change = max(change, :change) WHERE start = :start AND NOT EXISTS (
        SELECT 1 FROM builds WHERE window_start = :start AND builder NOT IN ('facts', 'words'))"""


@dataclass
class Receipt:
    """What became of a batch. `rejected` pairs each wrong observation with the reason."""

    added: int = 0
    revised: int = 0
    repeated: int = 0
    retimed: int = 0  # Of those revised, the ones that had been stored at a wrong time.
    turned_away: int = 0  # Forgotten, expired or private: nobody should keep these.
    withdrawn: int = 0  # Of those, the ones that had been stored at a wrong time, and now are not.
    rejected: list[tuple[Observation, str]] = field(default_factory=list)
    corrections: list[Entry] = field(default_factory=list)  # Those that came with an export.


@dataclass(frozen=True, slots=True)
class _Stored:
    observation: Observation
    change: int
    is_new: bool


def store(
    connection: sqlite3.Connection,
    observations: Iterable[Observation],
    memory: Memory,
    is_private: Callable[[Observation], bool],
    clock: leads.Clock | None = None,
) -> Receipt:
    """Check and store a batch, and keep the counts and the windows in step."""
    receipt, window, checked, admitted, stored = Receipt(), memory.window, [], [], []
    marked: dict[int, Entry | None] = {}
    for given in observations:
        try:
            original, marked[id(given)] = unpacked(given)
            check_facts(original.extra)
            checked.append((given, _within_window(original.checked(), window)))
        except InputError as error:
            receipt.rejected.append((given, str(error)))
    since = min((traces.earliest(new) for _, new in checked), default=0)
    until = max((new.end for _, new in checked), default=0)
    leads.check_own_clock(connection, memory, (new.start for _, new in checked))
    forgotten = tombstones.within(connection, since, until)  # For a live team, seldom any.
    forgotten += leads.yet_to_forget(connection, memory, {new.agent for _, new in checked}, clock)
    ordered = tombstones.without_expiry(connection, forgotten)
    misread, unwanted = Misreadings(connection, memory), []
    for given, new in checked:
        is_forgotten = any(scope.holds(new) for scope in forgotten) or misread.was_forgotten(new)
        if is_private(new) or is_forgotten or any(traces.tells_of(new, s) for s in ordered):
            unwanted.append(new)
        elif misread.was_corrected(new):
            receipt.repeated += 1
        else:
            admitted.append((given, new))
    replaced = misread.remove([new for _, new in admitted])
    receipt.turned_away, receipt.withdrawn = len(unwanted), len(misread.remove(unwanted))
    if receipt.withdrawn:
        connection.execute("INSERT OR REPLACE INTO meta VALUES (?, 1)", [tombstones.SCRUB_DUE])
    known = [name for (name,) in connection.execute("SELECT name FROM agents")]
    spellings = Spellings([*known, *(new.agent for _, new in admitted)])
    arrivals = Arrivals(connection, [new for _, new in admitted])
    for given, new in admitted:
        if MISREAD_START in new.extra:
            new = replace(new, extra={k: v for k, v in new.extra.items() if k != MISREAD_START})
        try:
            if entry := arrivals.entry_of(new):
                _check_identity(entry.original, new)
                standing = arrivals.revise(entry, new)
            else:
                standing = traces.cut_short(new, ordered)
            if result := standing and _put(connection, standing, spellings):
                stored.append(result)
            else:
                receipt.repeated += 1
            if carried := marked[id(given)]:
                receipt.corrections.append(replace(carried, original=new))
        except InputError as error:
            receipt.rejected.append((given, str(error)))
    receipt.retimed = len(replaced)
    receipt.added = sum(one.is_new and one.observation.id not in replaced for one in stored)
    receipt.revised = len(stored) - receipt.added
    _take_stock(connection, stored, window)
    return receipt


def put_back(connection: sqlite3.Connection, seen: Observation, window: int) -> None:
    """Store what stands for a record that was withdrawn."""
    change = connection.execute(_PUT, rows.observation_row(seen)).lastrowid
    _take_stock(connection, [_Stored(seen, change or 0, is_new=True)], window)


def _within_window(new: Observation, window: int) -> Observation:
    end = new.start - new.start % window + window
    return replace(new, end=end) if new.revision and new.end > end else new


def _identity(seen: Observation) -> tuple[object, ...]:
    """Give what no revision may change."""
    return name_key(seen.agent), seen.start, seen.text, seen.kind


def _check_identity(old: Observation | None, new: Observation) -> None:
    if old and _identity(old) != _identity(new):
        raise InputError(f"id {new.id!r} already names another observation, by {old.agent}")


def _find(
    connection: sqlite3.Connection, new: Observation, spellings: Spellings
) -> Observation | None:
    """Give it as it is stored. Under another spelling of its agent, it has another id."""
    row = connection.execute(_FIND, [new.id]).fetchone()
    for name in spellings.of(new.agent):
        if not row and name != new.agent:
            row = connection.execute(_FIND_ALIKE, [name, new.start, *new.said]).fetchone()
    return rows.read_observation(row) if row else None


def _put(connection: sqlite3.Connection, new: Observation, spellings: Spellings) -> _Stored | None:
    old = _find(connection, new, spellings)
    _check_identity(old, new)
    if new.thumbnail:  # Whichever revision brings it.
        sql = "INSERT OR IGNORE INTO thumbnails VALUES (?, ?)"
        connection.execute(sql, [(old or new).id, new.thumbnail])
    if old and new.revision <= old.revision:
        return None
    new = replace(old, end=new.end, revision=new.revision) if old else new
    change = connection.execute(_PUT, rows.observation_row(new)).lastrowid
    return _Stored(new, change or 0, not old)


def _take_stock(connection: sqlite3.Connection, stored: Sequence[_Stored], window: int) -> None:
    by_agent: defaultdict[str, list[Observation]] = defaultdict(list)
    windows: dict[int, int] = {}
    for one in stored:
        seen = one.observation
        by_agent[seen.agent].append(seen)
        if seen.kind != "look":
            windows[seen.start - seen.start % window] = one.change
    new = [one.observation for one in stored if one.is_new]
    fact_rows.add(connection, new)
    added = Counter(o.agent for o in new)
    for agent, own in by_agent.items():
        span = min(o.start for o in own), max(o.end for o in own)
        longest = max(o.end - o.start for o in own)
        connection.execute(_COUNT_AGENT, [agent, added[agent], *span, longest])
    connection.executemany(_COUNT_KIND, Counter(o.kind for o in new).items())
    places = {(o.place,) for o in new if o.place}
    connection.executemany("INSERT OR IGNORE INTO places VALUES (?)", places)
    connection.executemany("INSERT OR REPLACE INTO windows VALUES (?, ?)", windows.items())
    connection.executemany(_REOPEN, _visits_ended(stored, window))


def _visits_ended(stored: Sequence[_Stored], window: int) -> Iterator[dict[str, int]]:
    """Give the earlier windows whose visits end here: their events last until the leaving."""
    for one in stored:
        seen = one.observation
        facts = facts_of(seen) if one.is_new and seen.kind != "look" else None
        for change in facts.changes if facts else ():
            began = change.thing.since - change.thing.since % window
            if change.verb == "left" and began + window <= seen.start:
                yield {"change": one.change, "start": began}
