"""Runs a plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from egomas_ros.answering.plan import Operation, Plan
from egomas_ros.answering.scene import SceneQuestion
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.accounts import partly_told
from egomas_ros.answering.timeline.matching.captions import readable_hits
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.matching.mentions import (
    find_in_text,
    find_mentions,
    near_one_end,
)
from egomas_ros.answering.timeline.operations import (
    changes,
    contenders,
    counting,
    coverage,
    durations,
    extraction,
    goals,
    relations,
    sides,
    sightings,
    speech,
    yes_no,
)
from egomas_ros.answering.timeline.operations.facts.answers import from_facts
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.answering.timeline.operations.recap import recap
from egomas_ros.records import FIRST_HAND, Scope

_OVER_MENTIONS: dict[str, Callable[[QuestionContext, Plan, Found], Outcome]] = {
    "first": sightings.end,
    "last": sightings.end,
    "who": sightings.who,
    "whether": yes_no.whether,
    "state": yes_no.state,
    "count": counting.count,
    "count_agents": counting.count_agents,
    "most": counting.most,
    "duration": durations.duration,
    "list": coverage.listing,
}
_COUNTING = ("count", "count_agents", "most", "duration", "list")


def _on_target(context: QuestionContext, plan: Plan) -> Outcome:
    if not plan.scene:
        return _from_text(context, plan, find_mentions)
    computed = from_facts(context, plan)
    if computed.is_computed or (computed.reason and plan.operation != "read"):
        return computed
    if plan.target.unplaced:  # Facts had a place for these words, and the text has none.
        return computed
    if plan.operation in ("recap", "count_agents") and plan.scene.asks != "count_observers":
        # Any record would answer these, and the question is about people.
        plan = _about_its_noun(plan, plan.scene)
    told = _from_text(context, plan, find_in_text)
    return told if told.answer or not computed.reason else computed


def _about_its_noun(plan: Plan, scene: SceneQuestion) -> Plan:
    text = plan.target.text or scene.sought.called
    target = replace(plan.target, text=text, role="saw")
    operation: Operation = "count" if scene.asks in ("count", "times") else "read"
    return replace(plan, operation=operation, wants="thing", target=target)


def _enough(context: QuestionContext, plan: Plan) -> str:
    """Say which of very many mentions decide: one end, each agent's or place's latest, or all."""
    operation, target = plan.operation, plan.target
    is_of_agents = operation in ("who", "count_agents") or (
        operation == "whether" and (plan.quantifier or target.agents[1:]) and not target.is_state
    )
    if plan.goal == "nearest" or (operation == "list" and plan.wants == "place"):
        return "place"
    if is_of_agents and target.role == "saw" and not context.inquiry.request.options:
        return "agent"
    is_any_so = operation == "state" and target.is_any and target.is_state
    is_of_all = plan.quantifier or plan.throughout or is_any_so or abs(target.nth) > 1
    if operation in (*_COUNTING, "who") or is_of_all:
        return ""
    return "first" if operation == "first" else "last"


def _find(context: QuestionContext, plan: Plan, find: Callable[[Scope], Found]) -> Found:
    """Find a plan's target in as little of its scope as settles the answer."""
    if plan.operation == "most" and (theirs := contenders.among_them(context, plan, find)):
        return theirs
    if plan.operation != "duration" or plan.is_timed or plan.is_ongoing or plan.target.nth > 0:
        return find(plan.scope)
    for part in near_one_end(context, plan.target, plan.scope, "last"):
        found = find(part)
        if part == plan.scope or durations.shows_the_latest(found, part):
            break
    return found


