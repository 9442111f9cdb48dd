"""What a later observation's facts tell of a forgotten span: a change in it, or a stay since."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from egomas_ros.facts import Change, Facts, Thing, facts_of
from egomas_ros.memory import rows
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.fact_rows import MAY_HAVE_FACTS
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, Scope
from egomas_ros.times import LATEST


def _things(facts: Facts) -> list[Thing]:
    return [*facts.things, *(one for c in facts.changes for one in (c.thing, c.by, c.to) if one)]


def earliest(seen: Observation) -> int:
    """Give the earliest time that an observation tells of."""
    if not (facts := facts_of(seen)):
        return seen.start
    times = [*(c.at for c in facts.changes), *(thing.since for thing in _things(facts))]
    return min([seen.start, *filter(None, times)])


def tells_of(seen: Observation, scope: Scope) -> bool:
    """Tell whether one of its changes happened in a scope. Its text says so too, so it all goes."""
    facts = facts_of(seen)
    times = [change.at for change in facts.changes if change.at] if facts else []
    return any(scope.holds(replace(seen, start=at, end=at)) for at in times)


def cut_short(seen: Observation, forgotten: Sequence[Scope]) -> Observation:
    """Let each stay that reaches back into a forgotten span begin after it.

    The new beginning depends on the spans alone, so the views of one stay keep one `since`.
    """
    ends = [s.until for s in forgotten if replace(s, since=0, until=LATEST).holds(seen)]
    if not ends or not (facts := facts_of(seen)):
        return seen

    def cut(thing: Thing, time: int) -> Thing:
        after = [end + 1 for end in ends if 0 < thing.since <= end < time]
        return thing.model_copy(update={"since": max(after)}) if after else thing

    def cut_parties(change: Change) -> Change:
        parties = {"thing": change.thing, "by": change.by, "to": change.to}
        time = change.at or seen.start
        return change.model_copy(update={k: cut(one, time) for k, one in parties.items() if one})

    things = tuple(cut(thing, seen.start) for thing in facts.things)
    changes = tuple(map(cut_parties, facts.changes))
    if (things, changes) == (facts.things, facts.changes):
        return seen
    shorter = facts.model_copy(update={"things": things, "changes": changes})
    return replace(seen, extra={**seen.extra, **shorter.extra()})


def after(memory: Memory, scope: Scope) -> Iterator[Observation]:
    """Stream the observations that follow a scope and whose facts reach back to it."""
    later = replace(scope, since=scope.until, until=LATEST)
    tests, values = rows.scope_tests(later, 0)
    sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE {tests} AND {MAY_HAVE_FACTS}"
    originals = [entry.original for entry in corrections.within(memory, later)]
    found = chain(map(rows.read_observation, memory.db.execute(sql, values)), originals)
    return (seen for seen in found if earliest(seen) <= scope.until < seen.start)
