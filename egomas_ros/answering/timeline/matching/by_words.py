"""Finds the mentions of a clause by its words, reading no more records than the question needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tantivy import Query

from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds, census
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.table import Column, Table
from egomas_ros.memory.index.search import all_of, any_of, term
from egomas_ros.records import Observation, Scope
from egomas_ros.text.words import terms

ENOUGH = 50  # Mentions, when only one end of the list is wanted.
JUDGED = 8
_PATIENCE = 16  # Records of one agent or place, after which the rest are gone through by wording.
_MOST_PARTS = 500  # Places, each of which takes a search.


def query_of(matcher: SemanticMatcher) -> Query | None:
    """Match the records that have every term, or a word for it. None: it has no terms."""
    if not matcher.terms:
        return None
    spellings = ([*matcher.spellings(v), *matcher.opposites(v)] for v in matcher.terms)
    query = all_of([any_of([term(value) for value in values]) for values in spellings])
    places = [[term(t) for t in terms(place)] for place in matcher.clause.places]
    return all_of([query, any_of([all_of(p) for p in places if p])]) if any(places) else query


def counts(mention: Mention, clause: Clause) -> bool:
    """Tell whether a mention shows that it was so, of the agents that are meant."""
    if mention.manner != "there" or not clause.agents:
        return mention.manner == "there"
    saw_it = clause.role != "did" and mention.observation.agent in clause.agents
    return saw_it or mention.actor in clause.agents


def _shows(mention: Mention, matcher: SemanticMatcher) -> bool:
    return counts(mention, matcher.clause) and mention.as_act and not mention.loose


def _counted(table: Table, clause: Clause) -> Column:
    """Do the same for each row."""
    shown = table.each(lambda mention: mention.manner == "there")
    if clause.agents:
        saw_it = table.is_named(table.column("agent"), clause.agents) & (clause.role != "did")
        shown &= saw_it | table.is_named(table.actors(), clause.agents)
    return shown


def _candidates(
    context: QuestionContext, query: Query | None, scope: Scope, only: str
) -> Iterator[Observation]:
    if query is None and not scope.places:
        return context.memory.observations(scope, newest_first=only not in ("", "first"))
    return context.search.matching(query, scope, newest_first=only not in ("", "first"))


def _from_one_end(
    matcher: SemanticMatcher, query: Query | None, scope: Scope, only: str, enough: int, most: int
) -> list[Mention] | None:
    """Read until enough records show it, or the `most` that may be read. None: none of them did."""
    mentions, showing = list[Mention](), 0
    for number, seen in enumerate(_candidates(matcher.context, query, scope, only)):
        matcher.context.inquiry.check()
        if number == most:
            return mentions if showing and only else None
        mentions += (matched := census.mentions_in(matcher, seen))
        showing += any(_shows(mention, matcher) for mention in matched)
        if showing >= enough:
            break
    return mentions


def _of_each(
    matcher: SemanticMatcher, query: Query | None, scope: Scope, only: str
) -> list[Mention] | Table:
    """Read the latest records, and for each agent or place as far back as one that shows it."""
    context, key = matcher.context, f"{only}s"
    names, count = getattr(scope, key) or getattr(context.names, key), context.search.count

    def own(*some: str) -> Scope:
        return replace(scope, **{key: some})  # type: ignore[arg-type]

    lacks_some = only == "place" and (not names or count(query, own(*names)) < count(query, scope))
    if lacks_some or len(names) > _MOST_PARTS:
        return census.Census(matcher).take(query, scope)
    latest = _from_one_end(matcher, query, scope, only, ENOUGH, 2 * ENOUGH) or []
    shown = {getattr(m.observation, only) for m in latest if _shows(m, matcher)}
    found, unsettled = {(m.observation.id, m.sentence): m for m in latest}, []
    for name in (name for name in names if name not in shown):
        if (some := _from_one_end(matcher, query, own(name), only, 1, _PATIENCE)) is None:
            unsettled.append(name)
        found |= {(m.observation.id, m.sentence): m for m in some or ()}
    if not unsettled:
        return list(found.values())
    settled = (m for m in found.values() if getattr(m.observation, only) not in unsettled)
    return Table.joined(Table.of(settled), census.Census(matcher).take(query, own(*unsettled)))


def _unsifted(
    matcher: SemanticMatcher, query: Query | None, scope: Scope, only: str, *, is_strict: bool
) -> list[Mention] | Table:
    most, mentions = bounds.MANY, None
    are_few = matcher.context.search.count(query, scope) <= most
    if only in ("first", "last"):
        mentions = _from_one_end(
            matcher, query, scope, only, ENOUGH, most if are_few else most // 4
        )
    elif are_few:
        mentions = _from_one_end(matcher, query, scope, "", most, most)
    elif only and not (is_strict and matcher.particles):
        return _of_each(matcher, query, scope, only)
    if mentions is None:
        return census.Census(matcher, is_strict=is_strict).take(query, scope)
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
    if len(doubtful) > JUDGED:
        return kept
    if (upheld := matcher.borne_out(list(doubtful.values()), JUDGED, 0.6)) is None:
        return kept
    judged = {at: replace(m, sure=0.8) for at, m in doubtful.items()}
    kept = {at: m for at, m in kept.items() if at not in doubtful}
    return kept | {at: m for at, m in judged.items() if m in upheld}


def by_words(
    matcher: SemanticMatcher, scope: Scope, only: str, sure: float = 1
) -> list[Mention] | Table:
    """Give the mentions, or of very many a table. Less than full `sure` is for another wording."""
    if (query := query_of(matcher)) is None:
        scope = replace(scope, places=matcher.clause.places)
    if isinstance(found := _unsifted(matcher, query, scope, only, is_strict=sure < 1), list):
        return list(_sifted(matcher, found, sure).values())
    return found.keeping(_sifted(matcher, [form.mention for form in found.forms], sure))


def put_together(found: Sequence[list[Mention] | Table], clause: Clause) -> Found:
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
        shown = _counted(table, clause)
        return Found.among(table[shown], table[~shown])
    there = [m for m in mentions if counts(m, clause)]
    return Found(there, [m for m in mentions if not counts(m, clause)])