def _from_text(context: QuestionContext, plan: Plan, find: Callable[..., Found]) -> Outcome:
    if plan.operation == "recap":
        return recap(context, plan)
    if plan.operation == "said":
        return speech.said(context, plan)
    if plan.operation == "changes":
        return changes.changes(context, plan)
    if plan.operation == "unvisited":
        return coverage.unvisited(context, plan)
    if plan.operation == "list" and plan.wants == "place" and not plan.target.text:
        return coverage.visited(context, plan)
    only = _enough(context, plan)
    # A summary repeats its captions, and has no one time.
    kinds = FIRST_HAND if plan.operation in _COUNTING else (*FIRST_HAND, "look")
    found = _find(context, plan, partial(find, context, plan.target, only=only, kinds=kinds))
    if not found.there and (thing := plan.otherwise):
        context.rounds += 1
        context.note(f"Nothing matched in full, so “{thing.text}” alone was looked for.")
        found = find(context, thing, plan.scope, only=only, kinds=kinds)
    if not found.there and plan.operation in ("first", "last") and not found.of("denied"):
        found = replace(found, there=partly_told(context, plan))
    if not found.there and plan.operation in ("read", "whether", "who"):
        summed = find(context, plan.target, plan.scope, kinds=("summary",))
        found = replace(found, there=summed.there, all_there=summed.all_there)
    context.note(f"{'At least ' if found.is_partial else ''}{found.records()} record(s) matched.")
    if plan.operation == "read":
        return extraction.read(context, plan, found, readable_hits(context, context.best(plan)))
    return _OVER_MENTIONS[plan.operation](context, plan, found)


def _anchored(context: QuestionContext, plan: Plan) -> Outcome:
    anchors = []
    for clause in plan.anchors:
        if not (incident := relations.place_in_time(context, clause, plan.scope)):
            return relations.unplaced(clause)
        anchors.append(incident)
    timed = replace(plan, scope=relations.anchored_scope(plan, anchors))
    if plan.scene and (computed := from_facts(context, timed)).is_computed:
        return computed
    if plan.scene and plan.operation == "meanwhile" and plan.scene.sought.verbs:
        # The nearest record would name the robot that made it, and not who came or went.
        return Outcome(hits=hits_of(anchors[0]), reason="nothing shows it at that time")
    if plan.operation == "meanwhile" and plan.relation != "between":
        return relations.meanwhile(context, timed, anchors[0])
    if plan.operation == "meanwhile":
        timed = replace(timed, operation="recap")
    outcome = _on_target(context, timed)
    if not outcome.answer and plan.relation == "after" and anchors[0][1:]:
        # The clearing up is often among the records of what it follows.
        begun = relations.anchored_scope(plan, [incident[:1] for incident in anchors])
        outcome = _on_target(context, replace(timed, scope=begun))
    if not outcome.answer and plan.operation == "whether" and plan.relation in ("before", "after"):
        first = replace(plan.target, written=plan.target.text or plan.target.written)
        return relations.order(context, replace(plan, anchors=(first, plan.anchors[0])))
    cited = hits_of(incident[0] for incident in anchors)
    return replace(outcome, hits=[*outcome.hits[:3], *cited, *outcome.hits[3:]])


def execute(context: QuestionContext, plan: Plan) -> Outcome:
    """Compute a plan's answer."""
    context.inquiry.stage("computing")
    if plan.operation == "order":
        return relations.order(context, plan)
    if plan.sides:
        answers = [execute(context, side.plan) for side in plan.sides]
        return (sides.either if plan.operation == "either" else sides.compare)(
            context, plan, answers
        )
    aimless = plan.operation == "read" and not (plan.target.text or plan.target.agents)
    if (aimless or plan.operation == "meanwhile") and not plan.anchors:
        return from_facts(context, plan)
    outcome = (_anchored if plan.anchors else _on_target)(context, plan)
    return goals.with_goal(context, plan, outcome) if plan.wants == "place" else outcome


def read_accounts(context: QuestionContext, plan: Plan) -> Outcome:
    """Try again on long accounts, which rarely hold all of a question in one sentence."""
    hits = readable_hits(context, context.best(plan))
    long = [hit for hit in hits if len(hit.observation.text) > SHORT]
    computed = plan.operation in (*_COUNTING, "order", "either", "changes", "unvisited")
    if not long or computed or plan.wants not in ("agent", "thing", "place"):
        return Outcome()
    context.rounds += 1
    return extraction.extract(context, plan, extraction.closest_sentences(plan, long, 0.6), 0.8)
