"""Decides whether an observation mentions what a clause asks for, by its words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.clauses import find_names
from egomas_ros.answering.english.sentences import Statement, read_statement
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Clause
from egomas_ros.records import Mark, Observation
from egomas_ros.text import words
from egomas_ros.text.words import COLOURS, NEGATIONS, STOPWORDS
from egomas_ros.times import Calendar

SHORT = 300  # A text up to this length describes one thing, so its sentences are read together.

Manner = Literal["there", "denied", "reported", "talk"]


@dataclass(frozen=True)
class Mention:
    """A sentence about a clause's thing. `reported` is speech that states it as a fact."""

    observation: Observation
    sentence: str
    manner: Manner = "there"
    actor: str = ""
    sure: float = 1.0
    as_act: bool = True  # False where the clause names an act, and its word stands there as a noun.
    loose: bool = False  # Its words are all there, but too far apart to be sure of.
    marks: tuple[Mark, ...] = ()
    at: int | None = None  # Its moment, where facts give one within or before the observation.

    @property
    def time(self) -> int:
        """When it was so."""
        return self.observation.start if self.at is None else self.at

    @property
    def hit(self) -> Hit:
        """The mention as evidence."""
        return Hit(self.observation, self.sure, self.sentence, self.marks)

    def quoted(self, length: int = 160) -> str:
        """Quote its sentence."""
        return f"“{shorten(self.sentence or self.observation.text, length).rstrip('.')}”"

    def setting(self, calendar: Calendar) -> str:
        """Say when and where: "2026-03-10 14:05 (kitchen)"."""
        seen = self.observation
        when = calendar.minute(seen.start) if self.at is None else calendar.second(self.at)
        return when + (f" ({seen.place})" if seen.place else "")

    def source(self, calendar: Calendar) -> str:
        """Say whose record it is: "Ada recorded “…” at 2026-03-10 14:05 (kitchen)"."""
        seen = self.observation
        verb = f"heard {seen.speaker or 'someone'} say" if seen.kind == "speech" else "recorded"
        return f"{seen.agent} {verb} {self.quoted()} at {self.setting(calendar)}"


