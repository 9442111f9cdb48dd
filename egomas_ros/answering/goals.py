"""Decides which poses can still be driven to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.inquiry import Hit
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, is_odometry, lasts
from egomas_ros.times import MINUTE


def _lasts_one_run(seen: Observation) -> bool:
    if seen.pose is None or lasts(seen.pose.frame_id):
        return False
    # A look is made from a stored frame, which does not say where its pose came from.
    return is_odometry(seen.pose.frame_id) or "pose" in seen.extra or seen.kind == "look"


def with_goals(hits: Sequence[Hit], memory: Memory, now: int) -> list[Hit]:
    """Take the pose from each hit whose odometry frame may have started again since.

    `now` is the wall clock. A robot that has not been heard from lately may be in a new run.
    """
    if not any(_lasts_one_run(hit.observation) for hit in hits):
        return list(hits)
    running = {
        (agent.name, agent.heartbeat.run_id)
        for agent in memory.agents()
        if agent.heartbeat
        and agent.heartbeat.state != "ended"
        and now - (agent.heard or 0) < MINUTE
    }

    def checked(seen: Observation) -> Observation:
        stale = _lasts_one_run(seen) and not (seen.run_id and (seen.agent, seen.run_id) in running)
        return replace(seen, pose=None) if stale else seen

    return [replace(hit, observation=checked(hit.observation)) for hit in hits]
