"""Answers how many times and how long."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.scene import SceneQuestion
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.matching.incidents import AT_ONCE, group
from egomas_ros.answering.timeline.matching.table import Rows, Table, parted
from egomas_ros.answering.timeline.operations.counting import latest_cited
from egomas_ros.answering.timeline.operations.facts import tallies
from egomas_ros.answering.timeline.operations.facts.numbers import ADDED_UP, SURE
from egomas_ros.answering.timeline.operations.facts.wording import (
    cited,
    lasting,
    some_of,
)
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.memory.stays import Stay, as_one
from egomas_ros.text.telling import named
from egomas_ros.text.words import capital
from egomas_ros.times import SECOND


def _visits(finder: Finder, found: Sequence[Sighting]) -> list[list[Stay]]:
    """Give the stays that some sightings belong to, with those that several cameras saw as one."""
    wanted = {one.visit for one in found}
    stays = finder.stays(one.thing for one in found)
    return as_one(stay for key, stay in stays.items() if key in wanted)


def times(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Table
) -> Outcome:
    """Count changes, or visits, or else the separate views of a thing."""
    sure = SURE
    if question.sought.verbs:
        firsts = tallies.happenings(found)
    else:
        runs = tallies.runs_of(finder, found)
        earliest = {one.visit: one for one in reversed(found)}
        if tallies.come_and_go(runs):
            visits = _visits(finder, found)
            firsts = [earliest[g[0].thing.track, g[0].thing.since] for g in visits]
        else:
            firsts = tallies.happenings([run.frames[0][0] for run in runs])
        sure = ADDED_UP if any(run.moved for run in runs) else sure
    return tell_times(finder, _as_table(firsts), _as_table(found if plain else ()), plain, sure)


def _as_table(sightings: Sequence[Sighting]) -> Table:
    rows = Rows()
    rows.add_mentions(
        [as_mentions([one])[0] for one in sightings], [one.span[1] for one in sightings]
    )
    return rows.table()


def tell_times(
    finder: Finder, firsts: Table, found: Table, plain: Table, sure: float = SURE
) -> Outcome:
    """Count some first sightings, and the incidents that only records without facts tell of."""
    every = Table.joined(firsts, _not_seen(plain, found))
    mentions = latest_cited(finder.context, every)
    how_often = "1 time, at" if len(every) == 1 else f"{len(every)} times, the last at"
    answer = f"{how_often} {mentions[0].setting(finder.context.calendar)}."
    return Outcome(answer, hits_of(mentions), sure, number=len(every))


def _not_seen(plain: Table, found: Table) -> Table:
    """Give the first mention of each incident that the facts have not counted."""
    told = group(plain)
    firsts, ends = told.firsts, told.lasts.column("end")
    was_seen, places = np.zeros(len(firsts), bool), found.column("place")
    for place, at in parted(firsts.column("place")).items():
        there = found[found.is_named(places, ["", plain.names[place]])] if place else found
        reach = np.maximum.accumulate(np.append(-2 * AT_ONCE, there.column("end")))
        begun = there.column("start").searchsorted(ends[at] + AT_ONCE, "right")
        was_seen[at] = reach[begun] + AT_ONCE >= firsts[at].column("start")
    return firsts[~was_seen]


def duration(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], further: Sequence[int] = ()
) -> Outcome:
    """Time each stay, or the part of it in which a person did what is asked.

    `further` has the lengths of later stays, which are only added up.
    """
    context, sought = finder.context, question.sought
    is_act = bool(sought.posture not in ("", "standing") or sought.does or sought.holds)
    is_act = is_act and not question.whole_stay
    by_visit: defaultdict[tuple[str, int], list[Sighting]] = defaultdict(list)
    for one in found:
        by_visit[one.visit].append(one)
    spans = []
    for visit in _visits(finder, found):
        own = [one for stay in visit for one in by_visit[stay.thing.track, stay.thing.since]]
        parts = [one.span for one in own] if is_act else [stay.span for stay in visit]
        start = max(min(start for start, _ in parts), finder.scope.since)
        end = min(max(end for _, end in parts), finder.scope.until)
        is_whole = is_act or any(stay.when("left", "taken away") for stay in visit)
        spans.append((max(end - start, 0), start, own, is_whole))
    if not spans:
        return Outcome(hits=cited(found), reason="it was not followed from frame to frame")
    if question.length:
        spans = [max(spans, key=lambda span: question.length * span[0])]
    elif question.order:
        spans = spans[question.order - (question.order > 0) :][:1] or spans
    calendar, hits = context.calendar, cited([own[0] for _, _, own, _ in spans])
    sure = SURE if all(span[3] for span in spans) and not is_act else ADDED_UP
    if len(spans) == 1:
        ((length, start, own, is_whole),) = spans
        who, lasted = named(own[0].thing), lasting(length)
        lead = f"{who}, for {lasted}" if question.names_who else f"{lasted}: {who}"
        until = f"{calendar.local(start + length):%H:%M:%S}{'' if is_whole else ', when last seen'}"
        answer = f"{capital(lead)}, from {calendar.second(start)} to {until}."
        return Outcome(answer, hits, sure, tally={lasted: 1}, value=length / SECOND)
    each = [
        f"{lasting(length)} from {calendar.second(start)} ({named(own[0].thing)})"
        for length, start, own, _ in spans
    ]
    total = sum(span[0] for span in spans) + sum(further)
    answer = f"{lasting(total)} in all: {some_of(each, len(spans) + len(further))}."
    return Outcome(capital(answer), hits, sure, value=total / SECOND)