class ClauseMatcher:
    """A clause, made ready to be held against many observations."""

    def __init__(self, clause: Clause, agents: Mapping[str, str]) -> None:
        """`agents` maps each agent's name in lower case to the name."""
        self.clause, self._agents = clause, agents
        # The records' term, and the clause's term that it means.
        self.synonyms: Mapping[str, str] = {}
        text = clause.text
        for _, start, end in reversed(find_names(text, clause.places)):
            text = text[:start] + text[end:]
        asked = read_statement(text)
        kept = [at for at, word in enumerate(asked.words) if word not in STOPWORDS | NEGATIONS]
        kept = [at for at in kept if asked.terms[at] not in lexicon.LIGHT_VERBS]
        self._particles = lexicon.PARTICLES.intersection(asked.words)
        self.words = list(dict.fromkeys(asked.words[at] for at in kept))
        self.terms = list(dict.fromkeys(asked.terms[at] for at in kept))
        self._denied = {asked.terms[at] for at in kept if at in asked.denied}
        self._acts = {
            asked.terms[at]
            for at in kept
            if lexicon.is_verb(asked.words[at]) and not asked.is_nominal(at)
        }
        self._opposites = {other: t for t in self.terms for other in lexicon.OPPOSITES.get(t, ())}
        self._names = [words.stem(name.lower()) for name in re.findall(r"\b[A-Z][a-z]+", text)]
        self._absence = not lexicon.ABSENT.isdisjoint(asked.words)
        self._colours = {
            asked.terms[at]: asked.colours_of(at) for at in kept if asked.words[at] not in COLOURS
        }
        # Only the thing's first words: in "the red box fell", it is not the fall that is red.
        self._coloured = [term for term, colours in self._colours.items() if colours][:2]
        self.numbers = {term for term in self.terms if any(c.isdigit() for c in term)}

    def spellings(self, value: str) -> list[str]:
        """Give one of the clause's terms, and its synonyms."""
        return [value, *(other for other, same in self.synonyms.items() if same == value)]

    def _terms(self, text: str) -> set[str]:
        return {self.synonyms.get(value, value) for value in words.terms(text)}

    def has_colours(self, statement: Statement) -> bool:
        """Tell whether a sentence names every colour of the clause."""
        return {words.stem(w) for w in self.words if w in COLOURS} <= set(statement.terms)

    def fits_place(self, observation: Observation) -> bool:
        """Tell whether it was made in one of the clause's places, or names one."""
        places, text = self.clause.places, observation.text
        return not places or observation.place in places or bool(find_names(text, places))

    def is_opposed(self, statement: Statement) -> bool:
        """Tell whether a sentence has the opposite of a word in its place: shut for open."""
        found = statement.positions(self._opposites)
        return any(
            at not in statement.denied
            and self._opposites[statement.terms[at]] not in statement.terms
            for at in found
        )

    def swaps_names(self, statement: Statement) -> bool:
        """Tell whether a sentence has two people the other way round."""
        told = [statement.terms[at] for at in statement.positions(self._names)]
        return len(set(told)) > 1 and told[0] != self._names[0] and "by" not in statement.words

    def clashes(self, statement: Statement) -> bool:
        """Tell whether a sentence is about another one: the blue box, and not the red."""
        found = statement.positions(self._coloured)
        return bool(found) and not any(
            self._colours[statement.terms[at]] <= statement.colours_of(at) for at in found
        )

    def mention(self, observation: Observation, statement: Statement, found: list[int]) -> Mention:
        """Say how a sentence speaks of what stands at some positions in it."""
        first = found[0] if found else len(statement.words) - 1
        absent = self._absence and bool(statement.positions(lexicon.ABSENT_TERMS))
        polarity: dict[str, bool] = {}
        for at in found:
            term = statement.terms[at]
            agrees = (at in statement.denied) == (term in self._denied)
            agrees = agrees or (absent and term not in lexicon.ABSENT_TERMS)
            polarity[term] = polarity.get(term, False) or agrees
        if absent and "nothing" in statement.words:
            polarity[""] = False
        manner: Manner = "there" if all(polarity.values()) else "denied"
        if observation.kind == "speech":
            manner = "reported" if manner == "there" and statement.is_report() else "talk"
        elif statement.is_talk(first):
            manner = "talk"
        # A long account lists the scenery after each act: "I sit down near a mirror".
        reach = 3 if len(observation.text) > SHORT else len(statement.words)
        actor = statement.actor(first, observation.agent, self._agents, reach)
        if observation.kind == "note" and lexicon.is_past(statement.words[0]):
            actor = actor or observation.agent  # "Delivered the parcel."
        as_act = not any(
            statement.terms[at] in self._acts and statement.is_nominal(at) for at in found
        )
        return Mention(observation, statement.text, manner, actor, as_act=as_act)

    def match(self, observation: Observation) -> list[Mention]:
        """Find the sentences that hold every term."""
        if not self.fits_place(observation):
            return []
        if not self.terms:
            return [Mention(observation, "", actor=observation.agent)]
        wanted = set(self.terms)
        context = self._terms(f"{observation.place} {observation.speaker}")
        context |= self._terms(observation.text) if len(observation.text) <= SHORT else set()
        if wanted <= self._terms(observation.speaker):
            return [Mention(observation, observation.text, "talk")]
        mentions = []
        for sentence in words.sentences(observation.text):
            own = wanted & self._terms(sentence)
            if not own or not wanted <= own | context:
                continue
            statement = read_statement(sentence)
            found = statement.positions([*wanted, *self.synonyms])
            alone = len(wanted) == 1 and len(observation.text) <= SHORT and not self.clause.places
            other = alone and all(map(statement.is_modifier, found))
            if not (other or self.clashes(statement) or self.swaps_names(statement)):
                loose = own != wanted or self._spread(statement) > len(wanted) + 2
                loose = loose or not self._particles <= set(statement.words)
                mentions.append(replace(self.mention(observation, statement, found), loose=loose))
        return [m for m in mentions if not m.loose] or mentions[:1]

    def _spread(self, statement: Statement) -> int:
        """Count the meaningful words in the shortest stretch that holds every term."""
        terms = [
            self.synonyms.get(t, t)
            for t, word in zip(statement.terms, statement.words, strict=True)
            if word not in STOPWORDS
        ]
        latest: dict[str, int] = {}
        shortest = len(terms)
        for at, term in enumerate(terms):
            if term in self.terms:
                latest[term] = at
                if len(latest) == len(self.terms):
                    shortest = min(shortest, at - min(latest.values()) + 1)
        return shortest
