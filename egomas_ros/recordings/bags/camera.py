"""Fetches the frames of a bag's camera that has been ingested."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from egomas_ros.errors import InputError
from egomas_ros.messages import read_time
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import decode
from egomas_ros.perception.location import Locator
from egomas_ros.recordings.bags.poses import bag_locator
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.frames.camera import RecordedCamera
from egomas_ros.settings.team import Team


@dataclass(frozen=True)
class BagCamera(RecordedCamera):
    """A bag's `topic`."""

    clock: str = ""

    def _camera(self, bag: Bag) -> list[Topic]:
        return [t for t in bag.topics if t.name == self.topic and t.role == "camera"]

    @cached_property
    def _recorded(self) -> dict[int, int]:
        times: dict[int, int] = {}
        with suppress(InputError), Bag(self.path) as bag:
            for topic, recorded, data in bag.messages(self._camera(bag)):
                stamp = read_time(deserialize(data, topic.type).header.stamp)
                times.setdefault(stamp or recorded, recorded)
        return times

    def stamps(self) -> list[int]:
        """List the times of one frame a period."""
        return sorted({s // self.period: s for s in sorted(self._recorded, reverse=True)}.values())

    def locator(self, agent: str, team: Team) -> Locator:
        """Read where its robot was."""
        with Bag(self.path) as bag:
            if not (cameras := self._camera(bag)):
                raise InputError(f"it has no camera {self.topic}")
            return bag_locator(bag, cameras[0], agent, team)

    def _frame_at(self, stamp: int) -> tuple[int, Pixels]:
        with Bag(self.path) as bag:
            if (recorded := self._recorded.get(stamp)) is not None:
                for topic, _, data in bag.messages(self._camera(bag), recorded):
                    return stamp, decode(deserialize(data, topic.type))
        raise InputError("it has no frame of that time")
