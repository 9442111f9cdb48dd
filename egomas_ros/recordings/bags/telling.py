"""Says which of a bag's cameras are not read, and what is doubtful about its times."""

import logging
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from egomas_ros.perception.stamps import is_date
from egomas_ros.recordings.bags.clock import Clock, TopicClock
from egomas_ros.recordings.bags.pictures import Selection
from egomas_ros.recordings.bags.reader import Bag, Topic
from egomas_ros.recordings.report import counted
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

_MOST_LISTED = 12


def utc(stamp: int) -> str:
    """Write any time that a bag can hold."""
    return f"{datetime(1970, 1, 1) + timedelta(seconds=stamp // SECOND):%Y-%m-%dT%H:%M:%S}Z"


def _reasons(chosen: Selection) -> list[str]:
    names = defaultdict(list)
    for name, why in chosen.left_out.items():
        names[why].append(name)
    return [f"{', '.join(alike)}: {why}" for why, alike in names.items()]


def _absent(bag: Bag, names: Collection[str]) -> list[str]:
    there = {topic.name.strip("/") for topic in bag.topics}
    return [name for name in names if name.strip("/") not in there]


def tell_left_out(bag: Bag, chosen: Selection, names: Collection[str] = ()) -> None:
    """Log each camera that is not read, and each of the topics in `names` that it lacks."""
    for reason in _reasons(chosen):
        logger.warning("%s: left out %s.", bag.path, reason)
    if absent := _absent(bag, names):
        logger.warning("%s: it has no topic %s.", bag.path, ", ".join(absent))


def why_nothing(bag: Bag, chosen: Selection, names: Collection[str] = ()) -> str:
    """Say why a bag gives nothing."""
    among = " among the chosen topics" if names else ""
    held = [topic.name for topic in (bag.readable() if names else bag.topics)]
    more = f" and {len(held) - _MOST_LISTED} more" if held[_MOST_LISTED:] else ""
    listed = f"it holds {', '.join(held[:_MOST_LISTED])}{more}" if held else "it has no messages"
    reasons = "; ".join(_reasons(chosen)) or listed
    return f"it has no camera images, observations or notes that can be read{among} ({reasons})"


def tell_clock(bag: Bag, clock: Clock, *, with_options: bool = True) -> None:
    """Log any doubt about the clock that a bag is read by."""
    began = clock.time(0, bag.first)
    if not is_date(began):
        remedy = " --start says when it began." if with_options else ""
        logger.warning(
            "%s: its times count from a simulation's start or from boot, so it begins at %s.%s",
            *(bag.path, utc(began), remedy),
        )
    elif clock.offset and not clock.shift:
        remedy = " If the recorder was right, give --bag-time recorded." if with_options else ""
        logger.warning(
            "%s: its stamps begin at %s, but it was recorded at %s. The stamps are believed.%s",
            *(bag.path, utc(began), utc(bag.first), remedy),
        )
    if clock.lift:
        logger.warning(
            "%s: the recorder's clock was set while it ran. What came before is put just before.",
            bag.path,
        )


def tell_doubted(bag: Bag, topic: Topic, clock: TopicClock, *, with_options: bool = True) -> None:
    """Log how many of a camera's stamps were not believed."""
    if clock.doubted and clock.clock.reach >= 0:
        remedy = " If the stamps are right, give --bag-time stamped." if with_options else ""
        by = "the bag's other stamps" if clock.clock.offset else "the record time"
        stamp, recorded = map(utc, clock.example)
        logger.warning(
            "%s: %s: %s, such as one stamped %s and recorded %s, went by %s.%s",
            *(bag.path, topic.name, counted(clock.doubted, "frame"), stamp, recorded, by, remedy),
        )
