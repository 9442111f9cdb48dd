"""Turns "where is it" into a pose to drive to, and gives none for a thing that has gone."""

import math
import time
from dataclasses import replace

from egomas_ros.answering.citing import with_goals
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.records import Observation, Pose
from egomas_ros.text.words import capital

_RECENT = 200  # Records among which the asker's own pose is sought.


def _distance(one: Pose, other: Pose) -> float:
    if one.frame_id != other.frame_id:
        return math.inf
    return math.dist((one.x, one.y, one.z), (other.x, other.y, other.z))


def _start(context: QuestionContext, plan: Plan) -> Observation | None:
    """Give the latest record with a pose, of the agents that are asked."""
    scope = replace(context.inquiry.scope, since=0, agents=plan.target.agents or plan.scope.agents)
    recent = context.memory.observations(scope, limit=_RECENT, newest_first=True)
    return next((seen for seen in recent if seen.pose), None)


def _without_poses(outcome: Outcome) -> list[Hit]:
    return [replace(hit, observation=replace(hit.observation, pose=None)) for hit in outcome.hits]


def with_goal(context: QuestionContext, plan: Plan, outcome: Outcome) -> Outcome:
    """Lead with the pose if one is asked for. The first piece of evidence holds it."""
    if outcome.is_gone and plan.goal:
        return Outcome(
            hits=_without_poses(outcome), reason="it has gone from where it was last seen"
        )
    if outcome.is_gone:
        return replace(outcome, hits=_without_poses(outcome))
    if not (plan.goal and outcome.answer):
        return outcome
    hits = with_goals(outcome.hits, context.memory, time.time_ns())
    best, away = hits[0], ""
    start = _start(context, plan) if plan.goal == "nearest" else None
    if start and (here := start.pose):
        posed = [(_distance(here, pose), hit) for hit in hits if (pose := hit.observation.pose)]
        metres, nearest = min(posed, key=lambda pair: pair[0], default=(math.inf, best))
        if metres < math.inf:
            best, away = nearest, f", {metres:.0f} m from {start.agent}"
    seen = best.observation
    if not (pose := seen.pose):
        return replace(outcome, answer=f"{outcome.answer} That record has no pose to drive to.")
    at = f"x {pose.x:.2f}, y {pose.y:.2f} in {pose.frame_id}"
    lead = f"{capital(seen.place)} ({at})" if seen.place else f"At {at}"
    answer = f"{lead}{away}: {Mention(seen, best.focus).source(context.calendar)}."
    others = [hit for hit in hits if hit is not best]
    return replace(outcome, answer=answer, hits=[best, *others], value=seen.place or at)
