"""Sums up a span by what stood out in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.literal import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of, quoted, setting
from egomas_ros.memory.index.search import rarity, term
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.text import words
from egomas_ros.times import Calendar

_MOST_READ = 1_000
_TOLD = 5


def _in_brief(told: Sequence[Mention], calendar: Calendar) -> str:
    """List them, giving the time, place and agent only where they change."""
    parts, before = [], ("", "")
    for mention in told:
        now = (setting(mention, calendar), mention.observation.agent)
        changed = [part for part, old in zip(now, before, strict=True) if part != old]
        parts.append(" ".join([*changed, quoted(mention, 100)]))
        before = now
    return f"{'; '.join(parts)}."


def recap(context: QuestionContext, plan: Plan) -> Outcome:
    """Tell the span's most unusual records, no two alike, in time order."""
    allowed = plan.scope.agents
    agents = tuple(a for a in plan.target.agents if not allowed or a in allowed)
    if plan.target.stranger or (plan.target.agents and not agents):
        return Outcome()
    scope = replace(
        plan.scope, kinds=FIRST_HAND, agents=agents or allowed, places=plan.target.places
    )
    seen = list(context.memory.observations(scope, limit=_MOST_READ, newest_first=True))
    if not seen:
        return Outcome()
    if len(seen) == _MOST_READ:
        context.note(f"Only the span's last {_MOST_READ} records were read.")
    past = Scope(until=scope.until, agents=allowed)
    size = context.search.count(None, past)

    @cache
    def surprise(value: str) -> float:
        context.inquiry.check()
        return rarity(context.search.count(term(value), past), size)

    left = [(Mention(o, s), set(words.terms(s))) for o in seen for s in words.sentences(o.text)[:3]]
    told: list[Mention] = []
    known: set[str] = set()

    def worth(entry: tuple[Mention, set[str]]) -> float:
        mention, terms = entry
        own = plan.target.role == "did" and mention.sentence.startswith("I ")
        repeats = sum(m.observation.agent == mention.observation.agent for m in told)
        return sum(map(surprise, terms - known)) / (len(terms) + 3) * (1 + own) * 0.95**repeats

    while left and len(told) < _TOLD and worth(best := max(left, key=worth)):
        told.append(best[0])
        known |= best[1]
        left = [entry for entry in left if entry[0].observation is not best[0].observation]
    told.sort(key=lambda m: m.observation.start)
    context.note(f"These stand out most among {len(seen)} record(s).")
    return Outcome(_in_brief(told, context.calendar), hits_of(told), 0.7) if told else Outcome()
