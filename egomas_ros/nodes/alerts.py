"""The memory node's part in watches: their service, the alerts' topic, and what to look for."""

import json
from concurrent import futures
from contextlib import suppress
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from egomas_ros.alerts import showing
from egomas_ros.alerts.changes import acknowledge, add
from egomas_ros.alerts.watchman import Watchman
from egomas_ros.errors import InputError, UnavailableError, status_of
from egomas_ros.memory.alerts import reading, writing
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.nodes.client.watches import alert_message, watch_message
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.handover import Handover
from egomas_ros.nodes.common.node import Every, TeamNode
from egomas_ros.watches import LOOK_FOR, WatchRequest

_MOST_WAITING = 32
_PUBLISHED_AT_ONCE = 20
_ACTIONS = ("add", "list", "remove", "alerts", "acknowledge")


class WatchService:
    """Its callback is a coroutine, so the node goes on storing meanwhile."""

    def __init__(self, node: TeamNode, writer: MemoryWriter) -> None:
        self._node, self._writer = node, writer
        self._memory = Memory(writer.memory.path, node.team.words)
        self.watchman = Watchman(writer, self._memory, node.team, node.now)
        self.for_robots = self._for_robots()
        self._worker = futures.ThreadPoolExecutor(1, "watches")
        self._handover = Handover(node)
        self._topic, self._removed = (
            self._publisher(),
            self._memory.setting(reading.MATCHES_REMOVED),
        )
        self._published: dict[str, int] = {}  # And not noted as such yet.
        self._look = Every(0.2)
        service, group = ros.interface("egomas_ros/srv/Watches"), ReentrantCallbackGroup()
        node.create_service(service, ros.WATCHES, self._serve, callback_group=group)

    def _for_robots(self) -> dict[str, str]:
        return {LOOK_FOR: json.dumps(reading.look_for(self._memory))}

    def _publisher(self) -> Any:
        message = ros.interface("egomas_ros/msg/Alert")
        return self._node.create_publisher(message, ros.ALERTS, ros.LATCHED)

    async def _serve(self, request: Any, response: Any) -> Any:
        try:
            if self._handover.waiting >= _MOST_WAITING or self._writer.is_occupied:
                raise UnavailableError("the memory node is busy; try again shortly")
            await self._handover.result(self._worker.submit(self._carry_out, request, response))
            response.status = "done"
        except Exception as error:  # The caller must hear of it, whatever it was.
            response.status, response.message = status_of(error), str(error)
        return response

    def _carry_out(self, request: Any, response: Any) -> None:
        memory, writer, action = self._memory, self._writer, request.action
        memory.check_id(request.memory_id)
        if action not in _ACTIONS:
            raise InputError(f"action must be one of {', '.join(_ACTIONS)}")
        if action == "alerts":
            most, only_open = request.most or 50, request.unacknowledged
            page = showing.page(memory, most, request.offset, only_open=only_open)
            response.total, response.unacknowledged = page.total, page.unacknowledged
            response.alerts = list(map(alert_message, page.alerts))
        elif action == "acknowledge":
            response.alerts = [alert_message(acknowledge(writer, self._node.team, request.id))]
        elif action == "list":
            response.watches = list(map(watch_message, showing.watches(memory)))
        elif action == "remove":
            response.watches = [watch_message(writing.remove_watch(writer, request.id))]
        else:
            limits = {key: list(getattr(request, key)) for key in ("places", "agents", "hours")}
            asked = WatchRequest.read({"text": request.text, **limits})
            response.watches = [watch_message(add(writer, self._node.team, asked))]
        self.for_robots = self._for_robots()

    def _publish(self) -> None:
        memory = self._memory
        if (removed := memory.setting(reading.MATCHES_REMOVED)) != self._removed:
            # Or the topic would hand what was forgotten to whoever subscribes next.
            self._node.destroy_publisher(self._topic)
            self._topic, self._removed = self._publisher(), removed
        if not self._published:
            most = 2 if self.watchman.is_flooded else _PUBLISHED_AT_ONCE
            self._published = reading.due(memory, reading.TOPIC, most)
            for alert in showing.by_id(memory, list(self._published)) if self._published else ():
                self._topic.publish(alert_message(alert))
        if self._published and not self._writer.is_occupied:
            writing.note_told(self._writer, reading.TOPIC, self._published)
            self._published = {}

    def tick(self) -> None:
        """Let the callbacks whose work is done reply, and publish what is new."""
        self._handover.tick()
        if self._look.due():
            with suppress(UnavailableError):  # The node says that it cannot write.
                self._publish()

    def close(self) -> None:
        """Finish the change that is under way, and stop checking."""
        self._worker.shutdown(cancel_futures=True)
        self.watchman.finish()
