"""What is asked of a robot that looks again, and what it reports."""

from __future__ import annotations

import math
from dataclasses import dataclass

from egomas_ros.errors import InputError
from egomas_ros.records import MAX_NAME, MAX_QUESTION, Observation, digest, printable
from egomas_ros.times import LATEST

DESCRIBE, ASK, FIND = "describe", "ask", "find"

# What a question asks of the thing that it is about, so that a robot can check the answer.
# `CONTENTS` is what is on it, in it or held by it, and `THING` any other thing near it.
COLOUR, COUNT, CONTENTS, THING, WRITING = "colour", "count", "contents", "thing", "writing"
WORDS = "words"  # Whether some writing has the words in `about`.

MOST_SEGMENTS = 64
MOST_FRAMES = 256  # Asked for in one order.
MOST_SUBJECTS = 4
MOST_SEEN = 1000
LONGEST_LIMIT = 3600
LONGEST_ABOUT = 100


def frame_id(camera: str, stamp: int) -> str:
    """Name one of an agent's frames."""
    name = camera if len(camera) < MAX_NAME - 20 else digest(camera)
    return f"{name}@{stamp}"


def stamp_of(frame: str) -> int | None:
    """Read the time in a frame's id."""
    digits = frame.rpartition("@")[2]
    is_number = digits.isascii() and digits.isdigit() and len(digits) < 20
    return int(digits) if is_number and int(digits) <= LATEST else None


@dataclass(frozen=True)
class Segment:
    """The `count` frames of a span that best show `query`, or else just the one named `frame`."""

    since: int = 0
    until: int = LATEST
    query: str = ""  # Empty: evenly spaced frames.
    count: int = 1
    frame: str = ""


@dataclass(frozen=True)
class Order:
    """A request to one agent. `srv/LookAgain.srv` describes the fields."""

    segments: tuple[Segment, ...]
    task: str = DESCRIBE
    question: str = ""
    subjects: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    time_limit: float = 60.0
    read_only: bool = False
    # These travel in `extra`. A robot that does not know one answers without it.
    about: str = ""  # The singular name of the subject that is asked about.
    aspect: str = ""
    searched: str = ""  # Stored with the look: see `Asked`.

    def checked(self) -> Order:
        """Return it, or raise `InputError`."""
        texts = [self.question, self.searched, *self.subjects, *(s.query for s in self.segments)]
        frames = sum(segment.count for segment in self.segments)
        limit, words_of_about = self.time_limit, printable(self.about).lower().split()
        rules = (
            (self.task in (DESCRIBE, ASK, FIND), f"task is not {DESCRIBE}, {ASK} or {FIND}"),
            (0 < len(self.segments) <= MOST_SEGMENTS, f"give 1 to {MOST_SEGMENTS} segments"),
            (all(s.since <= s.until for s in self.segments), "a segment ends before it starts"),
            (frames <= MOST_FRAMES, f"more than {MOST_FRAMES} frames are asked for"),
            (len(self.subjects) <= MOST_SUBJECTS, f"there are over {MOST_SUBJECTS} subjects"),
            (len(self.seen) <= MOST_SEEN, f"seen holds over {MOST_SEEN} frames"),
            (max(map(len, texts)) <= MAX_QUESTION, f"a text is over {MAX_QUESTION} characters"),
            (
                len(self.about) <= LONGEST_ABOUT and self.about == " ".join(words_of_about),
                f"about is not a name of up to {LONGEST_ABOUT} characters, in lower case",
            ),
            (self.task != ASK or self.question or self.subjects, "there is nothing to ask"),
            (
                math.isfinite(limit) and 0 < limit <= LONGEST_LIMIT,
                f"time_limit is not between 0 and {LONGEST_LIMIT} seconds",
            ),
        )
        if problem := next((message for holds, message in rules if not holds), ""):
            raise InputError(problem)
        return self


@dataclass(frozen=True)
class Look:
    """A frame found for a segment. `msg/Look.msg` describes the fields."""

    segment: int
    observation: Observation
    score: float = 0.0
    examined: bool = False
    present: bool = False
    answer: str = ""


@dataclass(frozen=True)
class Report:
    """An agent's reply. With a `problem` it holds what was done in spite of it."""

    looks: tuple[Look, ...] = ()
    frames: int = 0
    frames_searched: int = 0
    model: str = ""
    problem: str = ""
    away: bool = False  # No reply came. Only the base sets this.
