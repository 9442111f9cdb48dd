"""Holds one condition of a watch against one observation, as a question's clause is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from egomas_ros.answering.english.watching import records
from egomas_ros.answering.scene import APPEARED, RETURNED, Sought
from egomas_ros.answering.standing.context import WatchContext
from egomas_ros.answering.standing.planning import Condition
from egomas_ros.answering.timeline.matching.by_words import counts
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import as_mentions
from egomas_ros.answering.timeline.matching.incidents import AT_ONCE as AT_ONCE
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.synonyms import rephrased, single_words
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY, MINUTE
from egomas_ros.watches import Match

_MOST_VARIANTS = 24
# The silence after which a sighting is of another incident: of what a camera saw happen, of a
# posture, of an act in words, and of a thing or a state.
_MOMENT, _POSTURE, _ACT, _STATE = MINUTE, 2 * MINUTE, 10 * MINUTE, 45 * MINUTE
_COMING = {"arrived", APPEARED, RETURNED}


@dataclass(frozen=True)
class Candidate:
    """A mention that may raise an alert, or end one."""

    matcher: ConditionMatcher
    mention: Mention
    by: Literal["facts", "words", "meaning"]
    shows: bool = True
    likeness: float = 1.0

    @property
    def seen(self) -> Observation:
        """Its record."""
        return self.mention.observation


def _sought(context: WatchContext, condition: Condition) -> Sought | None:
    """Put it in the names that the facts have by now."""
    if condition.is_spoken or condition.negated:
        return None
    others = (text for text, _ in context.memory.words.each_way(condition.question))
    for question in (condition.question, *others):
        if (scene := context.names.scene(question)) and not scene.sought.nth:
            sought = scene.sought
            # A camera that moves sees nothing arrive, and a stay is one incident anyway.
            sought = replace(sought, verbs=()) if _COMING.intersection(sought.verbs) else sought
            if sought.names or sought.written or not sought.called:
                return sought
    return None


class ConditionMatcher:
    """Serves one thread, for as long as the memory's names stay the same."""

    def __init__(self, context: WatchContext, team: Team, watch: str, condition: Condition) -> None:
        self.watch, self.condition = watch, condition
        spellings, clause = context.memory.spellings(), condition.clause
        outer = [area for area in team.areas if area.name in clause.places]
        inner = [area.name for area in team.areas if outer and area.lies_inside(outer)]
        places = dict.fromkeys([*clause.places, *map(spellings.place, [*clause.places, *inner])])
        self.clause = replace(
            clause,
            places=tuple(places),
            agents=spellings.all_shown(clause.agents),
            sought=_sought(context, condition),
        )
        self._finder = Finder(context, Scope())
        variants = [
            *rephrased(context, self.clause, _MOST_VARIANTS),
            *records.wordings(self.clause),
        ]
        self._matchers = [SemanticMatcher(context, one) for one in (self.clause, *variants)]
        # For each wording, the sets of terms of which a record must have one each.
        self._needs: list[list[set[str]]] = []
        for matcher in self._matchers:
            found = records.other_terms(matcher.terms) | single_words(context, matcher.clause)
            matcher.synonyms = {k: v for k, v in found.items() if k not in matcher.terms}
            each = ({*matcher.spellings(t), *matcher.opposites(t)} for t in matcher.terms)
            self._needs.append(list(each))
        is_read = not condition.needs_facts
        # A record with none of these cannot match by its words. Every record has "".
        self.cues = {term for need in self._needs for term in (need or [{""}])[0] if is_read}
        by_meaning = is_read and self._matchers[0].terms and not condition.is_spoken
        self.meaning = clause.claim if by_meaning and not condition.negated else ""

    def premise(self, mention: Mention) -> str:
        """Give a record as a model is to read it."""
        return self._matchers[0].premise(mention)

    def _is_theirs(self, seen: Observation) -> bool:
        return not self.clause.agents or seen.agent in self.clause.agents

    def in_facts(self, seen: Observation) -> Candidate | None:
        """Find it among what a camera made out."""
        sought, places = self.clause.sought, self.clause.places
        if not (sought and self._is_theirs(seen) and (not places or seen.place in places)):
            return None
        found = as_mentions(self._finder.within(seen, sought))
        return Candidate(self, found[0], "facts") if found else None

    def _shows(self, mention: Mention) -> bool | None:
        """Tell a mention for it from one against it. None: it is neither."""
        condition = self.condition
        if condition.is_spoken:
            is_said = mention.manner in ("talk", "reported") and records.is_said(
                mention, self.clause
            )
            return (is_said and self._is_theirs(mention.observation)) or None
        if mention.manner in ("denied", "opposed"):
            return condition.negated if self._is_theirs(mention.observation) else None
        if not counts(mention, self.clause):
            return None
        if records.tells_of_its_end(mention, self.clause):
            return None if condition.negated else False
        return not condition.negated

    def in_words(self, seen: Observation, told: set[str]) -> Candidate | None:
        """Find it by the words of a record, whose terms are `told`."""
        if (seen.kind == "speech") != self.condition.is_spoken:
            return None
        found = []
        for matcher, needs in zip(self._matchers, self._needs, strict=True):
            if any(need.isdisjoint(told) for need in needs):
                continue
            for mention in (m for one in matcher.readable([seen]) for m in matcher.match(one)):
                is_close = matcher is self._matchers[0] or not mention.loose
                if is_close and (shows := self._shows(mention)) is not None:
                    found.append(Candidate(self, mention, "words", shows))
        return min(found, key=lambda one: (one.mention.loose, not one.shows), default=None)

    def in_other_words(self, seen: Observation, sentence: str, likeness: float) -> Candidate | None:
        """Take a sentence that is like it, unless it is plainly about something else."""
        matcher = self._matchers[0]
        if not matcher.fits_place(seen):
            return None
        for readable in matcher.readable([seen]):
            mention = matcher.in_other_words(readable, sentence)
            if mention and self._shows(mention):
                return Candidate(self, mention, "meaning", likeness=likeness)
        return None

    def _reach(self, found: Candidate) -> int:
        mention, clause, sought = found.mention, self.clause, self.clause.sought
        if found.by == "facts":
            assert sought
            return _MOMENT if mention.at is not None else _POSTURE if sought.posture else _ACT
        if records.GOES_ON.search(mention.sentence):
            return DAY
        if records.HAPPENS_ANEW.search(mention.sentence):
            return AT_ONCE
        is_act = (clause.verb and not clause.is_state) or clause.arrives
        return _ACT if is_act or self.condition.is_of_a_person else _STATE

    def as_match(self, found: Candidate) -> Match:
        """Give what is kept of a candidate."""
        mention, seen, clause = found.mention, found.seen, self.clause
        # Witnesses go on telling of a thing while it is cleared away.
        start = mention.time + (AT_ONCE if not found.shows and mention.manner == "there" else 0)
        is_one_thing = clause.subject.lower().startswith("the ") and bool(clause.verb)
        return Match(
            self.watch,
            seen.id,
            seen.agent,
            seen.place,
            start,
            start if mention.at is not None else max(seen.end, start),
            mention.sentence or seen.text,
            round(mention.sure, 2),
            mention.marks,
            found.shows,
            self._reach(found),
            (mention.carries and found.by != "facts") or is_one_thing,
            records.who_is_named(mention.sentence),
        )
