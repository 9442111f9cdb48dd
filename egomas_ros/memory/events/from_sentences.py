"""Finds who acted, and how, in records that have no facts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from egomas_ros.memory.events.from_words import named_in, word_events
from egomas_ros.records import MAX_NAME, Event, Observation
from egomas_ros.text.things import PEOPLE, plural
from egomas_ros.text.words import COLOURS

_PEOPLE = "|".join(sorted({form for name in PEOPLE for form in (name, plural(name))}))
_A_PERSON = re.compile(
    rf"(?:(?:an?|the|two|three|some|several) (?:[\w-]+ ){{0,2}}?)?(?:{_PEOPLE}|someone|somebody)\b"
    rf"(?: (?:in|wearing) (?:an? (?:(?:{'|'.join(sorted(COLOURS))}) )[\w-]+"
    rf"|(?:{'|'.join(sorted(COLOURS))})\b))?",
    re.I,
)
_MEANS = re.compile(
    r"\b(?:(?:with|using) (?:an?|the|my|his|her|their|its|both)|by (?=\w+ing\b)\w+)"
    r"(?: (?!(?:and|to|in|on|at|while|as|then|from|near|by|into|under)\b)[\w'-]+){1,4}",
    re.I,
)
_OWN_DEED = re.compile(r"\b(?:I|[Ww]e) (?!can |see|saw|notic|observ|hear|watch|spot)")
_HAS_PARTS = re.compile(r"\b(?:is|are|was|were|has|have)(?: \w+)? $", re.I)


def _who(what: str, sources: Sequence[Observation], known: Collection[str]) -> list[str]:
    """Name the speaker, the teller of its own deed, or those whom the sentence names."""
    who = [seen.speaker for seen in sources if seen.speaker]
    if all(seen.kind == "speech" for seen in sources):
        return who
    tellers = [seen for seen in sources if seen.kind != "speech" and what in seen.text]
    if _OWN_DEED.search(what):
        who += [seen.agent for seen in tellers]
    openings = (what[: space.start()] for space in re.finditer(" ", what[:MAX_NAME]))
    who += [name for name in openings if name in known]
    if person := _A_PERSON.match(what):
        who.append(person[0][0].lower() + person[0][1:])
    who += named_in(what)
    return who or [seen.agent for seen in tellers if seen.kind == "note"]


def _how(what: str, who: Sequence[str], sources: Sequence[Observation]) -> str:
    """Quote the means of an act. A table "with a lamp" is only described."""
    if all(seen.kind == "speech" for seen in sources):
        return "by speaking"
    person = _A_PERSON.match(what)
    after = person.end() + 2 if person else 0  # "A man with a beard".
    found = _MEANS.search(what, after) if who else None
    return found[0] if found and not _HAS_PARTS.search(what[: found.start()]) else ""


def sentence_events(
    observations: Sequence[Observation], leaving_out: Collection[str] = ()
) -> list[Event]:
    """Group records as `words` does. Who and how stay empty where the words do not tell."""
    events = []
    known = {name for seen in observations for name in (seen.agent, seen.speaker) if name}
    for event, sources in word_events(observations, leaving_out):
        who = tuple(dict.fromkeys(_who(event.what, sources, known)))
        events.append(replace(event, who=who, how=_how(event.what, who, sources)))
    return events
