"""The QA node: the `ask_team` service, and the `ask` action with progress and cancelling."""

from collections import Counter
from concurrent import futures
from functools import partial
from typing import Any

from rclpy.action.server import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from egomas_ros.answering.inquiry import CANCELLED, StoppedError, failure, has_failed
from egomas_ros.answering.methods import check_setting
from egomas_ros.answering.queue import Question, QuestionQueue
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.history.keeping import QuestionLog
from egomas_ros.messages import read_request, reply_fields
from egomas_ros.nodes.client.frames import RobotFrames, TeamFrames
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.diagnostics import (
    ANSWERING,
    ERROR,
    OK,
    TIME_LIMIT,
    WAITING,
    WARN,
    Health,
)
from egomas_ros.nodes.common.handover import Handover
from egomas_ros.nodes.common.node import Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.markers import EvidenceMarkers
from egomas_ros.offline import TeamArchive
from egomas_ros.records import Reply


class QaNode(TeamNode):
    """Its callbacks are coroutines, so one thread serves every caller while workers answer."""

    role = "qa"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        check_setting(setup.team.answering.method)
        self._open: dict[Question, tuple[Any, Any]] = {}  # Its future, and its goal if it has one.
        self._log = QuestionLog(setup.team.memory_file, setup.team)
        self._logger_thread = futures.ThreadPoolExecutor(
            1
        )  # The log may have to wait for its lock.
        self._logging = Handover(self)
        self._markers = EvidenceMarkers(self, setup.team.memory_file)
        self._replies: Counter[str] = Counter()
        self._asked, self._was_idle = 0, False
        self._wake = self.create_guard_condition(self.tick).trigger
        access = partial(TeamFrames, RobotFrames(self, setup.namespace))
        self._archive = TeamArchive(setup.team, self.now, access)
        self._queue = QuestionQueue(setup.team.answering, self._archive.answer)
        self._service_type = ros.interface("egomas_ros/srv/AskTeam")
        self._action_type = ros.interface("egomas_ros/action/Ask")
        group = ReentrantCallbackGroup()
        self.create_service(
            self._service_type,
            ros.ASK_SERVICE,
            self._on_request,
            qos_profile=ros.DEEP,
            callback_group=group,
        )
        self._action = ActionServer(
            self,
            self._action_type,
            ros.ASK_ACTION,
            self._on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=group,
            goal_service_qos_profile=ros.DEEP,
            result_service_qos_profile=ros.DEEP,
        )
        self.get_logger().info(f"Answering on {self.resolve_service_name(ros.ASK_SERVICE)}")

    async def _ask(self, message: Any, goal: Any = None) -> Reply:
        self._asked += 1
        try:
            request = read_request(message)
        except InputError as error:
            reply = failure(error)
        else:
            keep = self._log.begin(request.through(request.door or "ros"))
            replied: Any = Future(executor=self.executor)
            self._open[self._queue.take(request, self._wake)] = (replied, goal)
            self.tick()
            keeping = self._logger_thread.submit(keep, await replied)
            keeping.add_done_callback(lambda _: self._wake())
            reply = await self._logging.result(keeping)
            if not has_failed(reply):
                self._markers.show(reply.evidence if reply.status == "answered" else ())
        self._replies[reply.status] += 1
        return reply

    async def _on_request(self, request: Any, _: Any) -> Any:
        return self._service_type.Response(**reply_fields(ros.make, await self._ask(request)))

    async def _on_goal(self, goal: Any) -> Any:
        reply = await self._ask(goal.request, goal)
        if goal.is_cancel_requested:
            goal.canceled()
        elif has_failed(reply):
            goal.abort()
        else:
            goal.succeed()
        return self._action_type.Result(**reply_fields(ros.make, reply))

    def tick(self) -> None:
        """Pass on progress, cancelling, time limits and replies."""
        for question, (replied, goal) in list(self._open.items()):
            if goal is not None:
                self._follow(question, goal)
            question.give_up_if_late()
            if question.reply is not None:
                del self._open[question]
                replied.set_result(question.reply)
        self._logging.tick()
        self._markers.tick()

    def _follow(self, question: Question, goal: Any) -> None:
        while question.stages:
            stage = question.stages.popleft()
            feedback = self._action_type.Feedback(
                stage=str(stage),
                round=stage.round,
                frames_examined=stage.frames_examined,
                elapsed=question.elapsed,
            )
            goal.publish_feedback(feedback)
        if goal.is_cancel_requested:
            question.fail(StoppedError(CANCELLED))

    def wind_down(self) -> bool:
        """Tell those who wait that no answer will come."""
        for question in self._open:
            question.fail(UnavailableError("The team is stopping."))
        self.tick()
        # A reply leaves only when the executor resumes its coroutine, and DDS needs a turn more.
        was_idle, self._was_idle = self._was_idle, self._asked == self._replies.total()
        return was_idle and self._was_idle

    def close(self) -> None:
        """Withdraw the action."""
        self._logger_thread.shutdown()
        self._action.destroy()

    def health(self) -> Health:
        """Report the load, and the replies so far by status."""
        queue, archive = self._queue, self._archive
        values = {
            ANSWERING: queue.busy,
            WAITING: queue.waiting,
            **self._replies,
            TIME_LIMIT: self.team.answering.time_limit,
        }
        if archive.problem:
            return Health(ERROR, archive.problem, values)
        if not archive.opened:
            return Health(WARN, f"there is no memory at {self.team.memory_file} yet", values)
        if self._log.problem:
            return Health(WARN, self._log.problem, values)
        return Health(OK, "ready", values)


def main() -> None:
    """Run the QA node."""
    run("qa", lambda: [QaNode(read_setup("qa", memory="", generate=True))])


if __name__ == "__main__":
    main()
