"""The captioner: one node for each robot, sharing the process's model."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
from std_msgs.msg import Empty

from egomas_ros.errors import EgomasError, InputError, one_line
from egomas_ros.messages import heartbeat_message
from egomas_ros.models.loading import Models
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.dds import profile_for_frames
from egomas_ros.nodes.common.diagnostics import ERROR, OK, WARN, Health
from egomas_ros.nodes.common.node import Every, Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.robot.cameras import Cameras
from egomas_ros.nodes.robot.poses import follow_pose
from egomas_ros.nodes.robot.sender import Sender
from egomas_ros.nodes.robot.services import FrameServices, offer_pause
from egomas_ros.nodes.robot.texts import Texts
from egomas_ros.nodes.robot.zone import MemoryZone
from egomas_ros.perception.captions.watch_queue import WatchWorker
from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.location import Locator
from egomas_ros.perception.outbox import Outbox
from egomas_ros.perception.privacy import NO_ZONE, PrivacyGate
from egomas_ros.perception.recorder import Recorder
from egomas_ros.perception.stages import make_stages
from egomas_ros.records import Heartbeat
from egomas_ros.settings.memory import DEFAULT_WINDOW
from egomas_ros.settings.models import ModelsSettings
from egomas_ros.settings.perception import STAGES
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.site import NO_SOURCE, Site
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

_LAST_WORK = 0.7  # Seconds. With stages, even a still view's last frame goes through a thread.


def _progress(beat: Heartbeat) -> tuple[object, ...]:
    return beat.received, beat.pending, beat.backlog, beat.state, bool(beat.stamp)


class CaptionerNode(TeamNode):
    """Takes in one robot's frames, sound, poses and notes, and sends on what it makes of them."""

    role = "captioner"

    def __init__(
        self,
        setup: Setup,
        robot: RobotSettings,
        models: Models,
        worker: CaptionWorker,
        watch_worker: WatchWorker | None = None,
    ) -> None:
        team, self._worker, self._watch_worker = setup.team, worker, watch_worker
        # What can be refused comes first, so that no node is left half made.
        if robot.microphone and not models.settings.transcribe and not setup.simulated:
            raise InputError(f"{robot.name} has a microphone, but models.transcribe is null")
        outbox = Outbox(team.data_dir.expanduser() / "outbox" / f"{robot.namespace}.db")
        super().__init__(setup, setup.place(robot))
        self._replaying = setup.simulated
        self.pace = 0.05 if self._replaying else 0.1
        locator = Locator(Site(team.areas, team.privacy))
        self._poses = follow_pose(self, robot.pose, locator)
        if locator.cannot_keep_out:
            logger.warning(NO_SOURCE, robot.name)
        gate = PrivacyGate(locator, None, outbox.path.with_suffix(".paused"))
        self._zone = MemoryZone(gate, team.time_zone, outbox.notebook)
        offer_pause(self, gate, lambda: self._try(self._take_in))
        window = (team.memory.window or DEFAULT_WINDOW) * SECOND
        self.recorder = Recorder(
            robot.name,
            worker,
            outbox,
            self.now,
            window=window,
            gate=gate,
            watch_worker=watch_worker,
        )
        self._frame_services = FrameServices(
            self,
            robot,
            models,
            busy=worker.busy,
            run_id=locator.run_id,
            learn=self.recorder.take,
            on_loss=partial(outbox.losses.report, "frames in its store were damaged"),
        )
        self.recorder.on_frame = self._frame_services.keeper.offer
        self.recorder.keep = self._frame_services.keeper.keep
        self._listen(robot, models)
        store = ros.join(setup.namespace, ros.STORE)
        self._sender = Sender(
            self,
            store,
            self.recorder,
            agent=robot.name,
            forget_frames=self._frame_services.forget,
            on_zone=self._zone.learn,
        )
        if worker.stages:
            self._sender.on_look_for = worker.stages.also_look_for
        self._cameras = Cameras(self, robot, self.recorder.take_frame)
        self._texts = Texts(self, self.recorder)
        self.create_subscription(Empty, ros.END_OF_INPUT, self._on_end, 1)
        self._heartbeats = self.create_publisher(
            ros.interface("egomas_ros/msg/Heartbeat"), ros.join(setup.namespace, ros.HEARTBEATS), 10
        )
        self._beat_due, self._look_due = Every(1.0), Every(1.0)
        self._last = self.recorder.heartbeat()
        self._dropped_before, self._has_noticed = 0, False
        self._give_up_at = math.inf
        self._faults: dict[object, str] = {}

    def _listen(self, robot: RobotSettings, models: Models) -> None:
        if robot.microphone and not self._replaying and (model := models.transcriber()):
            # FFmpeg is a lot to load unused.
            from egomas_ros.perception.speech.listener import Listener

            listener = Listener(robot, model, self.now, self.team.captioner.language)
            listener.on_loss = partial(self.recorder.losses.report, "speech was not written down")
            self.recorder.listener = listener

    def _on_end(self, _: Any) -> None:
        self._texts.drain()
        self._cameras.drain()
        self.recorder.end()

    def tick(self) -> None:
        """Save, send, and say so."""
        steps = self._look, self._take_in, self.recorder.save, self._sender.step, self._beat
        for step in steps:
            self._try(step)

    def _try(self, step: Callable[[], object]) -> None:
        try:
            step()
            self._faults.pop(step, None)
        except Exception as error:  # It must stop neither the other steps nor the other robots.
            if step not in self._faults:
                unforeseen = not isinstance(error, EgomasError)
                logger.error("%s: %s", self._last.agent, one_line(error), exc_info=unforeseen)
            self._faults[step] = one_line(error)
        self.recorder.fault = next(iter(self._faults.values()), "")

    def _look(self) -> None:
        recorder = self.recorder
        if self._replaying and not self._has_noticed:
            self._notice_replay()
        if self._look_due.due():
            self._cameras.look()
            if self._poses:
                self._poses.look()
            recorder.presence.expect(self._cameras.expected())
            recorder.in_touch = self._sender.connected
            recorder.gate.tend()

    def _notice_replay(self) -> None:
        if self.count_publishers(self.resolve_topic_name(ros.END_OF_INPUT)):
            self.recorder.is_live = False  # A replay's clock lags behind its messages.
        if not self.recorder.is_live and self.now():  # Its bags may have given the memory a zone.
            self._has_noticed = True
            self._zone.forget()
            self._sender.ask_again()

    def _take_in(self) -> None:
        if self._poses:
            self._poses.tick()
        self._cameras.drain()
        self._texts.drain()
        self._frame_services.tick()

    def _beat(self) -> None:
        if self._beat_due.due():
            self._publish(self.recorder.heartbeat())
        elif self._replaying and _progress(beat := self.recorder.heartbeat()) != _progress(
            self._last
        ):
            self._publish(beat)  # A replay waits for these counts before it sends more.

    def _publish(self, beat: Heartbeat) -> None:
        self._last = beat
        self._heartbeats.publish(heartbeat_message(ros.make, beat))

    def in_touch(self) -> bool:
        """Tell whether a memory node has been found."""
        return self._sender.connected

    def wind_down(self) -> bool:
        """Give the models a moment, give up the rest, and hand over what the memory will take."""
        self._give_up_at = min(self._give_up_at, time.monotonic() + _LAST_WORK)
        if self.recorder.listener:
            self.recorder.listener.stop()
        self._try(self._take_in)
        if not self.recorder.finish() and time.monotonic() < self._give_up_at:
            return False
        for step in (self.recorder.stop, self.recorder.save, self._sender.step):
            self._try(step)
        beat = self.recorder.heartbeat()
        self._publish(replace(beat, state="ended", pending=0, dropped=beat.dropped + beat.pending))
        return self._sender.is_done or not self._sender.connected

    def close(self) -> None:
        """Stop the models' threads, and close the frame store and the outbox."""
        self._worker.stop()
        if self._watch_worker:
            self._watch_worker.stop()
        self._try(self._frame_services.close)
        self._try(self.recorder.close)

    def health(self) -> Health:
        """Report the heartbeat's counts, and the first thing that is wrong."""
        beat, sender, recorder = self._last, self._sender, self.recorder
        keyframes = beat.dropped - recorder.missed - recorder.backlog.dropped
        thinning, self._dropped_before = keyframes > self._dropped_before, keyframes
        unplaced = self._poses and beat.state == "recording" and not recorder.located
        problem = recorder.input_problem or self._cameras.problem or self._frame_services.problem
        stages = self._worker.stages
        problem = problem or (stages.problem if stages else "")
        findings = (
            (beat.state == "failing", ERROR, beat.detail),
            (not sender.connected, WARN, "no memory node is in reach"),
            (sender.problem, WARN, sender.problem),
            (beat.detail == NO_ZONE, WARN, f"paused: {NO_ZONE}"),
            (problem, WARN, problem),
            (
                thinning or recorder.held_back,
                WARN,
                "the model is behind, so keyframes are thinned out",
            ),
            (beat.state == "silent", WARN, f"nothing comes on {self._cameras.main.topic}"),
            (unplaced, WARN, "there is no pose for the frames' time"),
            (True, OK, f"paused: {beat.detail}" if beat.state == "paused" else beat.state),
        )
        level, message = next((level, message) for holds, level, message in findings if holds)
        counts = ("state", "received", "pending", "dropped", "backlog", "caption_rate", "disk_free")
        values = {key: getattr(beat, key) for key in counts} | {
            "cameras": self._cameras,
            "period": round(recorder.period / SECOND, 1),
            "seconds_per_caption": round(self._worker.seconds, 2),
            "stored": sender.sent,
            "rejected": sender.rejected + recorder.refused,
        }
        states = stages.states() if stages else dict.fromkeys(STAGES, "off")
        values |= {f"stage_{name}": state for name, state in states.items()}
        if recorder.listener:
            values |= {"heard": recorder.listener.heard, "unheard": recorder.listener.dropped}
        return Health(level, message, values | self._frame_services.counts())


