"""Reads a terse record of an act, such as "put plate into fridge", by the roles of its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import Statement
from egomas_ros.text.words import STOPWORDS, wordlist

_LONGEST = 9  # Words. A longer sentence may hold several acts.
_GOING_ON = wordlist("still continue continues continued keep finish")
_BEFORE_THE_VERB = _GOING_ON | {"i", "then", "and", "start", "begin"}
_ADVERBS = lexicon.PARTICLES | {"on", "in", "again"}
_PARTS = wordlist("door doors")  # To open the fridge door is to open the fridge.


@dataclass(frozen=True)
class Act:
    """Positions in a statement: its verb, what that was done to, and where or with what."""

    verb: int
    thing: range
    setting: range
    goes_on: bool = False  # It is not a new act.


def read_act(statement: Statement) -> Act | None:
    """Read a statement that begins with its verb, or with "I". None: it is too long to be sure."""
    said = statement.words
    if not said or len(said) > _LONGEST or "," in statement.text:
        return None
    if not lexicon.COPULAS.isdisjoint(said):
        return None
    verb = 0
    while verb + 2 < len(said) and said[verb] in _BEFORE_THE_VERB:
        is_own_verb = said[verb] in ("start", "begin", "keep", "finish")
        if is_own_verb and not said[verb + 1].endswith("ing"):
            break
        verb += 1
    start = verb + 1
    is_phrasal = said[verb] in lexicon.SWITCHING or said[start : start + 1] not in (
        ("on",),
        ("in",),
    )
    start += is_phrasal and start < len(said) and said[start] in _ADVERBS
    ends = (at for at in range(start, len(said)) if said[at] in lexicon.PREPOSITIONS - {"of"})
    end = next(ends, len(said))
    goes_on = not _GOING_ON.isdisjoint(said[:verb])
    return Act(verb, range(start, end), range(end, len(said)), goes_on)


def has_no_subject(statement: Statement, kind: str) -> bool:
    """Tell whether a record's first word may be a verb: it is a note, or is written like one."""
    first, text = statement.words[0], statement.text
    is_terse = kind == "note" or text[0].islower() or not text.endswith(".")
    is_verb = statement.words[1:2] in (("the",), ("a",), ("an",))
    return (is_terse or is_verb) and first not in STOPWORDS and kind != "speech"


def heads(statement: Statement, thing: Sequence[int]) -> set[str]:
    """Give the terms that name the things themselves: "lid" and "cup" in "pan lid and cup"."""
    said = statement.words
    named = [at for at in thing if said[at] not in STOPWORDS | _ADVERBS]
    last = (at for at in named if at + 1 not in named or said[at + 1] in _PARTS)
    return {statement.terms[at] for at in last if said[at + 1 : at + 2] != ("s",)}  # No owner.


def words_at(statement: Statement, positions: Sequence[int]) -> str:
    """Quote a part of an act, without the adverb that may end it."""
    said = [statement.words[at] for at in positions]
    while said and said[-1] in _ADVERBS:
        said.pop()
    return " ".join(said)
