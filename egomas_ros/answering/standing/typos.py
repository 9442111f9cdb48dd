"""Mends a watch's misspelt words. Unlike a question's, they need not be in any record yet."""

import re
from collections.abc import Sequence

from egomas_ros.answering.english.clauses import Names, match_name
from egomas_ros.answering.english.spelling import is_english, likeliest
from egomas_ros.answering.english.thesaurus import THINGS, phrase_of
from egomas_ros.answering.english.watching.conditions import is_everyday
from egomas_ros.memory.index.search import Search, any_of, term
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import STOPWORDS, stem, words

# What is quoted, a name, or only lacks an apostrophe, stays as it is.
_WORD = r"""["“].*["”]|(?<![\w'-])(?!(?:some|any)\w+s\b|\w+[sed]nt\b)([a-z]{4,24})(?![\w'-])"""


def is_on_record(said: Sequence[str], memory: Memory | None) -> bool:
    """Tell whether a record has any of some words."""
    query = any_of([term(stem(word)) for word in said])
    return bool(memory and Search(memory).count(query, Scope()))


def spelt_right(
    text: str, names: Names, memory: Memory | None, team: Team
) -> tuple[str, list[str]]:
    """Give the text, and a note for each word that was replaced."""
    own = sorted({*names.words(), *words(" ".join(team.look_for))})
    uses, notes = team.words.uses(text), []

    def is_usual(word: str) -> bool:
        return word in STOPWORDS or word in own or is_everyday(word)

    def mend(found: re.Match[str]) -> str:
        word = found[1]
        if not word or word in own or is_english(word) or phrase_of(word) in THINGS:
            return found[0]
        if any(use.start <= found.start() < use.end for use in uses) or is_on_record(
            [word], memory
        ):
            return found[0]
        better = match_name(word, own) or likeliest(word, is_usual)
        if stem(better) == stem(word):
            return word
        notes.append(f"“{word}” was read as “{better}”.")
        return better

    return re.sub(_WORD, mend, text), notes