def build(make_models: Callable[[ModelsSettings], Models] = Models) -> list[CaptionerNode]:
    """Make the nodes, and start their models' threads."""
    cv2.setNumThreads(1)  # Waking its pool costs more than our small images do.
    with profile_for_frames():
        setup = read_setup("captioner", robots=[""])
        robots = [setup.robot(name) for name in setup.strings("robots")] or setup.team.robots
        if not robots:
            raise InputError(
                "there are no robots: list them in the team file, or -p robots:=[NAME]"
            )
        models = make_models(setup.team.models)
        stages = make_stages(models, setup.team)
        worker = CaptionWorker(models.captioner(), setup.team.captioner, stages)
        watch_worker = WatchWorker(stages) if stages else None
        nodes, refusals = [], []
        for robot in robots:
            try:
                nodes.append(CaptionerNode(setup, robot, models, worker, watch_worker))
            except EgomasError as error:
                refusals.append((robot.name, error))
    for name, refusal in refusals if nodes else refusals[1:]:
        logger.error("%s is left out: %s", name, one_line(refusal))
    if not nodes:
        raise refusals[0][1]
    if setup.simulated:
        # The model's speed says nothing about simulated time.
        worker.settings = worker.settings.changed(duty=0)
    threading.Thread(target=worker.run, daemon=True).start()
    if watch_worker:
        threading.Thread(target=watch_worker.run, daemon=True).start()
    return nodes


def main() -> None:
    """Run the captioners of the `robots` parameter, or of the whole team."""
    run("captioner", build)


if __name__ == "__main__":
    main()
