"""Spans of which a robot has lost records, and what else it tells the memory beside a batch."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from egomas_ros.errors import InputError
from egomas_ros.times import LATEST, SECOND

# Keys in the `extra` of `StoreObservations`.
LOSSES = "losses"  # Request: see `write_losses`. They are stored when the reply says `committed`.
CLOCK = "clock"  # Request: the latest time that the robot could stamp now, in nanoseconds.
TIME_ZONE = "time_zone"  # Reply: the memory's zone.
RESTORED = "restored"  # Reply, and `meta`: when each backup was made and put back, newest first.

# How late a record may come without reopening its window. After a restore, the memory answers
# for records that came this late, and each robot for those that came later still.
LATE = 5 * SECOND
MOST_LOSSES = 100  # In one request.
_LONGEST_REASON = 200


@dataclass(frozen=True)
class Loss:
    """Some or all of what was taken in between two times is gone. `reason` ends a sentence."""

    start: int
    end: int
    reason: str


def write_losses(losses: Iterable[Loss]) -> str:
    """Give the value for `LOSSES`."""
    return json.dumps([[loss.start, loss.end, loss.reason] for loss in losses])


def read_losses(text: str) -> list[Loss]:
    """Undo `write_losses`, or raise `InputError`."""
    try:
        losses = [
            Loss(int(start), int(end), reason.encode(errors="replace").decode()[:_LONGEST_REASON])
            for start, end, reason in json.loads(text)
        ]
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"extra.{LOSSES} must be a JSON list of [start, end, reason]") from error
    if len(losses) > MOST_LOSSES or not all(0 <= one.start <= one.end <= LATEST for one in losses):
        raise InputError(f"extra.{LOSSES} holds at most {MOST_LOSSES} spans, in nanoseconds")
    return losses
