"""Reads SQLite's write-ahead log past any damage, where SQLite would silently stop at it.

The layout is that of https://www.sqlite.org/fileformat2.html#walformat.
"""

import struct
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

PAGE = 4096  # SQLite's default, which no store changes.
_HEADER, _FRAME_HEADER = 32, 24
_FRAME = _FRAME_HEADER + PAGE
_MAGIC = b"\x37\x7f\x06"


def _checksum(seed: bytes, data: bytes, order: str) -> bytes:
    first, second = struct.unpack(">II", seed)
    for one, other in struct.iter_unpack(f"{order}II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return struct.pack(">II", first, second)


class Log:
    """The log beside a file, as it is now."""

    def __init__(self, file: Path) -> None:
        self.pages: dict[int, bytes] = {}  # The latest of each, by number.
        self.bad = 0  # Parts that are damaged, of what was committed.
        self.is_cut = False  # Whether it ends in the midst of a commit, which is then lost.
        with suppress(OSError):
            if len(data := Path(f"{file}-wal").read_bytes()) > _HEADER:
                self._read(data)

    def _read(self, data: bytes) -> None:
        frames = [data[at : at + _FRAME] for at in range(_HEADER, len(data), _FRAME)]
        order, salt = ">" if data[:4] == _MAGIC + b"\x83" else "<", data[16:24]
        if not data.startswith(_MAGIC) or _checksum(bytes(8), data[:24], order) != data[24:32]:
            self.bad += 1
            twice = (a[8:16] for a, b in pairwise(frames) if a[8:16] == b[8:16] != bytes(8))
            salt = next(twice, b"")
        # Frames with another salt are left from an earlier round of the log.
        ours = {at for at, one in enumerate(frames) if one[8:16] == salt and len(one) == _FRAME}
        end = max((at + 1 for at in ours if any(frames[at][4:8])), default=0)
        seed, is_sound = data[24:32], True
        for at, frame in enumerate(frames[:end]):
            number, page = int.from_bytes(frame[:4], "big"), frame[_FRAME_HEADER:]
            is_sound = at in ours and _checksum(seed, frame[:8] + page, order) == frame[16:24]
            self.bad, seed = self.bad + (not is_sound), frame[16:24]
            # Most rows of a damaged page can be read, but the first page says what the file is.
            if is_sound or (at in ours and number != 1):
                self.pages[number] = page
        following = frames[end][8:16] if end < len(frames) else None
        self.is_cut = not (is_sound and salt) or following in (salt, bytes(8))
