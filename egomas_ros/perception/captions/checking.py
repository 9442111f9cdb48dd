"""Takes out of a caption its filler, and what the other stages contradict."""

import re
from functools import lru_cache

from egomas_ros.facts import PERSON, Facts
from egomas_ros.text.things import OTHER_NAMES, plural
from egomas_ros.text.words import STOPWORDS, sentences, stem, wordlist, words

_FILLER = STOPWORDS | wordlist("""
    object objects thing things item items image picture photo background foreground few many
    various several different see seen visible looks like seems left right side top bottom front
    back middle center centre corner blurred blurry blur zoomed view around one two three
""")
_PADDING = re.compile(
    r",? (?:with|and) (?:some|a few|few|many|various|other)(?: other)? (?:objects|things|items)"
    r"(?: (?:on|in) (?:it|them))?(?=[.,])"
)
# These words mean more than the detector's class of that name, so its silence says nothing.
_WIDER = frozenset({"table", "plant", "ball", "orange"})
_POSTURES = {"standing": "standing", "walking": "standing", "sitting": "sitting", "lying": "lying"}
_POSTURE = re.compile(rf"\b(?:{'|'.join(_POSTURES)})\b")
_PEOPLE = "man|men|woman|women|boy|boys|girl|girls|child|children|kid|kids|lady|persons"
_QUOTED = re.compile(r"""["“]([^"“”]{1,200})(?:["”]|$)|(?<!\w)['‘]([^'‘’]{1,200})['’](?!\w)""")
_SAYS = re.compile(r"\b(?:says|reads|saying|words?|labell?ed|titled|written:)\s(.{1,200})", re.I)
_SEVERAL = re.compile(r"\b(?:two|three|four|group of) (?:persons|people|men|women)\b", re.I)
_LYING = re.compile(r"\b(?:lying|laying|lies|sleeping|fallen|collapsed)\b", re.I)
_CLAUSE_END = re.compile(r",|\s(?=(?:and|with|that|which|while|near|beside|next to|behind)\s)")


@lru_cache(256)
def _mention(name: str) -> re.Pattern[str]:
    names = [form for one in (name, *OTHER_NAMES.get(name, ())) for form in (one, plural(one))]
    pattern = "|".join(map(re.escape, names)) + (f"|{_PEOPLE}" if name == PERSON else "")
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


def tells_of_lying(caption: str) -> bool:
    """Tell whether a caption has a person and lying down in one sentence."""
    return any(_LYING.search(s) and _mention(PERSON).search(s) for s in sentences(caption))


def _first_fault(sentence: str, facts: Facts, absent: frozenset[str]) -> int | None:
    """Find where a sentence first tells of what is not there, or quotes what was not read."""
    missing = absent - _WIDER - {thing.name for thing in facts.things}
    faults = [found.start() for name in missing if (found := _mention(name).search(sentence))]
    postures = {_POSTURES.get(thing.posture) for thing in facts.things if thing.name == PERSON}
    if postures and None not in postures and (person := _mention(PERSON).search(sentence)):
        told = _POSTURE.search(sentence, person.end(), person.end() + 16)
        faults += [person.start()] if told and _POSTURES[told[0]] not in postures else []
    if sum(thing.name == PERSON for thing in facts.things) == 1 and not facts.moved:
        faults += [found.start() for found in _SEVERAL.finditer(sentence)]
    read = {stem(word) for line in facts.writing for word in words(line.text)}
    for found in (*_QUOTED.finditer(sentence), *_SAYS.finditer(sentence)):
        quoted = {word for group in found.groups("") for word in words(group)}
        if not {stem(word) for word in quoted - STOPWORDS} <= read:
            faults.append(found.start())
    return min(faults, default=None)


def checked_caption(caption: str, facts: Facts, absent: frozenset[str]) -> str:
    """Cut each sentence before a clause that is at fault, and drop those that say nothing.

    `absent` names the detector's classes of which it saw no trace.
    """
    kept = []
    for sentence in sentences(_PADDING.sub("", caption)):
        if (fault := _first_fault(sentence, facts, absent)) is not None:
            ends = [end.start() for end in _CLAUSE_END.finditer(sentence, 0, fault + 1)]
            sentence = f"{sentence[: ends[-1]].rstrip(', ')}." if ends else ""
        if not _FILLER.issuperset(words(sentence)):
            kept.append(sentence)
    return " ".join(kept)
