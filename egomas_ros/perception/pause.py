"""A pause, which outlasts a restart and does not go by the time of day."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.disk.notebook import sealed, unsealed, write_in_place

logger = logging.getLogger(__name__)

_SIZE = 256
_NOTED_EVERY = 30.0  # Seconds by which a reboot may lengthen a pause.


def since_boot() -> float:
    """Give seconds that nobody can set, and that go on while the machine sleeps."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def _boot() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return ""


class Pause:
    """It is in force while the file `marker` is there. One that cannot be read has no end."""

    def __init__(self, marker: Path, steady: Callable[[], float] = since_boot) -> None:
        self._marker, self._steady = marker, steady
        self._spare = marker.with_suffix(".spare")  # Becomes the marker, so a full disk has room.
        self._until, self._noted = -math.inf, -math.inf
        try:
            self._until = self._read(marker.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError):
            logger.warning("%s cannot be read, so the robot is paused until it is resumed", marker)
            self._until = math.inf

    def _read(self, data: bytes) -> float:
        if noted := unsealed(data):
            # Nothing tells for sure how long a machine was off, so that time does not count.
            is_same_boot = noted["boot"] and noted["boot"] == _boot()
            return float(noted["left"] + (noted["at"] if is_same_boot else self._steady()))
        if not (wall := float(data)) > 1e9:  # Earlier versions wrote the time of its end.
            raise ValueError("that is no time")
        return self._steady() + wall - time.time()

    @property
    def holds(self) -> bool:
        """Whether it is in force."""
        return self._steady() < self._until

    def tend(self) -> None:
        """Keep the files up to date. It is called every few seconds."""
        with suppress(OSError):
            if not self.holds:
                self._clear()
                if not self._spare.exists() or not self._spare.stat().st_size:
                    write_in_place(self._spare, bytes(_SIZE))
            elif (
                self._noted == -math.inf
                or (self._until < math.inf and self._steady() - self._noted > _NOTED_EVERY)
                or not self._marker.exists()
            ):
                self._write()

    def begin(self, seconds: float) -> None:
        """Pause for so long, or for zero until `end`."""
        if not seconds >= 0:
            raise InputError("seconds must be zero or more")
        self._until, self._noted = self._steady() + (seconds or math.inf), -math.inf
        try:
            self._write()
        except OSError as error:
            with suppress(OSError):
                if not self._marker.stat().st_size:  # An empty marker is a pause with no end.
                    return
            raise UnavailableError(f"paused, but a restart may end that: {error}") from error

    def end(self) -> None:
        """Let the robot record again."""
        try:
            self._clear()
        except OSError as error:
            raise UnavailableError(f"it stays paused: {error}") from error
        self._until = -math.inf

    def _write(self) -> None:
        if not self._marker.exists():
            with suppress(FileNotFoundError):
                self._spare.replace(self._marker)
        now = self._steady()
        noted = {"boot": _boot(), "at": now, "left": self._until - now}
        write_in_place(self._marker, sealed(noted).ljust(_SIZE))
        self._noted = now

    def _clear(self) -> None:
        if self._marker.exists():
            self._marker.replace(self._spare)
