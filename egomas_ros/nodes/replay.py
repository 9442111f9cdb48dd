"""The replay: plays bags as the team, in step and with `/clock`, and ends when all is stored."""

import math
import re
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Empty

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.messages import key_values, observation_message, time_message
from egomas_ros.nodes.client.progress import TeamWatch
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.calls import Call
from egomas_ros.nodes.common.diagnostics import OK, WARN, Health
from egomas_ros.nodes.common.node import Every, Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.robot.cameras import COMPRESSED, MOST_CAMERAS
from egomas_ros.perception.privacy import NO_ZONE
from egomas_ros.recordings.bags.reader import Topic, deserialize
from egomas_ros.recordings.bags.types import OBSERVATION, STRING
from egomas_ros.recordings.replay import BagMessage, TeamBags, bag_calendar
from egomas_ros.records import Heartbeat, Observation
from egomas_ros.settings.robots import DEFAULT_CAMERA, RobotSettings
from egomas_ros.settings.topics import without_transport
from egomas_ros.times import MINUTE, SECOND

_TEXTS_IN_FLIGHT = 200
_MOST_BACKLOG = 2000
_LONGEST_IDLE = MINUTE  # A longer stretch with no message is skipped.
_PATIENCE = 120.0  # Seconds for the team to appear, or for a robot to take in a message.


def _camera_topic(topic: Topic, robot: RobotSettings, namespace: str) -> str:
    """Give the robot's camera topic to its main camera, and put any other under `cameras/`."""
    recorded, own = without_transport(topic.name), without_transport(robot.camera)
    if ros.join(recorded) in (ros.join(robot.namespace, n) for n in (own, DEFAULT_CAMERA)) or (
        recorded == own
    ):
        return robot.camera if robot.camera.startswith("/") else ros.join(namespace, robot.camera)
    parts = [re.sub(r"^(?=\d)|[^A-Za-z0-9]+", "_", part) for part in recorded.split("/") if part]
    suffix = "compressed" if topic.type == COMPRESSED else ""
    return ros.join(namespace, ros.CAMERAS, *parts, suffix)


class Feed:
    """Counts what it has sent against the `received` of the robot's heartbeats."""

    def __init__(
        self, node: Node, robot: RobotSettings, namespace: str, topics: Sequence[Topic]
    ) -> None:
        self.name = robot.name
        self.beat: Heartbeat | None = None
        self.in_flight: deque[int] = deque()  # The record times of what is not received yet.
        cameras = [topic for topic in topics if topic.role == "camera"]
        if len(cameras) >= MOST_CAMERAS:
            raise InputError(f"{robot.name} has more than {MOST_CAMERAS - 1} cameras in the bags")
        self._cameras: dict[tuple[str, str], Any] = {
            (topic.name, topic.type): node.create_publisher(
                ros.interface(topic.type), _camera_topic(topic, robot, namespace), ros.FRAME_DEPTH
            )
            for topic in cameras
        }
        self._texts: Any = node.create_publisher(
            ros.interface(OBSERVATION), ros.join(namespace, ros.OBSERVATIONS), ros.DEEP
        )
        self._end = node.create_publisher(Empty, ros.join(namespace, ros.END_OF_INPUT), 1)
        self._node = node

    @property
    def connected(self) -> bool:
        """Whether the captioner is there and listens to everything."""
        publishers = [self._texts, *self._cameras.values()]
        return self.beat is not None and all(map(self._has_captioner, publishers))

    def _has_captioner(self, publisher: Any) -> bool:
        # Someone else, such as a viewer, may be the first to subscribe.
        captioners = {
            (listener.node_namespace, listener.node_name)
            for listener in self._node.get_subscriptions_info_by_topic(self._end.topic_name)
        }
        listeners = self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        listening = any((s.node_namespace, s.node_name) in captioners for s in listeners)
        return listening and bool(publisher.get_subscription_count() >= len(listeners))

    def hear(self, beat: Heartbeat | None) -> None:
        """Take in the robot's latest heartbeat."""
        if self.beat and beat:
            if beat.run_id != self.beat.run_id and (self.in_flight or self.beat.pending):
                raise UnavailableError(
                    f"{self.name}'s captioner restarted and lost messages; replay the bags again"
                )
            for _ in range(min(beat.received - self.beat.received, len(self.in_flight))):
                self.in_flight.popleft()
        self.beat = beat

    def has_room(self, message: BagMessage, queue: int | None) -> bool:
        """Tell whether a message may go now. With `queue`, no keyframe may be thinned out."""
        assert self.beat
        if message.type in (OBSERVATION, STRING):
            return len(self.in_flight) < _TEXTS_IN_FLIGHT and self.beat.backlog < _MOST_BACKLOG
        # Any frame in flight may turn out to be a keyframe.
        room = ros.FRAME_DEPTH if queue is None else min(ros.FRAME_DEPTH, queue - self.beat.pending)
        return len(self.in_flight) < room

    def send(self, message: BagMessage) -> None:
        """Publish. A note has no stamp, so it goes as an observation at its record time."""
        if message.type == OBSERVATION:
            self._texts.publish(message.data)
        elif message.type == STRING:
            text, at = deserialize(message.data, STRING).data, message.recorded
            note = Observation(message.agent, at, at, text.replace("\0", " "), kind="note")
            self._texts.publish(observation_message(ros.make, note))
        else:
            self._cameras[message.topic, message.type].publish(message.data)
        self.in_flight.append(message.recorded)

    def end(self) -> None:
        """Tell the captioner that nothing more will come."""
        self._end.publish(Empty())


