"""The observations that a view is about: a span, and filters by robot, place and words."""

import re
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import chain

import numpy as np

from egomas_ros.console.source import Source
from egomas_ros.errors import InputError, located
from egomas_ros.memory.index.search import term
from egomas_ros.memory.selection import SelectedObservations
from egomas_ros.records import Scope
from egomas_ros.text import words
from egomas_ros.times import DAY

LONGEST_SPAN = 32 * DAY
MOST_TERMS = 12
# An article at the start, and the ending of a possessive. The A in "dock A" is a name.
_IDLE = re.compile(r"^\s*(an?|the)\s+(?=\w)|(?<=\w)['’]s\b", re.IGNORECASE)


class Selection:
    """A checked filter. An observation matches `text` if it has all of its words, in any form."""

    def __init__(
        self,
        source: Source,
        since: str = "",
        until: str = "",
        agents: Sequence[str] = (),
        places: Sequence[str] = (),
        text: str = "",
    ) -> None:
        """With no times it is the day up to the last observation."""
        self.source, self.memory = source, source.memory
        self.calendar = self.memory.calendar
        end = self._time("until", until) if until else max(source.dating().last, DAY)
        start = self._time("since", since) if since else max(end - DAY, 0)
        if start >= end:
            raise InputError("since must be before until")
        if end - start > LONGEST_SPAN:
            raise InputError(f"a view can span {LONGEST_SPAN // DAY} days at most")
        self.scope = self.memory.spellings().scope(Scope(start, end, tuple(agents), tuple(places)))
        texts = [text, *(other for other, _ in self.memory.words.each_way(text))]
        # The terms of the text, and of each other way to put it in the site's own words.
        self.ways = [way for one in texts if (way := list(dict.fromkeys(words.terms(one))))]
        self.terms = list(dict.fromkeys(chain.from_iterable(self.ways)))
        given = set.intersection(*(set(words.words(_IDLE.sub(" ", one))) for one in texts))
        self.stopwords = sorted(given & words.STOPWORDS)
        if len(set(words.terms(text))) > MOST_TERMS:
            raise InputError(f"words: give {MOST_TERMS} at most")

    def _time(self, key: str, text: str) -> int:
        with located(key):
            return self.calendar.parse(text)

    def _changes_with_words(self) -> list[int]:
        search, scope = self.source.search(), self.scope
        having = {
            value: search.postings([value], scope, search.count(term(value), scope) or 1).changes
            for value in self.terms
        }
        each = (reduce(np.intersect1d, [having[value] for value in way]) for way in self.ways)
        return [int(change) for change in reduce(np.union1d, each)]

    @cached_property
    def observations(self) -> SelectedObservations:
        """Those that match."""
        changes = self._changes_with_words() if self.terms else None
        return SelectedObservations(self.memory, self.scope, changes, self.stopwords)
