"""Writes records and questions as a model is shown them."""

import string
from collections.abc import Iterator, Sequence
from typing import TypeVar

from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.models.prompting import data_block
from egomas_ros.records import Observation
from egomas_ros.times import Calendar

Item = TypeVar("Item")

LETTERS = string.ascii_uppercase


def moment(stamp: int, calendar: Calendar) -> str:
    """Write the day and time: DAY3 14:05:30."""
    return f"DAY{calendar.day_number(stamp)} {calendar.local(stamp):%H:%M:%S}"


def heading(seen: Observation, calendar: Calendar) -> str:
    """Write the day, time and name, and the place where one is known."""
    place = f" ({seen.place})" if seen.place else ""
    return f"{moment(seen.start, calendar)} {seen.agent}{place}"


def with_speaker(seen: Observation) -> str:
    """Write an observation's text, after its speaker if it has one."""
    return f"{seen.speaker}: {seen.text}" if seen.speaker else seen.text


def observation_line(seen: Observation, calendar: Calendar) -> str:
    """Write an observation under its heading."""
    return f"{heading(seen, calendar)}: {with_speaker(seen)}"


def question_block(question: str, options: Sequence[str] = ()) -> str:
    """Write a question, and its options with their letters."""
    lettered = (f"{LETTERS[at]}. {option}" for at, option in enumerate(options))
    return data_block("question", [question, *lettered])


def dated_question(inquiry: Inquiry, calendar: Calendar) -> str:
    """Write the time of asking, and then the question."""
    today = f"{calendar.local(inquiry.now):%A %Y-%m-%d}"
    now = f"It is now {moment(inquiry.now, calendar)} ({today}). DAY1 was {calendar.first_day}."
    return f"{now}\n{question_block(inquiry.request.question, inquiry.request.options)}"


def spread(items: Sequence[Item]) -> Iterator[Item]:
    """Give all the items, in an order of which every beginning is spread over the whole."""
    given: set[int] = set()
    parts = 1
    while len(given) < len(items):
        bits = parts.bit_length() - 1
        for part in sorted(range(parts), key=lambda part: f"{part:0{bits}b}"[::-1]):
            at = (2 * part + 1) * len(items) // (2 * parts)
            if at not in given:
                given.add(at)
                yield items[at]
        parts *= 2
