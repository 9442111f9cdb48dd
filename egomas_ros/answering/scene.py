"""A question about what cameras made out, as data. Every word of the question has a place in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Asks = Literal[
    "whether",
    "state",  # Whether it is so now.
    "when",
    "where",
    "observers",  # Which agents saw it.
    "count_observers",
    "count",  # How many different ones.
    "times",  # How many visits or changes.
    "duration",
    "which",  # Who or what it was.
    "colour",
    "wears",
    "holds",
    "does",
    "says",
]
Moment = Literal["", "start", "now", "peak", "fewest"]  # The last two: of those in view at once.
Position = Literal["on", "in", "above", "under", "near", "at", "left of", "right of"]

# Beside the verbs of changes: a stay began, however it came into view, or began again.
APPEARED, RETURNED = "appeared", "returned"
FLOOR = "floor"


@dataclass(frozen=True)
class Written:
    """Writing of some kinds, which has these words if any are given."""

    kinds: tuple[str, ...] = ("text",)
    words: tuple[str, ...] = ()
    digits: bool = False  # It holds a number.


@dataclass(frozen=True)
class Sought:
    """A thing or person, with all that the question says of it. What is empty rules nothing out."""

    called: str = ""  # Its noun, in the singular. Empty: anything but a person.
    names: tuple[str, ...] = ()  # The names in the memory that count as it.
    definite: bool = False  # The asker takes for granted that there is one.
    nth: int = 0  # Among those that came into view: 1 is the first, and -1 the last.
    among: Sought | None = None  # Those that `nth` counts, if not all who look like this.
    least: int = 1  # So many at once.
    colours: tuple[str, ...] = ()  # Any of them.
    captioned: tuple[str, ...] = ()  # Facts have no men or women, but a caption may.
    not_captioned: tuple[str, ...] = ()
    side: str = ""  # left, middle or right.
    positions: tuple[tuple[Position, Sought], ...] = ()
    posture: str = ""
    on_foot: bool = False
    wears: tuple[Sought, ...] = ()
    holds: tuple[Sought, ...] = ()
    does: tuple[tuple[str, Sought | None], ...] = ()  # A verb's search term, and its object.
    written: Written | None = None
    verbs: tuple[str, ...] = ()  # Any of these changes happened to it.
    by: Sought | None = None
    to: Sought | None = None


@dataclass(frozen=True)
class SceneQuestion:
    """What is asked of the sightings of a thing."""

    asks: Asks
    sought: Sought
    of_doer: bool = False  # It asks about who made the change, and not about the thing.
    item: Sought | None = None  # The garment or held thing that it asks about.
    order: int = 0  # Which of the results by time: 1 is the first, and -1 the last.
    length: int = 0  # 1 asks for the longest stay, and -1 for the shortest.
    names_who: bool = False  # It asks whose that stay was, and not how long.
    whole_stay: bool = False  # Acts only say who is meant, and are not what is timed.
    moment: Moment = ""
    is_timed: bool = False  # The scope is one named second or minute.
    present: bool = False  # It is in the present tense.
    names_day: bool = False  # It asks for the day of the week too.
    agents: tuple[str, ...] = ()
    each_agent: bool = False  # It must hold for all of the agents.
    places: tuple[str, ...] = ()
