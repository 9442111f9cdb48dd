"""The camera: publishes a video, webcam, stream or sample for a robot with no driver."""

import logging
import threading
from typing import Any

from std_msgs.msg import Empty

from egomas_ros.errors import EgomasError, InputError
from egomas_ros.messages import header_message
from egomas_ros.models.interfaces import Pixels
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.diagnostics import ERROR, OK, Health
from egomas_ros.nodes.common.node import Every, Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.robot.cameras import COMPRESSED, RAW
from egomas_ros.perception.images import to_jpeg
from egomas_ros.perception.sources import Source
from egomas_ros.settings.robots import RobotSettings

logger = logging.getLogger(__name__)

_RECONNECT = 3.0


class CameraNode(TeamNode):
    """Publishes `rgb8`, or JPEG on a topic that ends in `/compressed`. A recording plays once."""

    role = "camera"

    def __init__(self, setup: Setup, robot: RobotSettings) -> None:
        placed = setup.namespace.endswith(f"/{robot.namespace}")
        already = placed and setup.namespace != ros.join(setup.team.namespace)
        super().__init__(setup, setup.namespace if already else setup.place(robot))
        self._robot, self._source = robot, Source(robot.source)
        self._source.check()
        self._type = COMPRESSED if robot.camera.endswith("/compressed") else RAW
        self._images = self.create_publisher(ros.interface(self._type), robot.camera, 5)
        self._end = self.create_publisher(Empty, ros.END_OF_INPUT, 1)
        self._end_due = Every(1.0)
        self._published, self._problem, self._ended = 0, "", False
        self._stop = threading.Event()
        self._player = threading.Thread(target=self._play, daemon=True)
        self._player.start()

    def _play(self) -> None:
        # A recording's first frames would otherwise go out before anyone listens.
        while not self._source.is_live and not self._images.get_subscription_count():
            if self._stop.wait(0.1):
                return
        while not self._stop.is_set() and not self._ended:
            try:
                for pixels in self._source.frames(self._robot.fps, self._stop):
                    self._images.publish(self._message(pixels))
                    self._published, self._problem = self._published + 1, ""
                self._ended = True
            except EgomasError as error:
                if not self._problem:
                    logger.warning("%s; trying again every %g s", error, _RECONNECT)
                self._problem = str(error)
                self._stop.wait(_RECONNECT)

    def _message(self, pixels: Pixels) -> Any:
        header = header_message(ros.make, self.now(), f"{self._robot.namespace}/camera")
        if self._type == COMPRESSED:
            return ros.make(COMPRESSED, header=header, format="jpeg", data=to_jpeg(pixels))
        height, width = pixels.shape[:2]
        layout = {"height": height, "width": width, "step": 3 * width, "encoding": "rgb8"}
        return ros.make(RAW, header=header, data=pixels.tobytes(), **layout)

    def tick(self) -> None:
        """Keep saying that the input has ended, since one such message can overtake a frame."""
        if self._ended and self._end_due.due():
            self._end.publish(Empty())

    def close(self) -> None:
        """Stop playing."""
        self._stop.set()
        self._player.join(1.0)

    def health(self) -> Health:
        """Report what has been published."""
        state = "playing" if self._published else "waiting for a subscriber"
        message = self._problem or ("ended" if self._ended else state)
        values = {"source": self._source.label, "published": self._published}
        return Health(ERROR if self._problem else OK, message, values)


def _build() -> list[CameraNode]:
    setup = read_setup("camera", robot="")
    if not (names := setup.strings("robot")):
        raise InputError("say whose camera this is: -p robot:=NAME")
    if not (robot := setup.robot(names[0])).source:
        raise InputError(f"the team file gives no `source` for the robot {robot.name!r}")
    return [CameraNode(setup, robot)]


def main() -> None:
    """Run the camera of the `robot` parameter."""
    run("camera", _build)


if __name__ == "__main__":
    main()
