"""A robot's services: `pause`, and the two through which others reach its frames."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.looks import Report
from egomas_ros.messages import GET_FRAME, LOOK_AGAIN, header_message, read_order, report_fields
from egomas_ros.models.loading import Models
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.node import TeamNode
from egomas_ros.nodes.robot.cameras import COMPRESSED
from egomas_ros.perception.frames.search import find_frame
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.perception.frames.worker import Job, Looker, embed_ahead, has_room
from egomas_ros.perception.frames.writer import FrameKeeper
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.robots import RobotSettings

logger = logging.getLogger(__name__)

_RECENT = 32  # Calls whose work a repeat can share.


class FrameServices:
    """Used on the node's thread. `learn` puts a look in the outbox.

    `on_loss` is told, on any thread, each span of frames that damage has cost.

    The services are offered once there is a frame, so a robot with no camera is never asked.
    """

    def __init__(
        self,
        node: TeamNode,
        robot: RobotSettings,
        models: Models,
        *,
        busy: Callable[[], bool],
        run_id: str,
        learn: Callable[[Observation], None],
        on_loss: Callable[[tuple[int, int]], None] = lambda span: None,
    ) -> None:
        team = node.team
        self._node, self._learn = node, learn
        self._stop = threading.Event()
        self._learnt: deque[Observation] = deque()
        self._open: list[tuple[Job, Any]] = []  # Each with the future that its caller waits for.
        self._recent: dict[str, Job] = {}
        self._offered = False
        self._store: FrameStore | None = None
        self._looker: Looker | None = None
        self._trouble = ""
        path = team.data_dir.expanduser() / "frames" / f"{robot.namespace}.db"
        try:
            # With no quota, opening an old store empties it.
            if team.frames.quota or os.path.exists(path):  # noqa: PTH110 - Path's may raise.
                self._store = FrameStore(path, int(team.frames.quota * 1e6), on_loss)
        except EgomasError as error:  # Captioning goes on without.
            logger.error("%s", error)
            self._trouble = f"frames are not kept: {error}"
        self.keeper = FrameKeeper(self._store if team.frames.quota else None, team.frames, run_id)
        if self._store and team.frames.quota:
            self._looker = Looker(
                robot.name, self._store, models, team, busy=busy, learn=self._learnt.append
            )
            self._work_ahead(models, busy)

    def _work_ahead(self, models: Models, busy: Callable[[], bool]) -> None:
        when = self._node.team.frames.embed_ahead
        if when != "off" and (model := models.image_text()):

            def may() -> bool:
                return not busy() and (when == "on" or has_room())

            work = (self._store, self._looker, model, may, self._stop)
            threading.Thread(target=embed_ahead, args=work, daemon=True).start()

    @property
    def problem(self) -> str:
        """Why frames are not being kept, if they are not."""
        return self._trouble or self.keeper.problem

    def counts(self) -> dict[str, object]:
        """Give values for the diagnostics."""
        return {"frames_lost": self.keeper.dropped, "looking": len(self._open)}

    def tick(self) -> None:
        """Pass on what was learnt, and reply to those whose work is done or whose time is up."""
        if self.keeper.has_frames and not self._offered:
            self._offered, group = True, ReentrantCallbackGroup()
            for typename, name, callback in (
                (LOOK_AGAIN, ros.LOOK_AGAIN, self._on_order),
                (GET_FRAME, ros.GET_FRAME, self._on_frame_request),
            ):
                self._node.create_service(
                    ros.interface(typename),
                    name,
                    callback,
                    qos_profile=ros.DEEP,
                    callback_group=group,
                )
        while self._learnt:
            self._learn(self._learnt.popleft())
        for job, replied in list(self._open):
            if job.done.is_set() or job.is_late:
                self._open.remove((job, replied))
                replied.set_result(job.result())

    async def _on_order(self, request: Any, _: Any) -> Any:
        assert self._looker
        try:
            job = self._recent.get(request.id) or self._looker.start(read_order(request))
        except InputError as error:
            report = Report(problem=f"bad request: {error}")
        else:
            if request.id:
                self._recent = dict(list(self._recent.items())[-_RECENT:]) | {request.id: job}
            replied: Any = Future(executor=self._node.executor)
            self._open.append((job, replied))
            report = await replied
        return ros.interface(LOOK_AGAIN).Response(**report_fields(ros.make, report))

    def _on_frame_request(self, request: Any, response: Any) -> Any:
        assert self._store
        try:
            frame = find_frame(self._store, request.frame)
            if frame and (jpeg := self._store.jpeg(frame)):
                header = header_message(ros.make, frame.stamp, frame.camera)
                response.image = ros.make(COMPRESSED, header=header, format="jpeg", data=jpeg)
                response.found = True
            else:
                response.message = "that frame is not kept, or no longer"
        except EgomasError as error:
            response.message = str(error)
        return response

    def forget(self, scope: Scope) -> None:
        """Remove a scope's frames, and all that is held in RAM of any frame."""
        if self._trouble:  # Or the robot would confirm what it has not done.
            raise UnavailableError(self._trouble)
        if not self.keeper.forget(scope) and self._open:
            return  # Retention sends one every window, and must not call off the looks under way.
        if self._looker:
            self._looker.forget()
        self._recent.clear()
        self._learnt.clear()

    def close(self) -> None:
        """Write the last frames, and close the store."""
        self._stop.set()
        self.keeper.close()
        if self._store:
            self._store.close()


def offer_pause(node: TeamNode, gate: PrivacyGate, take_in: Callable[[], None]) -> None:
    """Let others shut a robot's gate, and open it again. `take_in` deals with what came before."""

    def serve(request: Any, response: Any) -> Any:
        take_in()
        try:
            if request.resume:
                gate.resume()
            else:
                gate.pause(request.seconds)
        except EgomasError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, "resumed" if request.resume else "paused"
            node.get_logger().info(f"Recording is {response.message}")
        return response

    node.create_service(ros.interface("egomas_ros/srv/Pause"), ros.PAUSE, serve)
