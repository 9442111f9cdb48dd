"""The memory node's service for forgetting."""

import logging
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from egomas_ros.errors import UnavailableError, status_of
from egomas_ros.memory.clocks import ClockMonitor
from egomas_ros.memory.maintenance import Maintenance
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import Removed
from egomas_ros.memory.removal.forget import Order, left_by_name, scope_of
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.handover import Handover
from egomas_ros.nodes.common.node import TeamNode
from egomas_ros.times import HOUR, SECOND

logger = logging.getLogger(__name__)

_MOST_WAITING = 8


class ForgetService:
    """Its callback is a coroutine, so the node goes on while the files are rewritten."""

    def __init__(
        self, node: TeamNode, memory: Memory, maintenance: Maintenance, clocks: ClockMonitor
    ) -> None:
        self._node, self._memory, self._maintenance = node, memory, maintenance
        self._clocks = clocks
        self.handover = Handover(node)
        service, group = ros.interface("egomas_ros/srv/Forget"), ReentrantCallbackGroup()
        node.create_service(service, ros.FORGET, self._serve, callback_group=group)

    async def _serve(self, request: Any, response: Any) -> Any:
        try:
            removed = await self._forget(request)
        except Exception as error:  # The caller must hear of it, whatever it was.
            response.status, response.message = status_of(error), str(error)
            return response
        logger.info("Forgot %d observations and %d events", removed.observations, removed.events)
        order = Order(request.agents, request.places)
        response.status = "forgotten"
        response.message = left_by_name(order, self._memory, self._node.team)
        response.observations, response.events = removed.observations, removed.events
        listed = [robot.name for robot in self._node.team.robots]
        response.waiting_for = self._memory.yet_to_forget(listed)
        return response

    async def _forget(self, request: Any) -> Removed:
        if self.handover.waiting >= _MOST_WAITING:
            raise UnavailableError("too many orders to forget are waiting; try again shortly")
        self._memory.check_id(request.memory_id)
        order = Order(request.agents, request.places, request.since, request.until)
        now = self._node.now() or self._memory.span()[1]
        scope = scope_of(order, self._memory, self._node.team, now)
        # If every robot is far behind, this clock may be wrong, and would forget what is to come.
        skew = round(max(self._clocks.skews().values(), default=0) * SECOND)
        removal = self._maintenance.forget(scope, now + skew if skew < -HOUR else now)
        return await self.handover.result(removal)