class ReplayNode(TeamNode):
    """At rate 0 it waits for the models too, so that no keyframe is dropped."""

    role = "replay"

    def __init__(self, setup: Setup, bags: Path, rate: float) -> None:
        super().__init__(setup)
        team_bags = TeamBags(bags)
        team_bags.tell()
        topics = team_bags.topics
        self._rate, self._total, self._sent = rate, sum(topic.count for topic in topics), 0
        self._feeds: dict[str, Feed] = {}
        for agent in sorted({topic.agent for topic in topics}):
            robot, own = setup.robot(agent), [topic for topic in topics if topic.agent == agent]
            self._feeds[agent] = Feed(self, robot, setup.place(robot), own)
        self._watch = TeamWatch(self, setup.namespace)
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        store = ros.interface("egomas_ros/srv/StoreObservations")
        calendar = store.Request(extra=key_values(ros.make, bag_calendar(bags)))
        client: Any = self.create_client(store, ros.STORE)
        self._greeting = Call(client, calendar, 0.5, tries=math.inf, find=math.inf)
        self._tells_zone = bool(self.team.privacy.hours) and not self.team.time_zone
        self._messages = team_bags.messages(self.team)
        self._next = next(self._messages, None)
        self._position = self._last_recorded = self._next.recorded if self._next else 0
        self._began: float | None = None
        self._ticked = self._moved = time.monotonic()
        self._again, self._tell = Every(0.5), Every(10.0)
        # Every node pays for each tick of the clock, and at full speed it cannot be smooth anyway.
        self.pace, self._clock_due = (0.02, Every(0.05)) if rate else (0.05, Every(0.25))

    def tick(self) -> None:
        """Wait for the team, play, and then wait until it has finished."""
        for feed in self._feeds.values():
            feed.hear(self._watch.heartbeat(feed.name))
        if self._began is None:
            self._meet_team()
        elif self._next or any(feed.in_flight for feed in self._feeds.values()):
            self._play()
        else:
            self._drain()
        if self._began is not None and not self.finished and self._tell.due():
            pending = sum(feed.beat.pending for feed in self._feeds.values() if feed.beat)
            waiting = f"; {pending} keyframes wait for the model" if pending else ""
            self.get_logger().info(f"Played {self._sent} of {self._total} messages{waiting}")
        if (not self._tells_zone or self._greeting.step()) and self._clock_due.due():
            # The clock never passes a message in flight, or its window would close too soon.
            flying = [feed.in_flight[0] for feed in self._feeds.values() if feed.in_flight]
            now = max(min([self._position, *flying]), 1)
            self._clock_topic.publish(Clock(clock=time_message(ros.make, now)))
        self._ticked = time.monotonic()

    def _meet_team(self) -> None:
        missing = [f"a captioner for {f.name}" for f in self._feeds.values() if not f.connected]
        if not self._greeting.step():
            missing.append("a memory node")
        elif self._tells_zone:
            # Once its clock runs, a robot asks the memory for the zone that the bags gave it.
            beats = ((feed.name, feed.beat) for feed in self._feeds.values() if feed.beat)
            unready = (name for name, beat in beats if not beat.stamp or beat.detail == NO_ZONE)
            missing += [f"the memory's time zone for {name}" for name in unready]
        if not missing:
            self._began = self._moved = time.monotonic()
        elif time.monotonic() - self._moved > _PATIENCE:
            raise UnavailableError(f"the replay did not find {', '.join(missing)}")

    def _play(self) -> None:
        reach = self._position + round((time.monotonic() - self._ticked) * self._rate * SECOND)
        queue = None if self._rate else self.team.captioner.queue
        while message := self._next:
            if message.recorded - self._last_recorded > _LONGEST_IDLE or not self._rate:
                reach = max(reach, message.recorded)
            feed = self._feeds[message.agent]
            if message.recorded > reach or not feed.has_room(message, queue):
                break
            feed.send(message)
            self._sent, self._last_recorded = self._sent + 1, message.recorded
            self._next, self._moved = next(self._messages, None), time.monotonic()
        self._position = min(reach, self._next.recorded) if self._next else self._last_recorded
        self._check_robots()

    def _check_robots(self) -> None:
        if not any(feed.in_flight for feed in self._feeds.values()):
            self._moved = time.monotonic()
        for feed in self._feeds.values():
            if feed.in_flight and time.monotonic() - self._moved > _PATIENCE:
                raise UnavailableError(f"{feed.name}'s captioner has stopped taking messages in")
            if not self._rate and feed.beat and feed.beat.dropped and feed.beat.state == "failing":
                raise UnavailableError(f"{feed.name} cannot caption: {feed.beat.detail}")

    def _drain(self) -> None:
        self._check_robots()
        if self._again.due():
            for feed in self._feeds.values():
                feed.end()
        if self._watch.memory_problem:
            raise UnavailableError(f"the memory is failing: {self._watch.memory_problem}")
        if self._watch.finished(feed.name for feed in self._feeds.values()):
            self.finished = True
            seconds = time.monotonic() - (self._began or 0)
            self.get_logger().info(f"Played and stored {self._sent} messages in {seconds:.1f} s")

    def health(self) -> Health:
        """Report how far it has come."""
        values = {"played": self._sent, "messages": self._total, "rate": self._rate}
        if self._began is None:
            return Health(WARN, "waiting for the team", values)
        return Health(OK, "playing" if self._next else "waiting until all is stored", values)


def _build() -> list[ReplayNode]:
    setup = read_setup("replay", bags="", rate=1.0)
    bags, rate = setup.parameters["bags"], setup.parameters["rate"]
    if not bags:
        raise InputError("say what to play: -p bags:=FOLDER")
    if type(rate) not in (int, float) or not math.isfinite(rate) or rate < 0:
        raise InputError("rate: give a speed like 1.0, or 0 for as fast as the team can follow")
    return [ReplayNode(setup, Path(str(bags)).expanduser(), float(rate))]


def main() -> None:
    """Run the replay node."""
    run("replay", _build)


if __name__ == "__main__":
    main()
