"""The shared nouns. Times are nanoseconds (see `times`), except in requests and replies."""

from __future__ import annotations

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.json_schema import SkipJsonSchema

from egomas_ros.errors import InputError
from egomas_ros.times import DAY, LATEST

KINDS = ("caption", "speech", "note", "summary", "look")
FIRST_HAND = ("caption", "speech", "note")  # The kinds that are counted and enter events.

MAX_TEXT = 20_000
MAX_NAME = 200
MAX_THUMBNAIL = 32_768
MAX_BATCH = 500
MAX_QUESTION = 2_000
MAX_OPTIONS = 26
MAX_PREVIOUS = 20
MAX_EVIDENCE = 200
MAX_MARKS = 60  # In one piece of evidence.

Status = Literal["answered", "not_observed", "bad_request", "timed_out", "unavailable"]
UNPARSABLE = "unparsable"  # A reason for `unavailable`: the model replied, but unreadably.
# The reasons for `not_observed`. Only `NOT_SEEN` is a claim about the site.
NOT_UNDERSTOOD, NOBODY_LOOKED = "not_understood", "nobody_looked"
NOT_SEEN, UNFINISHED = "not_seen", "unfinished"
REASONS = (NOT_UNDERSTOOD, NOBODY_LOOKED, NOT_SEEN, UNFINISHED)
# An answer for a program. A length of time is in seconds, and a moment in ISO 8601.
Value = bool | int | float | str | list[str] | None


# In `extra`, on the way to the memory alone: the start that earlier releases read in a log's row.
MISREAD_START = "misread_start"
# In `extra`: see `extras.Corrected`. It holds a second text, and so has room of its own.
CORRECTION = "egomas_correction"


def digest(*parts: object) -> str:
    """Make a short id that depends on `parts` alone."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


@lru_cache(4096)
def name_key(name: str) -> str:
    """Give what the spellings of one agent share. Case, width and a full stop do not count."""
    return " ".join(unicodedata.normalize("NFKD", name).casefold().split()).removesuffix(".")


def is_odometry(frame_id: str, *, if_unsure: bool = False) -> bool:
    """Tell by its name (REP 105) whether a frame starts wherever the robot was switched on."""
    if re.search(r"(^|[/_])(map|earth|utm)$", frame_id, re.IGNORECASE):
        return False
    return if_unsure or bool(re.search(r"odom|(^|/)(vision|camera_init)$", frame_id, re.IGNORECASE))


def describe_invalid(error: ValidationError) -> str:
    """Put a pydantic error in one line that names the keys."""
    problems = []
    for problem in error.errors()[:3]:
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
        key = re.sub(r"(?s)://.*", "://…", key)  # A URL that lacks its key may hold a password.
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "unknown key"
        problems.append(f"{key.lstrip('.')}: {message}" if key else message)
    return "; ".join(problems)


def encodable(text: str) -> str:
    """Replace NUL, which ends a string in DDS, and lone surrogates, which UTF-8 cannot hold."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def printable(text: str) -> str:
    """Make text encodable, and strip it."""
    return encodable(text).strip()


@dataclass(frozen=True, slots=True)
class Pose:
    """A position in metres and an orientation quaternion, in a named frame."""

    frame_id: str
    x: float
    y: float
    z: float = 0.0
    qx: float = 0.0
    qy: float = 0.0
    qz: float = 0.0
    qw: float = 1.0


