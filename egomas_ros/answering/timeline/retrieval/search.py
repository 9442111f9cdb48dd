"""Finds evidence in two stages: the shared events, then the agents' own observations."""

import re
from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.retrieval.ranking import BLOCK, Clips, Query, ScopeStats, Scores
from egomas_ros.memory.index.search import any_of, term
from egomas_ros.memory.reader import MODEL
from egomas_ros.times import HOUR, MINUTE

_EVENTS = 20
_OWN_RECORD = 2.5  # What a clause says an agent did is most likely in that agent's own record.


def _event_scores(stats: ScopeStats, query: Query, clips: Clips) -> Scores:
    """Favour what the agents of the best shared events recorded during them."""
    scores = np.zeros(len(clips))
    if not (query.singles and stats.weights.events):
        return scores
    terms = any_of([term(key.terms[0]) for key in query.singles])
    # Other events are in the clips' own words. In a large scope, the best few would meet no clip.
    for builder in (MODEL,) if stats.is_large else (MODEL, stats.search.memory.builder):
        found = stats.search.events(terms, stats.scope, _EVENTS, builder)
        for event, score in found:
            during = (clips.starts >= event.start) & (clips.starts <= event.end)
            if during.any():
                scores = np.maximum(scores, (during & clips.by(event.agents)) * score / found[0][1])
    return stats.weights.events * scores


def score_question(stats: ScopeStats, plan: Plan, query: Query, clips: Clips) -> Scores:
    """Score clips for a whole question. One about the asker's present favours the recent."""
    scores = stats.score(query, clips) + _event_scores(stats, query, clips)
    scores -= stats.weights.crowding * np.log1p(clips.crowd)
    if len(scores) and plan.favours_recent:
        age = (clips.starts.max() - clips.starts) / HOUR
        scores -= stats.weights.recency * np.log1p(age)
    return scores


def score_clause(stats: ScopeStats, clause: Clause, clips: Clips) -> Scores:
    """Score clips for one happening."""
    return stats.score(clause_query(stats, clause), clips) + _OWN_RECORD * clips.by(clause.agents)


def clause_query(stats: ScopeStats, clause: Clause) -> Query:
    """Look up a clause without its actor's name, since the actor's own record says "I"."""
    text = clause.written
    for agent in clause.agents:
        text = re.sub(re.escape(agent), " ", text, count=1, flags=re.I)
    return stats.query(text)


def varied(stats: ScopeStats, clips: Clips, rankings: Sequence[Scores], top: int) -> list[Hit]:
    """Take the best of each ranking in turn, marking down what is like those already taken."""
    left = np.array(rankings, dtype=float).reshape(len(rankings), -1)
    chosen: dict[int, float] = {}
    blocks = clips.starts // BLOCK
    for turn in range(min(top, len(clips))):
        ranking = turn % len(rankings)
        tied = np.flatnonzero(left[ranking] >= left[ranking].max() - 1e-9)
        best = tied[
            np.lexsort((clips.agents[tied], -clips.starts[tied]))[0] if tied.size > 1 else 0
        ]
        chosen[int(clips.changes[best])] = float(rankings[ranking][best])
        start = clips.starts[best]
        alike = 1.0 * (blocks == blocks[best])
        alike += abs(clips.starts - start) < MINUTE // 4
        alike += 0.1 * (clips.agents == clips.agents[best])
        left -= stats.weights.variety * alike
        left[:, best] = -np.inf
    found = stats.search.memory.observations_at(chosen)
    return [Hit(found[change], score) for change, score in chosen.items() if change in found]


def retrieve(stats: ScopeStats, plan: Plan, options: Sequence[Clause], top: int) -> list[Hit]:
    """Search for the question, and for each of its clauses and options."""
    text = " ".join([plan.message, *(option.written for option in options)])
    question = stats.query(plan.message)
    whole = stats.query(text) if options else question
    separate = plan.operation in ("order", "meanwhile") and stats.weights.clauses
    clauses = [*plan.anchors, *(options if plan.relation != "during" else ())] if separate else []
    clauses = [clause for clause in clauses if clause_query(stats, clause).singles]
    queries = [question, whole, *(clause_query(stats, clause) for clause in clauses)]
    clips = stats.clips(queries, least=3 * top)
    if not clips:
        return []
    overall = score_question(stats, plan, question, clips)
    if options and stats.weights.clauses:
        asked = {key.terms[0] for key in question.singles}
        each = [stats.score(stats.query(o.written, without=asked), clips) for o in options]
        overall = 0.5 * overall + 0.5 * stats.score(whole, clips) + 0.3 * np.max(each, axis=0)
    elif options:
        overall = score_question(stats, plan, whole, clips)
    rankings = [score_clause(stats, clause, clips) for clause in clauses]
    if plan.relation == "during" or not rankings:
        rankings = [overall + _OWN_RECORD / 2 * clips.by([a for c in clauses for a in c.agents])]
    return varied(stats, clips, rankings, top)
