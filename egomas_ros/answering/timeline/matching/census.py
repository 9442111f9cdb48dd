"""Goes through more matches than could be read one by one, reading one of each wording."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from tantivy import Query

from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.table import (
    TELLER,
    Codes,
    Column,
    Form,
    Rows,
    Table,
    reread,
)
from egomas_ros.answering.timeline.matching.wordings import Wordings
from egomas_ros.memory.index.columns import WITHIN, Batch, batches
from egomas_ros.records import Observation, Scope
from egomas_ros.text import words

_MOST_WORDINGS = 50_000  # About 60 MB.
_MOST_ROWS = 5_000_000  # About 180 MB.
_SPREAD = np.uint64(0xD6E8FEB86659FD93)


def mentions_in(matcher: SemanticMatcher, observation: Observation) -> list[Mention]:
    """Read one record."""
    return [mention for seen in matcher.readable([observation]) for mention in matcher.match(seen)]


def _read_again(matcher: SemanticMatcher, like: Mention, agent: str, start: int, _: int) -> Mention:
    made = reread(matcher.context, agent, start)
    found = [mention for seen in made for mention in mentions_in(matcher, seen)]
    found.sort(key=lambda m: (m.observation.kind != like.observation.kind, m.manner != like.manner))
    own = found[0] if found else Mention(made[0], "")
    return replace(own, manner=like.manner, sure=min(own.sure, like.sure))


def coded(codes: dict[bytes, int], values: list[bytes], code: Callable[[bytes], int]) -> Column:
    """Number some values, calling `code` once for each new one."""
    codes.update({value: code(value) for value in set(values) - codes.keys()})
    return np.fromiter(map(codes.__getitem__, values), np.int32, len(values))


class Census:
    """Serves one search by one matcher."""

    def __init__(self, matcher: SemanticMatcher, *, is_strict: bool = False) -> None:
        """If it `is_strict`, no loose mention is wanted."""
        self._word = min(matcher.particles, default="") if is_strict else ""
        self._rows, self._context = Rows(), matcher.context
        wanted = matcher.wanted()
        self._terms, self._places, self._wordings = (
            wanted.terms,
            matcher.clause.places,
            Wordings(wanted),
        )
        self._with_facts = matcher._captions
        self._match = partial(mentions_in, matcher)
        self._read = partial(_read_again, matcher)
        self._agents: dict[bytes, int] = {}
        self._settings: dict[bytes, int] = {}
        self._of_settings: list[
            tuple[int, int, bool]
        ] = []  # Its place, its bearing, and if speech.
        self._bearings = Codes()
        self._forms: dict[int, range] = {}  # Of each wording.

    def _setting(self, setting: bytes) -> int:
        """Keep of a record's place only what bears on the clause."""
        written, *rest = setting.split(WITHIN)
        place = written.decode()
        named = frozenset(self._terms.intersection(words.terms(place)))
        bearing = self._bearings[named, place in self._places, tuple(rest)]
        self._of_settings.append((self._rows.names[place], bearing, rest[:1] == [b"speech"]))
        return len(self._of_settings) - 1

    def _learn(self, wordings: dict[int, int]) -> None:
        """Read one record of each new wording, given by its change number."""
        found = self._context.memory.observations_at(wordings.values())
        for wording, change in wordings.items():
            self._context.inquiry.check()
            if seen := found.get(change):
                first = len(self._rows.forms)
                mentions = self._match(replace(seen, agent=TELLER))
                self._rows.add_forms(Form(mention, self._read) for mention in mentions)
                self._forms[wording] = range(first, len(self._rows.forms))

    def _take(self, batch: Batch) -> None:
        shown, names = self._context.memory.spellings().shown, self._rows.names
        agents = coded(self._agents, batch.agents, lambda name: names[shown(name.decode())])
        settings = coded(self._settings, batch.settings, self._setting)
        places, bearings, is_speech = np.array(self._of_settings)[settings].T
        keys = self._wordings.of(batch.texts, is_speech > 0) + bearings.astype(np.uint64) * _SPREAD
        distinct, which = np.unique(keys, return_inverse=True)
        wordings, examples = distinct.tolist(), np.empty(len(distinct), np.int64)
        examples[which] = batch.changes
        is_new = [wording not in self._forms for wording in wordings]
        self._learn(dict(compress(zip(wordings, examples.tolist(), strict=True), is_new)))
        forms = [self._forms.get(wording, range(0)) for wording in wordings]
        firsts, counts = (
            np.array(of)[which] for of in ([f.start for f in forms], [*map(len, forms)])
        )
        for turn in range(counts.max()):  # A record may have several mentions.
            has = counts > turn
            self._rows.add(
                start=batch.starts[has],
                end=batch.ends[has],
                agent=agents[has],
                place=places[has],
                form=firsts[has] + turn,
            )

    def take(self, query: Query | None, scope: Scope) -> Table:
        """Go through all that match, or say how far it came."""
        done = 0
        for batch in batches(
            self._context.search, query, scope, with_facts=self._with_facts, word=self._word
        ):
            self._context.inquiry.check()
            if len(self._forms) > _MOST_WORDINGS or len(self._rows) > _MOST_ROWS:
                self._context.cut_short(
                    f"only the {done:,} matches that were stored last were read"
                )
                break
            self._take(batch)
            done += len(batch.changes)
        self._context.note(
            f"{done:,} record(s) have its words, in {len(self._forms):,} wording(s), "
            "and one of each was read."
        )
        return self._rows.table()
