"""Finds what a handover needs beside the dangers, whatever words it is put in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from egomas_ros.memory.recap.highlights import Candidate, Highlights
from egomas_ros.memory.recap.mishaps import claims, denies, tells_of_trouble
from egomas_ros.records import Observation
from egomas_ros.text import words

Line = tuple[Observation, str]  # A record, and the sentence that it is told for.

FEW = 12  # With no more of a sort in a span, each of them is told.
_ROUTINE = 3  # What one place has more often than this is its lasting state, and is told once.
_LONG = 200  # Characters. Among many notes or much talk, the long ones are a sort of their own.
_MOST_WEIGHED = 300
_AMONG = 4  # Rare sights stand out only among so many times as many records.


def candidate(seen: Observation, sentence: str, weight: float = 1) -> Candidate[Line]:
    """Offer a record for one of its sentences."""
    where = {"place": seen.place, "speaker": seen.speaker}
    return Candidate(
        (seen, sentence), sentence, seen.start, (seen.agent,), seen.id, weight, **where
    )


def _lines(seen: Iterable[Observation], holds: Callable[[str], bool]) -> Iterator[Line]:
    """Give the first such sentence of each record."""
    for one in seen:
        if sentence := next(filter(holds, words.sentences(one.text)), ""):
            yield one, sentence


def _without_routine(lines: Iterable[Line]) -> list[Line]:
    lines = list(lines)
    times = Counter((seen.place, sentence) for seen, sentence in lines)
    first = {(seen.place, sentence): seen for seen, sentence in reversed(lines)}
    return [
        (seen, sentence)
        for seen, sentence in lines
        if times[key := (seen.place, sentence)] <= _ROUTINE or first[key] is seen
    ]


def _if_few(lines: Iterable[Line], most: int = FEW) -> list[Line]:
    found = list(islice(lines, most + 1))
    return [] if found[most:] else found


def _offered(highlights: Highlights, seen: Sequence[Observation]) -> Iterator[Line]:
    yield from _without_routine(_lines(seen, tells_of_trouble))
    for kind in ("note", "speech"):
        own = list(_lines((one for one in seen if one.kind == kind), bool))
        for one, _ in _if_few(own) or _if_few(line for line in own if line[0].text[_LONG:]):
            yield one, max(words.sentences(one.text), key=highlights.worth_of)
    denials = list(_lines(seen, denies))
    times = Counter(sentence for _, sentence in denials)
    yield from _if_few(line for line in denials if times[line[1]] <= _ROUTINE)
    rare = _lines(seen, lambda sentence: highlights.are_rare(claims(sentence)))
    yield from _if_few(rare, min(FEW, len(seen) // _AMONG))


def remarks(highlights: Highlights, observations: Iterable[Observation]) -> list[Line]:
    """Give every mishap; and the notes, speech, denials and rare sights, each if there are few.

    The most unusual come first, and none that has been told.
    """
    by_time = sorted(observations, key=lambda one: (one.start, one.id))
    offered = [candidate(*line) for line in _offered(highlights, by_time)]
    offered.sort(key=lambda one: -highlights.worth_of(one.text))
    return highlights.choose(offered[:_MOST_WEIGHED], _MOST_WEIGHED, each_time=True)
