"""Clears the scraps of deleted rows from a SQLite file, in place.

`secure_delete` clears a row where it lies, but not the copies that were left in the unused part of
other pages when rows moved. `VACUUM` clears those, but needs room for the file twice over, and
stops all writing. So the unused parts are zeroed here, by https://sqlite.org/fileformat2.html.
No byte that SQLite reads is written, so a reader or a power cut comes to no harm.
"""

import os
import struct
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# Below this many pages, one that starts with a page number cannot pass for a b-tree's.
MOST_PAGES = 2**25

_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # By the first byte of a b-tree page.
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_LOCK_BYTE = 2**30
_SYNC_EVERY = 2000  # Pages. A commit may have to wait for all that is not on the disk yet.

_descriptors: dict[tuple[int, int], int] = {}
_guard = threading.RLock()


def _descriptor(path: Path) -> int:
    """Closing one would drop this process's locks on the file, so it is kept until `let_go`."""
    with _guard:
        status = path.stat()
        if (key := (status.st_dev, status.st_ino)) not in _descriptors:
            let_go()
            _descriptors[key] = os.open(path, os.O_RDWR)
        return _descriptors[key]


def let_go() -> None:
    """Close the descriptors of the files that this process has open in no other way."""
    with _guard:
        used = set()
        numbers = {int(link.name) for link in Path("/dev/fd").iterdir()} if _descriptors else set()
        for number in numbers.difference(_descriptors.values()):
            with suppress(OSError):
                used.add(((status := os.fstat(number)).st_dev, status.st_ino))
        for key in _descriptors.keys() - used:
            os.close(_descriptors.pop(key))


def is_without_log(path: Path) -> bool:
    """Tell whether a file's header says that it keeps no write-ahead log, as a backup's does."""
    with _guard:
        return os.pread(_descriptor(path), 2, 18) == b"\1\1"


def _scraps(page: bytes, at: int, usable: int) -> Iterator[tuple[int, int]]:
    """Give the unused spans of a b-tree page that are not blank. Its header begins `at`."""
    if not (header := _HEADER_SIZES.get(page[at])):
        return
    block, cells, content = struct.unpack_from(">HHH", page, at + 1)
    spans, reached = [(at + header + 2 * cells, content or 65536)], content
    while reached <= block <= usable - 4 and block:
        following, size = struct.unpack_from(">HH", page, block)
        spans.append((block + 4, block + size))
        reached, block = block + max(size, 4), following
    for start, end in spans:
        if start < end <= usable and page.count(0, start, end) < end - start:
            # A damaged header could call rows unused that can still be read.
            rows = struct.unpack_from(f">{cells}H", page, at + header) if 2 * cells < start else ()
            if len(rows) == cells and not any(start - 4 <= row < end for row in rows):
                yield start, end


class Pages:
    """A file's pages. Nothing may copy the log into the file while they are cleared."""

    def __init__(self, path: Path) -> None:
        self._log, self._file = Path(f"{path.resolve()}-wal"), _descriptor(path)
        header = os.pread(self._file, _FILE_HEADER, 0)
        size, _, reserved = struct.unpack_from(">HHB", header, 16)
        self._size: int = 65536 if size == 1 else size
        self._usable, self._has_maps = self._size - reserved, any(header[52:56])

    def every(self) -> range:
        """Give the numbers of all in the file."""
        return range(1, os.fstat(self._file).st_size // self._size + 1)

    def in_log(self) -> set[int]:
        """Give the numbers of those that the log has a newer version of."""
        with self._log.open("rb", buffering=0) as log:
            frames = range(_LOG_HEADER, log.seek(0, os.SEEK_END), _FRAME_HEADER + self._size)
            return {int.from_bytes(os.pread(log.fileno(), 4, at), "big") for at in frames}

    def _is_map(self, number: int) -> bool:
        """The pointer maps of a file that can shrink begin like b-tree pages."""
        place = number - (number - 2) % (self._usable // 5 + 1)
        is_taken = place == _LOCK_BYTE // self._size + 1
        return self._has_maps and number > 1 and number == (place + 1 if is_taken else place)

    def clear(self, numbers: Iterable[int]) -> None:
        """Zero what is unused in some pages."""
        for count, number in enumerate(numbers, 1):
            if not count % _SYNC_EVERY:
                self.sync()
            offset = max(number - 1, 0) * self._size
            page = os.pread(self._file, self._size, offset)
            if len(page) == self._size and not self._is_map(number):
                for start, end in _scraps(page, 0 if offset else _FILE_HEADER, self._usable):
                    os.pwrite(self._file, bytes(end - start), offset + start)

    def sync(self) -> None:
        """Wait until the disk has it."""
        os.fsync(self._file)
