"""The memory node's service for corrections."""

import logging
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import asdict
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from egomas_ros.errors import InputError, UnavailableError, status_of
from egomas_ros.memory.corrections.changes import correct, read_order
from egomas_ros.memory.corrections.table import latest
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.handover import Handover
from egomas_ros.nodes.common.node import TeamNode
from egomas_ros.records import MAX_EVIDENCE, Correction, Event

logger = logging.getLogger(__name__)

_MOST_WAITING = 32


class CorrectService:
    """Its callback is a coroutine, so the node goes on storing while events and index follow."""

    def __init__(
        self, node: TeamNode, writer: MemoryWriter, publish: Callable[[Sequence[Event]], None]
    ) -> None:
        """`publish` is given the events that each correction makes again, on the node's thread."""
        self._writer, self._publish = writer, publish
        self._worker = futures.ThreadPoolExecutor(1, "corrections")
        self.handover = Handover(node)
        service, group = ros.interface("egomas_ros/srv/Correct"), ReentrantCallbackGroup()
        node.create_service(service, ros.CORRECT, self._serve, callback_group=group)

    async def _serve(self, request: Any, response: Any) -> Any:
        try:
            found = await self._carry_out(request)
        except Exception as error:  # The caller must hear of it, whatever it was.
            response.status, response.message = status_of(error), str(error)
            return response
        response.status = "done"
        response.corrections = [ros.make("egomas_ros/msg/Correction", **asdict(c)) for c in found]
        return response

    async def _carry_out(self, request: Any) -> list[Correction]:
        memory = self._writer.memory
        memory.check_id(request.memory_id)
        if request.most:
            if request.id or request.most > MAX_EVIDENCE:
                raise InputError(
                    f"to list them, give no id, and a `most` of {MAX_EVIDENCE} or less"
                )
            return latest(memory, request.most, request.offset)
        order = read_order(request.id, request.text or None, wrong=request.wrong, undo=request.undo)
        if self.handover.waiting >= _MOST_WAITING or self._writer.is_occupied:
            raise UnavailableError("the memory node is busy; try again shortly")
        work = self._worker.submit(correct, self._writer, order)
        made, events = await self.handover.result(work)
        logger.info("A record of %s is now %s", made.start, made.state)
        self._publish(events)
        return [made]

    def close(self) -> None:
        """Finish the correction that is under way, and begin no other."""
        self._worker.shutdown(cancel_futures=True)
