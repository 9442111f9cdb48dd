"""One camera of a recording on disk, whose frames can be fetched in any order."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import turn
from egomas_ros.perception.location import Locator
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND


@dataclass(frozen=True)
class RecordedCamera(ABC):
    """A video that begins at `start`, or else a bag's `topic`. `turn` makes it upright."""

    path: Path
    fingerprint: str
    start: int = 0
    topic: str = ""
    period: int = SECOND
    turn: int = 0

    def is_there(self) -> bool:
        """Tell whether the file is still on disk, and still the one that was read."""
        with suppress(OSError, ValueError):
            readable = self.path.is_file() or (bool(self.topic) and self.path.is_dir())
            return readable and fingerprint(self.path) == self.fingerprint
        return False

    @abstractmethod
    def stamps(self) -> list[int]:
        """List the times of one frame a period."""

    @abstractmethod
    def locator(self, agent: str, team: Team) -> Locator:
        """Read where its robot was."""

    @abstractmethod
    def _frame_at(self, stamp: int) -> tuple[int, Pixels]:
        """Give the frame for a time, with its own time, or raise `InputError`."""

    def pixels(self, stamp: int, is_open: Callable[[int], bool]) -> Pixels:
        """Give the frame at a time, if the gate `is_open` then, or raise `UnavailableError`."""
        try:
            if is_open(stamp):
                found, pixels = self._frame_at(stamp)
                if is_open(found):  # In a slow video it may be much later.
                    return turn(pixels, self.turn)
            raise InputError("that frame is private")
        except (InputError, OSError) as error:
            raise UnavailableError(f"{self.path.name}: {error}") from error
