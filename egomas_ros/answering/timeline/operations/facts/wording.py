"""The words that answers from facts share."""

from collections.abc import Sequence

from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.operations.outcome import hits_of
from egomas_ros.text.words import listed
from egomas_ros.times import SECOND

_MOST_LISTED = 8


def seen_at(context: QuestionContext, sighting: Sighting) -> str:
    """Write "seen by Ada at 2026-03-10 14:05 (kitchen)"."""
    (mention,) = as_mentions([sighting])
    return f"seen by {sighting.observation.agent} at {mention.setting(context.calendar)}"


def cited(sightings: Sequence[Sighting]) -> list[Hit]:
    """Cite each observation once, with all that is marked in it."""
    order = {one.observation.id: None for one in sightings}
    rank = {key: at for at, key in enumerate(order)}
    ordered = sorted(sightings, key=lambda one: rank[one.observation.id])
    return hits_of(as_mentions(ordered[:1000]))


def some_of(parts: Sequence[str], among: int = 0) -> str:
    """List them, or the first of many. They may be the first `among` more."""
    more = (among or len(parts)) - _MOST_LISTED
    return listed([*parts[:_MOST_LISTED], f"{more} more"] if more > 0 else parts)


def lasting(length: int) -> str:
    """Write a length of time in its two largest units."""
    minutes, seconds = divmod(round(length / SECOND), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "hour"), (minutes, "minute"), (0 if hours else seconds, "second")]
    told = (f"{n} {unit if n == 1 else unit + 's'}" for n, unit in parts if n)
    return " ".join(told) or "under a second"


def unsure(context: QuestionContext) -> float:
    """Give a confidence at which looking again checks the answer."""
    return max(min(context.look_below - 0.05, 0.45), 0)
