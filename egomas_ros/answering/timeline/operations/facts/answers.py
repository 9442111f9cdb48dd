"""Answers a question about a scene from the facts, together with the records that have none."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.scene import APPEARED, SceneQuestion
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.facts import picking
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.picking import ENOUGH
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, only_first
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mentions import find_in_text
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.answering.timeline.operations.counting import stated_numbers
from egomas_ros.answering.timeline.operations.facts import (
    crowded,
    details,
    numbers,
    presence,
    tallies,
    visits,
)
from egomas_ros.answering.timeline.operations.facts.wording import cited
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.facts import facts_of
from egomas_ros.memory.stays import LEAVING
from egomas_ros.records import FIRST_HAND
from egomas_ros.text.things import MOVERS, PEOPLE
from egomas_ros.text.words import terms

_OF_PRESENCE = {
    "whether": presence.whether,
    "state": presence.state,
    "when": presence.when,
    "where": presence.where,
    "observers": presence.observers,
    "count_observers": presence.observers,
}
_OF_DETAILS = {
    "duration": visits.duration,
    "which": details.which,
    "colour": details.colour,
    "wears": details.of_people,
    "holds": details.of_people,
    "does": details.of_people,
    "says": details.says,
}
_FROM_ONE_END = ("whether", "state", "when", "where", "says", "colour")
_OF_OBSERVERS = ("observers", "count_observers")


def _deciding(finder: Finder, question: SceneQuestion) -> Sequence[Sighting] | None:
    """Of very many sightings, give by time those that decide, if there is a way to find them."""
    sought, order = question.sought, question.order
    if question.each_agent or (question.asks in _OF_OBSERVERS and not order):
        is_simple = not (question.moment or finder.is_of_beginnings(sought))
        return picking.latest_of_each(finder, sought, "agent") if is_simple else None
    if question.asks == "count":
        is_of_views = not sought.verbs and question.moment != "fewest"
        is_of_tracks = not (question.moment or MOVERS.isdisjoint(sought.names))
        return (
            picking.counted_frames(finder, sought, question.moment)
            if is_of_views and not (is_of_tracks and crowded.are_tracked(finder, sought))
            else None
        )
    if question.moment == "start":
        return None if sought.verbs else picking.counted_frames(finder, sought, "start")
    if order and question.asks not in ("times", "duration") and (sought.verbs or abs(order) == 1):
        found = only_first(finder.find(sought, newest_first=order < 0), ENOUGH + 10 * abs(order))
        return sorted(found, key=lambda one: one.span)
    return None


def _sightings(finder: Finder, question: SceneQuestion) -> Sequence[Sighting]:
    """Give them by time, but latest first for presence, unless the first is asked for."""
    sought = question.sought
    one_end = question.asks in _FROM_ONE_END and abs(question.order) < 2
    if not one_end or question.each_agent or question.moment == "start":
        found = _deciding(finder, question) if finder.are_many(sought) else None
        found = finder.every(sought) if found is None else found
        return found[::-1] if question.asks in _OF_PRESENCE else found
    if question.order > 0:
        return only_first(finder.find(sought), ENOUGH)
    latest = only_first(finder.find(sought, newest_first=True), ENOUGH)
    return latest if question.asks in _OF_PRESENCE else sorted(latest, key=lambda one: one.span)


def _without_facts(context: QuestionContext, plan: Plan, question: SceneQuestion) -> Found:
    """Find what notes, speech, looks and plain captions say of it."""
    sought, clause, asks = question.sought, plan.target, question.asks
    if asks == "count" and not (sought.verbs or clause.text):
        clause = Clause(sought.called, sought=sought)
    if not clause.text or sought.nth:
        return Found()
    # The words of "is the cup gone" come down to "the cup", which any sighting would match.
    is_bare = terms(clause.text) == terms(sought.called) or clause.text.split()[-1] in PEOPLE
    if is_bare and sought.verbs and not {"arrived", APPEARED}.intersection(sought.verbs):
        return Found()
    clause = replace(clause, agents=question.agents, role="saw")
    only = "first" if question.order > 0 and asks in _OF_PRESENCE else "last"
    if asks in _OF_OBSERVERS and not question.order:
        only = "agent"
    elif asks == "times" or (asks == "count" and not sought.verbs):
        only = ""
    kinds = FIRST_HAND if asks in ("count", "times") else (*FIRST_HAND, "look")
    found = find_in_text(context, clause, plan.scope, only=only, kinds=kinds, captions=False)
    manners = ["reported"] * bool(sought.verbs) + ["denied"] * (asks in ("state", "where"))
    if found.all_there or found.all_others:
        every = Table.joined(found.table(), found.table_of(*manners))
        return Found.among(every, every[:0])
    return Found(sorted([*found.there, *found.of(*manners)], key=lambda mention: mention.time))


def _at_its_moment(
    finder: Finder, question: SceneQuestion, found: Sequence[Sighting]
) -> Sequence[Sighting]:
    """Keep those of each camera's first view, or of its latest, if the question says so."""
    if not question.moment or question.sought.verbs:
        return found
    views = {one.observation.id: one.observation for one in found}
    if question.moment == "start":
        kept = {key for key, seen in views.items() if tallies.is_first_view(finder, seen)}
    else:
        kept = {key for key, seen in views.items() if not tallies.later_views(finder, seen)}
    return [one for one in found if one.observation.id in kept]


