"""Finds every mention of a clause: by its words, and then by its meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tantivy import Query

from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.by_words import (
    ENOUGH,
    JUDGED,
    by_words,
    counts,
    put_together,
    query_of,
)
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.picking import sighted
from egomas_ros.answering.timeline.matching.facts.sightings import as_mentions, only_first
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.synonyms import renamed, rephrased, single_words
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.memory.index.search import any_of
from egomas_ros.records import FIRST_HAND, Scope

_FEW = 30  # With more mentions than this, a few paraphrases more would change nothing.


def _by_meaning(
    matcher: SemanticMatcher, scope: Scope, known: Sequence[Mention], only: str
) -> list[Mention] | Table:
    only = only if only in ("first", "last") else ""
    counted = [m.observation for m in known if counts(m, matcher.clause)]
    if any(len(seen.text) > SHORT for seen in counted) or (len(counted) > _FEW and not only):
        return []
    if counted and only == "last":
        scope = replace(scope, since=max(seen.start for seen in counted))
    elif counted and only == "first":
        scope = replace(scope, until=min(seen.start for seen in counted))
    most = 4 if counted and only else JUDGED
    found = matcher.paraphrases(scope, known, most)
    if any(m.is_terse for m in known):  # That a thing is on is not one more switching on.
        found = [m for m in found if not read_statement(m.sentence).is_of_a_state]
    if found and not known and matcher.learn_from(found[0]):
        named = by_words(matcher, scope, only, 0.75)
        if isinstance(named, Table):
            matcher.context.matched_by_meaning = True
            return named
        cited = {m.observation.id for m in found}
        found += [m for m in named if m.observation.id not in cited]
    if not only:
        found += matcher.witnesses(scope, [*known, *found])
    elif only == "first" and counted and not found:
        first = min(known, key=lambda m: (not counts(m, matcher.clause), m.time))
        found = matcher.witnesses(scope, [first])
    if found:
        matcher.context.rounds += 1
        matcher.context.matched_by_meaning = True
        matcher.context.note(f"{len(found)} record(s) matched by meaning rather than by words.")
    return found


def _as_absence(found: Found) -> Found:
    """Turn a thing's mentions round. Their words have settled it, so no judge is needed."""
    there, denied = found.table(), found.table_of("denied")
    leaves = there.each(lambda mention: mention.is_removal)
    gone = Table.joined(denied, there[leaves])
    return Found.among(
        gone.changed(lambda m: replace(m, manner="there", sure=min(m.sure, 0.8))),
        there[~leaves].changed(lambda m: replace(m, manner="opposed")),
        in_full=not (found.all_there or found.all_others),
    )


def find_in_text(
    context: QuestionContext,
    clause: Clause,
    scope: Scope,
    *,
    only: str = "",
    kinds: tuple[str, ...] = FIRST_HAND,
    captions: bool = True,
) -> Found:
    """Go through all matching observations. With `only` first or last, stop soon after that.

    With `only` agent or place, the latest of each is enough, where there are very many.
    Without `captions`, observations that have facts are passed over.
    """
    if clause.stranger:
        context.note(f"No agent is called “{clause.stranger}”.")
        return Found()
    if clause.is_absence:
        thing = replace(clause, is_absence=False, is_state=False, question=clause.text)
        return _as_absence(find_in_text(context, thing, scope, kinds=kinds, captions=captions))
    scope = replace(scope, kinds=kinds)
    matcher = SemanticMatcher(context, clause, captions=captions)
    if clause.role == "saw" or not matcher.terms:
        if not (narrowed := clause.narrow(scope)):
            return Found()
        scope = narrowed
    matcher.learn_synonyms()
    worded = [by_words(matcher, scope, only)]
    certain = renamed(context, clause)
    for variant in rephrased(context, clause):
        other = SemanticMatcher(context, variant, captions=captions)
        other.synonyms = single_words(context, variant)
        worded.append(by_words(other, scope, only, 1 if variant in certain else 0.9))
    found = put_together(worded, clause)
    if matcher.terms and context.understands:
        known = sorted([*found.there, *found.others], key=lambda mention: mention.time)
        if more := _by_meaning(matcher, scope, known, only):
            found = put_together([*worded, more], clause)
    return replace(found, is_partial=bool(only) and found.records() >= ENOUGH)


def _finder(context: QuestionContext, clause: Clause, scope: Scope) -> Finder | None:
    """Give what finds a clause in the facts, if they could show it."""
    if not clause.sought or clause.is_absence or not (narrowed := clause.narrow(scope)):
        return None
    return Finder(context, replace(narrowed, places=clause.places or scope.places))


def find_mentions(
    context: QuestionContext,
    clause: Clause,
    scope: Scope,
    *,
    only: str = "",
    kinds: tuple[str, ...] = FIRST_HAND,
) -> Found:
    """Find a clause in the facts and in the text. Where facts show it, captions add nothing."""
    seen = Found()
    if clause.sought and "caption" in kinds and (finder := _finder(context, clause, scope)):
        seen = sighted(finder, clause.sought, only)
    if seen.there and not (clause.text or clause.is_visit):  # Any record would match no words.
        return seen
    told = find_in_text(context, clause, scope, only=only, kinds=kinds, captions=not seen.there)
    if not seen.there:
        return told
    if seen.all_there or told.all_there:
        every = Table.joined(seen.table(), told.table())
        there, table = Found.among(every, every[:0]).there, every
    else:
        there, table = sorted([*seen.there, *told.there], key=lambda mention: mention.time), None
    return replace(
        told, there=there, all_there=table, is_partial=seen.is_partial or told.is_partial
    )


def candidates(context: QuestionContext, clause: Clause) -> Query | None:
    """Match every record that may mention a clause in one of its wordings."""
    matchers = [SemanticMatcher(context, one) for one in (clause, *rephrased(context, clause))]
    matchers[0].learn_synonyms()
    for other in matchers[1:]:
        other.synonyms = single_words(context, other.clause)
    queries = [query for query in map(query_of, matchers) if query is not None]
    return any_of(queries) if queries else None


def are_many(context: QuestionContext, clause: Clause, scope: Scope) -> bool:
    """Tell at a glance whether too many records may mention a clause to read them all."""
    if clause.sought and Finder(context, scope).are_many(clause.sought):
        return True
    return context.search.count(query_of(SemanticMatcher(context, clause)), scope) > bounds.MANY


def near_one_end(
    context: QuestionContext, clause: Clause, scope: Scope, end: str
) -> Iterable[Scope]:
    """Give ever more of a scope from a clause's `first` or `last` mention, if it has very many."""
    if not are_many(context, clause, scope):
        return [scope]
    finder, sought = _finder(context, clause, scope), clause.sought
    # Any mention near that end will do, since each part reaches the end of the scope itself.
    seen = finder.find(sought, newest_first=end == "last") if finder and sought else ()
    there = as_mentions(only_first(iter(seen), 1))
    if not (there := there or list(find_mentions(context, clause, scope, only=end).there)):
        return [scope]
    first, last = context.memory.span()
    span = (first, there[-1].time) if end == "last" else (there[0].time, last)
    return bounds.widening(scope, span, from_last=end == "last")
