"""Matches a computed result to options that are names, places, numbers or times of day."""

import re
from collections.abc import Sequence
from datetime import timedelta

from egomas_ros.answering.english.lexicon import number_ending
from egomas_ros.answering.english.time_words import clock_time
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.text import words
from egomas_ros.times import HOUR, MINUTE, SECOND, Calendar

_TIMES = {"once": 1, "twice": 2, "none": 0, "never": 0, "nobody": 0}


def _number_in(option: str) -> int | None:
    """Read an option such as "3" or "twice"."""
    said = [w for w in words.words(option) if w not in ("time", "times", "people", "robots")]
    return _TIMES.get(said[0], number_ending(said)) if len(said) == 1 else None


def _span_in(option: str) -> tuple[int, int] | None:
    """Read an option such as "3 PM" or "14:00 to 14:30", as nanoseconds from midnight."""
    parts = re.split(r"\s*(?:\bto\b|\band\b|[-–—~](?!\d\d[-\s]))\s*", option, maxsplit=1)
    half = "".join(re.findall(r"([ap])\.?m\b", option.lower())[-1:])
    times = [
        t // timedelta(seconds=1) * SECOND for p in parts if (t := clock_time(p, half)) is not None
    ]
    if not times or len(words.terms(re.sub(r"[\d:]|[ap]\.?m\b", " ", option, flags=re.I))) > 1:
        return None
    if len(times) == 2:
        start, end = times
        return start, end if end > start else end + 24 * HOUR
    return times[0], times[0] + (MINUTE if ":" in option else HOUR)


def are_values(options: Sequence[str]) -> bool:
    """Tell whether options are bare values, which a computed result can be matched to."""
    return all(_span_in(option) or len(words.terms(option)) <= 2 for option in options)


def _by_time(
    plan: Plan, moments: Sequence[int], spans: Sequence[tuple[int, int]], calendar: Calendar
) -> list[float]:
    clock = [m - calendar.midnight(calendar.local(m).date()) for m in moments]
    away = [[max(start - at, at - end + 1, 0) / MINUTE for at in clock] for start, end in spans]
    if plan.operation == "most":
        return [sum(1 / (1 + minutes) for minutes in row) for row in away]
    # The moments come best first, and one that no option is near counts for little.
    return [
        sum(0.5 ** min(n, 50) / (1 + minutes / 3) for n, minutes in enumerate(row)) for row in away
    ]


def _likeness(value: str, option: str) -> float:
    ours, theirs = (set(words.terms(text) or words.words(text)) for text in (value, option))
    numbered = [{term for term in terms if term.isdigit()} for terms in (ours, theirs)]
    if not ours or (all(numbered) and numbered[0] != numbered[1]):
        return 0.0
    return len(ours & theirs) / len(ours | theirs)


def match_options(
    plan: Plan, outcome: Outcome, options: Sequence[str], calendar: Calendar
) -> list[float] | None:
    """Score each option against a result; None if the result says nothing about them."""
    numbers = [n for option in options if (n := _number_in(option)) is not None]
    if outcome.number is not None and len(numbers) == len(options):
        # Records miss more than they invent, so a tie goes to the higher number.
        return [-abs(n - outcome.number - 0.1) for n in numbers]
    spans = [span for option in options if (span := _span_in(option))]
    if outcome.moments and len(spans) == len(options):
        return _by_time(plan, outcome.moments, spans, calendar)
    lowest = min(outcome.tally.values(), default=0) - 1
    scores = []
    for option in options:
        rated = [(n - lowest, _likeness(value, option)) for value, n in outcome.tally.items()]
        scores.append(max((lead * alike for lead, alike in rated if alike >= 0.5), default=0.0))
    return scores if any(scores) else None


def is_result(plan: Plan, outcome: Outcome, option: str, calendar: Calendar) -> bool:
    """Tell whether an option is what was computed, and not merely the nearest to it."""
    if outcome.number is not None and (number := _number_in(option)) is not None:
        return number == outcome.number
    if outcome.moments and (span := _span_in(option)):
        moments = outcome.moments if plan.operation == "most" else outcome.moments[:1]
        clocks = (m - calendar.midnight(calendar.local(m).date()) for m in moments)
        return any(span[0] - 2 * MINUTE <= clock <= span[1] + 2 * MINUTE for clock in clocks)
    best = max(outcome.tally.values(), default=0)
    told = [v for v, n in outcome.tally.items() if n == best or plan.operation == "who"]
    return any(_likeness(value, option) >= 0.5 for value in told)
