"""Holds one condition of a watch against one observation, as a question's clause is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import Statement, read_statement
from egomas_ros.answering.english.watching import roles, wordings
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
from egomas_ros.text.words import terms
from egomas_ros.times import DAY, MINUTE
from egomas_ros.watches import Match

_MOST_VARIANTS = 24
# The silence after which a sighting is of another incident: of what a camera saw happen, of a
# posture, of an act in words, and of a thing or a state.
_MOMENT, _POSTURE, _ACT, _STATE = MINUTE, 2 * MINUTE, 10 * MINUTE, 45 * MINUTE
_COMING = {"arrived", APPEARED, RETURNED}

By = Literal["facts", "words", "doubtful words", "meaning"]


@dataclass(frozen=True)
class Candidate:
    """A mention that may raise an alert, or end one."""

    matcher: ConditionMatcher
    mention: Mention
    by: By
    claim: str = ""  # For the judge.
    shows: bool = True
    likeness: float = 0.5  # Of its sentence to the claim, if that was measured.
    is_reworded: bool = False
    is_in_one_sentence: bool = True

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of one record's candidates, the lowest is taken."""
        return self.by != "words", self.mention.loose, not self.shows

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
            *wordings.reworded(self.clause),
        ]
        self._matchers = [SemanticMatcher(context, one) for one in (self.clause, *variants)]
        # A thing is missing where a record denies it, too.
        is_missing = clause.is_state and clause.verb in lexicon.ABSENT
        thing = replace(self.clause, text=clause.subject, subject="", verb="", is_state=False)
        self._thing = SemanticMatcher(context, thing) if is_missing else None
        self._matchers += filter(None, [self._thing])
        # For each wording, the sets of terms of which a record must have one each.
        self._needs: list[list[set[str]]] = []
        for matcher in self._matchers:
            found = wordings.other_terms(matcher.clause) | single_words(context, matcher.clause)
            matcher.synonyms = {k: v for k, v in found.items() if k not in matcher.terms}
            each = ({*matcher.spellings(t), *matcher.opposites(t)} for t in matcher.terms)
            self._needs.append(list(each))
        self._names = self._matchers[0].spellings(roles.head_of(self.clause))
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

    def _shows(self, mention: Mention, matcher: SemanticMatcher) -> bool | None:
        """Tell a mention for it from one against it. None: it is neither."""
        statement, sought = read_statement(mention.sentence), {*matcher.terms, *matcher.synonyms}
        is_theirs = self._is_theirs(mention.observation)
        if self.condition.is_spoken:
            is_said = statement.denied.isdisjoint(statement.positions(sought))
            return (is_said and is_theirs and not sought.isdisjoint(statement.terms)) or None
        negated = self.condition.negated or matcher is self._thing
        if mention.manner in ("denied", "opposed"):
            return negated if is_theirs else None
        if not counts(mention, self.clause) or roles.is_unreal(statement, sought):
            return None
        if roles.is_a_smoker(statement, self.clause):
            return None
        has_gone = mention.is_removal and not roles.is_about_leaving(self.clause)
        has_gone = has_gone or roles.is_over(statement, self.clause)
        if has_gone or roles.is_undone(statement, matcher.terms):
            return None if negated else False
        return not negated

    def _doubts(self, statement: Statement, matcher: SemanticMatcher) -> bool | None:
        """Tell whether its words may stand in other roles. None: they plainly do."""
        clause, is_doubtful = matcher.clause, False
        if self.condition.is_spoken or not matcher.terms:
            return False
        head = roles.head_of(clause) or roles.head_of(self.clause)
        if self.condition.is_of_a_person and not clause.subject:
            is_act = terms(clause.text.split()[0]) == matcher.terms[:1]
            if is_act and roles.has_no_person(statement, matcher.spellings(matcher.terms[0])):
                return None
            is_doubtful = not (is_act or roles.names_a_person(statement.text))
        elif clause.subject and roles.is_only_near(statement, matcher.spellings(head), clause):
            return None
        else:
            sought = {*matcher.terms, *matcher.synonyms}
            is_doubtful = roles.only_describes(statement, matcher.spellings(head), sought)
        return is_doubtful or not matcher.particles <= {*statement.words, "down", "over"}

    def _by_words(self, mention: Mention, matcher: SemanticMatcher) -> Candidate | None:
        """Take a mention, unless it is about something else."""
        statement, clause = read_statement(mention.sentence), matcher.clause
        is_reworded = matcher is not self._matchers[0]
        if (is_reworded and mention.loose) or (shows := self._shows(mention, matcher)) is None:
            return None
        if (is_doubtful := self._doubts(statement, matcher)) is None:
            return None
        if is_doubtful and not shows:
            return None
        told = {*statement.terms, *terms(mention.observation.place)}
        return Candidate(
            self,
            mention,
            "doubtful words" if is_doubtful else "words",
            # The site's own names are in its variants' claims.
            self.clause.claim if matcher is self._thing else clause.claim,
            shows,
            is_reworded=is_reworded,
            is_in_one_sentence=all(told.intersection(matcher.spellings(t)) for t in matcher.terms),
        )

    def in_words(self, seen: Observation, told: set[str]) -> Candidate | None:
        """Find it by the words of a record, whose terms are `told`."""
        if (seen.kind == "speech") != self.condition.is_spoken:
            return None
        found = (
            self._by_words(mention, matcher)
            for matcher, needs in zip(self._matchers, self._needs, strict=True)
            if not any(need.isdisjoint(told) for need in needs)
            for readable in matcher.readable([seen])
            for mention in matcher.match(readable)
        )
        return min(filter(None, found), key=lambda one: one.rank, default=None)

    def in_other_words(self, seen: Observation, sentence: str, likeness: float) -> Candidate | None:
        """Take a sentence that is like it, unless it is plainly about something else."""
        matcher = self._matchers[0]
        is_of_nobody = self.condition.is_of_a_person and not roles.names_a_person(sentence)
        if is_of_nobody or not matcher.fits_place(seen):
            return None
        for readable in matcher.readable([seen]):
            mention = matcher.in_other_words(readable, sentence)
            if not (mention and self._shows(mention, matcher)):
                continue
            statement = read_statement(sentence)
            if not self.clause.subject or not roles.is_only_near(
                statement, self._names, self.clause
            ):
                return Candidate(self, mention, "meaning", self.meaning, likeness=likeness)
        return None

    def _reach(self, found: Candidate) -> int:
        mention, clause, sought = found.mention, self.clause, self.clause.sought
        if found.by == "facts":
            assert sought
            return _MOMENT if mention.at is not None else _POSTURE if sought.posture else _ACT
        if wordings.GOES_ON.search(mention.sentence):
            return DAY
        if wordings.HAPPENS_ANEW.search(mention.sentence):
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
            ((mention.carries or clause.arrives) and found.by != "facts") or is_one_thing,
            wordings.who_is_named(mention.sentence),
        )
