"""What every kind of storage file offers, and the reading of those that are made of chunks."""

import bz2
import heapq
import io
import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import lz4.frame
import zstandard

MAX_CHUNK = 2**30  # Bytes of a chunk or a message, unpacked.
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
CDR, ROS1 = "cdr", "ros1"


class Channel(NamedTuple):
    """A topic as a file stores it."""

    topic: str
    type: str
    encoding: str = CDR


Stored = tuple[int, Channel, bytes]  # With its record time.


class Storage(ABC):
    """It keeps no file open, so any thread may read it. Damage is noted, and never raised."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.counts: Counter[Channel] = Counter()  # Zero for a topic that nothing came on.
        self.first = self.last = 0  # Record times.
        self.is_cut = False  # Its end is lost.
        self.has_holes = False  # Something is lost that has messages after it.

    @abstractmethod
    def messages(self, channels: Collection[Channel], start: int) -> Iterator[Stored]:
        """Stream the messages that were recorded from `start` on, in that order."""


class Piece(NamedTuple):
    """A part of a file that can be read alone. Without `channels` it may hold any."""

    first: int
    last: int
    offset: int
    size: int
    channels: frozenset[Channel]


class ChunkedStorage(Storage):
    """A file of pieces, which its index lists, or else one pass over it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._pieces: list[Piece] = []

    @abstractmethod
    def _unpack(self, data: bytes) -> Iterator[Stored]:
        """Give the messages in a piece's bytes, and raise where they are damaged."""

    def _read(self, offset: int, size: int) -> tuple[list[Stored], bool]:
        """Give what there is of a piece, and whether that is all of it."""
        found: list[Stored] = []
        with self.path.open("rb") as file:
            file.seek(offset)
            data = file.read(min(size, MAX_CHUNK))
        with suppress(Exception):  # Each parser and decompressor has errors of its own.
            found.extend(self._unpack(data))
            return found, True
        return found, False

    def _scan(self, parts: Iterator[tuple[int, int]]) -> None:
        """List the pieces of a file with no index, given their offsets and sizes."""
        broken = False
        for offset, size in parts:
            found, is_whole = self._read(offset, size)
            if found:
                self.has_holes |= broken
                times, channels, _ = zip(*found, strict=True)
                self.counts.update(channels)
                self._pieces.append(
                    Piece(min(times), max(times), offset, size, frozenset(channels))
                )
            broken |= not is_whole
        self.is_cut |= broken and not self.has_holes

    def _settle(self) -> None:
        self._pieces.sort(key=lambda piece: (piece.first, piece.offset))
        self.first = min((piece.first for piece in self._pieces), default=0)
        self.last = max((piece.last for piece in self._pieces), default=0)

    def messages(self, channels: Collection[Channel], start: int) -> Iterator[Stored]:
        """Stream them, holding only the pieces that overlap in time."""
        waiting: list[tuple[int, int, Stored]] = []
        order = itertools.count()
        for piece in self._pieces:
            if piece.last < start or (piece.channels and piece.channels.isdisjoint(channels)):
                continue
            while waiting and waiting[0][0] <= piece.first:
                yield heapq.heappop(waiting)[2]
            found, is_whole = self._read(piece.offset, piece.size)
            if not (is_whole or (self.is_cut and piece.last == self.last)):
                self.has_holes = True
            for one in found:
                if one[0] >= start and one[1] in channels:
                    heapq.heappush(waiting, (one[0], next(order), one))
        while waiting:
            yield heapq.heappop(waiting)[2]


def decompress(how: str, data: bytes) -> bytes:
    """Unpack as much as there is of a chunk, which may be cut short."""
    if how in ("", "none"):
        return data
    if how == "bz2":
        return bz2.BZ2Decompressor().decompress(data, MAX_CHUNK)
    if how == "lz4":
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, MAX_CHUNK))
    if how != "zstd":
        raise ValueError(f"unknown compression {how}")
    reader, out = zstandard.ZstdDecompressor().stream_reader(data), io.BytesIO()
    while out.tell() < MAX_CHUNK and (more := reader.read(2**20)):
        out.write(more)
    return out.getvalue()
