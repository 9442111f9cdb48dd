"""Reads how many of a thing a sentence tells of."""

import re
from collections.abc import Sequence

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.lexicon import number_ending
from egomas_ros.answering.english.sentences import Statement
from egomas_ros.text.words import STOPWORDS, words

_PLURALS = ("people", "men", "women", "children")


def _number_before(said: Sequence[str], at: int) -> int | None:
    at -= 2 * (at > 2 and said[at - 1] == "of")  # "Ten tins of paint".
    for end in range(at, max(at - 3, 0), -1):
        if (number := number_ending(said[:end])) is not None:
            return number
        if said[end - 1] in STOPWORDS:
            break
    return None


def _is_verb(statement: Statement, at: int) -> bool:
    """Tell "a man falls" and "the power cuts out" from plurals."""
    doer = statement.terms[at - 1] if at else ""
    has_doer = doer in thesaurus.PEOPLE and statement.words[at + 1 : at + 2] != ("are",)
    has_doer |= at > 1 and statement.words[at - 2] in ("a", "an") and doer not in ("few", "dozen")
    return has_doer or not lexicon.PARTICLES.isdisjoint(statement.words[at + 1 : at + 2])


def amount(statement: Statement, found: Sequence[int]) -> int | None:
    """Read "two boxes" as 2, "a box" as 1, and "boxes" as None. `found` is where it is named."""
    for at in found:
        if (number := _number_before(statement.words, at)) is not None:
            return number
    nouns = (at for at in found if at - found[0] < 1 + statement.is_noun(at))
    names = [statement.words[at] for at in nouns if not _is_verb(statement, at)]
    if names and (after := re.search(rf"{names[-1]}: (\w+(?: \w+)?)", statement.text, re.I)):
        said = words(after[1])  # "I count the crates: twenty one."
        if (number := number_ending(said[:1])) is not None:
            return number_ending(said) or number
    plural = (w in _PLURALS or (w.endswith("s") and not w.endswith(("ss", "us"))) for w in names)
    return None if any(plural) else 1


def is_a_measure(thing: str) -> bool:
    """Tell "litres of oil", which one sighting of oil does not count, from "oil cans"."""
    return words(thing)[1:2] == ["of"]


def adds_up(thing: str) -> bool:
    """Tell "boxes delivered", where each act adds to the others, from "boxes left"."""
    return any(map(lexicon.is_past, words(thing.removesuffix(" left"))))
