"""Holds a batch of observations against many watches at once."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from egomas_ros.answering.standing.conditions import AT_ONCE as AT_ONCE
from egomas_ros.answering.standing.conditions import Candidate, ConditionMatcher
from egomas_ros.answering.standing.context import WatchContext
from egomas_ros.answering.standing.deciding import LEAST_ALIKE, Decider
from egomas_ros.answering.standing.planning import WatchPlan, read_plan
from egomas_ros.answering.timeline.context import Toolkit
from egomas_ros.answering.timeline.matching.captions import has_facts
from egomas_ros.memory.alerts.reading import KeptWatch
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.settings.privacy import PrivacySettings
from egomas_ros.settings.team import Team
from egomas_ros.text.telling import prose
from egomas_ros.text.words import sentences, terms
from egomas_ros.watches import Match

_RETRY = 60.0  # Seconds after which a model that failed is tried again.


class _Limits:
    """The places, robots and hours of one watch, under the names that they have now."""

    def __init__(self, context: WatchContext, team: Team, plan: WatchPlan) -> None:
        spellings, self._zone = context.memory.spellings(), context.calendar.zone
        # A record has only the smallest area as its place.
        outer = [area for area in team.areas if area.name in plan.places]
        inner = [area.name for area in team.areas if outer and area.lies_inside(outer)]
        self._places = {spellings.place(place).casefold() for place in (*plan.places, *inner)}
        self._agents = Scope(agents=spellings.all_shown(plan.agents))
        self._hours = [PrivacySettings(hours=list(group)) for group in plan.hours]

    def hold(self, seen: Observation) -> bool:
        return (
            (not self._places or seen.place.casefold() in self._places)
            and self._agents.has_agent(seen.agent)
            and all(hours.covers_span(seen.start, seen.end, self._zone) for hours in self._hours)
        )


class Sieve:
    """Serves one thread. Most records cost it one look at their words, however many watches."""

    def __init__(self, toolkit: Toolkit, team: Team) -> None:
        self._toolkit, self._team, self._decider = toolkit, team, Decider()
        self._context, self._renew_at = WatchContext(toolkit), 0.0
        self._made_for: object = None
        self._matchers: list[ConditionMatcher] = []
        self._limits: dict[str, _Limits] = {}
        self._by_term: dict[str, set[int]] = {}

    @property
    def problems(self) -> list[str]:
        """Which models it has had to do without."""
        return [note for note in self._context.notes if note.startswith("Done without")]

    @property
    def reads_meaning(self) -> bool:
        """Whether it has the models to find what is told in other words."""
        return self._context.understands

    def follow(self, watches: Sequence[KeptWatch]) -> None:
        """Take up these watches, and the names that the memory has by now."""
        context = WatchContext(self._toolkit)
        now = (list(watches), context.names.agents, context.names.places, context.vocabulary)
        if now == self._made_for and not (self.problems and time.monotonic() > self._renew_at):
            return
        self._context, self._made_for, self._renew_at = context, now, time.monotonic() + _RETRY
        plans = {kept.watch.id: read_plan(kept.plan) for kept in watches}
        self._limits = {key: _Limits(context, self._team, plan) for key, plan in plans.items()}
        self._matchers = [
            ConditionMatcher(context, self._team, key, condition)
            for key, plan in plans.items()
            for condition in plan.conditions
        ]
        self._by_term = defaultdict(set)
        for at, matcher in enumerate(self._matchers):
            for term in matcher.cues:
                self._by_term[term].add(at)

    def warm_up(self) -> None:
        """Load the small models, so that the first alert does not wait for them."""
        self._context.vectors(["ready"])
        self._context.judge([("It is ready.", "It is ready.")])

    def _by_words(self, seen: Observation) -> Iterator[Candidate]:
        with_facts = has_facts(seen)
        told = {"", *terms(f"{prose(seen) if with_facts else seen.text} {seen.place}")}
        cued = {at for term in told & self._by_term.keys() for at in self._by_term[term]}
        for at in range(len(self._matchers)) if with_facts else sorted(cued):
            matcher = self._matchers[at]
            found = matcher.in_facts(seen) if with_facts else None
            found = found or (matcher.in_words(seen, told) if at in cued else None)
            if found and self._limits[matcher.watch].hold(seen):
                yield found

    def _by_meaning(self, batch: Sequence[Observation]) -> Iterator[Candidate]:
        context = self._context
        matchers = [matcher for matcher in self._matchers if matcher.meaning]
        told = [
            (seen, sentence)
            for seen in batch
            if seen.kind != "speech"
            for sentence in sentences(prose(seen) if has_facts(seen) else seen.text)
        ]
        if not told or not matchers:
            return
        texts = [*(matcher.meaning for matcher in matchers), *(sentence for _, sentence in told)]
        if (vectors := context.vectors(texts)) is None:
            return
        likeness = vectors[len(matchers) :] @ vectors[: len(matchers)].T
        for row, column in zip(*(likeness >= LEAST_ALIKE).nonzero(), strict=True):
            (seen, sentence), matcher = told[row], matchers[column]
            if self._limits[matcher.watch].hold(seen):
                found = matcher.in_other_words(seen, sentence, float(likeness[row, column]))
                yield from filter(None, [found])

    def sift(self, batch: Sequence[Observation], *, by_meaning: bool = True) -> list[Match]:
        """Give each watch's matches, one for a record at most. Words alone are far quicker."""
        batch = [seen for seen in batch if seen.kind in FIRST_HAND]
        found = {(one.matcher, one.seen.id): one for seen in batch for one in self._by_words(seen)}
        others = self._by_meaning(batch) if by_meaning and self.reads_meaning else ()
        self._decider.count(len(batch) if by_meaning else 0)
        for one in sorted(others, key=lambda one: -one.likeness):
            found.setdefault((one.matcher, one.seen.id), one)
        matches: dict[tuple[str, str], Match] = {}
        for one in self._decider.upheld(self._context, list(found.values()), slowly=by_meaning):
            key = one.matcher.watch, one.seen.id
            if (match := one.matcher.as_match(one)) and not (key in matches and matches[key].shows):
                matches[key] = match
        return list(matches.values())