@dataclass(frozen=True, slots=True)
class Observation:
    """One agent's record of a span of time. Pass what comes from outside through `checked`."""

    agent: str
    start: int
    end: int
    text: str
    kind: str = "caption"
    speaker: str = ""
    place: str = ""
    camera: str = ""
    id: str = ""
    revision: int = 0
    pose: Pose | None = None
    run_id: str = ""
    frame: str = ""
    model: str = ""
    thumbnail: bytes = field(default=b"", repr=False)
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def said(self) -> tuple[str, ...]:
        """All that an id is derived from, besides the agent and the start."""
        return self.text, self.kind, self.camera, self.speaker, self.place

    def checked(self) -> Observation:
        """Return it tidied and with an id, or raise `InputError`."""
        keys = ("agent", "speaker", "place", "camera", "id", "run_id", "frame", "model")
        names: dict[str, Any] = {key: printable(getattr(self, key)) for key in keys}
        for key, name in names.items():
            if len(name) > MAX_NAME:
                raise InputError(f"{key} is longer than {MAX_NAME} characters")
        text, kind = printable(self.text), self.kind.strip().lower() or "caption"
        if not names["id"]:
            told_apart = (names["agent"], names["camera"], names["speaker"], names["place"])
            names["id"] = digest(*told_apart, kind, self.start, text)
        tidy = replace(self, text=text, kind=kind, end=self.end or self.start, **names)
        if problem := tidy._problem():
            raise InputError(problem)
        return tidy

    def _problem(self) -> str:
        p = self.pose
        numbers = (p.x, p.y, p.z, p.qx, p.qy, p.qz, p.qw) if p else ()
        extra = sum(len(k) + len(value) for k, value in self.extra.items() if k != CORRECTION)
        rules = (
            (self.agent, "agent is empty"),
            (self.text, "text is empty"),
            (len(self.text) <= MAX_TEXT, f"text is longer than {MAX_TEXT} characters"),
            (self.kind in KINDS, f"kind {self.kind[:40]!r} is not one of {', '.join(KINDS)}"),
            (self.start >= 0 and self.end <= LATEST, "its time is outside 1970 to 2038"),
            (self.end >= self.start, "end is before start"),
            (self.end - self.start <= DAY, "it lasts longer than 24 hours"),
            (len(self.thumbnail) <= MAX_THUMBNAIL, f"thumbnail is over {MAX_THUMBNAIL} bytes"),
            (all(map(math.isfinite, numbers)), "pose holds a number that is not finite"),
            (not p or len(p.frame_id) <= MAX_NAME, f"pose's frame is over {MAX_NAME} characters"),
            (extra <= MAX_TEXT, f"extra is longer than {MAX_TEXT} characters"),
        )
        return next((message for holds, message in rules if not holds), "")


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A robot's sign of life. `msg/Heartbeat.msg` describes the fields and states."""

    agent: str
    run_id: str
    stamp: int
    state: str
    detail: str = ""
    backlog: int = 0
    complete_until: int = 0
    received: int = 0
    dropped: int = 0
    pending: int = 0
    caption_rate: float = 0.0
    disk_free: int = 0


@dataclass(frozen=True, slots=True)
class Event:
    """When, what, where, who and how, merged from the observations of one window."""

    start: int
    end: int
    what: str
    where: str
    who: tuple[str, ...]
    how: str
    agents: tuple[str, ...]
    observation_ids: tuple[str, ...]
    model: str = ""
    # The memory fills in the rest when it stores the event.
    id: str = ""
    builder: str = ""
    window_start: int = 0
    build: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Scope:
    """The observations that may be used: those that overlap `since` to `until`, both included."""

    since: int = 0
    until: int = LATEST
    agents: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()

    def has_agent(self, name: str) -> bool:
        """Tell whether an agent is inside, however it is spelled."""
        return (
            not self.agents or name in self.agents or name_key(name) in map(name_key, self.agents)
        )

    def holds(self, observation: Observation) -> bool:
        """Tell whether an observation is inside. An empty tuple rules nothing out."""
        return (
            observation.end >= self.since
            and observation.start <= self.until
            and self.has_agent(observation.agent)
            and (not self.places or observation.place in self.places)
            and (not self.kinds or observation.kind in self.kinds)
        )


