"""What this package itself keeps in an observation's `extra`. Any other key is its user's.

The keys and their spelling are stored, so they never change.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.records import CORRECTION, Observation, describe_invalid
from egomas_ros.times import LATEST, SECOND, from_seconds

FROM_ODOMETRY = {"pose": "odometry"}  # Its pose holds for one run of the robot only.
FROM_CUES = {"source": "egolife"}  # It was joined from a data set's subtitles.


@dataclass(frozen=True)
class Origin:
    """The video, or the bag's `topic`, that `egomas ingest` made an observation from."""

    KEY = "fingerprint"  # No other observation has it.

    file: Path
    fingerprint: str
    topic: str = ""
    offset: int = 0  # Into a video. It is stored in seconds, to the millisecond.
    # Where areas or privacy had a say in the keyframes: a digest of those settings, and the
    # time since which no frame had been private.
    selection: str = ""
    open_since: int = 0
    turn: int = 0  # Degrees clockwise by which its pictures were turned.
    clock: str = ""  # How it was timed: a bag's `Clock`, or whether a video's offsets were mended.

    def is_read_like(self, other: Origin) -> bool:
        """Tell whether both give the same keyframes."""
        keys = ("fingerprint", "topic", "selection", "turn", "clock")
        return all(getattr(self, key) == getattr(other, key) for key in keys)

    def extra(self) -> dict[str, str]:
        """Write it."""
        within = {"topic": self.topic} if self.topic else {"offset": f"{self.offset / SECOND:.3f}"}
        if self.selection:
            within |= {"selection": self.selection, "open_since": str(self.open_since)}
        within |= {key: str(value) for key in ("turn", "clock") if (value := getattr(self, key))}
        return {"file": str(self.file), self.KEY: self.fingerprint, **within}

    @classmethod
    def of(cls, seen: Observation) -> Origin | None:
        """Read it, if it is there and whole. A log may put anything in `extra`."""
        extra = seen.extra
        with suppress(KeyError, ValueError, OverflowError):
            return cls(
                Path(extra["file"]),
                extra[cls.KEY],
                extra.get("topic", ""),
                0 if "topic" in extra else from_seconds(float(extra["offset"])),
                extra.get("selection", ""),
                int(extra.get("open_since", 0)),
                int(extra.get("turn", 0)),
                extra.get("clock", ""),
            )
        return None


@dataclass(frozen=True)
class Asked:
    """What a look asked of its frame.

    If it is the first or last sighting in a `span`, `searched` says whose frames were all searched,
    and where. A span without that may come from a search that was never finished.
    """

    KEYS = ("task", "question", "answer", "subjects", "since", "until", "searched")

    task: str
    question: str
    answer: str
    subjects: str  # Those that were there, joined with semicolons.
    span: tuple[int, int] | None = None
    searched: str = ""

    def extra(self) -> dict[str, str]:
        """Write it. The order of the keys enters a look's id."""
        span = {"since": str(self.span[0]), "until": str(self.span[1])} if self.span else {}
        span |= {"searched": self.searched} if self.searched else {}
        asked = {"task": self.task, "question": self.question, "answer": self.answer}
        return {**asked, **span, "subjects": self.subjects}

    @classmethod
    def of(cls, seen: Observation) -> Asked:
        """Read it. What is missing is empty."""
        values = (seen.extra.get(key, "") for key in cls.KEYS)
        task, question, answer, subjects, since, until, searched = values
        span = (int(since), int(until)) if since.isdecimal() and until.isdecimal() else None
        return cls(task, question, answer, subjects, span, searched)


class Corrected(BaseModel):
    """Marks a record that a person rewrote, or in an export, one that is `wrong`."""

    at: int = Field(ge=0, le=LATEST)
    original: str
    wrong: bool = False
    withheld: dict[str, str] = {}  # In an export: the original's keys that no longer hold.

    def extra(self) -> dict[str, str]:
        """Write it."""
        return {CORRECTION: self.model_dump_json(exclude_defaults=True)}

    @classmethod
    def read(cls, extra: Mapping[str, str]) -> Corrected | None:
        """Read it, if it is there. Raises `InputError` for one that is ill formed."""
        try:
            return cls.model_validate_json(extra[CORRECTION]) if CORRECTION in extra else None
        except ValidationError as error:
            raise InputError(f"extra.{CORRECTION}: {describe_invalid(error)}") from error

    @classmethod
    def of(cls, seen: Observation) -> Corrected | None:
        """Give a stored observation's. An older memory took anything under any key."""
        with suppress(InputError):
            return cls.read(seen.extra)
        return None
