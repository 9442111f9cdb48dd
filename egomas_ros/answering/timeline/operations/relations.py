"""Operations that relate happenings in time: order, meanwhile, before, after and between."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.incidents import (
    AT_ONCE,
    group,
    incident_meant,
    is_whole,
)
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.mentions import find_mentions, near_one_end
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.retrieval.search import clause_query, score_clause, varied
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.text.telling import prose
from egomas_ros.text.words import capital
from egomas_ros.times import MINUTE

_NEARBY = 5 * MINUTE
_EACH_SIDE = 500  # Records on each side of a moment, of which the nearest are told.
_EACH_END = 100  # Mentions that are read of a long incident.


def _chosen(clause: Clause, table: Table, *, earliest: bool) -> tuple[Table | None, int]:
    """Give the incident that is meant, and among how many."""
    groups = group(table)
    sure = groups.having(table.each(lambda mention: mention.sure > 0.8))
    among = sure if len(sure) else np.arange(len(groups))
    return groups[among[0]] if earliest else incident_meant(clause, groups, among), len(among)


def place_in_time(
    context: QuestionContext, clause: Clause, scope: Scope, *, earliest: bool = False
) -> list[Mention]:
    """Find the incident that a clause means."""
    earliest = earliest and not clause.nth
    end = "first" if earliest or clause.nth > 0 else "last"
    for part in near_one_end(context, clause, scope, end):
        found = find_mentions(context, clause, part, only="first" if clause.nth == 1 else "")
        table = found.table() or found.table_of("reported")
        incident, among = _chosen(clause, table, earliest=earliest) if table else (None, 0)
        if incident and is_whole(
            incident, part, scope, must_arrive=clause.arrives and end == "last"
        ):
            break
    if table:
        if not incident:
            return []
        if len(incident) > 2 * _EACH_END:
            incident = incident[np.r_[:_EACH_END, -_EACH_END:0]]
        mentions = incident.mentions()
        if among > 1:
            when = context.calendar.minute(mentions[0].observation.start)
            context.note(f"“{clause.written}” fits several incidents; that of {when} was taken.")
        return mentions
    if found.others and clause.is_speech:
        return [found.others[-1]]
    # A long account rarely holds all of a description in one sentence, so take the best match.
    stats = context.stats(scope)
    query = clause_query(stats, clause)
    clips = stats.clips([query])
    best = varied(stats, clips, [score_clause(stats, clause, clips)], 1)
    is_long = best and len(prose(best[0].observation)) > SHORT
    if is_long and len(query.singles) > 1 and not clause.stranger:
        return [Mention(best[0].observation, "", sure=0.5)]
    return []


def unplaced(clause: Clause) -> Outcome:
    """Say that a happening on which the question rests was not seen."""
    return Outcome(reason=f"nothing matches “{clause.written}”")


def order(context: QuestionContext, plan: Plan) -> Outcome:
    """Put the plan's anchors in order."""
    placed = []
    for clause in plan.anchors:
        # A thing that lasts is dated by its first sighting.
        incident = place_in_time(context, clause, plan.scope, earliest=plan.wants != "last")
        if not incident:
            return unplaced(clause)
        placed.append((incident[0].observation.start, clause.written, incident[0]))
    hits, sure = hits_of(m for _, _, m in placed), 0.9 * min(m.sure for _, _, m in placed)
    in_order = sorted(placed, key=lambda p: p[0])
    told = [f"{written} at {context.calendar.minute(start)}" for start, written, _ in in_order]
    if plan.wants in ("time", "yes_no"):
        word = "before" if placed[0][0] < placed[1][0] else "after"
        lead = capital(word) if plan.wants == "time" else "Yes" if word == plan.relation else "No"
        return Outcome(f"{lead}: {', then '.join(told)}.", hits, sure, tally={lead: 1})
    value = [written for _, written, _ in in_order]
    if plan.wants == "last":
        answer = f"{capital(', later than '.join(reversed(told)))}."
        return Outcome(answer, hits, sure, value=value[::-1])
    return Outcome(f"{capital(', then '.join(told))}.", hits, sure, value=value)


def anchored_scope(plan: Plan, anchors: Sequence[Sequence[Mention]]) -> Scope:
    """Cut the plan's scope to the time that its anchors set."""
    starts = [incident[0].observation.start for incident in anchors]
    ends = [max(m.observation.end for m in incident) for incident in anchors]
    scope = plan.scope
    since, until = {
        "before": (0, min(starts) - 1),
        "after": (max(ends) + 1, scope.until),
        "between": (min(ends) + 1, max(starts) - 1),
    }.get(plan.relation, (starts[0] - _NEARBY, ends[0] + _NEARBY))
    return replace(scope, since=max(since, scope.since), until=min(until, scope.until))


def _beside(mention: Mention, anchor: Mention) -> bool:
    seen, told = mention.observation, anchor.observation
    return bool(seen.place) and seen.place == told.place and abs(seen.start - told.start) <= AT_ONCE


def meanwhile(context: QuestionContext, plan: Plan, anchor: Sequence[Mention]) -> Outcome:
    """Give the records nearest to an incident: during it, just before it or just after it."""
    target, moment = plan.target, anchor[0].observation.start
    agents = target.agents or plan.scope.agents
    scope = replace(plan.scope, kinds=FIRST_HAND, places=target.places, agents=agents)
    if plan.scope.agents and not set(scope.agents) <= set(plan.scope.agents):
        return Outcome()
    if plan.relation in ("before", "after") and not (target.agents or target.places):
        scope = replace(scope, places=tuple(filter(None, [anchor[0].observation.place])))
    sides = (
        replace(scope, until=min(moment, scope.until)),
        replace(scope, since=max(moment, scope.since)),
    )
    each = (
        context.memory.observations(side, limit=_EACH_SIDE, newest_first=side is sides[0])
        for side in sides
        if side.since <= side.until
    )
    seen = sorted(
        {o.id: o for some in each for o in some}.values(), key=lambda o: (o.start, o.agent)
    )
    own = {m.observation.id for m in anchor}
    nearest_first = sorted(seen, key=lambda o: (o.kind == "speech", abs(o.start - moment)))
    near = [Mention(o, "") for o in nearest_first]
    if plan.wants == "agent" and not target.places and plan.relation == "during":
        near = [*anchor, *(m for m in near if _beside(m, anchor[0]))]  # Who was there.
    elif not (target.agents and any(m.observation.agent in target.agents for m in anchor)):
        near = [m for m in near if m.observation.id not in own]
    if not near:
        return Outcome(hits=hits_of(anchor), reason="nothing else was recorded at that time")
    best, near = near[0], each_agent_first(near)
    by_agent = {m.observation.agent: m for m in reversed(near)}
    names = ", ".join(dict.fromkeys(m.observation.agent for m in near))
    answer = best.source(context.calendar)
    if lead := {"place": best.observation.place, "agent": names}.get(plan.wants):
        answer = f"{capital(lead)}: {answer}"
    elif not target.agents and plan.relation == "during":
        others = [(name, m) for name, m in by_agent.items() if name != best.observation.agent]
        answer += "".join(f"; {name} {m.quoted(100)}" for name, m in others[:3])
    hits = hits_of([best, anchor[0], *near[1:], *anchor])
    return Outcome(f"{answer}.", hits, 0.85 * anchor[0].sure, tally={lead: 1} if lead else {})
