"""What was made out in a frame, as data: things, what changed, and writing.

Facts travel as JSON under one key of an observation's `extra`, since a message's fields cannot
change. The field names are stored, so they never change either.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.records import MAX_NAME, Observation, describe_invalid, printable
from egomas_ros.times import LATEST

KEY = "facts"
PERSON = "person"
MOST_THINGS, MOST_CHANGES, MOST_WRITING = 60, 20, 20  # In one observation.
LONGEST_WRITING = 300
_LONGEST = 16_000  # Characters of JSON, which leaves room in `extra` for its other keys.
_A_FIELD = re.compile(r'"(?:things|changes|writing|caption|moved)"')

# Left, top, right and bottom, as shares of the frame's width and height.
Box = tuple[float, float, float, float]
Verb = Literal[
    "arrived", "left", "put down", "taken away", "handed over",
    "fell", "lay down", "sat down", "stood up",
]  # fmt: skip
Posture = Literal["", "standing", "walking", "sitting", "lying"]


def _tidy_box(box: Box) -> Box:
    left, top, right, bottom = (round(side, 3) for side in box)
    if not (0 <= left <= right <= 1 and 0 <= top <= bottom <= 1):
        raise ValueError("is not [left, top, right, bottom], as shares of the frame from 0 to 1")
    return left, top, right, bottom


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def tidy_words(text: str) -> str:
    """Give a name or a colour as it is once it has been read."""
    return _one_line(text).lower()


def _said(text: str) -> str:
    if not text:
        raise ValueError("is empty")
    return text


_Box = Annotated[Box, AfterValidator(_tidy_box)]
_Id = Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_one_line)]
_Words = Annotated[_Id, AfterValidator(str.lower)]
_Name = Annotated[_Words, AfterValidator(_said)]
_Score = Annotated[float, Field(ge=0, le=1), AfterValidator(lambda score: round(score, 2))]
_Time = Annotated[int, Field(ge=0, le=LATEST)]


class _Part(BaseModel):
    # Unknown keys are passed over, so that a newer robot works with this base.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Thing(_Part):
    """One thing or person in the frame."""

    name: _Name  # A singular noun: "bottle", "person".
    box: _Box | None = None  # None: somewhere in the frame, and perhaps more than one.
    score: _Score = 1.0
    colour: _Words = ""
    # The same for as long as one camera follows it, and again when it comes back looking the same.
    # Empty: it is not followed, so nothing tells it from a like thing in another frame.
    track: _Id = ""
    since: _Time = 0  # When this stay in view began. With `track`, it names one visit.
    posture: Posture = ""
    wears: tuple[_Name, ...] = ()  # "black jacket"
    holds: tuple[_Name, ...] = ()  # "book"
    does: tuple[_Name, ...] = ()  # "reading", "riding a bicycle"


class Change(_Part):
    """What happened to a thing or person since the camera's observation before."""

    verb: Verb
    thing: Thing  # As last seen, so one that has left is here and not among the things.
    at: _Time = 0  # For one that left or was taken away, when it was last seen. 0: the start.
    by: Thing | None = None  # Who put it down, took it away or handed it over, if that is known.
    to: Thing | None = None  # Who was handed it.


class Writing(_Part):
    """A line of text as the reader saw it, or what a code holds."""

    text: Annotated[
        str, Field(max_length=LONGEST_WRITING), AfterValidator(_one_line), AfterValidator(_said)
    ]
    kind: Literal["text", "qr", "barcode"] = "text"
    box: _Box | None = None
    score: _Score = 1.0
    on: _Words = ""  # The name of the thing that bears it, if that is known.


class Facts(_Part):
    """All that the stages made of one observation's frame."""

    things: Annotated[tuple[Thing, ...], Field(max_length=MOST_THINGS)] = ()
    changes: Annotated[tuple[Change, ...], Field(max_length=MOST_CHANGES)] = ()
    writing: Annotated[tuple[Writing, ...], Field(max_length=MOST_WRITING)] = ()
    caption: str = ""  # The start of the observation's text that the vision model wrote.
    # The camera has moved since its observation before. Tracks are then lost more often, so
    # there may be more of them than of things, and what goes out of view has not left.
    moved: bool = False

    def extra(self) -> dict[str, str]:
        """Write them. If they are too long, the last of the longest list go."""
        facts = self
        while len(written := facts.model_dump_json(exclude_defaults=True)) > _LONGEST:
            key = max(("things", "changes", "writing"), key=lambda k: len(getattr(facts, k)))
            listed = getattr(facts, key)
            facts = facts.model_copy(update={key: listed[:-1]} if listed else {"caption": ""})
        return {KEY: written}


def read_facts(extra: Mapping[str, str]) -> Facts | None:
    """Read the facts in an `extra`, if it has any. Raises `InputError` for ill-formed ones."""
    return _parse(extra[KEY]) if KEY in extra else None


def is_meant_as_facts(written: str) -> bool:
    """Tell facts, well formed or not, from whatever else a team keeps under their key."""
    written = written.strip()
    return written == "{}" or (written.startswith("{") and bool(_A_FIELD.search(written)))


def check_facts(extra: Mapping[str, str]) -> Facts | None:
    """Like `read_facts`, but leave alone a value that is not meant as facts."""
    return read_facts(extra) if is_meant_as_facts(extra.get(KEY, "")) else None


def facts_of(seen: Observation) -> Facts | None:
    """Give a stored observation's facts. Older records may use the key for anything."""
    try:
        return check_facts(seen.extra)
    except InputError:
        return None


@lru_cache(2048)
def _parse(written: str) -> Facts:
    try:
        return Facts.model_validate_json(written)
    except ValidationError as error:
        raise InputError(f"extra.{KEY}: {describe_invalid(error)}") from error


def area(box: Box) -> float:
    """Give the share of the frame that a box covers."""
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def shared_area(one: Box, other: Box) -> float:
    """Give the share of the frame that both boxes cover."""
    left, top = max(one[0], other[0]), max(one[1], other[1])
    return area((left, top, min(one[2], other[2]), min(one[3], other[3])))


def overlap(one: Box, other: Box) -> float:
    """Give the intersection of two boxes over their union."""
    both = shared_area(one, other)
    return both / max(area(one) + area(other) - both, 1e-9)


def inside(part: Box, whole: Box) -> float:
    """Give the share of one box that lies in another."""
    return shared_area(part, whole) / max(area(part), 1e-9)


def centre(box: Box) -> tuple[float, float]:
    """Give the middle of a box."""
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
