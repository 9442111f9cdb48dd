"""Sums up a span: its alerts, its dangers, what else stood out, and where nobody went."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.memory.recap.alerted import MOST_READ, Alerted, alerted
from egomas_ros.memory.recap.excerpts import excerpt
from egomas_ros.memory.recap.highlights import Candidate, Highlights
from egomas_ros.memory.recap.incidents import Incident, incidents
from egomas_ros.memory.recap.mishaps import tells_of_trouble
from egomas_ros.memory.recap.remarks import Line, candidate, remarks
from egomas_ros.memory.recap.standouts import proposed
from egomas_ros.memory.recap.visits import unvisited
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.text import words
from egomas_ros.text.words import listed
from egomas_ros.times import Calendar

_TOLD, _FEWEST_OTHERS = 5, 3  # In all, unless there are many incidents; and beside those.
_MOST_ALERTS, _MOST_INCIDENTS, _MOST_REMARKS, _MOST_PLACES = 8, 10, 10, 20


def _teller(seen: Observation) -> list[str]:
    if seen.kind == "speech":
        return [f"heard {seen.speaker or 'someone'} say"]
    return [f"noted from {seen.speaker}"] if seen.speaker else []


def in_brief(told: Sequence[Mention], calendar: Calendar, highlights: Highlights) -> str:
    """List them by time, giving the time, place and agent only where they change."""
    parts, before = [], ("", "")
    for mention in sorted(told, key=lambda mention: mention.time):
        seen = mention.observation
        now = (mention.setting(calendar), seen.agent)
        changed = [part for part, old in zip(now, before, strict=True) if part != old]
        quoted = excerpt(seen, mention.sentence, highlights.worth_of).removesuffix(".")
        parts.append(" ".join([*changed, *_teller(seen), f"“{quoted}”"]))
        # After a speaker, words with no name before them would pass for theirs.
        before = (now[0], "" if _teller(seen) else now[1])
    return f"{'; '.join(parts)}."


def _candidates(seen: Sequence[Observation], plan: Plan) -> Iterator[Candidate[Line]]:
    """Offer each record's first sentences. Asked what an agent did, its own acts count double."""
    for one in seen:
        sentences = words.sentences(one.text)
        for sentence in (*sentences[:3], *filter(tells_of_trouble, sentences[3:])):
            is_asked = plan.target.role == "did" and Mention(one, sentence).is_own_act
            yield candidate(one, sentence, 2 if is_asked else 1)


def _proposed(context: QuestionContext, scope: Scope) -> tuple[list[Observation], bool]:
    seen, is_whole = proposed(context.search, scope, bounds.MANY, context.inquiry.check)
    count = len(seen) if is_whole else context.search.count(None, scope)
    how = "" if is_whole else ", by the index"
    context.note(f"These stand out most among {count} record(s){how}.")
    return seen, is_whole


def _by_watch(alerts: Sequence[Alerted]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for alert in alerts:
        found.setdefault(alert.watch, []).append(Mention(alert.records[0], alert.sentence))
    return found


def _left_out(alerts: int, untold: Sequence[Incident], others: int, *, is_whole: bool) -> str:
    kinds = Counter(one.kinds[0] for one in untold if not one.is_denied)
    more = [f"{alerts - _MOST_ALERTS} more alert(s)"] if alerts > _MOST_ALERTS else []
    more += [f"{count} more of {kind}" for kind, count in kinds.items()]
    more += [f"{others} more mishap(s) or remark(s)"] if others else []
    least = "" if is_whole and alerts < MOST_READ else "at least "
    return f"Left out: {least}{listed(more)}; ask about a shorter span." if more else ""


def _nobody_visited(
    context: QuestionContext, scope: Scope, seen: Sequence[Observation], *, is_whole: bool
) -> str:
    known, been = context.names.places, {one.place for one in seen}
    for place in () if is_whole else set(known) - been:
        context.inquiry.check()
        if context.search.count(None, replace(scope, places=(place,), kinds=())):
            been.add(place)
    if not any(been):  # Records with no place may be from anywhere.
        return ""
    missed = unvisited(context.memory, context.team, scope, known, been)
    more = [f"{len(missed) - _MOST_PLACES} more"] if missed[_MOST_PLACES:] else []
    return f"Nobody visited: {listed([*missed[:_MOST_PLACES], *more])}." if missed else ""


def recap(context: QuestionContext, plan: Plan) -> Outcome:
    """Tell each incident once, and cite the gravest first."""
    if plan.target.stranger or not (scope := plan.target.narrow(plan.scope)):
        return Outcome()
    scope = replace(scope, kinds=FIRST_HAND, places=plan.target.places)
    seen, is_whole = _proposed(context, scope)
    if not seen:
        return Outcome()
    past = Scope(until=scope.until, agents=plan.scope.agents)
    highlights = Highlights(context.search, past, context.inquiry.check)
    alerts = alerted(context.memory, scope)
    by_watch = _by_watch(alerts[:_MOST_ALERTS])
    raised = [mention for some in by_watch.values() for mention in some]
    quoted = {mention.observation.id for mention in raised}
    found = [one for one in incidents(seen) if one.first.id not in quoted]
    told = [Mention(one.first, one.sentence) for one in found[:_MOST_INCIDENTS]]
    highlights.tell(candidate(one.observation, one.sentence) for one in (*raised, *told))
    groups = [*(one.records for one in found), *(one.records for one in alerts)]
    taken = {record.id for records in groups for record in records}
    rest = [one for one in seen if one.id not in taken]
    room = max(_TOLD - len(told) - len(raised), _FEWEST_OTHERS)
    others = highlights.choose(_candidates(rest, plan), room)
    more = [] if plan.target.role == "did" else remarks(highlights, rest)
    told += [Mention(*line) for line in (*others, *more[:_MOST_REMARKS])]
    if not (raised or told):
        return Outcome()
    brief = partial(in_brief, calendar=context.calendar, highlights=highlights)
    parts = [
        f"Alert{'s' if some[1:] else ''} (“{watch}”): {brief(some)}"
        for watch, some in by_watch.items()
    ]
    if told:
        parts.append(f"{'Also: ' if raised else ''}{brief(told)}")
    untold = found[_MOST_INCIDENTS:], len(more[_MOST_REMARKS:])
    parts.append(_left_out(len(alerts), *untold, is_whole=is_whole))
    if not (scope.places or scope.agents or plan.anchors):
        parts.append(_nobody_visited(context, scope, seen, is_whole=is_whole))
    return Outcome(
        " ".join(filter(None, parts)), hits_of([*raised, *told]), 0.7, is_cut_to_size=True
    )
