"""Settles the clock that a bag is ingested by: as the user says, as before, or as it seems."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from egomas_ros.extras import Origin
from egomas_ros.perception.stamps import is_date
from egomas_ros.recordings.bags.clock import RECORDED, STAMPED, Clock
from egomas_ros.recordings.bags.reader import Bag, Topic
from egomas_ros.recordings.bags.series import Series, ends_of
from egomas_ros.recordings.bags.telling import tell_clock, utc
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.texts import Reading
from egomas_ros.records import Observation, Scope
from egomas_ros.times import LATEST, MINUTE, SECOND

logger = logging.getLogger(__name__)


def given_starts(
    bags: Sequence[Series], recordings: Sequence[Recording], reading: Reading
) -> dict[Series, int]:
    """Give the start of each bag that `--start` moves. They keep their distances.

    It is for the bags that have no date, and for the others if it can be for nothing else.
    """
    if not reading.choices.start:
        return {}
    spans = {series: span for series in bags if (span := ends_of(series.path))}
    moved = {series: first for series, (first, last) in spans.items() if not is_date(last)}
    if not moved and all(r.source not in ("video", "photo") for r in recordings):
        moved = {series: next(filter(is_date, span)) for series, span in spans.items()}
    for series in spans.keys() - moved.keys():
        logger.warning("%s has a date of its own, so --start is not applied to it.", series.path)
    start = reading.calendar.parse(reading.choices.start)
    earliest = min(moved.values(), default=0)
    return {series: start + first - earliest for series, first in moved.items()}


def _stored(
    bag: Bag, topics: Sequence[Topic], moves: Iterable[tuple[int, int]], reading: Reading
) -> Observation | None:
    """Find a caption of this bag at the first time of a pair. The second is that frame's now."""
    agents = tuple({name for topic in topics for name in bag.names_of(topic)})
    ours = set(bag.fingerprints.values())
    for then, now in moves:
        if then == now or not 0 <= then <= LATEST:
            continue
        is_far = abs(then - now) > bag.seconds * SECOND + 2 * MINUTE  # From every frame's.
        scope = Scope(max(then - MINUTE, 0), min(then + MINUTE, LATEST), agents, kinds=("caption",))
        for old in reading.stored(scope):
            origin = Origin.of(old)
            if origin and origin.fingerprint in ours and (is_far or old.start == then):
                return old
    return None


def stored_clocks(agent: str, reading: Reading) -> dict[str, str]:
    """Give the unusual clocks by which an agent's bags are stored, by their fingerprints."""
    captions = reading.stored(Scope(agents=(agent,), kinds=("caption",)))
    origins = filter(None, (Origin.of(old) for old in captions if "clock" in old.extra))
    return {origin.fingerprint: origin.clock for origin in origins if origin.topic}


def choose_clock(
    bag: Bag, topics: Sequence[Topic], start: int | None, known: Mapping[str, str], reading: Reading
) -> Clock:
    """Give the clock. Without an option, it is the one that the bag was stored by, if it was.

    `known` are the `stored_clocks` of its agents.
    """
    option = reading.choices.bag_time
    clock = {"": bag.clock, "stamped": STAMPED, "recorded": RECORDED}[option]
    clock = replace(clock, lift=bag.clock.lift) if option == "recorded" else clock
    samples = [sample for own in bag.samples for sample in own]
    if start is not None:
        stamp, recorded = min(samples, key=lambda sample: sample[1], default=(0, bag.first))
        since_first = clock.recorded(recorded) - clock.recorded(bag.first)
        began = clock.time(stamp, recorded) - since_first if option else clock.time(0, bag.first)
        clock = replace(clock, shift=start - began)
    noted = [known[kin] for kin in bag.fingerprints.values() if kin in known]
    # Earlier releases believed every stamp and noted no clock, and the usual one needs no note.
    others = (*map(Clock.parse, noted), STAMPED, bag.clock)
    for other in others:
        moves = ((other.time(*sample), clock.time(*sample)) for sample in samples)
        if not (found := _stored(bag, topics, moves, reading)):
            continue
        when = utc(found.start)
        if option or start is not None:
            logger.warning(
                "%s: what was stored of it around %s stays, until `egomas forget` removes it.",
                *(bag.path, when),
            )
            break
        logger.warning(
            "%s is stored around %s already, and is read with those times again. To change them, "
            "give --bag-time or --start, which stores it anew.",
            *(bag.path, when),
        )
        return other
    tell_clock(bag, clock)
    return clock
