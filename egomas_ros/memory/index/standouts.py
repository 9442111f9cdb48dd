"""Has the index propose what may stand out in a span that is too long to read."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from tantivy import Occur, Query

from egomas_ros.memory.index.generation import SCHEMA
from egomas_ros.memory.index.highlights import Candidate, Highlights, T
from egomas_ros.memory.index.search import Search, all_of, any_of, phrase, term
from egomas_ros.records import Observation, Scope
from egomas_ros.text import words

# However many odd things a month holds, none of them may crowd these out.
_KINDS = (
    "fire flames blaze explosion exploded",
    "injured bleeding unconscious collapsed",
    "flood flooded flooding",
    "smoke burning intruder",
)
_DANGERS = {word: kind for kind in _KINDS for word in kind.split()}
_HARMLESS = """extinguisher extinguishers exit exits door doors alarm alarms detector detectors
    escape hose hydrant blanket drill safety assembly warden station panel light lights sign"""
_DANGER = re.compile(
    rf"\b(?:{'|'.join(_DANGERS)})\b(?![ -](?:{'|'.join(_HARMLESS.split())})\b)", re.I
)
_UNTRUE = words.NEGATIONS | words.wordlist("t if case would could might risk")
_ABOUT_A_DANGER, _TRIES = 6, 3
_COMMON = 0.02  # A word that is in this share of the records of the commonest is no news.
_OF_EACH_RARITY, _LOTS = 30, 4


def danger_in(sentence: str) -> str:
    """Name the kind of danger that a sentence tells of, such as a fire or an injury, if any."""
    found = _DANGER.search(sentence)
    is_so = found and _UNTRUE.isdisjoint(words.words(sentence[: found.start()])[-6:])
    return _DANGERS.get(found[0].lower(), "") if found and is_so else ""


def dangers(highlights: Highlights, candidates: Iterable[Candidate[T]]) -> list[T]:
    """Choose one of each kind of danger."""
    told = (replace(one, story=danger_in(one.text)) for one in candidates)
    return highlights.choose((one for one in told if one.story), len(_KINDS))


def _without(query: Query, unwanted: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, one) for one in unwanted)])


def grave(
    search: Search, scope: Scope, check: Callable[[], None] = lambda: None
) -> Iterator[Observation]:
    """Give some records of each danger, looking past those that only name it."""
    for stem in dict.fromkeys(map(words.stem, _DANGERS)):
        if not search.count(term(stem), Scope()):
            continue
        unwanted = [phrase([stem, other]) for other in set(words.terms(_HARMLESS))]
        for _ in range(_TRIES):
            check()
            found = search.observations(_without(term(stem), unwanted), scope, _ABOUT_A_DANGER)
            told = [(s, seen) for seen, _ in found for s in words.sentences(seen.text)]
            told = [(sentence, seen) for sentence, seen in told if stem in words.terms(sentence)]
            yield from (seen for sentence, seen in told if danger_in(sentence))
            duds = [words.terms(sentence) for sentence, _ in told if not danger_in(sentence)]
            if len(found) < _ABOUT_A_DANGER or not (duds := [one for one in duds if one[1:]]):
                break
            unwanted += [all_of(list(map(term, one))) for one in duds]


def unusual(
    search: Search, scope: Scope, check: Callable[[], None] = lambda: None
) -> Iterator[Observation]:
    """Give the records with most words of each degree of rarity."""
    searcher, everything = search._searcher(), Query.all_query()
    past = search._within(everything, Scope(until=scope.until))
    counts = searcher.terms_with_prefix("text", "", None if past is everything else past)
    by_rarity: defaultdict[int, list[str]] = defaultdict(list)
    common = max(_COMMON * max((count for _, count in counts[:1]), default=0), 4)
    for value, count in counts:
        if 0 < count <= common and value.isalpha():
            by_rarity[int(math.log(count, 4))].append(value)
    for values in by_rarity.values():
        check()
        # A set of terms scores 1 however many of them match, so they are dealt into several.
        sets = (Query.term_set_query(SCHEMA, "text", values[at::_LOTS]) for at in range(_LOTS))
        yield from (
            seen for seen, _ in search.observations(any_of(list(sets)), scope, _OF_EACH_RARITY)
        )
