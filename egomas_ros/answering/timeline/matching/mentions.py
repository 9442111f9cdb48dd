"""Finds every mention of a clause: by its words, and then by its meaning."""

from collections.abc import Sequence
from dataclasses import replace

from tantivy import Query

from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import census
from egomas_ros.answering.timeline.matching.facts.crowds import sighted
from egomas_ros.answering.timeline.matching.facts.sightings import Finder
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.synonyms import rephrased, single_words
from egomas_ros.answering.timeline.matching.table import Column, Table
from egomas_ros.memory.index.search import all_of, any_of, term
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.text.words import terms

_FEW = 30  # With more mentions than this, a few paraphrases more would change nothing.
_JUDGED = 8


def _query(matcher: SemanticMatcher) -> Query | None:
    if not matcher.terms:
        return None
    spellings = ([*matcher.spellings(v), *matcher.opposites(v)] for v in matcher.terms)
    query = all_of([any_of([term(value) for value in values]) for values in spellings])
    places = [[term(t) for t in terms(place)] for place in matcher.clause.places]
    return all_of([query, any_of([all_of(p) for p in places if p])]) if any(places) else query


def _counts(mention: Mention, clause: Clause) -> bool:
    if mention.manner != "there" or not clause.agents:
        return mention.manner == "there"
    saw_it = clause.role != "did" and mention.observation.agent in clause.agents
    return saw_it or mention.actor in clause.agents


def _counted(table: Table, clause: Clause) -> Column:
    """Do the same for each row."""
    counts = table.each(lambda mention: mention.manner == "there")
    if clause.agents:
        saw_it = table.is_named(table.column("agent"), clause.agents) & (clause.role != "did")
        counts &= saw_it | table.is_named(table.actors(), clause.agents)
    return counts


def _one_by_one(
    matcher: SemanticMatcher, query: Query | None, scope: Scope, only: str
) -> list[Mention] | None:
    """Read the records that have the words. None: too many would have to be."""
    context, mentions, enough = matcher.context, list[Mention](), 0
    if not only and context.search.count(query, scope) > census.MANY:
        return None
    if query is None:
        candidates = context.memory.observations(scope, newest_first=only == "last")
    else:
        candidates = context.search.matching(query, scope, newest_first=only == "last")
    for number, observation in enumerate(candidates):
        context.inquiry.check()
        if only and number == census.MANY:
            is_settled = any(
                _counts(m, matcher.clause) and m.as_act and not m.loose for m in mentions
            )
            return mentions if is_settled else None
        mentions += (matched := census.mentions_in(matcher, observation))
        enough += any(_counts(m, matcher.clause) and not m.loose for m in matched)
        if only and enough >= context.enough:
            break
    return mentions


def _sifted(
    matcher: SemanticMatcher, mentions: Sequence[Mention], sure: float
) -> dict[int, Mention]:
    """Give those that stand, by position. With less than full `sure`, no loose one does."""
    kept = dict(enumerate(mentions))
    if any(m.as_act and m.manner == "there" for m in mentions):
        kept = {at: m for at, m in kept.items() if m.as_act}
    if sure < 1:
        return {at: replace(m, sure=min(m.sure, sure)) for at, m in kept.items() if not m.loose}
    doubtful = {
        at: m
        for at, m in kept.items()
        if m.loose and m.manner == "there" and len(m.observation.text) <= SHORT
    }
    if len(doubtful) > _JUDGED:
        return kept
    if (upheld := matcher.borne_out(list(doubtful.values()), _JUDGED, 0.6)) is None:
        return kept
    judged = {at: replace(m, sure=0.8) for at, m in doubtful.items()}
    kept = {at: m for at, m in kept.items() if at not in doubtful}
    return kept | {at: m for at, m in judged.items() if m in upheld}


def _by_words(
    matcher: SemanticMatcher, scope: Scope, only: str, sure: float = 1
) -> list[Mention] | Table:
    if (query := _query(matcher)) is None:
        scope = replace(scope, places=matcher.clause.places)
    if (mentions := _one_by_one(matcher, query, scope, only)) is not None:
        return list(_sifted(matcher, mentions, sure).values())
    table = census.Census(matcher).take(query, scope)
    return table.keeping(_sifted(matcher, [form.mention for form in table.forms], sure))


def _parted(found: Sequence[list[Mention] | Table], clause: Clause) -> Found:
    """Put together what the clause and its other wordings found."""
    mentions: list[Mention] = []
    for some in found:
        known = {m.observation.id for m in mentions}
        mentions += (
            [m for m in some if m.observation.id not in known] if isinstance(some, list) else []
        )
    mentions.sort(key=lambda m: (m.observation.start, m.observation.agent, m.observation.id))
    if tables := [some for some in found if isinstance(some, Table)]:
        table = Table.joined(*tables, Table.of(mentions))
        counts = _counted(table, clause)
        return Found.among(table[counts], table[~counts])
    there = [m for m in mentions if _counts(m, clause)]
    return Found(there, [m for m in mentions if not _counts(m, clause)])


def _by_meaning(
    matcher: SemanticMatcher, scope: Scope, known: Sequence[Mention], only: str
) -> list[Mention] | Table:
    counted = [m.observation for m in known if _counts(m, matcher.clause)]
    if any(len(seen.text) > SHORT for seen in counted) or (len(counted) > _FEW and not only):
        return []
    if counted and only == "last":
        scope = replace(scope, since=max(seen.start for seen in counted))
    elif counted and only == "first":
        scope = replace(scope, until=min(seen.start for seen in counted))
    most = 4 if counted and only else _JUDGED
    found = matcher.paraphrases(scope, known, most)
    if any(m.is_terse for m in known):  # That a thing is on is not one more switching on.
        found = [m for m in found if not read_statement(m.sentence).is_of_a_state]
    if found and not known and matcher.learn_from(found[0]):
        named = _by_words(matcher, scope, only, 0.75)
        if isinstance(named, Table):
            matcher.context.matched_by_meaning = True
            return named
        cited = {m.observation.id for m in found}
        found += [m for m in named if m.observation.id not in cited]
    if not only:
        found += matcher.witnesses(scope, [*known, *found])
    elif only == "first" and counted and not found:
        first = min(known, key=lambda m: (not _counts(m, matcher.clause), m.time))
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
    by_words = [_by_words(matcher, scope, only)]
    for variant in rephrased(context, clause):
        other = SemanticMatcher(context, variant, captions=captions)
        other.synonyms = single_words(context, variant)
        by_words.append(_by_words(other, scope, only, 0.9))
    found = _parted(by_words, clause)
    if not (matcher.terms and context.understands):
        return found
    known = sorted([*found.there, *found.others], key=lambda mention: mention.time)
    more = _by_meaning(matcher, scope, known, only)
    return _parted([*by_words, more], clause) if more else found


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
    if (
        clause.sought
        and not clause.is_absence
        and "caption" in kinds
        and (narrowed := clause.narrow(scope))
    ):
        finder = Finder(context, replace(narrowed, places=clause.places or scope.places))
        seen = sighted(finder, clause.sought, only)
    told = find_in_text(context, clause, scope, only=only, kinds=kinds, captions=not seen.there)
    if not seen.there:
        return told
    there = sorted([*seen.there, *told.there], key=lambda mention: mention.time)
    are_many = seen.all_there or told.all_there
    table = Table.joined(seen.table(), told.table()) if are_many else None
    return replace(told, there=there, all_there=table)
