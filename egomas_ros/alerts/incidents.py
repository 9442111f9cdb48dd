"""Decides whether a match is a new incident, or one that has its alert already."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.standing.matching import AT_ONCE
from egomas_ros.records import digest, name_key
from egomas_ros.times import MINUTE
from egomas_ros.watches import Match

_UNPLACED = 10 * MINUTE  # With no place to go by, nothing lasts longer between two robots.


def _pause(one: Match, other: Match) -> int:
    return max(one.start - other.end, other.start - one.end, 0)


def _is_undone(first: Match, second: Match, around: Sequence[Match]) -> bool:
    """What was shut in between has been opened twice."""
    return any(
        not other.shows and other.place == second.place and first.start < other.start < second.start
        for other in around
        if other.place or other.agent in (first.agent, second.agent)
    )


def _is_same(one: Match, other: Match, around: Sequence[Match]) -> bool:
    first, second = sorted((one, other), key=lambda match: match.start)
    pause, is_one_agent = _pause(one, other), name_key(one.agent) == name_key(other.agent)
    if one.who and other.who and one.who != other.who:
        return False
    if one.place and other.place and one.place != other.place:
        return (one.carries or other.carries) and not is_one_agent and pause <= AT_ONCE
    reach = second.reach
    if not is_one_agent and not (one.place and other.place):
        reach = min(reach, _UNPLACED)
    return pause <= reach and not _is_undone(first, second, around)


def join(match: Match, around: Sequence[Match]) -> Match:
    """Give a match that shows something its alert: that of the nearest like it, or a new one."""
    shown = sorted((m for m in around if m.shows), key=lambda other: _pause(match, other))
    same = next((other.alert for other in shown if _is_same(match, other, around)), "")
    return replace(match, alert=same or digest(match.watch, match.observation)[:12])
