"""Judges one reply, or one list of evidence, against a question's labels."""

from collections.abc import Iterable, Sequence
from typing import Literal

from egomas_ros.evaluation.questions import Question, Window
from egomas_ros.records import UNPARSABLE, Evidence, Reply
from egomas_ros.times import SECOND, Calendar

TOP = 20
CITED = 5  # An operator sees this much evidence unless they ask for more.
LONGEST_HIT = 60 * SECOND

Outcome = Literal["right", "wrong", "unsupported", "refused", "unparsable", "failed"]


def overlaps(start: int, end: int, window: Window) -> bool:
    """Tell whether two spans share time. Touching is not enough, and an instant counts."""
    return start < max(window.end, window.start + 1) and max(end, start + 1) > window.start


def recall(question: Question, spans: Iterable[tuple[int, int]]) -> float | None:
    """Give the share of gold windows that the first 20 spans reach; None where not measured.

    A span over 60 s takes up its rank and reaches nothing, or one summary could cover a day.
    """
    if not question.has_recall:
        return None
    short = [(start, end) for start, end in list(spans)[:TOP] if end - start <= LONGEST_HIT]
    reached = sum(any(overlaps(*span, window) for span in short) for window in question.gold)
    return reached / len(question.gold)


def spans_of(evidence: Sequence[Evidence], calendar: Calendar) -> list[tuple[int, int]]:
    """Give the start and end of each piece of evidence."""
    return [(calendar.parse(seen.start), calendar.parse(seen.end)) for seen in evidence]


def judge(question: Question, reply: Reply, calendar: Calendar) -> Outcome:
    """Name what became of a question. Only `right` counts towards accuracy."""
    if reply.status not in ("answered", "not_observed"):
        return "unparsable" if reply.reason == UNPARSABLE else "failed"
    if question.answer:
        return _judge_choice(question, reply)
    if reply.status == "not_observed":
        return "refused" if question.answerable else "right"
    accepted = any(pattern.search(reply.answer) for pattern in question.accept)
    if not accepted or any(pattern.search(reply.answer) for pattern in question.reject):
        return "wrong"
    cited = {start for start, _ in spans_of(reply.evidence[:CITED], calendar)}
    return "right" if not question.at or cited.intersection(question.at) else "unsupported"


def _judge_choice(question: Question, reply: Reply) -> Outcome:
    options = question.request.options
    if not 0 <= reply.choice < len(options):
        return "unparsable"
    # By text, because some questions repeat their right option.
    return "right" if options[reply.choice].strip() == question.answer else "wrong"


def floors(question: Question) -> tuple[float, float] | None:
    """Give the expected score of a random option, and of the longest; None without options."""
    options = [option.strip() for option in question.request.options]
    if not (question.answer and options):
        return None
    longest = [option for option in options if len(option) == max(map(len, options))]
    return (
        options.count(question.answer) / len(options),
        longest.count(question.answer) / len(longest),
    )
