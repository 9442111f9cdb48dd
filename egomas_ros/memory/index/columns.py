"""Reads very many matches as columns, since a Python object for each would cost many times more."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from tantivy import FieldType, Order, Query

from egomas_ros.facts import KEY
from egomas_ros.memory.index.generation import SCHEMA
from egomas_ros.memory.index.search import Search, all_of
from egomas_ros.records import Scope

BETWEEN = b"\xff"  # Parts the values of a column, since no text has that byte.
WITHIN = b"\xfe"

_PAGE = 65_536  # Change numbers that one search covers.
_BATCH = 4_096
_TERSE = 60
_HAS_FACTS = f"""instr(extra, '{json.dumps({KEY: "{"})[1:-2]}')"""
_HAS_THINGS = "instr(extra, '{}')".format(json.dumps({KEY: '{"things"'})[1:-2])
_COLUMNS = f"""
    SELECT group_concat(change), group_concat(start), group_concat("end" - start),
        CAST(group_concat(agent, x'ff') AS BLOB),
        CAST(group_concat(CASE
            WHEN kind != 'caption' OR speaker != ''
                THEN place || x'fe' || kind || x'fe' || speaker || iif({_HAS_FACTS}, x'fe', '')
            WHEN {_HAS_FACTS} THEN place || x'fe' ELSE place END, x'ff') AS BLOB),
        CAST(group_concat(iif(:with_text, text, ' '), x'ff') AS BLOB)
    FROM json_each(:changes) CROSS JOIN observations ON change = value
    WHERE (:with_facts OR kind = 'look' OR NOT coalesce({_HAS_THINGS}, 0))
        AND (:word = '' OR length(text) <= {_TERSE} OR text LIKE '%' || :word || '%')"""


@dataclass(frozen=True)
class Batch:
    """Some observations, with their words in UTF-8."""

    changes: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    agents: list[bytes]  # As they were spelled.
    # The place. Unless it is a bare caption, `WITHIN` then leads its kind, speaker and facts.
    settings: list[bytes]
    texts: bytes  # Joined by `BETWEEN`.


def numbers(joined: str) -> NDArray[np.int64]:
    """Read what `group_concat` made of integers."""
    return np.fromstring(joined, np.int64, sep=",")


def _changes(
    search: Search, query: Query | None, scope: Scope, without: Sequence[int]
) -> Iterator[list[int]]:
    searcher, found, unwanted = search._searcher(), list[int](), np.sort(without)
    query = search._within(Query.all_query() if query is None else query, scope)
    ends = [searcher.search(query, 1, False, "change", 0, o).hits for o in (Order.Asc, Order.Desc)]
    if not all(ends):
        return
    for high in range(ends[1][0][0], ends[0][0][0] - 1, -_PAGE):
        page = Query.range_query(SCHEMA, "change", FieldType.Integer, high - _PAGE + 1, high)
        hits = searcher.search(all_of([query, page]), _PAGE, False, "change").hits
        near = unwanted[slice(*unwanted.searchsorted([high - _PAGE + 1, high + 1]))]
        passed = set(near.tolist())
        found += [change for change, _ in hits if change not in passed]
        whole = len(found) - len(found) % _BATCH
        yield from (found[at : at + _BATCH] for at in range(0, whole, _BATCH))
        found = found[whole:]
    yield found


def count_periods(search: Search, query: Query | None, scope: Scope, length: int) -> int:
    """Count the periods of some length in which a match starts, by the index alone."""
    searcher, count = search._searcher(), 0
    query = search._within(Query.all_query() if query is None else query, scope)
    page = query
    while hits := searcher.search(page, _PAGE, False, "start").hits:
        periods = np.array([start for start, _ in hits], np.int64) // length
        count += 1 + int(np.count_nonzero(np.diff(periods)))
        if len(hits) < _PAGE:
            break
        before = int(periods[-1]) * length - 1
        page = all_of([query, Query.range_query(SCHEMA, "start", FieldType.Integer, -1, before)])
    return count


def batches(
    search: Search,
    query: Query | None,
    scope: Scope,
    *,
    with_facts: bool,
    word: str,
    without: Sequence[int] = (),
) -> Iterator[Batch]:
    """Stream every match, the latest to be stored first. With no query, no text is read.

    Unless `with_facts`, those that plainly have facts are left out. So are all but terse ones
    that lack `word`, which is one that the index does not hold, and those whose change
    numbers are in `without`.
    """
    if set(search.memory.count_kinds()).issubset(scope.kinds):
        scope = replace(scope, kinds=())
    for changes in _changes(search, query, scope, without):
        values = {
            "changes": json.dumps(changes[::-1]),
            "with_text": query is not None,
            "with_facts": with_facts,
            "word": word,
        }
        *integers, agents, settings, texts = search.memory.db.execute(_COLUMNS, values).fetchone()
        if texts is not None:
            found, starts, lengths = map(numbers, integers)
            names = agents.split(BETWEEN), (settings or b"").split(BETWEEN)
            yield Batch(found, starts, starts + lengths, *names, texts)