def _whole_stays(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Time the stays that a moment picks out, from their beginning to their end."""
    allowed, meant = finder.context.inquiry.scope, {one.visit for one in found}
    finder = Finder(finder.context, replace(finder.scope, since=allowed.since, until=allowed.until))
    views = (
        seen
        for key, stay in finder.stays(one.thing for one in found).items()
        if key in meant
        for seen, _ in stay.views
    )
    ordered = sorted({seen.id: seen for seen in views}.values(), key=lambda seen: seen.start)
    sought = replace(question.sought, nth=0)
    whole = [one for seen in ordered for one in finder.within(seen, sought) if one.visit in meant]
    return visits.duration(finder, question, whole)


def _beyond_facts(question: SceneQuestion) -> str:
    """Say why a question that was understood has no answer, from the facts or their captions."""
    sought = question.sought
    if any(one and one.nth and one.captioned for one in (sought, sought.by, sought.to)):
        return "the records do not tell men, women and children apart; ask about a person"
    is_absence = bool(sought.verbs) and set(sought.verbs) <= set(LEAVING)
    if question.asks == "duration" and is_absence and not question.whole_stay:
        return "the records time how long a thing was in view, and not how long it was away"
    return ""


def _compute(
    finder: Finder, plan: Plan, question: SceneQuestion, found: Sequence[Sighting] | None
) -> Outcome:
    """With no sightings given, it is about a crowd."""
    context, asks = finder.context, question.asks
    told = _without_facts(context, plan, question)
    plain = () if asks == "times" or (asks == "count" and not question.sought.verbs) else told.there
    stated = stated_numbers(plan, told.table()) if asks == "count" else []
    if found is None:
        outcome = crowded.answer(finder, question, told.table(), stated)
    elif asks in _OF_PRESENCE:
        return _OF_PRESENCE[asks](finder, question, found, plain)
    elif asks == "times":
        return visits.times(finder, question, found, told.table())
    elif asks == "count":
        outcome = numbers.count(finder, question, found, stated)
    elif asks == "duration" and question.is_timed:
        outcome = _whole_stays(finder, question, found)
    elif shown := _at_its_moment(finder, question, found):
        outcome = _OF_DETAILS[asks](finder, question, shown)
    else:
        outcome = Outcome(hits=cited(found[::-1]), reason="it was not in view at that time")
    if others := [mention for mention in plain if not facts_of(mention.observation)]:
        if not outcome.answer:
            return Outcome()  # The text may tell what the facts do not.
        answer = f"{outcome.answer} Also, {others[-1].source(context.calendar)}."
        hits = [*outcome.hits[:2], others[-1].hit, *outcome.hits[2:]]
        outcome = replace(outcome, answer=answer, hits=hits)
    return outcome


def from_facts(context: QuestionContext, plan: Plan) -> Outcome:
    """Compute the answer. With no answer and no reason, the facts have nothing to say."""
    if not (question := plan.scene):
        return Outcome()
    if not (scope := Clause(agents=question.agents).narrow(plan.scope)):
        return Outcome()
    finder = Finder(context, replace(scope, places=question.places or scope.places))
    if reason := _beyond_facts(question):
        plain = _without_facts(
            context, plan, replace(question, sought=replace(question.sought, nth=0))
        )
        return Outcome(reason=reason, is_computed=not plain.there)  # A note may tell.
    if crowded.applies(finder, question):
        outcome = _compute(finder, plan, question, None)
        return replace(outcome, is_computed=bool(outcome.answer))
    found = _sightings(finder, question)
    if not found and question.asks == "whether" and (fallback := _as_a_state(question)):
        found = _sightings(finder, question := fallback)
    if not found:
        return Outcome()
    context.note(f"The facts of {len({one.observation.id for one in found})} record(s) matched.")
    outcome = _compute(finder, plan, question, found)
    if all(facts_of(hit.observation) for hit in outcome.hits):  # No surer than its best sighting.
        best = max(one.sure for one in found)
        outcome = replace(outcome, confidence=min(outcome.confidence, best))
    return replace(outcome, is_computed=bool(outcome.answer))


def _as_a_state(question: SceneQuestion) -> SceneQuestion | None:
    """One who is sitting has sat down, though no camera saw it happen."""
    postures: dict[tuple[str, ...], str] = {("sat down",): "sitting", ("lay down",): "lying"}
    if not (posture := postures.get(question.sought.verbs)):
        return None
    return replace(question, sought=replace(question.sought, verbs=(), posture=posture))
