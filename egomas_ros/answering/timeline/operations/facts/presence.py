"""Answers whether, when and where something was seen, and by whom."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from egomas_ros.answering.scene import SceneQuestion
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.facts import tallies
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE
from egomas_ros.facts import facts_of
from egomas_ros.memory.fact_search import ANY_FACTS, Key
from egomas_ros.memory.stays import LEAVING
from egomas_ros.text.telling import side_of
from egomas_ros.text.words import capital, listed
from egomas_ros.times import MINUTE

_NEW_POSTURE = ("fell", "lay down", "sat down", "stood up")
_MOST_LATER = 50


def ending_of(finder: Finder, frame: Sequence[Sighting], *, posture: str = "") -> Sighting | None:
    """Give the change after which none of a frame's things is there, or in that posture."""
    seen, verbs = frame[0].observation, (*LEAVING, *(_NEW_POSTURE if posture else ()))
    tracks = {one.thing.track for one in frame}
    keys: list[Key] = [("change", verb) for verb in verbs]
    scope = replace(finder.scope, since=seen.start, agents=(seen.agent,), places=())
    for later in islice(finder.holding(keys, scope), _MOST_LATER):
        facts = facts_of(later)
        for change in facts.changes if facts and later.start > seen.start else ():
            if change.verb in verbs and change.thing.track and change.thing.track in tracks:
                tracks.remove(change.thing.track)
                if not tracks:
                    thing = finder.described(change.thing)
                    return Sighting(later, thing, change.model_copy(update={"thing": thing}))
    return None


def _yes_no(finder: Finder, word: str, mentions: Sequence[Mention]) -> Outcome:
    answer = f"{word}, {mentions[0].source(finder.context.calendar)}."
    hits = hits_of(each_agent_first(mentions))
    return Outcome(answer, hits, SURE * mentions[0].sure, tally={word: 1})


def whether(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> Outcome:
    """Say Yes, with the clearest sighting. `found` comes latest first."""
    frames = tallies.frames_of(found)
    if question.moment == "start":
        frames = [f for f in frames if tallies.is_first_view(finder, f[0].observation)]
    frames.sort(key=lambda frame: -max(one.thing.score for one in frame))
    mentions = [*as_mentions(one for frame in frames for one in frame), *reversed(plain)]
    seeing = {mention.observation.agent for mention in mentions}
    if missing := [name for name in question.agents if question.each_agent and name not in seeing]:
        return Outcome(hits=hits_of(mentions), reason=f"nothing shows it of {listed(missing)}")
    if not frames:
        return Outcome(hits=hits_of(as_mentions(found)), reason="it was not in view at that time")
    return _yes_no(finder, "Yes", mentions)


def _still_there(finder: Finder, question: SceneQuestion, frame: Sequence[Sighting]) -> Mention:
    """Give a camera's last sighting, or else what ended it, as a denial."""
    if ending := ending_of(finder, frame, posture=question.sought.posture):
        return replace(as_mentions([ending])[0], manner="denied")
    return as_mentions(frame)[0]


def _latest_views(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting]
) -> list[Mention]:
    latest = {
        (f[0].observation.agent, f[0].observation.camera): f for f in tallies.frames_of(found)[::-1]
    }
    return [_still_there(finder, question, frame) for frame in latest.values()]


def _is_back(finder: Finder, one: Sighting) -> bool:
    """Tell whether the camera's latest view holds more like a thing than its leaving left."""
    seen = one.observation
    later = finder.holding(
        ANY_FACTS, replace(finder.scope, agents=(seen.agent,)), newest_first=True
    )
    latest = next((other for other in later if other.camera == seen.camera), seen)
    then, now = (
        sum(thing.name == one.thing.name for thing in facts.things) if facts else 0
        for facts in (facts_of(seen), facts_of(latest))
    )
    return one.change is not None and one.change.verb in LEAVING and now > then


def _lasts_until(mention: Mention) -> int:
    return mention.time if mention.manner == "denied" else mention.observation.end


