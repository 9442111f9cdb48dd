"""Finds the first or the last few mentions of a plan's target, to lead a search's results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.by_words import counts, query_of
from egomas_ros.answering.timeline.matching.census import mentions_in
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import as_mentions, only_first
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.mentions import find_in_text, find_mentions
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.operations.outcome import hits_of
from egomas_ros.answering.timeline.retrieval.ranking import LARGE
from egomas_ros.memory.fact_search import Key
from egomas_ros.memory.index.search import all_of, any_of, term
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.text.words import terms

_TOLD = ("thing", "item", "act")  # The facts whose names stand in their observation's text.
_MOST_READ = 50


class _QuickFinder(Finder):
    """Looks at only so many observations, and has the index pick those of an agent or a place."""

    def holding(
        self, keys: Iterable[Key], scope: Scope | None = None, *, newest_first: bool = False
    ) -> Iterator[Observation]:
        """Stream those that may have any of some keys."""
        keys = list(keys)
        is_told = keys and all(topic in _TOLD and terms(name) for topic, name in keys)
        if scope is not self.scope:
            return super().holding(keys, scope, newest_first=newest_first)
        if is_told and (scope.agents or scope.places):
            query = any_of([all_of([term(value) for value in terms(name)]) for _, name in keys])
            found = self.context.search.matching(query, scope, newest_first=newest_first)
        else:
            found = super().holding(keys, scope, newest_first=newest_first)
        return islice(found, _MOST_READ)


def _nearest(
    context: QuestionContext, clause: Clause, scope: Scope, count: int, *, newest_first: bool
) -> list[Mention]:
    """Give, by time, the mentions among the few records at one end that have a clause's words."""
    narrowed = clause.narrow(scope) if clause.role == "saw" else scope
    if clause.stranger or clause.is_absence or not narrowed:
        return []
    matcher = SemanticMatcher(context, clause)
    matcher.learn_synonyms()
    if (query := query_of(matcher)) is None:
        return []
    scope = replace(narrowed, kinds=FIRST_HAND)
    records, found = context.search.matching(query, scope, newest_first=newest_first), []
    for read, seen in enumerate(islice(records, count + _MOST_READ), 1):
        found += [mention for mention in mentions_in(matcher, seen) if counts(mention, clause)][:1]
        if len(found) == count or (found and read >= count * 3 // 2):
            break
    return sorted([m for m in found if m.as_act] or found, key=lambda mention: mention.time)


def end_hits(context: QuestionContext, plan: Plan, count: int) -> list[Hit]:
    """Give those that an answer would cite. In a large memory, only so many are read for it."""
    clause, scope, is_last = plan.target, plan.scope, plan.operation != "first"
    only = "last" if is_last else "first"
    if context.memory.count_observations() <= LARGE:
        found = find_mentions(context, clause, scope, only=only).there
        return hits_of(reversed(found) if is_last else found)[:count]
    found = _nearest(context, clause, scope, count, newest_first=is_last)
    found = found or list(find_in_text(context, clause, scope, only=only).there)
    if len(found) >= count and is_last:  # Facts need be read no further than these reach.
        scope = replace(scope, since=found[-count].time)
    elif len(found) >= count:
        scope = replace(scope, until=found[count - 1].time)
    if clause.sought and not clause.is_absence and (narrowed := clause.narrow(scope)):
        finder = _QuickFinder(context, replace(narrowed, places=clause.places or scope.places))
        found += as_mentions(only_first(finder.find(clause.sought, newest_first=is_last), count))
    return hits_of(sorted(found, key=lambda mention: mention.time, reverse=is_last))[:count]
