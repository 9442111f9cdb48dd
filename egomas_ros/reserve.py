"""Room that is set aside beside a file: to remove anything from SQLite, it must first write."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_STEP = 2**18


class Reserve:
    """An empty file, `FILE.reserve`, that takes up the room until it is needed."""

    def __init__(self, beside: Path) -> None:
        self._path = Path(f"{beside.resolve()}.reserve")

    def hold(self, size: int) -> bool:
        """Set so many bytes aside. False if there are fewer; those are held all the same."""
        size += -size % _STEP
        try:
            with self._path.open("ab", buffering=0) as file:
                if (held := file.tell()) > size:
                    file.truncate(size)
                for start in range(held - held % _STEP, size, _STEP):
                    os.posix_fallocate(file.fileno(), start, _STEP)
        except OSError:
            return False
        return True

    def release(self) -> None:
        """Give the room to the disk."""
        with suppress(OSError):
            os.truncate(self._path, 0)

    def free_bytes(self) -> int:
        """Give what the disk has free besides."""
        with suppress(OSError):
            return shutil.disk_usage(self._path.parent).free
        return 0
