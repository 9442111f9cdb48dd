"""Goes through more matches than could be read one by one, reading one of each wording."""

from dataclasses import replace
from functools import partial

import numpy as np
from tantivy import Query

from egomas_ros.answering.timeline.matching.bounds import uncollected
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.table import (
    TELLER,
    Codes,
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
_MOST_ROWS = 5_000_000  # 140 MB, and as much again while they are grouped.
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


class Census:
    """Serves one search by one matcher."""

    def __init__(self, matcher: SemanticMatcher, *, is_strict: bool = False) -> None:
        """If it `is_strict`, no loose mention is wanted."""
        self._matcher, self._context, self._rows = matcher, matcher.context, Rows()
        self._word = min(matcher.particles, default="") if is_strict else ""
        wanted, names = matcher.wanted(), self._rows.names
        self._terms, self._wordings = wanted.terms, Wordings(wanted)
        spellings = self._context.memory.spellings()
        shown, self._place = spellings.shown, spellings.place
        self._agents = Codes(lambda name: names[shown(name.decode())])
        self._settings, self._bearings = Codes(self._setting), Codes()
        # For each setting: its place, its bearing, and whether it is speech.
        self._of_settings: list[tuple[int, int, bool]] = []
        self._forms: dict[int, range] = {}  # Of each wording.

    def _setting(self, setting: bytes) -> int:
        """Keep of a record's place only what bears on the clause."""
        written, *rest = setting.split(WITHIN)
        place = self._place(written.decode())
        named = frozenset(self._terms.intersection(words.terms(place)))
        bearing = self._bearings[named, place in self._matcher.clause.places, tuple(rest)]
        self._of_settings.append((self._rows.names[place], bearing, rest[:1] == [b"speech"]))
        return len(self._of_settings) - 1

    def _learn(self, batch: Batch, examples: dict[int, int]) -> None:
        """Read one record of each new wording, given by its position."""
        changes, read = batch.changes.tolist(), partial(_read_again, self._matcher)
        found = self._context.memory.observations_at(changes[at] for at in examples.values())
        for wording, at in examples.items():
            self._context.inquiry.check()
            whose = batch.agents[at].decode(), int(batch.starts[at])
            seen = found.get(changes[at]) or reread(self._context, *whose)[0]
            mentions, first = (
                mentions_in(self._matcher, replace(seen, agent=TELLER)),
                len(self._rows.forms),
            )
            self._rows.add_forms(Form(mention, read) for mention in mentions)
            self._forms[wording] = range(first, len(self._rows.forms))

    def _take(self, batch: Batch) -> None:
        agents, settings = self._agents.column(batch.agents), self._settings.column(batch.settings)
        places, bearings, is_speech = np.array(self._of_settings)[settings].T
        keys = self._wordings.of(batch.texts, is_speech > 0) + bearings.astype(np.uint64) * _SPREAD
        distinct, which = np.unique(keys, return_inverse=True)
        wordings, examples = distinct.tolist(), np.empty(len(distinct), np.int64)
        examples[which] = np.arange(len(which))
        each = zip(wordings, examples.tolist(), strict=True)
        self._learn(batch, {wording: at for wording, at in each if wording not in self._forms})
        forms = [self._forms[wording] for wording in wordings]
        firsts, counts = np.array([(some.start, len(some)) for some in forms])[which].T
        for turn in range(counts.max()):  # A record may have several mentions.
            has = counts > turn
            self._rows.add(
                start=batch.starts[has],
                end=batch.ends[has],
                agent=agents[has],
                place=places[has],
                form=firsts[has] + turn,
            )

    @uncollected()
    def take(self, query: Query | None, scope: Scope) -> Table:
        """Go through all that match, or say how far it came."""
        done, search, with_facts = 0, self._context.search, self._matcher._captions
        unwanted = () if with_facts else self._context.facts.met
        for batch in batches(
            search, query, scope, with_facts=with_facts, word=self._word, without=unwanted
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
