"""Finds every mention of a clause: by its words, and then by its meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.facts.sightings import Finder, as_mentions
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.semantic import SemanticMatcher
from egomas_ros.answering.timeline.matching.synonyms import rephrased, single_words
from egomas_ros.memory.index.search import all_of, any_of, term
from egomas_ros.records import FIRST_HAND, Observation, Scope
from egomas_ros.text.words import terms

_ENOUGH = 50  # Mentions, when only one end of the list is wanted.
_FEW = 30  # With more mentions than this, a few paraphrases more would change nothing.
_JUDGED = 8


@dataclass(frozen=True)
class Found:
    """A clause's mentions in time order. Only `there` ones show that it was so."""

    there: Sequence[Mention] = ()
    others: Sequence[Mention] = ()  # Denied, opposed, talked about, or done by somebody else.

    def of(self, *manners: str) -> list[Mention]:
        """Give the other mentions of some manners."""
        return [mention for mention in self.others if mention.manner in manners]


def _candidates(matcher: SemanticMatcher, scope: Scope, only: str) -> Iterator[Observation]:
    if matcher.terms:
        spellings = ([*matcher.spellings(v), *matcher.opposites(v)] for v in matcher.terms)
        query = all_of([any_of([term(value) for value in values]) for values in spellings])
        places = [[term(t) for t in terms(place)] for place in matcher.clause.places]
        if any(places):
            query = all_of([query, any_of([all_of(place) for place in places if place])])
        return matcher.context.search.matching(query, scope, newest_first=only == "last")
    scope = replace(scope, places=matcher.clause.places)
    return matcher.context.memory.observations(scope, newest_first=only == "last")


def _counts(mention: Mention, clause: Clause) -> bool:
    if mention.manner != "there" or not clause.agents:
        return mention.manner == "there"
    saw_it = clause.role != "did" and mention.observation.agent in clause.agents
    return saw_it or mention.actor in clause.agents


def _by_words(matcher: SemanticMatcher, scope: Scope, only: str) -> list[Mention]:
    mentions, enough = [], 0
    for observation in _candidates(matcher, scope, only):
        matcher.context.inquiry.check()
        matched = [m for seen in matcher.readable([observation]) for m in matcher.match(seen)]
        mentions += matched
        enough += any(_counts(m, matcher.clause) and not m.loose for m in matched)
        if only and enough >= _ENOUGH:
            break
    if any(m.as_act and m.manner == "there" for m in mentions):
        mentions = [m for m in mentions if m.as_act]
    doubtful = [
        m for m in mentions if m.loose and m.manner == "there" and len(m.observation.text) <= SHORT
    ]
    if len(doubtful) > _JUDGED:
        return mentions
    kept = matcher.borne_out(doubtful, _JUDGED, 0.6)
    return mentions if kept is None else [m for m in mentions if m not in doubtful] + kept


def _by_meaning(
    matcher: SemanticMatcher, scope: Scope, known: Sequence[Mention], only: str
) -> list[Mention]:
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
        named = [m for m in _by_words(matcher, scope, only) if not m.loose]
        cited = {m.observation.id for m in found}
        found += [replace(m, sure=0.75) for m in named if m.observation.id not in cited]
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
    gone = [*found.of("denied"), *(m for m in found.there if m.is_removal)]
    present = [replace(m, manner="opposed") for m in found.there if not m.is_removal]
    there = (replace(m, manner="there", sure=min(m.sure, 0.8)) for m in gone)
    return Found(sorted(there, key=lambda mention: mention.time), present)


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
    mentions = _by_words(matcher, scope, only)
    for variant in rephrased(context, clause):
        other, known = (
            SemanticMatcher(context, variant, captions=captions),
            {m.observation.id for m in mentions},
        )
        other.synonyms = single_words(context, variant)
        found = [m for m in _by_words(other, scope, only) if not m.loose]
        mentions += [
            replace(m, sure=min(m.sure, 0.9)) for m in found if m.observation.id not in known
        ]
    if matcher.terms and context.understands:
        mentions += _by_meaning(matcher, scope, mentions, only)
    mentions.sort(key=lambda m: (m.observation.start, m.observation.agent, m.observation.id))
    there = [m for m in mentions if _counts(m, clause)]
    return Found(there, [m for m in mentions if not _counts(m, clause)])


def find_mentions(
    context: QuestionContext,
    clause: Clause,
    scope: Scope,
    *,
    only: str = "",
    kinds: tuple[str, ...] = FIRST_HAND,
) -> Found:
    """Find a clause in the facts and in the text. Where facts show it, captions add nothing."""
    seen: list[Mention] = []
    if (
        clause.sought
        and not clause.is_absence
        and "caption" in kinds
        and (narrowed := clause.narrow(scope))
    ):
        finder = Finder(context, replace(narrowed, places=clause.places or scope.places))
        seen = as_mentions(finder.find(clause.sought))
    told = find_in_text(context, clause, scope, only=only, kinds=kinds, captions=not seen)
    if not seen:
        return told
    return Found(sorted([*seen, *told.there], key=lambda mention: mention.time), told.others)