def state(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> Outcome:
    """Go by the latest record that bears on it. `plain` has denials too."""
    if question.sought.verbs:  # "Is it gone now".
        if not (gone := [one for one in found if not _is_back(finder, one)]):
            return Outcome(hits=hits_of(as_mentions(found)), reason="what went has come back")
        found = gone
        return whether(finder, question, found, [m for m in plain if m.manner == "there"])
    views = _latest_views(finder, question, found)
    # One that has left this camera may be in another's view.
    there = [
        m for m in views if m.manner == "there" and not tallies.later_views(finder, m.observation)
    ]
    newest = max(map(_lasts_until, views))
    there = [m for m in there if m.observation.end >= newest - MINUTE]
    best = max([*(there or views), *plain], key=_lasts_until)
    if best.manner == "denied":
        return _yes_no(finder, "No", [best, *as_mentions(found[:1])])
    following = tallies.later_views(finder, best.observation) if best in views else None
    if question.moment == "now" and following and following.place == best.observation.place:
        return Outcome(hits=[best.hit], reason="it is no longer in view")
    return _yes_no(finder, "Yes", [best])


def _in_turn(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> list[Mention]:
    """Put first the mention that is meant: the latest, unless the question says which."""
    if abs(question.order) > 1:
        runs = (
            []
            if question.sought.verbs
            else tallies.runs_of(finder, sorted(found, key=lambda one: one.span))
        )
        turns = [run.frames[0][0] for run in runs] or tallies.happenings(found)
        return as_mentions(turns[question.order - (question.order > 0) :][:1])
    mentions = [*as_mentions(found), *plain]
    if question.order > 0:
        return sorted(mentions, key=lambda mention: mention.time)
    for at, mention in enumerate(mentions):
        seen = mention.observation
        if mention.at is None and seen.end - seen.start > 2 * MINUTE and facts_of(seen):
            mentions[at] = replace(mention, at=min(seen.end, finder.scope.until))  # A still scene.
    return sorted(mentions, key=lambda mention: -mention.time)


def when(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> Outcome:
    """Give the time of the first or the last sighting."""
    if not (mentions := _in_turn(finder, question, found, plain)):
        return Outcome(hits=hits_of(as_mentions(found)), reason="it was not seen that often")
    best, calendar = mentions[0], finder.context.calendar
    day = f"{calendar.local(best.time):%A}, " if question.names_day else ""
    answer = f"{day}{best.setting(calendar)}: {best.observation.agent} recorded {best.quoted()}."
    moments = [mention.time for mention in mentions]
    return Outcome(answer, hits_of(mentions), SURE * best.sure, moments=moments)


def where(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> Outcome:
    """Give the place of the first or the last sighting, and say if it has gone from there."""
    there = [mention for mention in plain if mention.manner == "there"]
    if not (mentions := _in_turn(finder, question, found, there)):
        return Outcome(hits=hits_of(as_mentions(found)), reason="it was not seen that often")
    best, calendar, hits = mentions[0], finder.context.calendar, hits_of(mentions)
    seen, sure = best.observation, SURE * best.sure
    if not (place := seen.place):
        place, sure = f"where {seen.agent} was", sure * 0.7
        if len(best.marks) == 1:
            place += f", {side_of(best.marks[0].box)} of its view"
    answer = (
        f"{capital(place)}, at {calendar.minute(best.time)}: {seen.agent} recorded {best.quoted()}"
    )
    frame = [one for one in found if one.observation.id == seen.id and not one.change]
    gone = [_still_there(finder, question, frame)] if frame else []
    gone += [m for m in plain if m.time > best.time and m.observation.place == seen.place]
    if question.order <= 0 and (gone := [m for m in gone if m.manner == "denied"]):
        answer += f", but it was no longer there at {calendar.minute(gone[0].time)}"
        hits.insert(1, gone[0].hit)
        return Outcome(f"{answer}.", hits, sure, tally={place: 1}, is_gone=True)
    return Outcome(f"{answer}.", hits, sure, tally={place: 1})


def observers(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting], plain: Sequence[Mention]
) -> Outcome:
    """Name or count the agents that saw it, or name the first or the last of them."""
    mentions, calendar = _in_turn(finder, question, found, plain), finder.context.calendar
    if not mentions:
        return Outcome(hits=hits_of(as_mentions(found)), reason="it was not seen that often")
    best, hits = mentions[0], hits_of(each_agent_first(mentions))
    tally = Counter(mention.observation.agent for mention in mentions)
    if question.asks == "count_observers":
        return Outcome(f"{len(tally)} ({listed(sorted(tally))}).", hits, 0.85, number=len(tally))
    if question.order:
        tally = Counter([best.observation.agent])
    last = "last " if len(mentions) > 1 and not question.order else ""
    answer = f"{listed(sorted(tally))}, {last}at {best.setting(calendar)}."
    return Outcome(answer, hits, SURE * best.sure, tally=dict(tally))
