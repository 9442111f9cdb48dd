"""Picks out of very many sightings the few that decide an answer."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from functools import cache

from egomas_ros.answering.scene import Moment, Sought
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.facts.crowds import table_of
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions, only_first
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.memory.fact_search import MOVED, Row

ENOUGH = 200  # Observations, when only one end of the list is wanted.


def _by_time(frames: Iterable[list[Sighting]]) -> list[Sighting]:
    distinct = {frame[0].observation.id: frame for frame in frames}.values()
    ordered = sorted(distinct, key=lambda f: (f[0].observation.start, f[0].observation.agent))
    return [one for frame in ordered for one in frame]


@bounds.uncollected()
def _best(
    finder: Finder,
    sought: Sought,
    key: Callable[[Row], Hashable],
    most: Callable[[Row], int] = lambda _: 1,
    *,
    newest_first: bool,
) -> list[list[Sighting]]:
    """Give each key's first frame, or one with more. A frame is read only if `most` allows that."""
    best: dict[Hashable, list[Sighting]] = {}
    for row in finder.rows(finder.keys(sought), newest_first=newest_first):
        if most(row) > len(old := best.get(own := key(row), ())):
            for seen in finder.context.facts.whole(row):
                if len(frame := finder.within(seen, sought)) > len(old):
                    best[own] = frame
            if len(best) > bounds.MOST_HELD:
                finder.context.cut_short(f"only {bounds.MOST_HELD:,} of the views were read")
                break
    return list(best.values())


def latest_of_each(finder: Finder, sought: Sought, only: str) -> list[Sighting]:
    """Give by time the latest sightings, with the latest by each `agent` or in each `place`."""
    column = 1 if only == "agent" else 3
    frames = _best(finder, sought, lambda row: row[column], newest_first=True)
    latest = only_first(finder.find(sought, newest_first=True), ENOUGH // 10)
    return _by_time([*([one] for one in latest), *frames])


def counted_frames(finder: Finder, sought: Sought, moment: Moment) -> list[Sighting]:
    """Give by time the frames that a count of things in view rests on."""
    quoted = [f'"{name}\\"' for name in finder.names(sought)]
    moves = cache(lambda: [row[4] for row in finder.rows([MOVED])])

    def view(row: Row) -> Hashable:
        return row[3] or (row[1], row[2], bisect_right(moves(), row[4]))

    def named(row: Row) -> int:
        # A name may be written in another way, and then only reading tells.
        number = 0
        for name in quoted:
            number += row[7].count(name)
        return number or 1_000

    def camera(row: Row) -> Hashable:
        return row[1], row[2], row[3], moment != "start" and '"changes' in row[7]

    if moment in ("start", "now"):
        return _by_time(_best(finder, sought, camera, newest_first=moment == "now"))
    frames = _best(finder, sought, view, named, newest_first=False)
    if len(frames) == 1:  # Where one camera sees a scene change, the present may be meant.
        frames += _best(finder, sought, camera, newest_first=True)
    return _by_time(frames)


def sighted(finder: Finder, sought: Sought, only: str) -> Found:
    """Give the mentions of what facts show, or those that `only` needs."""
    if not finder.are_many(sought):
        return Found(as_mentions(finder.every(sought)))
    if only in ("first", "last"):
        found = only_first(finder.find(sought, newest_first=only == "last"), ENOUGH)
        return Found(sorted(as_mentions(found), key=lambda m: m.time), is_partial=True)
    if only and not finder.is_of_beginnings(sought):
        return Found(as_mentions(latest_of_each(finder, sought, only)), is_partial=True)
    if (table := table_of(finder, sought)) is not None:
        return Found.among(table, table[:0])
    return Found(as_mentions(finder.every(sought)))
