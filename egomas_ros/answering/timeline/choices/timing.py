"""Weighs options about order and simultaneity, by where in time each happening probably lies."""

import re
from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.retrieval.ranking import Clips, ScopeStats, Scores, Totals
from egomas_ros.answering.timeline.retrieval.search import clause_query, score_clause
from egomas_ros.times import MINUTE

_DRAWS = 2_000


def log_sum(scores: Scores) -> float:
    """Add up what are logarithms."""
    return float(np.logaddexp.reduce(scores))


def _chances(stats: ScopeStats, clause: Clause, clips: Clips) -> Scores:
    scores = score_clause(stats, clause, clips)
    return np.exp(scores - log_sum(scores))


def _gather(stats: ScopeStats, clauses: Sequence[Clause]) -> Clips:
    return stats.clips([clause_query(stats, clause) for clause in clauses], each=600)


def order_scores(stats: ScopeStats, plan: Plan, options: Sequence[str]) -> Scores | None:
    """Give the log-chance of each option: a letter, a sequence of letters, or a happening."""
    if not (clips := _gather(stats, plan.anchors)):
        return None
    by_time = np.lexsort((clips.agents, clips.starts))
    draw = np.random.default_rng(0).choice
    chances = [_chances(stats, anchor, clips)[by_time] for anchor in plan.anchors]
    times = np.array([draw(clips.starts[by_time], _DRAWS, p=chance) for chance in chances])
    extreme = times.max(axis=0) if plan.wants == "last" else times.min(axis=0)
    labels = [label.upper() for label in plan.labels]
    scores = []
    for option in options:
        named = [labels.index(x) for x in re.findall(r"\b\w\b", option.upper()) if x in labels]
        text = option.strip(" ,.?").lower()
        named = named or [n for n, c in enumerate(plan.anchors) if c.written.lower() == text]
        if not named:
            return None
        if len(named) > 1:
            holds = (np.diff(times[named], axis=0) >= 0).all(axis=0)
        else:
            holds = times[named[0]] == extreme
        scores.append(np.log(holds.mean() + 1e-3))
    return np.array(scores)


def _told(stats: ScopeStats, clause: Clause, clips: Clips) -> Scores:
    """Score how fully each clip tells of a happening, in a way that its length does not affect."""
    return 12 * stats.coverage(clause_query(stats, clause), clips) + 0.7 * clips.by(clause.agents)


def _same_moment(stats: ScopeStats, clauses: Sequence[Clause], clips: Clips) -> Scores:
    """Give the log-chance, up to a constant, that some happenings were all at each clip's time."""
    total = np.zeros(len(clips))
    for clause in clauses:
        near = Totals(clips.starts, _chances(stats, clause, clips)).around
        total += np.log(near(clips, MINUTE // 2) + 0.3 * near(clips, 5 * MINUTE) + 1e-4)
    return total


def _pair_scores(stats: ScopeStats, options: Sequence[Clause], names: Names) -> Scores | None:
    """Weigh options that each name two happenings by whether those were at one time."""
    halves = [re.split(r",? (?:and|while|as) (?=[A-Z])", o.written, maxsplit=1) for o in options]
    pairs = [[read_clause(half, names) for half in both] for both in halves]
    if not (clips := _gather(stats, [clause for pair in pairs for clause in pair])):
        return None

    def together(others: Sequence[Clause], one: Clause) -> float:
        return log_sum(_same_moment(stats, others, clips) + _told(stats, one, clips)) / 2

    return np.array([together(pair[1:], pair[0]) + together(pair[:1], pair[-1]) for pair in pairs])


def related_scores(
    stats: ScopeStats, plan: Plan, options: Sequence[Clause], names: Names
) -> Scores | None:
    """Weigh happenings by whether they were seen during, before, after or between the anchors."""
    if not plan.anchors:
        return _pair_scores(stats, options, names)
    options = [
        o if o.agents else Clause(o.text, plan.target.agents, written=o.written) for o in options
    ]
    if not (clips := _gather(stats, [*plan.anchors, *options])):
        return None
    if plan.relation == "during":
        fits = _same_moment(stats, plan.anchors, clips)
        return np.array([log_sum(fits + _told(stats, option, clips)) for option in options])
    by_time = np.argsort(clips.starts)
    passed = np.zeros((len(plan.anchors), len(by_time)))
    passed[:, by_time] = [_chances(stats, c, clips)[by_time].cumsum() for c in plan.anchors]
    first, last = passed[0].clip(0, 1), passed[-1].clip(0, 1)
    between = first * (1 - last) + last * (1 - first)
    chance = {"before": 1 - first, "after": first}.get(plan.relation, between)
    in_time = np.array([np.log(_chances(stats, o, clips) @ chance + 0.02) for o in options])
    return np.asarray(in_time + [0.6 * _told(stats, o, clips).max() for o in options])
