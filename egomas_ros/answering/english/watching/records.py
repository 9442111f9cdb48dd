"""How a record tells that something goes on, begins anew or is over, and in what other words."""

import re
from collections.abc import Sequence
from typing import Any

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.text.words import terms

GOES_ON = re.compile(r"\b(?:is|are) still\b|\bremains?\b", re.I)
HAPPENS_ANEW = re.compile(r"\bagain\b|^(?:another|a (?:second|third|new|different))\b", re.I)
_TITLED = re.compile(r"\b(?:Mrs?|Ms|Miss|Dr)\.? ([A-Z]\w+)")


def who_is_named(sentence: str) -> str:
    """Give the name of the person that a sentence opens with, if it has a title."""
    found = _TITLED.match(sentence)
    return found[1] if found else ""


def wordings(clause: Clause) -> list[Clause]:
    return []


def other_terms(own: Sequence[str]) -> dict[str, str]:
    return {}


def tells_of_its_end(mention: Any, clause: Clause) -> bool:
    return mention.is_removal and not lexicon.REMOVAL.search(clause.text)


def is_said(mention: Any, clause: Clause) -> bool:
    statement = read_statement(mention.sentence)
    return statement.denied.isdisjoint(statement.positions(terms(clause.text)))
