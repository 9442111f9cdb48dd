"""What a person's box tells of their posture, and so when the vision model should be asked."""

from collections import deque
from dataclasses import dataclass, field

from egomas_ros.facts import Box
from egomas_ros.perception.tracks.motion import Motion, carried
from egomas_ros.times import SECOND

_FALL = 7 * SECOND // 2  # The longest that a fall takes, with the wait for the next frame.


def _height(box: Box) -> float:
    return box[3] - box[1]


def is_lower(box: Box, before: Box, by: float) -> bool:
    """Tell whether the head has come down by a share of the height. Walking away keeps it up."""
    sunk = (box[1] - before[1]) / max(_height(before), 1e-6)
    return sunk >= by and _height(box) <= (1 - by) * _height(before)


@dataclass(eq=False)
class Body:
    """One person's boxes, lately."""

    lost: bool = False  # The detector has lost them, but something is still there.
    lost_at: int = 0  # When it last found them.
    fell_from: Box | None = None  # Set from a sudden drop until they are up again.
    fell_at: int = 0
    asked: Box | None = None  # When the vision model last saw them,
    asked_at: int = 0  # when that was,
    asked_lost: bool = False  # and whether they were lost then.
    asked_near: tuple[str, ...] = ()  # What was at their hands.
    described: bool = False  # It has been asked about their clothes.
    _boxes: deque[tuple[int, Box]] = field(default_factory=lambda: deque(maxlen=32))

    def carry(self, motion: Motion) -> None:
        """Move the boxes along with the camera."""
        self._boxes = deque(((at, carried(box, motion)) for at, box in self._boxes), maxlen=32)
        self.fell_from = self.fell_from and carried(self.fell_from, motion)
        self.asked = self.asked and carried(self.asked, motion)

    def take(self, stamp: int, box: Box) -> None:
        """Note the box of a frame."""
        if self.fell_from and not is_lower(box, self.fell_from, 0.25):
            self.fell_from = None
        higher = [
            (at, b) for at, b in self._boxes if stamp - at <= _FALL and is_lower(box, b, 0.45)
        ]
        if higher and not self.fell_from:
            self.fell_at, self.fell_from = higher[-1]
        self._boxes.append((stamp, box))

    def has_changed(self, box: Box) -> bool:
        """Tell whether they have risen or sunk since the vision model saw them."""
        asked = self.asked
        return bool(asked and (is_lower(box, asked, 0.2) or is_lower(asked, box, 0.2)))

    def is_walking(self, box: Box) -> bool:
        """Tell whether they are upright and have gone on by half their width since the last box."""
        if len(self._boxes) < 2:
            return False
        before = self._boxes[-2][1]
        step = min(abs(box[0] - before[0]), abs(box[2] - before[2]))
        return step >= (box[2] - box[0]) / 2 and not is_lower(box, before, 0.2)
