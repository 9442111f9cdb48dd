"""Answers how many, how many times and how long."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomas_ros.answering.scene import APPEARED, SceneQuestion
from egomas_ros.answering.timeline.matching.facts.sightings import Finder, Sighting, as_mentions
from egomas_ros.answering.timeline.matching.incidents import AT_ONCE, group
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.table import Rows, Table, parted
from egomas_ros.answering.timeline.operations.counting import latest_cited
from egomas_ros.answering.timeline.operations.facts import tallies
from egomas_ros.answering.timeline.operations.facts.presence import ending_of
from egomas_ros.answering.timeline.operations.facts.tallies import Run, Tally
from egomas_ros.answering.timeline.operations.facts.wording import (
    cited,
    lasting,
    seen_at,
    some_of,
    unsure,
)
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.facts import PERSON, facts_of
from egomas_ros.memory.stays import Stay, as_one, camera_of
from egomas_ros.text.telling import named
from egomas_ros.text.things import MOVERS, plural
from egomas_ros.text.words import capital
from egomas_ros.times import SECOND

_SURE, _ADDED_UP = 0.85, 0.6
_FEW_VIEWS = 3  # With more unnamed views than this, a robot has likely come past twice.


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else plural(noun)}"


def _count_changes(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Count who or what changed, each once."""
    once = tallies.happenings(found)
    parties = [one.change.by if question.of_doer and one.change else one.thing for one in once]
    number = len({party.track or at for at, party in enumerate(parties) if party})
    return tell_changed(finder, question, number if all(parties) else None, once)


def tell_changed(
    finder: Finder, question: SceneQuestion, number: int | None, once: Sequence[Sighting]
) -> Outcome:
    """Say how many changed, given the latest changes. None: it is not known who made them all."""
    if number is None:
        return Outcome(hits=cited(once), reason="it was not always seen who did it")
    noun = PERSON if question.of_doer else question.sought.called or "thing"
    last = "" if len(once) == 1 else "the last "
    answer = f"{_counted(number, noun)}, {last}{seen_at(finder.context, once[-1])}."
    return Outcome(answer, cited(once[::-1]), _SURE, number=number)


def _at_the_end(finder: Finder, runs: Sequence[Run]) -> tuple[list[Run], list[Sighting]]:
    """Keep the runs whose things may still be there, and give the changes that ended others."""
    kept, endings = [], []
    latest = {(camera_of(run.last), run.last.place): run for run in runs}
    for run in latest.values():
        following = tallies.later_views(finder, run.last)
        facts = facts_of(following) if following else None
        if ending := ending_of(finder, run.frames[-1]):
            endings.append(ending)
        elif not facts or (
            # What stands still is still there when the robot has gone to another place.
            following and following.place != run.last.place
            and run.frames[-1][0].thing.name not in MOVERS
        ):  # fmt: skip
            kept.append(run)
    return kept, endings


def _at_the_start(finder: Finder, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if tallies.is_first_view(finder, run.frames[0][0].observation)]


def _fewest(finder: Finder, question: SceneQuestion, runs: Sequence[Run]) -> Outcome:
    """Give the fewest that a camera at rest had in view."""
    frames = runs[0].frames
    if len(runs) > 1 or runs[0].moved:
        return Outcome(hits=cited(frames[-1]), reason="no one view was kept all the time")
    for frame, following in zip(frames, [*frames[1:], ()], strict=True):
        is_followed = following and following[0].observation == tallies.later_views(
            finder, frame[0].observation
        )
        if not is_followed and (ending := ending_of(finder, frame)):
            return _none_left(finder, ending)
    fewest = min(frames, key=len)
    return _tell_count(finder, question, Tally(len(fewest), [fewest]), (), named_places=True)


def _none_left(finder: Finder, ending: Sighting) -> Outcome:
    (last,) = as_mentions([ending])
    return Outcome(f"0: {last.source(finder.context.calendar)}.", [last.hit], _SURE, number=0)