class Request(BaseModel):
    """A question. Times are ISO 8601; empty or zero means unset."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    question: str = Field(max_length=MAX_QUESTION)
    options: list[Annotated[str, Field(max_length=MAX_QUESTION)]] = Field(
        default=[], max_length=MAX_OPTIONS
    )
    agents: list[Annotated[str, Field(max_length=MAX_NAME)]] = Field(default=[], max_length=1000)
    since: str = ""
    until: str = ""
    now: str = ""
    look_again: Literal["auto", "on", "off"] = "auto"
    method: str = ""
    time_limit: float = Field(default=0, ge=0, le=3600)
    max_evidence: int = Field(default=5, ge=1, le=MAX_EVIDENCE)
    read_only: bool = False  # Store nothing that is learnt by looking again.
    # The conversation's earlier questions, oldest first, which a follow-up may lean on.
    previous: list[Annotated[str, Field(max_length=MAX_QUESTION)]] = Field(
        default=[], max_length=MAX_PREVIOUS
    )
    # How it came, for the log. Each door sets its own.
    door: SkipJsonSchema[str] = Field(default="", pattern=r"^[A-Za-z0-9_/-]{0,40}$")

    @field_validator("question")
    @classmethod
    def _says_something(cls, question: str) -> str:
        if not (question := printable(question)):
            raise ValueError("is empty")
        return question

    @field_validator("previous")
    @classmethod
    def _without_blanks(cls, previous: list[str]) -> list[str]:
        return list(filter(None, map(printable, previous)))

    @field_validator("since", "until", "now", "method")
    @classmethod
    def _can_travel(cls, text: str) -> str:
        if printable(text) != text.strip() or len(text) > MAX_NAME:
            raise ValueError("holds a character that is not text, or is too long")
        return text

    def through(self, door: str) -> Request:
        """Give the same, as come through a door."""
        return self.model_copy(update={"door": door})

    @classmethod
    def read(cls, fields: object) -> Request:
        """Validate a mapping from outside. Empty values are unset; other keys are ignored."""
        if not isinstance(fields, Mapping):
            raise InputError('a request is an object like {"question": "..."}')
        unset = (None, "", 0)
        given = {k: v for k, v in fields.items() if k == "question" or v not in unset}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from error


@dataclass(frozen=True, slots=True)
class Mark:
    """A thing in a frame: left, top, right and bottom, as shares of its width and height."""

    label: str
    box: tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Evidence:
    """An observation as an answer cites it: ISO times and clipped text."""

    id: str
    agent: str
    start: str
    end: str
    text: str
    place: str = ""
    kind: str = "caption"
    speaker: str = ""
    camera: str = ""
    frame: str = ""
    score: float = 0.0
    matched: tuple[str, ...] = ()
    pose: Pose | None = None
    marks: tuple[Mark, ...] = ()  # What the answer rests on, in the frame and in its thumbnail.
    corrected: str = ""  # When a person rewrote it, if one did.
    original: str = ""  # What it said before that.


@dataclass(frozen=True, slots=True)
class Correction:
    """What a person did to a record, and when. Times are ISO 8601."""

    id: str
    state: str  # `wrong`, `rewritten`, or `undone`: the original stands again.
    changed: str
    text: str  # What it says now: nothing if it is wrong.
    original: str
    agent: str
    start: str
    end: str
    place: str
    kind: str
    speaker: str


@dataclass(frozen=True, slots=True)
class Gap:
    """A span, in ISO times, in which an agent's records are missing."""

    agent: str
    start: str
    end: str
    reason: str


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer, how it was found, and what it rests on."""

    status: Status
    answer: str
    choice: int = -1
    confidence: float = 0.0
    method: str = ""
    model: str = ""
    explanation: str = ""
    gaps: tuple[Gap, ...] = ()
    rounds: int = 0
    frames_examined: int = 0
    evidence: tuple[Evidence, ...] = ()
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reason: str = ""  # Says more of the status, to a program.
    value: Value = None
    understood_as: str = ""  # The plan in one plain sentence.
    id: str = field(default="", compare=False)  # In the log of questions, if it is kept there.

    def as_dict(self) -> dict[str, Any]:
        """Give the reply as plain data, ready for JSON."""
        return asdict(self)
