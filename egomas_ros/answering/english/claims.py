"""Finds a clause's subject and verb, and makes a statement of it that a judge can weigh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.lexicon import (
    COLOURS,
    COPULAS,
    DETERMINERS,
    PARTICLES,
    PREPOSITIONS,
)
from egomas_ros.answering.english.placing import Placed
from egomas_ros.text.words import NEGATIONS, STOPWORDS, capital, stem

_DOING = ("did", "do", "does")
_PLACING = PREPOSITIONS - {"of", "with"} | {"out"}
_HAVING = ("has", "have", "had")


@dataclass(frozen=True)
class Parsed:
    """The fields of a `Clause` that say how its words hang together."""

    claim: str = ""
    subject: str = ""
    verb: str = ""
    is_state: bool = False


def _is_quality(word: str) -> bool:
    return word in ("on", "off") or word in COLOURS or stem(word) in lexicon.OPPOSITES


def _predicate(said: Sequence[str]) -> int:
    """Find where "the door in the hall open" turns from the thing to what is said of it."""
    for at, word in enumerate(said[1:], 1):
        following = said[at + 1] if at + 1 < len(said) else ""
        ends = not following or following in STOPWORDS | PREPOSITIONS
        tells = (_is_quality(word) and (word != "on" or not following)) or lexicon.is_verb(word)
        if said[at - 1] not in DETERMINERS and (word in COPULAS or (tells and ends)):
            return at - (said[at - 1] in NEGATIONS and at > 1)
    places = (at for at, word in enumerate(said) if at and word in _PLACING)
    return next(places, len(said) - 1)


def _verb(said: Sequence[str]) -> int:
    """Find the verb of "the man break the mirror": it is the last word before an object."""
    for at, word in enumerate(said[2:], 2):
        if word in DETERMINERS | PARTICLES | (PREPOSITIONS - {"of"}) and said[at - 1] != "of":
            return at - 1 if said[at - 2] not in DETERMINERS else 0
    return len(said) - 1 if len(said) > 1 and said[-2] not in DETERMINERS else 0


def _there_is(text: str) -> str:
    return f"There is {re.sub(r'^(?:the|any) ', 'a ', text, flags=re.I)}."


def parse(placed: Placed, by_agents: bool) -> Parsed:
    """Read a clause's words. `by_agents`: its subject is an agent, and has been taken out."""
    kept, auxiliary = placed.kept, placed.auxiliary
    said, text = [word.lower() for word in kept], " ".join(kept)
    if not kept:
        return Parsed()
    if placed.is_seen or placed.arrives:
        return Parsed(_there_is(text))
    if (by_agents or placed.has_doer) and said[0] not in DETERMINERS:
        is_act = auxiliary not in COPULAS or lexicon.is_verb(said[0])
        helper = "is " if auxiliary in COPULAS else ""
        return Parsed(f"Someone {helper}{text}.", verb=said[0] if is_act else "")
    if auxiliary in _DOING and (at := _verb(said)):
        return Parsed(f"{capital(text)}.", " ".join(kept[:at]), said[at])
    at = _predicate(said)
    is_one_name = at < 1 or said[at - 1] in DETERMINERS
    is_told = auxiliary in (*COPULAS, *_HAVING) or not COPULAS.isdisjoint(said)
    if is_one_name or not is_told or (auxiliary in _HAVING and not lexicon.is_past(said[at])):
        return Parsed(as_statement(text) or _there_is(text))
    subject = " ".join(word for word in kept[:at] if word != "been")
    rest = [word for word in kept[at:] if word not in COPULAS]
    is_active = auxiliary in _HAVING and "been" not in said
    claim = f"{re.sub(r'^any ', 'a ', subject)} {'has' if is_active else 'is'} {' '.join(rest)}."
    verb = said[at] if lexicon.is_verb(said[at]) else ""
    return Parsed(capital(claim), subject, verb, is_state=not is_active)


def as_statement(text: str) -> str:
    """Make a sentence of a clause's words; nothing if they only name a thing."""
    said = ["has been" if word == "been" else word for word in text.split()]
    if not lexicon.AUXILIARIES.isdisjoint(text.split()):
        return " ".join(said).replace("has has", "has").capitalize() + "."
    for at, word in enumerate(said[1:], 1):
        if lexicon.is_past(word) and said[at - 1] not in DETERMINERS:
            has_object = not DETERMINERS.isdisjoint(said[at + 1 : at + 2])
            if not (word in lexicon.SIMPLE_PASTS or has_object):
                said.insert(at, "was")
            return " ".join(said).capitalize() + "."
    if said[1:] and said[1] in DETERMINERS:
        return f"Someone {text}."
    return ""


def as_description(text: str) -> str:
    """Make the claim that a record in other words must bear out."""
    thing = re.sub(r"^the ", "a ", text, flags=re.I)
    return as_statement(text) or f"The sentence describes {thing}."
