"""Mends the misspelt words of a question."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from egomas_ros.answering.english.lexicon import QUESTION_WORDS
from egomas_ros.answering.english.thesaurus import THINGS, phrase_of
from egomas_ros.text import words
from egomas_ros.text.words import STOPWORDS

_EVERYDAY = STOPWORDS | QUESTION_WORDS
_COMMON = 500  # Uses in the dictionary's count.


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)


def is_english(word: str) -> bool:
    """Tell whether the dictionary, which is American, has a word."""
    spellings = {word, word.replace("our", "or"), word.replace("is", "iz"), word.replace("ll", "l")}
    return bool(_dictionary().known(spellings))


def commonest_first(said: Iterable[str]) -> list[str]:
    """Order words by how much English uses them. Codes, names and other languages come last."""
    uses = _dictionary().word_frequency.dictionary
    return sorted(said, key=lambda word: -uses.get(word, 0))


def likeliest(word: str, is_usual: Callable[[str], bool]) -> str:
    """Give the English word that one slip would make this of, or else the word itself."""
    near = (one for one in _dictionary().candidates(word) or () if one[0] == word[0])
    uses = _dictionary().word_frequency.dictionary
    ranked = commonest_first(sorted(one for one in near if one.isalpha()))
    common = (one for one in ranked if len(word) > 5 and uses.get(one, 0) >= _COMMON)
    return next(filter(is_usual, ranked), None) or next(common, word)


def _nearest(word: str, known: Collection[str]) -> list[str]:
    allowed = 1 if len(word) < 8 else 2
    found = process.extract(word, known, scorer=OSA.distance, score_cutoff=allowed, limit=8)
    # A slip rarely changes the first letter, and more often drops a letter than adds one.
    ranked = sorted(found, key=lambda f: (f[1], f[0][0] != word[0], -len(f[0]), f[0]))
    return [entry[0] for entry in ranked]


def mend_spelling(
    text: str, vocabulary: Callable[[], Collection[str]], was_seen: Callable[[str], bool]
) -> tuple[str, list[str]]:
    """Replace words that are neither English nor in the memory by the nearest that are.

    `vocabulary` may be long to list, and is seldom needed. `was_seen` tells whether a word of it
    had been recorded by the time of asking.
    """
    notes = []

    def is_known(word: str) -> bool:
        return word in _EVERYDAY or was_seen(word)

    def mend(found: re.Match[str]) -> str:
        word = found[0].lower()
        if is_known(word) or is_english(word) or phrase_of(word) in THINGS:
            return found[0]
        pools: list[Collection[str]] = [QUESTION_WORDS, STOPWORDS] if len(word) <= 4 else []
        pools += [[*vocabulary(), *_EVERYDAY]] if len(word) >= 4 else []
        better = next((w for pool in pools for w in _nearest(word, pool) if is_known(w)), "")
        if not better or words.stem(better) == words.stem(word):
            return found[0]
        notes.append(f"“{found[0]}” was read as “{better}”.")
        return better

    return re.sub(r"(?<![\w'])[A-Za-z][a-z]{2,24}(?![\w'])", mend, text), notes
