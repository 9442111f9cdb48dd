"""Lets a service's coroutine wait for another thread, while the node goes on."""

from concurrent import futures
from typing import Any, TypeVar

from rclpy.task import Future

_T = TypeVar("_T")


class Handover:
    """The executor cannot await a thread's future, so the node's `tick` passes its end on."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._open: dict[futures.Future[Any], Any] = {}

    @property
    def waiting(self) -> int:
        """How many coroutines wait."""
        return len(self._open)

    async def result(self, work: futures.Future[_T]) -> _T:
        """Give its result, or raise its error."""
        self._open[work] = Future(executor=self._node.executor)
        await self._open[work]
        return work.result()

    def tick(self) -> None:
        """Let those whose work is done go on."""
        for work in [one for one in self._open if one.done()]:
            self._open.pop(work).set_result(None)
