"""Standing questions, and the alerts that they raise."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.records import MAX_NAME, Evidence, Mark, describe_invalid, printable

MAX_WATCHES = 200
MAX_WATCH = 300  # Characters.
MAX_ALERTS = 200  # In one page.
MOST_LOOKED_FOR = 200
LOOK_FOR = "look_for"  # In the `extra` of the memory's response to a robot, as a JSON list.
NO_SAFETY_ALARM = (
    "This is no safety alarm: it misses things, can be wrong or late, "
    "and knows only what a robot recorded."
)
# A reply's `reason`: the sentence is for a watch, and was not answered.
STANDING_QUESTION = "standing_question"


def _one_line(text: str) -> str:
    if not (text := " ".join(printable(text).split())):
        raise ValueError("is empty")
    return text


_Names = Annotated[
    list[Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_one_line)]],
    Field(max_length=100),
]
_LOOKED_FOR: TypeAdapter[list[str]] = TypeAdapter(
    Annotated[
        list[Annotated[str, Field(pattern=r"^\w[\w ]{0,60}$")]], Field(max_length=MOST_LOOKED_FOR)
    ]
)


def check_page(most: int, offset: int) -> None:
    """Raise `InputError` for a page of alerts that cannot be listed."""
    if not (0 < most <= MAX_ALERTS and 0 <= offset < 2**32):
        raise InputError(f"list from 1 to {MAX_ALERTS} at once, from an offset of 0 or more")


def read_look_for(extra: Mapping[str, str]) -> tuple[str, ...]:
    """Give the things that the watches name. An older base names none."""
    try:
        return tuple(_LOOKED_FOR.validate_json(extra.get(LOOK_FOR, "[]")))
    except ValidationError:
        return ()


class WatchRequest(BaseModel):
    """What to watch for. An empty list rules nothing out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: Annotated[str, Field(max_length=MAX_WATCH), AfterValidator(_one_line)]
    places: _Names = []
    agents: _Names = []
    hours: _Names = []  # Like `22:00-06:00` or `Mon-Fri 12:00-13:00`.

    @classmethod
    def read(cls, fields: object) -> WatchRequest:
        """Validate a mapping from outside, or raise `InputError`."""
        if not isinstance(fields, Mapping):
            raise InputError('a watch is an object like {"text": "Tell me if anyone falls"}')
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from error


@dataclass(frozen=True, slots=True)
class Watch:
    """A standing question. Its limits are those of its sentence and of its options together."""

    id: str
    text: str
    understood_as: str
    places: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    hours: tuple[str, ...] = ()
    look_for: tuple[str, ...] = ()  # The things that robots are asked to find for it.
    created: str = ""  # ISO 8601. Empty if it is only tried.

    def as_dict(self) -> dict[str, Any]:
        """Give it as plain data, ready for JSON."""
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Alert:
    """One incident that a watch has caught. Times are ISO 8601."""

    id: str
    watch_id: str
    watch: str  # Its sentence.
    start: str
    end: str
    place: str
    agents: tuple[str, ...]
    text: str  # What the first record says of it.
    evidence: tuple[Evidence, ...] = ()
    raised: str = ""  # Empty if it is only tried.
    late: bool = False  # It was raised well after it was recorded, as from a backlog.
    acknowledged: str = ""  # When, if it has been.
    withdrawn: bool = False  # Since a correction, no record shows it. It then has no evidence.

    def as_dict(self) -> dict[str, Any]:
        """Give it as plain data, ready for JSON."""
        return asdict(self)


@dataclass(frozen=True, slots=True)
class AlertPage:
    """Some of the `total` alerts, the last one raised first."""

    total: int
    unacknowledged: int  # Among all that are not withdrawn.
    alerts: tuple[Alert, ...]


@dataclass(frozen=True, slots=True)
class Trial:
    """How a watch is understood, and what the past would have raised, by time."""

    watch: Watch
    understood_as: str
    alerts: tuple[Alert, ...]
    notes: tuple[str, ...] = ()  # What was done without, or left out.


@dataclass(frozen=True, slots=True)
class Match:
    """An observation that bears on a watch. Times are nanoseconds."""

    watch: str
    observation: str
    agent: str
    place: str
    start: int
    end: int
    sentence: str
    sure: float = 1.0
    marks: tuple[Mark, ...] = ()
    shows: bool = True  # False: it shows that it is not so, or is over.
    reach: int = 0  # After so long a silence, another sighting is of another incident.
    carries: bool = False  # It can be noticed from several places at once.
    who: str = ""  # Whom it names, if anyone.
    alert: str = ""
