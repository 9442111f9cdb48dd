"""Sets two answers against each other: which of them holds, or which counts more."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from egomas_ros.answering.citing import distinct
from egomas_ros.answering.plan import Plan, Side
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.records import FIRST_HAND
from egomas_ros.text.words import capital, listed

_YES = "Yes, "


def _whoever(answers: Sequence[Outcome]) -> Outcome:
    """Name the agents of both sides."""
    hits = distinct(hit for pair in zip_longest(*(a.hits for a in answers)) for hit in pair if hit)
    if not (names := sorted({name for one in answers for name in one.tally})):
        return Outcome(hits=hits)
    sure = min(one.confidence for one in answers if one.answer)
    return Outcome(f"{listed(names)}.", hits, sure, tally=dict.fromkeys(names, 1), value=names)


def either(context: QuestionContext, plan: Plan, answers: Sequence[Outcome]) -> Outcome:
    """Name the side that holds. Of two states, the later one does."""
    if plan.wants == "agent":
        return _whoever(answers)
    held = [
        (side, one) for side, one in zip(plan.sides, answers, strict=True) if "Yes" in one.tally
    ]
    if not held:
        return Outcome(hits=distinct(hit for one in answers for hit in one.hits))
    held.sort(key=lambda pair: -pair[1].hits[0].observation.start)
    if held[0][0].plan.operation == "state" and held[0][0].plan.target.is_state:
        held = held[:1]
    # Beside a side that a record names, one that is only like it is the same record again.
    held = [pair for pair in held if pair[1].hits[0].score >= 0.8] or held
    labels, best = [side.label for side, _ in held], held[0][1]
    lead = f"{_YES}{listed(labels)}" if plan.wants == "yes_no" else capital(listed(labels))
    answer = f"{lead}: {best.answer.removeprefix(_YES)}"
    hits = distinct([*(one.hits[0] for _, one in held), *best.hits])
    value = True if plan.wants == "yes_no" else labels if labels[1:] else labels[0]
    return replace(best, answer=answer, hits=hits, tally=dict.fromkeys(labels, 1), value=value)


def _number(context: QuestionContext, side: Side, outcome: Outcome) -> int | None:
    """Take no record of it for none, but only where there are records of anything."""
    if outcome.answer or outcome.reason == "no record gives a number":
        return outcome.number
    target = side.plan.target
    scope = target.narrow(replace(side.plan.scope, places=target.places, kinds=FIRST_HAND))
    return 0 if scope and context.search.count(None, scope) else None


def compare(context: QuestionContext, plan: Plan, answers: Sequence[Outcome]) -> Outcome:
    """Say whether the first side counts more than the second, or fewer."""
    first, second = (_number(context, *pair) for pair in zip(plan.sides, answers, strict=True))
    hits = distinct(
        hit for rank in (slice(2), slice(2, None)) for one in answers for hit in one.hits[rank]
    )
    if first is None or second is None:
        return Outcome(hits=hits, reason="one of the two could not be counted")
    if not (first or second):
        return Outcome(hits=hits)
    word = "Yes" if (first > second if plan.extreme == "most" else first < second) else "No"
    if plan.wants != "yes_no":
        word = "More" if first > second else "Fewer" if first < second else "The same"
    if plan.detail == "name" and first != second:
        word = capital(plan.sides[(first > second) != (plan.extreme == "most")].label)
    answer = f"{word}, {first} ({plan.sides[0].label}) against {second} ({plan.sides[1].label})."
    sure = min(one.confidence for one in answers if one.answer)
    return Outcome(answer, hits, sure, tally={word: 1})
