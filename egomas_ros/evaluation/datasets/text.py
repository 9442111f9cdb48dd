"""Reads a file of labelled questions: MA-EgoQA, EgoLifeQA or an operator set."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from egomas_ros.errors import InputError, located
from egomas_ros.evaluation.questions import Question, Window
from egomas_ros.recordings.egolife.names import day_number, stamp, time_of_day
from egomas_ros.records import Request, describe_invalid, digest
from egomas_ros.text.files import read_text
from egomas_ros.times import SECOND, Calendar, find_zone

_AROUND_TARGET = 30 * SECOND

_WINDOW = re.compile(r"DAY(\d{1,3})_(\d{7,8})_(\d{7,8})", re.IGNORECASE)
_CLOCK = r"((?:[01]?\d|2[0-4]):[0-5]\d:[0-5]\d)"
_LINE = re.compile(rf"DAY(\d{{1,3}}) {_CLOCK} - {_CLOCK}, ([^:]+): ?(.*)", re.DOTALL)
_MOMENT = re.compile(r"DAY(\d{1,3})_(\d{7,8})", re.IGNORECASE)
_REQUEST_KEYS = ("question", "previous", "options", "agents", "since", "until", "now", "look_again")


class _Labels(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Choice(_Labels):
    answer: str
    category: str = ""
    kind: str = ""
    subcategory: str = ""
    contexts: dict[str, list[str]] | list[str] = {}
    first_day: date | None = None  # `egomas quiz` says which calendar its windows are in.
    time_zone: str = ""


class _Times(_Labels):
    date: str
    time: str = ""
    time_list: list[str] = []


class _LifeChoice(_Labels):
    answer: str = Field(pattern=r"^[A-Da-d]$")
    type: str = ""
    choice_a: str
    choice_b: str
    choice_c: str
    choice_d: str
    query_time: _Times
    target_time: _Times


class _Operator(_Labels):
    accept: list[str]
    reject: list[str] = []
    at: list[str] = []
    kind: str = ""


def read_question(entry: object, calendar: Calendar) -> Question:
    """Tell an entry's form by its keys, and read it. Day numbers count from the calendar's."""
    if not isinstance(entry, Mapping):
        raise InputError('a question is an object like {"question": "...", "accept": ["..."]}')
    entry = {key: value for key, value in entry.items() if value is not None}
    if "query_time" in entry:
        return _egolifeqa(entry, calendar)
    request = Request.read({key: entry[key] for key in _REQUEST_KEYS if key in entry})
    for moment in filter(None, (request.since, request.until, request.now)):
        calendar.parse(moment)
    if "accept" in entry:
        return _operator(request, _Operator.model_validate(entry), calendar)
    if request.options:
        return _ma_egoqa(request, _Choice.model_validate(entry), calendar)
    raise InputError("it has no labels; give `options` and `answer`, or `accept` patterns")


def _code(calendar: Calendar, day: str, code: str) -> int:
    return stamp(calendar, day_number(day), time_of_day(code))


def _ma_egoqa(request: Request, labels: _Choice, calendar: Calendar) -> Question:
    if labels.answer.strip() not in filter(None, map(str.strip, request.options)):
        raise InputError(f"answer {labels.answer[:60]!r} is not the text of one of its options")
    contexts = labels.contexts
    zone = find_zone(labels.time_zone) if labels.time_zone else calendar.zone
    calendar = Calendar(zone, labels.first_day or calendar.first_day)
    if isinstance(contexts, dict):
        gold = tuple(_window(key, agents, calendar) for key, agents in contexts.items())
    else:
        gold = tuple(_quoted(contexts, calendar))
    span = labels.subcategory.removesuffix("_span") if labels.subcategory.endswith("_span") else ""
    return Question(
        request,
        category=labels.category or labels.kind,
        span=span,
        answer=labels.answer.strip(),
        gold=gold,
        has_recall=bool(gold) and isinstance(contexts, dict),
    )


def _window(key: str, agents: list[str], calendar: Calendar) -> Window:
    if not (found := _WINDOW.fullmatch(key.strip())):
        raise InputError(f"contexts: {key[:40]!r} is not a window like DAY1_11050000_11100000")
    start, end = (_code(calendar, found[1], code) for code in found.groups()[1:])
    if end < start:
        raise InputError(f"contexts: {key} ends before it starts")
    return Window(start, end, tuple(agents))


def _quoted(lines: list[str], calendar: Calendar) -> Iterator[Window]:
    """Read evidence given as lines. The release has one with an impossible time, left out."""
    readable = list(filter(None, map(_LINE.fullmatch, lines)))
    if lines and not readable:
        raise InputError("contexts: no line is like 'DAY1 11:05:00 - 11:05:02, Name: text'")
    for found in readable:
        day, *clocks, agent, text = found.groups()
        start, end = (_code(calendar, day, clock.replace(":", "") + "00") for clock in clocks)
        yield Window(start, max(start, end), (agent,), text)


def _moments(key: str, times: _Times, calendar: Calendar) -> list[int]:
    # A time may run on into others, each with its own day: 12000000DAY2_13000000.
    given = [code.strip() for code in (times.time, *times.time_list) if code.strip()]
    codes = [code if _MOMENT.match(code) else f"{times.date}_{code}" for code in given]
    if not codes or any(_MOMENT.sub("", code).strip(" ,") for code in codes):
        raise InputError(f'{key} is not like {{"date": "DAY1", "time": "11350000"}}')
    return [_code(calendar, *found) for code in codes for found in _MOMENT.findall(code)]


def _egolifeqa(entry: Mapping[str, Any], calendar: Calendar) -> Question:
    labels = _LifeChoice.model_validate(entry)
    options = [labels.choice_a, labels.choice_b, labels.choice_c, labels.choice_d]
    now = calendar.iso(_moments("query_time", labels.query_time, calendar)[0])
    targets = _moments("target_time", labels.target_time, calendar)
    return Question(
        Request.read({"question": entry.get("question"), "options": options, "now": now}),
        category=labels.type,
        span="multi" if len(targets) > 1 else "single",
        answer=options["ABCD".index(labels.answer.upper())].strip(),
        gold=tuple(Window(at - _AROUND_TARGET, at + _AROUND_TARGET) for at in targets),
        has_recall=True,
    )


def _patterns(key: str, sources: list[str]) -> tuple[re.Pattern[str], ...]:
    try:
        return tuple(re.compile(source, re.IGNORECASE) for source in sources)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"{key} holds a bad regular expression: {error}") from error


def _operator(request: Request, labels: _Operator, calendar: Calendar) -> Question:
    at = tuple(map(calendar.parse, labels.at))
    return Question(
        request,
        category=labels.kind,
        gold=tuple(Window(start, start) for start in at),
        accept=_patterns("accept", labels.accept),
        reject=_patterns("reject", labels.reject),
        at=at,
    )


def load_questions(path: Path, calendar: Calendar, encoding: str = "") -> list[Question]:
    """Read every question, or raise `InputError`: a score on part of a set would mislead."""
    questions = []
    for where, entry in read_entries(path, encoding):
        with located(f"{path}, {where}"):
            try:
                questions.append(read_question(entry, calendar))
            except ValidationError as error:
                raise InputError(describe_invalid(error)) from error
    if not questions:
        raise InputError(f"{path} holds no questions")
    return with_ids(questions, _identity)


def _identity(question: Question) -> list[object]:
    request = question.request
    return [request.question, request.options, question.answer, *request.previous]


def with_ids(
    questions: Sequence[Question], identity: Callable[[Question], Sequence[object]]
) -> list[Question]:
    """Name each question after its `identity`, and number those that repeat."""
    named = []
    repeats: Counter[str] = Counter()
    for question in questions:
        key = digest(*identity(question))[:12]
        repeats[key] += 1
        named.append(replace(question, id=f"{key}-{repeats[key]}"))
    return named


def read_entries(path: Path, encoding: str = "") -> Iterator[tuple[str, object]]:
    """Give each entry of a JSON list or of JSON Lines, with where it stands."""
    with located(path):
        text = read_text(path, encoding)
    if text.lstrip().startswith("["):
        entries = _parse(text, str(path))
        assert isinstance(entries, list)
        yield from ((f"question {number}", entry) for number, entry in enumerate(entries, 1))
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", _parse(line, f"{path}, line {number}")


def _parse(text: str, where: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not JSON: {error}") from error
