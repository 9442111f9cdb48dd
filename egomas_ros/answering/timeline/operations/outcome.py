"""What an operation comes to, and the reply that is made of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from egomas_ros.answering.citing import distinct, shorten
from egomas_ros.answering.english.wording import understood_as
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.records import NOT_UNDERSTOOD, UNFINISHED, Reply, Value
from egomas_ros.text.words import listed

_LONGEST = 800
CUT_SHORT, _UNFINISHED = "Cut short", "Could not finish looking"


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
    is_computed: bool = False  # From facts, so that no model need read the records.
    value: Value = None  # Where the other fields do not give it.
    is_gone: bool = False  # The thing is no longer where the answer puts it.
    is_cut_to_size: bool = False  # It has chosen what to leave out, so its end must stay.


def hits_of(mentions: Iterable[Mention]) -> list[Hit]:
    """Cite each observation once, in the order given."""
    return distinct(mention.hit for mention in mentions)


def each_agent_first(mentions: Sequence[Mention]) -> list[Mention]:
    """Move each agent's first mention to the front, so that a short list cites them all."""
    first = {m.observation.agent: m for m in reversed(mentions)}
    return sorted(mentions, key=lambda m: first[m.observation.agent] is not m)


def _refusal(context: QuestionContext, outcome: Outcome) -> str:
    answer = f"Not observed: {outcome.reason}" if outcome.reason else "Not observed"
    if outcome.hits:
        nearest = Mention(outcome.hits[0].observation, outcome.hits[0].focus)
        answer += f"; the nearest thing is that {nearest.source(context.calendar)}"
    return f"{answer}."


def not_understood(context: QuestionContext, why: str) -> Reply:
    """Say that the question was not run, which tells nothing about the site."""
    answer = shorten(f"Not understood: {why}", _LONGEST)
    return replace(reply_to(context, Outcome()), answer=answer, reason=NOT_UNDERSTOOD)


def _value(context: QuestionContext, plan: Plan, outcome: Outcome) -> Value:
    names = list(outcome.tally)
    if outcome.choice >= 0:
        return outcome.answer
    if outcome.value is not None or outcome.number is not None:
        return outcome.number if outcome.value is None else outcome.value
    if names in (["Yes"], ["No"]):
        return names == ["Yes"]
    if outcome.moments and plan.wants in ("time", "day"):
        return context.calendar.iso(outcome.moments[0])
    if names[1:] or (names and plan.operation == "who"):
        return sorted(names)
    return names[0] if names else None


def reply_to(context: QuestionContext, outcome: Outcome, plan: Plan | None = None) -> Reply:
    """Give the answer, or say that it was not observed and what came nearest."""
    reply = _reply(context, outcome, plan)
    if not context.cuts:
        return reply
    how = f"{listed(list(context.cuts))}; ask about a shorter span"
    if not outcome.answer:
        return replace(reply, answer=f"{_UNFINISHED}: {how}.", reason=UNFINISHED)
    # A program could not tell a part's value from the whole's.
    answer = shorten(f"{CUT_SHORT}: {how}. Of those: {reply.answer}", _LONGEST)
    confidence = min(reply.confidence, context.look_below)
    return replace(reply, answer=answer, value=None, confidence=confidence)


def _reply(context: QuestionContext, outcome: Outcome, plan: Plan | None) -> Reply:
    answer = outcome.answer or _refusal(context, outcome)
    return Reply(
        status="answered" if outcome.answer else "not_observed",
        answer=answer if outcome.is_cut_to_size else shorten(answer, _LONGEST),
        choice=outcome.choice,
        confidence=round(outcome.confidence, 2) if outcome.answer else 0.0,
        model=", ".join(context.models),
        explanation=" ".join([plan.describe() if plan else "", *context.notes]).strip(),
        value=_value(context, plan, outcome) if plan and outcome.answer else None,
        understood_as=understood_as(plan, context.calendar) if plan else "",
        rounds=context.rounds,
    )
