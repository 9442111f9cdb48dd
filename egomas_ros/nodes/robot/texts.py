"""Takes in a robot's notes and ready-made observations, and counts those that go missing."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from std_msgs.msg import String

from egomas_ros.messages import read_observation
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.node import Every, TeamNode
from egomas_ros.perception.recorder import Recorder
from egomas_ros.records import Observation

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef,unused-ignore]

logger = logging.getLogger(__name__)

MOST_WAITING = 20_000  # On one topic, between two ticks. Past that, DDS drops the oldest.
_MOST_PUBLISHERS = 1000


class _OnlyEvents(MutuallyExclusiveCallbackGroup):
    """Keeps a subscription from the executor, which takes a burst far too slowly."""

    def can_execute(self, entity: Any) -> bool:
        return not hasattr(entity, "msg_type") and bool(super().can_execute(entity))


class _Topic:
    """No way of counting what is missing sees all of it on every ROS, so it takes the highest."""

    def __init__(
        self,
        node: TeamNode,
        recorder: Recorder,
        kind: Any,
        name: str,
        read: Callable[[Any], Observation],
    ) -> None:
        self._node, self._recorder, self._read, self._name = node, recorder, read, name
        self._numbers: dict[bytes, tuple[int, int]] = {}  # Each publisher's last, and when.
        self._by_numbers = self._by_dds = self._counted = 0
        self._drained = self._burst_began = self._last_taken = node.now()
        self._complain = Every(5.0)
        subscribe = partial(
            node.create_subscription, kind, name, print, MOST_WAITING, callback_group=_OnlyEvents()
        )
        try:
            events = SubscriptionEventCallbacks(message_lost=self._on_lost)
            self._subscription: Any = subscribe(event_callbacks=events)
        except RuntimeError:  # This middleware has no such event.
            self._subscription = subscribe()

    def _on_lost(self, event: Any) -> None:
        self._by_dds = event.total_count

    def drain(self) -> None:
        subscription, now, taken = self._subscription, self._node.now(), 0
        since = self._drained
        while taken < MOST_WAITING:
            try:
                with subscription.handle:
                    found = subscription.handle.take_message(subscription.msg_type, False)
                if found is None:
                    break
                since = min(since, self._follow(found[1], now))
                self._recorder.take(self._read(found[0]))
            except (RuntimeError, ValueError) as error:  # Anyone on the domain can publish.
                self._recorder.refused += 1
                if self._complain.due():
                    logger.error("A message could not be handled: %s", error)
            taken += 1
        overflowed = self._counted + (taken == MOST_WAITING and not self._numbers)
        if (
            missing := max(self._by_numbers, self._by_dds, overflowed, self._counted)
            - self._counted
        ):
            self._counted += missing
            self._recorder.miss(missing, min(since, self._burst_began))
            if self._complain.due():
                logger.warning("%d messages on %s were lost on their way", missing, self._name)
        self._burst_began, self._drained = self._drained, now

    def _follow(self, info: Any, now: int) -> int:
        """Count the messages that a publisher's numbers skip, and give since when."""
        number, publisher = info.get("publication_sequence_number"), info.get("publisher_gid")
        if not (number and publisher):
            return now
        last, at = self._numbers.pop(key := bytes(publisher["data"]), (number - 1, now))
        self._numbers[key] = number, now
        if len(self._numbers) > _MOST_PUBLISHERS:
            del self._numbers[next(iter(self._numbers))]
        self._by_numbers += max(number - last - 1, 0)
        return at if number > last + 1 else now


def _as_note(message: Any) -> Observation:
    return Observation("", 0, 0, message.data, kind="note")


class Texts:
    """Its topics are read by `drain` alone."""

    def __init__(self, node: TeamNode, recorder: Recorder) -> None:
        observation = ros.interface("egomas_ros/msg/Observation")
        self._topics = (
            _Topic(node, recorder, observation, ros.OBSERVATIONS, read_observation),
            _Topic(node, recorder, String, ros.NOTES, _as_note),
        )

    def drain(self) -> None:
        """Take what has come."""
        for topic in self._topics:
            topic.drain()
