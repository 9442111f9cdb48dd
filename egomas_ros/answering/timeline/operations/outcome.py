"""What an operation comes to, and the reply that is made of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.literal import Mention
from egomas_ros.records import Reply
from egomas_ros.times import Calendar

_LONGEST = 800


@dataclass(frozen=True)
class Outcome:
    """An answer, or with no `answer` the nearest things seen and perhaps a `reason`.

    `tally`, `moments` and `number` hold the same result in the forms that options can take.
    """

    answer: str = ""
    hits: Sequence[Hit] = ()
    confidence: float = 0.0
    reason: str = ""
    tally: Mapping[str, float] = field(default_factory=dict)
    moments: Sequence[int] = ()
    number: int | None = None
    choice: int = -1


def hits_of(mentions: Iterable[Mention]) -> list[Hit]:
    """Cite each observation once, in the order given."""
    hits: dict[str, Hit] = {}
    for mention in mentions:
        hits.setdefault(mention.observation.id, mention.hit)
    return list(hits.values())


def each_agent_first(mentions: Sequence[Mention]) -> list[Mention]:
    """Move each agent's first mention to the front, so that a short list cites them all."""
    first = {m.observation.agent: m for m in reversed(mentions)}
    return sorted(mentions, key=lambda m: first[m.observation.agent] is not m)


def listed(items: Sequence[str]) -> str:
    """Join as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(mention: Mention, length: int = 160) -> str:
    """Quote a mention's sentence."""
    return f"“{shorten(mention.sentence or mention.observation.text, length).rstrip('.')}”"


def setting(mention: Mention, calendar: Calendar) -> str:
    """Say when and where: "2026-03-10 14:05 (kitchen)"."""
    seen = mention.observation
    return calendar.minute(seen.start) + (f" ({seen.place})" if seen.place else "")


def source(mention: Mention, calendar: Calendar) -> str:
    """Say whose record it is: "Ada recorded “…” at 2026-03-10 14:05 (kitchen)"."""
    seen = mention.observation
    verb = f"heard {seen.speaker or 'someone'} say" if seen.kind == "speech" else "recorded"
    return f"{seen.agent} {verb} {quoted(mention)} at {setting(mention, calendar)}"


def capital(text: str) -> str:
    """Start with a capital, leaving the rest alone."""
    return text[:1].upper() + text[1:]


def _refusal(context: QuestionContext, outcome: Outcome) -> str:
    answer = f"Not observed: {outcome.reason}" if outcome.reason else "Not observed"
    if outcome.hits:
        nearest = Mention(outcome.hits[0].observation, outcome.hits[0].focus)
        answer += f"; the nearest thing is that {source(nearest, context.calendar)}"
    return f"{answer}."


def reply_to(context: QuestionContext, outcome: Outcome, plan: str = "") -> Reply:
    """Give the answer, or say that it was not observed and what came nearest."""
    return Reply(
        status="answered" if outcome.answer else "not_observed",
        answer=shorten(outcome.answer or _refusal(context, outcome), _LONGEST),
        choice=outcome.choice,
        confidence=round(outcome.confidence, 2) if outcome.answer else 0.0,
        model=", ".join(context.models),
        explanation=" ".join([plan, *context.notes]).strip(),
        rounds=context.rounds,
    )
