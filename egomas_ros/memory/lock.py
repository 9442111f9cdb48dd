"""Whoever holds a memory's lock writes to it. The system frees it when its holder dies."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from egomas_ros.errors import InputError


@dataclass(frozen=True)
class Holder:
    """Who writes a memory. A memory node gives its ROS `namespace`, so that it can be called."""

    name: str
    process: int | None = None  # None if it left no note, or one in words alone.
    namespace: str | None = None

    def __str__(self) -> str:
        return f"{self.name} (process {self.process})" if self.process else self.name


def _beside(memory: Path, suffix: str) -> Path:
    return Path(f"{memory.resolve()}{suffix}")


class WriteLock:
    """The right to write one memory file."""

    def __init__(self, memory: Path, holder: str, namespace: str | None = None) -> None:
        self._lock = FileLock(_beside(memory, ".lock"), thread_local=False)
        self._note = _beside(memory, ".writer")
        try:
            self._lock.acquire(timeout=1)  # `is_held` takes it for an instant.
        except Timeout:
            raise InputError(
                f"{memory} is being written by {holder_of(memory)}; stop that first, "
                "or use another file"
            ) from None
        with suppress(OSError):  # A full disk must not keep out the one who could make room.
            self._note.write_text(json.dumps(asdict(Holder(holder, os.getpid(), namespace))))

    def release(self) -> None:
        """Let another process write."""
        if self._lock.is_locked:
            self._note.unlink(missing_ok=True)
            self._lock.release()


def holder_of(memory: Path) -> Holder:
    """Give the writer of a memory that `is_held`."""
    note = ""
    with suppress(OSError, ValueError, TypeError, KeyError):
        note = _beside(memory, ".writer").read_text(errors="replace")
        noted = json.loads(note)
        return Holder(noted["name"], noted["process"], noted["namespace"])
    return Holder(note or "another process")  # The first release wrote a sentence.


def is_held(memory: Path) -> bool:
    """Tell whether a writer is at work."""
    if not _beside(memory, ".writer").exists():
        return False
    try:
        with FileLock(_beside(memory, ".lock"), timeout=0):
            return False
    except OSError:  # A timeout, or the lock is another user's.
        return True
