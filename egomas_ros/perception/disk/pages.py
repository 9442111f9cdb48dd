"""Reads the rows of a SQLite file from its pages, for one that SQLite cannot open or walk.

The layout is that of https://www.sqlite.org/fileformat2.html. Nothing in the file is trusted.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from egomas_ros.perception.disk.log import PAGE, Log

MOST_NUMBER = 2**48  # A row number past this is damage.
_INDEX_INNER, _TABLE_INNER, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_MOST_LOCAL, _LEAST_LOCAL = PAGE - 35, (PAGE - 12) * 32 // 255 - 23
_LARGEST_ROW = 2**26
_DEEPEST = 20
_MALFORMED = (IndexError, ValueError, struct.error)

Place = tuple[int, int]  # A page, and the offset of a cell in it.


@dataclass(frozen=True, slots=True)
class Cell:
    """A table's row, or with no `number` an index's entry. A value that is damaged is None."""

    place: Place
    number: int | None
    values: tuple[Any, ...]

    def is_like(self, *kinds: type) -> bool:
        """Tell whether its values are of these types."""
        return len(kinds) == len(self.values) and all(map(isinstance, self.values, kinds))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _value(kind: int, data: bytes) -> object:
    if kind in _INTEGER_BYTES:
        return int.from_bytes(data, "big", signed=True)
    if kind < 12:
        return kind - 8 if kind in (8, 9) else None
    with suppress(UnicodeDecodeError):
        return data.decode() if kind % 2 else data
    return None


def _values(payload: bytes) -> tuple[object, ...]:
    body, at = _varint(payload, 0)
    if not 1 < body < 100:
        raise ValueError("no row of ours has such a header")
    values, end = [], body
    while at < body:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else _INTEGER_BYTES.get(kind, 8 * (kind == 7))
        start, end = end, end + size
        values.append(_value(kind, payload[start:end]) if end <= len(payload) else None)
    return tuple(values)


class Pages:
    """A file with its log laid over it. Closing it ends this process's SQLite locks on the file."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self.log = Log(path)
        self.size = os.fstat(self._file.fileno()).st_size
        self._last = -(-self.size // PAGE)

    def close(self) -> None:
        """Close the file."""
        self._file.close()

    def page(self, number: int) -> bytes:
        """Give a page, with zeros for what is missing or cannot be read."""
        data = self.log.pages.get(number, b"")
        if not data and 0 < number <= self._last:
            with suppress(OSError):
                data = os.pread(self._file.fileno(), PAGE, (number - 1) * PAGE)
        return data.ljust(PAGE, b"\0")

    def cells(self) -> Iterator[Cell]:
        """Give every row and index entry that can be read, whether or not its tree leads there."""
        for number in sorted({*range(1, self._last + 1), *self.log.pages}):
            page = self.page(number)
            for offset in self._offsets(number, page) or ():
                if cell := self._cell((number, offset), page):
                    yield cell

    def cell(self, place: Place) -> Cell | None:
        """Read a cell again."""
        return self._cell(place, self.page(place[0]))

    def roots(self) -> dict[str, int]:
        """Give the first page of each table and index, as far as the schema can be read."""
        cells = (self.cell((1, offset)) for offset in self._offsets(1, self.page(1)) or ())
        rows = (cell.values for cell in cells if cell and cell.is_like(str, str, str, int, object))
        return {name: root for _, name, _, root, _ in rows}

    def holes(self, root: int) -> list[tuple[int, int]]:
        """Give the parts of a tree that cannot be read. Of a table, between which row numbers."""
        found, seen, left = [], set(), [(root, 0, MOST_NUMBER, 0)]
        while left:
            number, low, high, depth = left.pop()
            page = self.page(number)
            offsets = self._offsets(number, page)
            if offsets is None or number in seen or depth > _DEEPEST or number == 1:
                found.append((low, high))
                continue
            seen.add(number)
            if page[0] != _TABLE_INNER and not all(self._cell((number, o), page) for o in offsets):
                found.append((low, high))
            if page[0] in (_TABLE_INNER, _INDEX_INNER):
                try:
                    for offset in offsets:
                        key = _varint(page, offset + 4)[0] if page[0] == _TABLE_INNER else high
                        child = struct.unpack_from(">I", page, offset)[0]
                        left.append((child, low, key, depth + 1))
                        low = key if page[0] == _TABLE_INNER else low
                    left.append((struct.unpack_from(">I", page, 8)[0], low, high, depth + 1))
                except _MALFORMED:
                    found.append((low, high))
        return found

    def _offsets(self, number: int, page: bytes) -> tuple[int, ...] | None:
        header = 100 if number == 1 else 0
        if page[header] not in (_INDEX_INNER, _TABLE_INNER, _INDEX_LEAF, _TABLE_LEAF):
            return None
        count = int.from_bytes(page[header + 3 : header + 5], "big")
        first = header + (8 if page[header] in (_INDEX_LEAF, _TABLE_LEAF) else 12)
        return struct.unpack_from(f">{count}H", page, first) if count < PAGE // 4 else None

    def _cell(self, place: Place, page: bytes) -> Cell | None:
        kind = page[100 if place[0] == 1 else 0]
        with suppress(*_MALFORMED):
            size, at = _varint(page, place[1] + 4 * (kind == _INDEX_INNER))
            if kind in (_INDEX_INNER, _INDEX_LEAF):  # Ours are too short to overflow.
                return Cell(place, None, _values(page[at : at + size]))
            if kind == _TABLE_LEAF and size < _LARGEST_ROW:
                number, at = _varint(page, at)
                return Cell(place, number, _values(self._payload(page, at, size)))
        return None

    def _payload(self, page: bytes, at: int, size: int) -> bytes:
        """Follow a long row through its further pages, as far as they lead."""
        if size <= _MOST_LOCAL:
            return page[at : at + size]
        local = _LEAST_LOCAL + (size - _LEAST_LOCAL) % (PAGE - 4)
        local = local if local <= _MOST_LOCAL else _LEAST_LOCAL
        payload, link = bytearray(page[at : at + local]), page[at + local : at + local + 4]
        while len(payload) < size and any(following := self.page(int.from_bytes(link, "big"))):
            link = following[:4]
            payload += following[4:]
        return bytes(payload[:size])
