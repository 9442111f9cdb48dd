"""What an operation comes to, and the reply that is made of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from egomas_ros.answering.citing import distinct, shorten
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.literal import Mention
from egomas_ros.records import Reply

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
    is_computed: bool = False  # From facts, so that no model need read the records.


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
