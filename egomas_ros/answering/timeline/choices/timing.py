"""Weighs options about order and simultaneity, by where in time each happening probably lies."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.retrieval.ranking import Clips, ScopeStats, Scores
from egomas_ros.answering.timeline.retrieval.search import clause_query, score_clause
from egomas_ros.times import MINUTE

_DRAWS = 2_000
_SHARPNESS = 1.0


def log_sum(scores: Scores) -> float:
    """Add up what are logarithms."""
    return float(np.logaddexp.reduce(scores))


def _chances(stats: ScopeStats, clause: Clause, clips: Clips) -> Scores:
    scores = _SHARPNESS * score_clause(stats, clause, clips)
    return np.exp(scores - log_sum(scores))


def _gather(stats: ScopeStats, clauses: Sequence[Clause]) -> Clips:
    return stats.clips([clause_query(stats, clause) for clause in clauses], each=600)


def order_scores(stats: ScopeStats, plan: Plan, options: Sequence[str]) -> Scores | None:
    """Give the log-chance of each option: a letter, a sequence of letters, or a happening."""
    clips = _gather(stats, plan.anchors)
    if not len(clips.changes):
        return None
    by_time = np.lexsort((clips.agents, clips.starts))
    draw = np.random.default_rng(0).choice
    times = np.array(
        [
            draw(clips.starts[by_time], _DRAWS, p=_chances(stats, c, clips)[by_time])
            for c in plan.anchors
        ]
    )
    labels = [label.upper() for label in plan.labels]
    scores = []
    for option in options:
        named = [labels.index(x) for x in re.findall(r"\b\w\b", option.upper()) if x in labels]
        named = named or [
            n
            for n, c in enumerate(plan.anchors)
            if c.written.lower() == option.strip(" ,.?").lower()
        ]
        if not named:
            return None
        if len(named) > 1:
            holds = (np.diff(times[named], axis=0) >= 0).all(axis=0)
        else:
            holds = times[named[0]] == (
                times.max(axis=0) if plan.wants == "last" else times.min(axis=0)
            )
        scores.append(np.log(holds.mean() + 1e-3))
    return np.array(scores)


def _told(stats: ScopeStats, clause: Clause, clips: Clips) -> Scores:
    """Score how fully each clip tells of a happening, in a way that its length does not affect."""
    return 12 * stats.coverage(clause_query(stats, clause), clips) + 0.7 * clips.by(clause.agents)


def _near(clips: Clips, chances: Scores, reach: int) -> Scores:
    """Give the chance that a happening lies within `reach` of each clip."""
    by_time = np.argsort(clips.starts)
    times, running = clips.starts[by_time], np.concatenate([[0], chances[by_time].cumsum()])
    last, first = (
        np.searchsorted(times, clips.starts + reach, "right"),
        np.searchsorted(times, clips.starts - reach),
    )
    return np.asarray(np.maximum(running[last] - running[first], 0))


def _same_moment(stats: ScopeStats, clauses: Sequence[Clause], clips: Clips) -> Scores:
    """Give the log-chance, up to a constant, that some happenings were all at each clip's time."""
    total = np.zeros(len(clips.changes))
    for clause in clauses:
        chances = _chances(stats, clause, clips)
        total += np.log(
            _near(clips, chances, MINUTE // 2) + 0.3 * _near(clips, chances, 5 * MINUTE) + 1e-4
        )
    return total


def related_scores(
    stats: ScopeStats, plan: Plan, options: Sequence[Clause], names: Names
) -> Scores | None:
    """Weigh happenings by whether they were seen during, before, after or between the anchors."""
    if not plan.anchors:
        pairs = [
            [
                read_clause(part, names)
                for part in re.split(r",? (?:and|while|as) (?=[A-Z])", o.written, maxsplit=1)
            ]
            for o in options
        ]
        clips = _gather(stats, [clause for pair in pairs for clause in pair])
        if not len(clips.changes):
            return None
        return np.array(
            [
                log_sum(_same_moment(stats, pair[1:], clips) + _told(stats, pair[0], clips)) / 2
                + log_sum(_same_moment(stats, pair[:1], clips) + _told(stats, pair[-1], clips)) / 2
                for pair in pairs
            ]
        )
    options = [
        o if o.agents else Clause(o.text, plan.target.agents, written=o.written) for o in options
    ]
    clips = _gather(stats, [*plan.anchors, *options])
    if not len(clips.changes):
        return None
    if plan.relation == "during":
        fits = _same_moment(stats, plan.anchors, clips)
        return np.array([log_sum(fits + _told(stats, option, clips)) for option in options])
    by_time = np.argsort(clips.starts)
    passed = np.zeros((len(plan.anchors), len(by_time)))
    passed[:, by_time] = [
        _chances(stats, anchor, clips)[by_time].cumsum() for anchor in plan.anchors
    ]
    first, last = passed[0].clip(0, 1), passed[-1].clip(0, 1)
    chance = {"before": 1 - first, "after": first}.get(
        plan.relation, first * (1 - last) + last * (1 - first)
    )
    return np.array(
        [
            np.log(_chances(stats, option, clips) @ chance + 0.02)
            + 0.6 * _told(stats, option, clips).max()
            for option in options
        ]
    )
