"""Has a language model write a window's events, with the observations' own words as fallback."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pydantic import Field, create_model

from egomas_ros.memory.events.building import Built, event_from
from egomas_ros.memory.events.forms import EVENTS, Draft, Entries, Entry, Form
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.events.sharing import Sharing
from egomas_ros.models.interfaces import Generator, ModelError, PromptTooLongError, UnparsableError
from egomas_ros.models.prompting import (
    DATA_RULE,
    ask_json,
    cited,
    data_block,
    numbered,
    room_beside,
)
from egomas_ros.records import Event, Observation, digest
from egomas_ros.text.words import FIRST_PERSON, terms
from egomas_ros.times import Calendar

logger = logging.getLogger(__name__)

_HEADING_TOKENS = 30  # A line's number, time, agent and place.
_SHORTEST_PIECE = 200
_SYSTEM = f"You keep the shared memory of a team of agents, and add nothing to it. {DATA_RULE}"
_LONGEST_REPLY = 4096
_TRIES = 3  # Builds of one window, and outages in a row, before it stops insisting.
_REST = 20.0  # Seconds without asking after that many outages.


@dataclass(frozen=True)
class Line:
    """An observation, or one piece of the text of a long one."""

    observation: Observation
    text: str

    def written(self, calendar: Calendar) -> str:
        """Give the line as the model sees it."""
        seen = self.observation
        place = f" ({seen.place})" if seen.place else ""
        heard = f" heard {seen.speaker or 'someone'} say" if seen.kind == "speech" else ""
        return f"{calendar.local(seen.start):%H:%M:%S} {seen.agent}{place}{heard}: {self.text}"


def _to_read(observations: Sequence[Observation]) -> list[Line]:
    """Put an agent's summary in the place of the captions that it covers."""
    summaries = [seen for seen in observations if seen.kind == "summary"]

    def covered(seen: Observation) -> bool:
        return seen.kind == "caption" and any(
            s.agent == seen.agent and s.start <= seen.start < s.end for s in summaries
        )

    return [Line(seen, seen.text) for seen in observations if not covered(seen)]