def count(
    finder: Finder,
    question: SceneQuestion,
    found: Sequence[Sighting],
    stated: Sequence[tuple[int, Mention]],
) -> Outcome:
    """Count different things. `stated` has the numbers in records that have no facts."""
    sought, moment = question.sought, question.moment
    arrivals: list[Sighting] = []
    if sought.verbs == (APPEARED,):
        arrivals = tallies.happenings([one for one in found if not (one.is_inferred or moment)])
        found = finder.every(replace(sought, verbs=()))
    elif sought.verbs:
        return _count_changes(finder, question, found)
    runs = tallies.runs_of(finder, found)
    if not moment and question.present and len(runs) == 1 and not runs[0].moved:
        # "How many are there", of a scene that one camera watches and sees change.
        changes = (facts_of(frame[0].observation) for frame in runs[0].frames[1:])
        moment = "now" if any(facts and facts.changes for facts in changes) else moment
    if moment == "now":
        runs, endings = _at_the_end(finder, runs)
        if not runs and endings:
            return _none_left(finder, max(endings, key=lambda one: one.span))
    elif moment == "fewest":
        return _fewest(finder, question, runs)
    elif moment == "start":
        runs = _at_the_start(finder, runs)
    if not runs:
        return Outcome(hits=cited(found[::-1]), reason="none was in view at that time")
    places = tallies.count_things(runs, moment)
    # A robot on its rounds may see the same people again, but not see them come again.
    if len({one.thing.track for one in arrivals}) > sum(
        one.number for one in places.values()
    ) and tallies.is_revisited(runs):
        return _count_changes(finder, question, arrivals)
    question = replace(question, moment=moment)
    return add_up(finder, question, places, stated, named_places=all(r.last.place for r in runs))


def add_up(
    finder: Finder,
    question: SceneQuestion,
    places: dict[object, Tally],
    stated: Sequence[tuple[int, Mention]],
    *,
    named_places: bool,
) -> Outcome:
    """Make one count of each place's."""
    moment = question.moment
    told = _add_stated(places, stated if moment in ("", "now") else (), latest_counts=bool(moment))
    tally = tallies.total(list(places.values()))
    if moment == "peak":
        tally = max(places.values(), key=lambda one: one.number)
    return _tell_count(finder, question, tally, told, named_places=named_places)


def _add_stated(
    places: dict[object, Tally], stated: Sequence[tuple[int, Mention]], *, latest_counts: bool
) -> list[Mention]:
    """Take a note's number for a place where the cameras saw fewer, or none. Give those taken."""
    taken: dict[object, Mention] = {}
    for number, mention in stated:
        place: object = mention.observation.place or max(places, key=lambda p: places[p].number)
        old = places.get(place, Tally(0, []))
        is_later = all(frame[0].span[1] < mention.observation.start for frame in old.frames)
        if is_later if latest_counts else number > old.number:
            places[place], taken[place] = replace(old, number=number), mention
    return list(taken.values())


def _tell_count(
    finder: Finder,
    question: SceneQuestion,
    tally: Tally,
    told: Sequence[Mention],
    *,
    named_places: bool,
) -> Outcome:
    context = finder.context
    shown = [one for frame in sorted(tally.frames, key=len, reverse=True) for one in frame]
    lead = _counted(tally.number, question.sought.called or "thing")
    sure = _SURE if tally.apart == 1 or named_places else _ADDED_UP
    is_vague = any(not one.thing.track for one in shown)
    if is_vague or tally.moved or (tally.apart > _FEW_VIEWS and not named_places):
        sure = unsure(context)
    if told:
        answer = f"{lead}, going also by this: {told[-1].source(context.calendar)}."
        hits = [*hits_of(told), *cited(shown)]
        return Outcome(answer, hits, min(sure, _ADDED_UP), number=tally.number)
    if any(not one.thing.box for one in shown):
        lead += " at least"
    if len(tally.frames) == 1:
        answer = f"{lead}, {seen_at(context, shown[0])}."
    else:
        first = min(shown, key=lambda one: one.span)
        answer = f"{lead} in all, the earliest {seen_at(context, first)}."
    if tally.moved or (tally.apart > 1 and not named_places):
        answer += " The view changed, so what came into it twice may be counted twice."
    return Outcome(answer, cited(shown), sure, number=tally.number)


def _visits(finder: Finder, found: Sequence[Sighting]) -> list[list[Stay]]:
    """Give the stays that some sightings belong to, with those that several cameras saw as one."""
    wanted = {one.visit for one in found}
    stays = finder.stays(one.thing for one in found)
    return as_one(stay for key, stay in stays.items() if key in wanted)


def times(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Table
) -> Outcome:
    """Count changes, or visits, or else the separate views of a thing."""
    sure = _SURE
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
        sure = _ADDED_UP if any(run.moved for run in runs) else sure
    return tell_times(finder, _as_table(firsts), _as_table(found if plain else ()), plain, sure)


def _as_table(sightings: Sequence[Sighting]) -> Table:
    rows = Rows()
    rows.add_mentions(
        [as_mentions([one])[0] for one in sightings], [one.span[1] for one in sightings]
    )
    return rows.table()


def tell_times(
    finder: Finder, firsts: Table, found: Table, plain: Table, sure: float = _SURE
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
    sure = _SURE if all(span[3] for span in spans) and not is_act else _ADDED_UP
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
