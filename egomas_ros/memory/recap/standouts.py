"""Has the index propose what may stand out in a span that is too long to read."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from tantivy import Occur, Query

from egomas_ros.memory.index.generation import SCHEMA
from egomas_ros.memory.index.search import Search, all_of, any_of, phrase, term
from egomas_ros.memory.recap.dangers import HARMLESS, PHRASES, dangers_in
from egomas_ros.records import Observation, Scope
from egomas_ros.text import words

_ABOUT_A_DANGER, _TRIES = 25, 3
_COMMON = 0.02  # A word that is in this share of the records of the commonest is no news.
_OF_EACH_RARITY, _LOTS = 30, 4


def _without(query: Query, unwanted: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, one) for one in unwanted)])


def _is_so(sentence: str) -> bool:
    return any(not danger.is_denied for danger in dangers_in(sentence))


def grave(
    search: Search, scope: Scope, check: Callable[[], None] = lambda: None
) -> Iterator[Observation]:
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
