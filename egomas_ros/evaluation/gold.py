"""Finds what was recorded in a question's gold windows, for `oracle` and for reports."""

from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import Hit
from egomas_ros.evaluation.questions import Question, Window
from egomas_ros.evaluation.results import Gold
from egomas_ros.evaluation.scoring import LONGEST_HIT, TOP, overlaps
from egomas_ros.memory.reader import Memory
from egomas_ros.records import FIRST_HAND, Observation, Scope, digest
from egomas_ros.text.words import terms
from egomas_ros.times import Calendar

_MOST_WINDOWS = 12
_RECORDS_A_WINDOW = 3


def records_in(window: Window, memory: Memory | None) -> list[Observation]:
    """Give the observations that a window stands for, in order of time."""
    if window.text:
        key = digest(window.start, window.agents, window.text)
        return [Observation(window.agents[0], window.start, window.end, window.text, id=key)]
    if memory is None:
        return []
    near = memory.observations(Scope(window.start, window.end, kinds=FIRST_HAND))
    if window.start == window.end:
        return [seen for seen in near if seen.start == window.start]
    agents = {agent.casefold() for agent in window.agents}
    return [
        seen
        for seen in near
        if overlaps(seen.start, seen.end, window)
        and (not agents or seen.agent.casefold() in agents)
    ]


def describe_gold(
    question: Question, spans: list[tuple[int, int]], memory: Memory | None, calendar: Calendar
) -> tuple[Gold, ...]:
    """Show the first gold windows, whether `spans` reach each, and its likeliest records."""
    wanted = set(terms(f"{question.request.question} {question.answer}"))
    described = []
    for window in question.gold[:_MOST_WINDOWS]:
        records = records_in(window, memory)
        records.sort(key=lambda seen: -len(wanted.intersection(terms(seen.text))))
        gold = Gold(
            start=calendar.iso(window.start),
            end=calendar.iso(window.end),
            agents=window.agents,
            found=any(_reaches(question, span, window) for span in spans[:TOP]),
            records=tuple(cite(Hit(o), wanted, calendar) for o in records[:_RECORDS_A_WINDOW]),
        )
        described.append(gold)
    return tuple(described)


def _reaches(question: Question, span: tuple[int, int], window: Window) -> bool:
    """Tell whether evidence with this span is the gold evidence of `window`."""
    if question.at:
        return span[0] == window.start
    return span[1] - span[0] <= LONGEST_HIT and overlaps(*span, window)
