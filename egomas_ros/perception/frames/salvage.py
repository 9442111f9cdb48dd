"""Makes a new frame store of what can be read of a damaged one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from egomas_ros.perception.disk import mending
from egomas_ros.perception.disk.mending import DamageError
from egomas_ros.perception.disk.pages import MOST_NUMBER, Pages, Place
from egomas_ros.perception.frames.schema import COLUMNS, FORMAT, checked_pose
from egomas_ros.times import LATEST

_OVERHEAD = 4096  # Bytes that a frame takes beside its picture, at most.


def _runs(stamps: dict[int, int], kept: set[int]) -> Iterator[tuple[int, int]]:
    for is_kept, numbers in groupby(sorted(stamps), kept.__contains__):
        if not is_kept:
            run = [stamps[number] for number in numbers]
            yield min(run), max(run)


def _between(stamps: dict[int, int], pages: Pages, written: int) -> Iterator[tuple[int, int]]:
    """Give the spans of frames that neither their table nor its index tells of any more."""
    first = mending.roots(pages, FORMAT)
    holes = pages.holes(first["frames"]) if pages.holes(first["sqlite_autoindex_frames_1"]) else []
    for (before, one), (after, other) in pairwise(
        [*sorted(stamps.items()), (MOST_NUMBER, written)]
    ):
        if any(max(low, before) < min(high, after - 1) for low, high in holes):
            yield one, other


def rebuild(path: Path, pages: Pages, room: int) -> list[tuple[int, int]]:
    """Keep the newest frames that fit in `room` bytes, and give the spans of the others.

    Embeddings are made again when they are needed.
    """
    rows: dict[int, tuple[Any, ...]] = {}
    stamps: dict[int, int] = {}
    pictures: dict[int, tuple[Place, int]] = {}
    for cell in pages.cells():
        number, values = cell.number, cell.values
        if number is None:
            if cell.is_like(int, str, int) and 0 <= values[0] <= LATEST:
                stamps.setdefault(values[2], values[0])
        elif cell.is_like(object, bytes):
            pictures[number] = cell.place, len(values[1])
        elif len(values) == 7 and 0 < number < MOST_NUMBER:
            with suppress(DamageError):
                checked_pose(row := (values[2], values[1], *values[3:]))
                rows[number], stamps[number] = row, values[1]
    unknown = list(_between(stamps, pages, path.stat().st_mtime_ns))
    kept = set()
    for number in sorted(rows.keys() & pictures.keys(), reverse=True):
        if (room := room - pictures[number][1] - _OVERHEAD) > 0:
            kept.add(number)
    if not kept:
        mending.remove(path)
        return [*_runs(stamps, kept), *unknown]
    with mending.replacing(path, FORMAT) as db:
        sql = f"INSERT OR IGNORE INTO frames (number, {COLUMNS}) VALUES (?,?,?,?,?,?,?)"
        for number in sorted(kept):
            picture = pages.cell(pictures[number][0])
            is_whole = picture and picture.is_like(object, bytes)
            if picture and is_whole and db.execute(sql, [number, *rows[number]]).rowcount:
                db.execute("INSERT INTO pictures VALUES (?, ?)", [number, picture.values[1]])
            else:
                kept.remove(number)
    return [*_runs(stamps, kept), *unknown]
