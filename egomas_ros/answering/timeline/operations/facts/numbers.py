"""Answers how many."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.scene import APPEARED, SceneQuestion
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.facts import tallies
from egomas_ros.answering.timeline.operations.facts.presence import ending_of
from egomas_ros.answering.timeline.operations.facts.tallies import Run, Tally
from egomas_ros.answering.timeline.operations.facts.wording import (
    cited,
    seen_at,
    unsure,
)
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.facts import PERSON, facts_of
from egomas_ros.memory.stays import camera_of
from egomas_ros.text.things import MOVERS, plural

SURE, ADDED_UP = 0.85, 0.6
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
    return Outcome(answer, cited(once[::-1]), SURE, number=number)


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
    return Outcome(f"0: {last.source(finder.context.calendar)}.", [last.hit], SURE, number=0)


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
    sure = SURE if tally.apart == 1 or named_places else ADDED_UP
    is_vague = any(not one.thing.track for one in shown)
    if is_vague or tally.moved or (tally.apart > _FEW_VIEWS and not named_places):
        sure = unsure(context)
    if told:
        answer = f"{lead}, going also by this: {told[-1].source(context.calendar)}."
        hits = [*hits_of(told), *cited(shown)]
        return Outcome(answer, hits, min(sure, ADDED_UP), number=tally.number)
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