def _halves(lines: Sequence[Line]) -> list[Sequence[Line]]:
    """Cut lines in two, or a single line's text; nothing if that is too short to cut."""
    if len(lines) > 1:
        return [lines[: len(lines) // 2], lines[len(lines) // 2 :]]
    text = lines[0].text
    if len(text) < _SHORTEST_PIECE:
        return []
    middle = len(text) // 2
    cut = text.rfind(". ", middle // 2, middle) + 1 or text.rfind(" ", middle // 2, middle) + 1
    pieces = text[: cut or middle], text[cut or middle :]
    return [[replace(lines[0], text=piece.strip())] for piece in pieces]


def _split(
    lines: Sequence[Line], room: int, count: Callable[[str], int]
) -> Iterator[Sequence[Line]]:
    """Halve until each part takes at most `room` tokens."""
    fits = sum(count(line.text) + _HEADING_TOKENS for line in lines) <= room
    if fits or not (parts := _halves(lines)):
        yield lines
        return
    for part in parts:
        yield from _split(part, room, count)


def _same(form: Form, first: Event, second: Event, calendar: Calendar) -> bool:
    if not (first.model and second.model):
        return False
    if form.identity:
        return form.identity(first.what, first.who) == form.identity(second.what, second.who)
    pair = [
        Observation(event.agents[0], event.start, event.end, event.what, place=event.where.lower())
        for event in sorted((first, second), key=lambda event: event.start)
    ]
    return len(WordEvents().build(pair, calendar).events) == 1


def _joined(first: Event, second: Event) -> Event:
    told = dict.fromkeys([first.what, first.how, second.what, second.how])
    return replace(
        first,
        start=min(first.start, second.start),
        end=max(first.end, second.end),
        where=first.where or second.where,
        who=tuple(dict.fromkeys(first.who + second.who)),
        how=" ".join(text for text in list(told)[1:] if text),
        agents=tuple(sorted({*first.agents, *second.agents})),
        observation_ids=tuple(dict.fromkeys(first.observation_ids + second.observation_ids)),
    )


def _merge(form: Form, parts: Sequence[Sequence[Event]], calendar: Calendar) -> list[Event]:
    """Join what different parts tell of one thing. What the model kept apart stays apart."""
    merged: list[Event] = []
    earlier = Sharing()
    for part in parts:
        taken: dict[int, list[Hashable]] = {}
        for event in part:
            keys: list[Hashable] = (
                [form.identity(event.what, event.who)] if form.identity else [*terms(event.what)]
            )
            free = (at for at in earlier.near(keys) if at not in taken)
            at = next((at for at in free if _same(form, merged[at], event, calendar)), len(merged))
            merged[at : at + 1] = [_joined(merged[at], event) if at < len(merged) else event]
            taken[at] = keys
        for at, keys in taken.items():
            earlier.add(at, keys)
    return sorted(merged, key=lambda event: event.start)


@lru_cache
def _reply_shape(entry: Any, most: int) -> type[Entries[Entry]]:
    field = Field(json_schema_extra={"minItems": 1, "maxItems": most})
    return create_model("Entries", __base__=Entries[entry], entries=(list[entry], field))


class ModelEvents:
    """An `EventBuilder`. `problem` says why the latest window fell back, or is empty."""

    def __init__(
        self, model: Generator, form: Form = EVENTS, steady: Callable[[], float] = time.monotonic
    ) -> None:
        self.name, self.problem = form.name, ""
        self._model, self._form, self._steady = model, form, steady
        self._outages, self._rest_until = 0, 0.0
        self._unusable: Counter[str] = Counter()

    def build(self, observations: Sequence[Observation], calendar: Calendar) -> Built:
        """Merge a window. Whatever the model does, there are events."""
        if not observations:
            return Built([])
        if self._steady() < self._rest_until:
            return Built(WordEvents().build(observations, calendar).events, provisional=True)
        problems: list[ModelError] = []
        try:
            lines = _to_read(observations)
            parts = _split(lines, self._room(), self._model.count_tokens)
            written = [events for p in parts for events in self._write(p, calendar, problems)]
        except ModelError as error:
            self._outages += 1
            self._rest_until = self._steady() + _REST if self._outages >= _TRIES else 0
            self._report(error)
            return Built(WordEvents().build(observations, calendar).events, provisional=True)
        self._outages = 0
        self._report(problems[0] if problems else None)
        again = bool(problems) and self._worth_another_try(observations)
        return Built(_merge(self._form, written, calendar), provisional=again)

    def _worth_another_try(self, observations: Sequence[Observation]) -> bool:
        key = digest(*(seen.id for seen in observations))
        self._unusable[key] += 1
        return self._unusable[key] < _TRIES

    def _report(self, error: ModelError | None) -> None:
        if error and not self.problem:
            logger.warning("Writing events in the observations' own words for now: %s", error)
        self.problem = str(error or "")

    def _longest_reply(self) -> int:
        return min(_LONGEST_REPLY, self._model.context // 3)

    def _room(self) -> int:
        return room_beside(self._model, _SYSTEM + self._task(10), self._longest_reply())

    def _task(self, most: int) -> str:
        return (
            f'{self._form.task} In a record, "I" is the agent who made it. Reply with a JSON '
            f'object that has "entries": a list of at most {most}. Each is an object with '
            f'"records": a list of the numbers of the records it rests on, {self._form.fields}.'
        )

    def _write(
        self, lines: Sequence[Line], calendar: Calendar, problems: list[ModelError]
    ) -> Iterator[Sequence[Event]]:
        """Give a part's events, or its halves' if the model finds it too long."""
        try:
            drafts = self._ask(lines, calendar)
        except PromptTooLongError:
            if not (parts := _halves(lines)):
                raise  # Not even a sentence fits, so the other parts are not worth asking.
            for part in parts:
                yield from self._write(part, calendar, problems)
        except UnparsableError as error:
            problems.append(error)
            sources = {line.observation.id: line.observation for line in lines}
            yield WordEvents().build(list(sources.values()), calendar).events
        else:
            yield [self._event(draft, lines) for draft in drafts]

    def _ask(self, lines: Sequence[Line], calendar: Calendar) -> list[Draft]:
        form, texts = self._form, [line.written(calendar) for line in lines]
        # More entries than the records have room for would be repeats, and each takes time.
        enough = len(lines) + sum(map(self._model.count_tokens, texts)) // form.tokens
        most = max(min(form.most, enough, self._longest_reply() // form.tokens), 1)
        records = data_block("records", numbered(texts))
        reply = ask_json(
            lambda prompt, **options: self._model.generate(prompt, **options).text,
            f"{records}\n{self._task(most)}",
            _reply_shape(form.entry, most),
            context=texts,
            system=_SYSTEM,
            max_tokens=min(self._longest_reply(), (most + 2) * form.tokens),
        )
        return [entry.draft() for entry in reply.entries]

    def _event(self, draft: Draft, lines: Sequence[Line]) -> Event:
        sources = [line.observation for line in cited(sorted(draft.sources), lines)]
        who = [name for name in draft.who if name and name.lower() not in FIRST_PERSON]
        event = event_from(sources, draft.what.strip(), draft.how, who, draft.where)
        return replace(event, model=self._model.name)
