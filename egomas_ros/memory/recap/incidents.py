"""Groups the records of dangers into incidents: two falls are two, however alike their words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from egomas_ros.memory.events.from_words import named_in
from egomas_ros.memory.recap.dangers import dangers_in, gravity
from egomas_ros.records import Observation
from egomas_ros.text import words
from egomas_ros.times import MINUTE

_LULL = 10 * MINUTE  # After so long with no record of it, it has happened again.
_MOMENT = 2 * MINUTE
_ALIKE = 0.6  # The share of their terms that two reports have in common.
_MOST_DENIALS = 3  # Of dangers that the span did not have.
_FIRE = {"fire", "smoke"}  # Word that there is none of either bears on both.
_ANOTHER = words.wordlist("another second again third")
_SEXES = (
    words.wordlist("man men boy mr gentleman"),
    words.wordlist("woman women girl mrs ms lady"),
)


@dataclass
class Incident:
    """One danger in one place, or word that it is not there. Its first record tells it."""

    kinds: tuple[str, ...]  # The gravest first.
    is_denied: bool
    sentence: str
    records: list[Observation] = field(default_factory=list)

    @property
    def first(self) -> Observation:
        """The record that tells it."""
        return self.records[0]


def _whom(seen: Observation, sentence: str) -> list[set[str]]:
    """Give the names and the sexes of those whom it befell, as far as the words tell."""
    said = words.words(sentence)
    names = {name.lower() for name in named_in(f"of {sentence}")} - set().union(*_SEXES)
    names -= {said[0]} if len(said) > 1 and said[1] not in ("has", "is", "fell", "was") else set()
    if seen.speaker and not words.FIRST_PERSON.isdisjoint(said):
        names.add(seen.speaker.lower())
    return [names, {min(sex) for sex in _SEXES if not sex.isdisjoint(said)}]


def _is_one(old: Incident, new: Incident) -> bool:
    last, seen = old.records[-1], new.first
    if old.is_denied != new.is_denied or not set(new.kinds) <= set(old.kinds):
        return False
    if seen.kind != "caption" and words.sentences(seen.text)[1:] and seen.text != old.first.text:
        return False  # A person has more to say of it, which only its own line would tell.
    mine, theirs = (set(words.terms(one.sentence)) for one in (old, new))
    is_alike = len(mine & theirs) >= _ALIKE * len(mine | theirs)
    is_witness = seen.start - last.end <= _MOMENT and all(
        o.agent != seen.agent for o in old.records
    )
    # With no place to go by, two robots may be rooms apart.
    is_near = seen.place or last.agent == seen.agent
    if not (is_near and (is_alike or (is_witness and not seen.speaker))):
        return False
    if _ANOTHER.intersection(words.words(new.sentence)) and old.sentence != new.sentence:
        return False
    pairs = zip(_whom(old.first, old.sentence), _whom(seen, new.sentence), strict=True)
    return not any(one and other and one.isdisjoint(other) for one, other in pairs)


def _told_by(seen: Observation) -> Incident | None:
    found = [(danger, s) for s in words.sentences(seen.text) for danger in dangers_in(s)]
    if not found:
        return None
    found.sort(key=lambda pair: (pair[0].is_denied, gravity(pair[0].kind)))
    worst, sentence = found[0]
    kinds = dict.fromkeys(one.kind for one, _ in found if one.is_denied == worst.is_denied)
    return Incident(tuple(kinds), worst.is_denied, sentence, [seen])


def _grouped(observations: Iterable[Observation]) -> list[Incident]:
    found: list[Incident] = []
    going: dict[str, list[Incident]] = {}
    by_time = sorted({o.id: o for o in observations}.values(), key=lambda o: (o.start, o.id))
    for new in filter(None, map(_told_by, by_time)):
        seen = new.first
        here = [i for i in going.get(seen.place, ()) if seen.start - i.records[-1].end <= _LULL]
        if old := next((one for one in reversed(here) if _is_one(one, new)), None):
            old.records.append(seen)
        else:
            found.append(new)
            here.append(new)
        going[seen.place] = here
    return found


def _denials(found: list[Incident]) -> list[Incident]:
    """Keep the word that follows each danger, and of the rest the latest in a few places."""
    after, others, had = [], {}, set[tuple[str, str]]()
    for one in found:
        keys = {("fire" if kind in _FIRE else kind, one.first.place) for kind in one.kinds}
        if not one.is_denied:
            had |= keys
        elif had & keys:
            after.append(one)
            had -= keys
        else:
            others[one.kinds, one.first.place] = one
    told = {(one.kinds, one.first.place) for one in after}
    rest = sorted(
        (one for key, one in others.items() if key not in told), key=lambda i: -i.first.start
    )
    return after + rest[:_MOST_DENIALS]


def incidents(observations: Iterable[Observation]) -> list[Incident]:
    """Give a span's incidents, those first that it would be worst to leave out.

    Many of one kind, above all in one place, as a kitchen's flames are, crowd out no other.
    """
    found = _grouped(observations)
    turns, ranks = Counter[object](), {}
    kept = [one for one in found if not one.is_denied] + _denials(found)
    for one in kept:
        keys = (one.kinds[0], one.is_denied, one.first.place), (one.kinds[0], one.is_denied)
        ranks[id(one)] = *(turns[key] // 2 for key in keys), one.is_denied, gravity(one.kinds[0])
        turns.update(keys)
    return sorted(kept, key=lambda one: ranks[id(one)])
