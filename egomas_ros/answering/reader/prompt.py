"""Shows records and a question to a model, within its context."""

from __future__ import annotations

import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.models.interfaces import Generator, ModelError, PromptTooLongError
from egomas_ros.models.prompting import DATA_RULE, REPAIR_TOKENS, Shape, ask_json, data_block
from egomas_ros.records import Event, Observation
from egomas_ros.times import Calendar

Item = TypeVar("Item")
Clip = tuple[Observation, ...]  # One agent's records of exactly the same span.

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def tokens(text: str) -> list[str]:
    """Lower the case, drop punctuation, split on spaces. Nothing is stemmed or left out."""
    return text.lower().translate(_NO_PUNCTUATION).split()


def moment(stamp: int, calendar: Calendar) -> str:
    """Write the day and time: DAY3 14:05:30."""
    return f"DAY{calendar.day_number(stamp)} {calendar.local(stamp):%H:%M:%S}"


def heading(seen: Observation, calendar: Calendar) -> str:
    """Write the day, time and name, and the place where one is known."""
    place = f" ({seen.place})" if seen.place else ""
    return f"{moment(seen.start, calendar)} {seen.agent}{place}"


def _told(seen: Observation) -> str:
    return f"{seen.speaker}: {seen.text}" if seen.speaker else seen.text


def observation_line(seen: Observation, calendar: Calendar) -> str:
    """Write an observation under its heading."""
    return f"{heading(seen, calendar)}: {_told(seen)}"


def clip_line(clip: Clip, calendar: Calendar) -> str:
    """Write what an agent saw and heard in one span, under one heading."""
    return " ".join([observation_line(clip[0], calendar), *map(_told, clip[1:])])


def event_line(event: Event, calendar: Calendar) -> str:
    """Write when, who, where, what and how."""
    where = f" ({event.where})" if event.where else ""
    who = ", ".join(event.who or event.agents)
    return f"{moment(event.start, calendar)} {who}{where}: {event.what} {event.how}".strip()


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


Result = TypeVar("Result")

LETTERS = string.ascii_uppercase
SYSTEM = f"You answer questions about what a team of agents saw, heard and did. {DATA_RULE}"
_TEMPLATE_TOKENS = 60  # The chat template's own, and the tags.
_LINE_TOKENS = 8  # A line's number and break.


def question_block(inquiry: Inquiry, calendar: Calendar) -> str:
    """Write the date, the question, and its options with their letters."""
    request = inquiry.request
    options = (f"{LETTERS[at]}. {option}" for at, option in enumerate(request.options))
    today = f"{calendar.local(inquiry.now):%A %Y-%m-%d}"
    now = f"It is now {moment(inquiry.now, calendar)} ({today}). DAY1 was {calendar.first_day}."
    return f"{now}\n{data_block('question', [request.question, *options])}"


def how_many_fit(model: Generator, costs: Iterable[int], fixed: str, reply: int) -> int:
    """Count the leading lines that fit beside the `fixed` text and a reply of `reply` tokens."""
    room = model.context - model.count_tokens(SYSTEM + fixed) - reply
    room -= REPAIR_TOKENS + _TEMPLATE_TOKENS
    count = 0
    for cost in costs:
        if (room := room - cost - _LINE_TOKENS) < 0:
            break
        count += 1
    return count


def with_fewer(items: Sequence[Any], attempt: Callable[[Sequence[Any]], Result]) -> Result:
    """Try with the items, and with the first half of them each time the prompt is too long."""
    while True:
        try:
            return attempt(items)
        except PromptTooLongError:
            if len(items) <= 1:
                raise
            items = items[: len(items) // 2]


def ask(
    inquiry: Inquiry, model: Generator, prompt: str, shape: type[Shape], **options: Any
) -> Shape:
    """Ask for JSON within the question's time, counting the tokens."""
    try:
        return ask_json(partial(inquiry.generate, model), prompt, shape, system=SYSTEM, **options)
    except ModelError:
        inquiry.check()  # A model stopped by the question's limit is a time-out, not an outage.
        raise
