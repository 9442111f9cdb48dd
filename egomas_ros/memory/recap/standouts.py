"""Reads a span for a recap. Where it is too long, the index proposes what may stand out."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from tantivy import Occur, Query

from egomas_ros.memory.index.generation import SCHEMA
from egomas_ros.memory.index.search import Search, all_of, any_of, phrase, term
from egomas_ros.memory.recap.dangers import HARMLESS, PHRASES, dangers_in
from egomas_ros.memory.recap.mishaps import MISHAPS
from egomas_ros.memory.recap.remarks import FEW
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.text import words

_ABOUT_A_DANGER, _TRIES = 25, 3
_ABOUT_A_MISHAP, _LATEST = 8, 100
_COMMON = 0.02  # A word that is in this share of the records of the commonest is no news.
_OF_EACH_RARITY, _LOTS = 30, 4


def _without(query: Query, unwanted: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, one) for one in unwanted)])


def _is_so(sentence: str) -> bool:
    return any(not danger.is_denied for danger in dangers_in(sentence))


def _grave(search: Search, scope: Scope, check: Callable[[], None]) -> Iterator[Observation]:
    """Give the records of each danger, looking past those that only name it or deny it."""
    is_known = cache(lambda value: bool(search.frequency(value, Scope())))
    for values in dict.fromkeys(tuple(words.terms(said)) for said in PHRASES):
        if not all(map(is_known, values)) or not search.count(phrase(values), scope):
            continue
        fixtures = () if values[1:] else filter(is_known, set(words.terms(HARMLESS)))
        unwanted = [phrase([*values, other]) for other in fixtures]
        for _ in range(_TRIES):
            check()
            found = search.observations(_without(phrase(values), unwanted), scope, _ABOUT_A_DANGER)
            told = [(s, seen) for seen, _ in found for s in words.sentences(seen.text)]
            told = [(s, seen) for s, seen in told if values[0] in words.terms(s)]
            yield from (seen for sentence, seen in told if dangers_in(sentence))
            # What has come often enough is passed over too, so that the rest can be seen.
            counts = Counter(sentence for sentence, _ in told)
            duds = (words.terms(s) for s, n in counts.items() if n > _TRIES or not _is_so(s))
            if len(found) < _ABOUT_A_DANGER or not (known := [one for one in duds if one[1:]]):
                break
            unwanted += [all_of(list(map(term, one))) for one in known]


def _mishaps(search: Search, scope: Scope, check: Callable[[], None]) -> Iterator[Observation]:
    for value in sorted(MISHAPS):
        check()
        if search.frequency(value, Scope()):
            yield from (s for s, _ in search.observations(term(value), scope, _ABOUT_A_MISHAP))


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


def proposed(
    search: Search, scope: Scope, most: int, check: Callable[[], None] = lambda: None
) -> tuple[list[Observation], bool]:
    """Give a span's first-hand records, the last first, and tell whether that is all of them.

    Of more than `most`, give those that may be worth telling.
    """
    scope, read = replace(scope, kinds=FIRST_HAND), search.memory.observations
    seen = list(read(scope, limit=most + 1, newest_first=True))
    if len(seen) <= most:
        return seen, True
    found = [one for find in (_grave, _mishaps, unusual) for one in find(search, scope, check)]
    for kind in ("note", "speech"):
        if search.count(None, own := replace(scope, kinds=(kind,))) > 0:
            found += (s for s, _ in search.observations(Query.all_query(), own, 4 * FEW))
    return list({one.id: one for one in (*found, *seen[:_LATEST])}.values()), False
