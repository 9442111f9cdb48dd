"""Gathers the files of one recording, and names it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.files import (
    METADATA,
    is_bag,
    original_of,
    read_metadata,
    split_of,
    stem,
    storage_files,
)
from egomas_ros.recordings.bags.storage.opening import open_storage
from egomas_ros.recordings.naming import recorder_name, time_in_name
from egomas_ros.times import DAY, MINUTE, SECOND

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Series:
    """One recording: a bag's folder or its first file, and the files to read."""

    path: Path
    files: tuple[Path, ...]
    name: str  # Of its agent, unless a topic names one.
    kin: tuple[Path, ...]  # All of its files, and its folder: each may have been ingested alone.


class _Span(NamedTuple):
    first: int
    last: int
    topics: frozenset[str]


def _version(file: Path) -> tuple[Path, int, int]:
    about = file.stat()
    return file.resolve(), about.st_size, about.st_mtime_ns


@lru_cache(4096)
def _read_span(file: Path, size: int, changed: int) -> _Span | None:
    storage = open_storage(file)
    topics = frozenset(channel.topic for channel, count in storage.counts.items() if count)
    return _Span(storage.first, storage.last, topics) if topics else None


def _span(file: Path) -> _Span | None:
    with suppress(InputError, OSError):
        return _read_span(*_version(file))
    return None


def _number(file: Path) -> int:
    return (split_of(file) or ("", 0))[1]


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Tell whether two recordings were made at once, and so by two robots."""
    slack = min(SECOND, (one[1] - one[0]) // 10)
    return one[0] == other[0] or (other[0] < one[1] - slack and one[0] + slack < other[1])


def _follows(before: Path, after: Path) -> bool:
    """Tell a split from another robot's file, which may be numbered in the same way."""
    step = _number(after) - _number(before)
    if step <= 0:
        return False
    if after.suffix == ".zstd" and stem(after).startswith(f"{after.parent.name}_"):
        return True  # As only rosbag2 leaves it, which spares unpacking it twice.
    if not ((early := _span(before)) and (late := _span(after))):
        return True  # The file that was open when the power went.
    is_next = early.first < late.first <= early.last + (MINUTE if step == 1 else DAY)
    return is_next and not (_overlap(early[:2], late[:2]) or early.topics.isdisjoint(late.topics))


def ends_of(path: Path) -> tuple[int, int] | None:
    """Give the first and last record time of a bag's folder or file, if it can be read."""
    files = storage_files(path) if path.is_dir() else [path]
    spans = [span for file in {*files[:1], *files[-2:]} if (span := _span(file))]
    return (min(s.first for s in spans), max(s.last for s in spans)) if spans else None


class _Folder:
    """Knows a folder's bags, so that it is listed once however many they are."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._runs = cache(self._find_runs)

    @cached_property
    def _numbered(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in storage_files(self._path):
            if split := split_of(file):
                found[split[0]].append(file)
        return found

    @cached_property
    def _dated(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in sorted(self._path.iterdir(), key=lambda p: (str(time_in_name(p.name)), p)):
            if (name := recorder_name(path)) and is_bag(path) and not original_of(path):
                found[name].append(path)
        return found

    def _find_runs(self, base: str) -> dict[Path, list[Path]]:
        # Each recording counts from nought.
        files = sorted(self._numbered[base], key=lambda file: str(time_in_name(file.name)))
        runs = {file: [file] for file in files[:1]}
        for before, after in pairwise(files):
            runs[after] = runs[before] if _follows(before, after) else []
            runs[after].append(after)
        return runs

    def splits(self, file: Path) -> list[Path]:
        """Give the files that are one recording with this one, in order."""
        return self._runs(split[0]).get(file, [file]) if (split := split_of(file)) else [file]

    def is_one_robots(self, base: str) -> bool:
        """Tell whether the files that are numbered after a name were recorded one at a time."""
        runs = self._runs(base)
        if len({run[0] for run in runs.values()}) == 1:
            return True
        spans = sorted(span[:2] for file in runs if (span := _span(file)))
        return not any(_overlap(*pair) for pair in pairwise(spans))

    def name(self, path: Path) -> str:
        """Leave the time out of a name, unless a neighbour of that name was recorded meanwhile."""
        if not (shared := recorder_name(path)):
            return stem(path)
        alike = self._dated[shared]
        at = alike.index(path) if path in alike else 0
        near = [other for other in alike[max(at - 1, 0) : at + 2] if other != path]
        if not near:
            return shared
        own, *others = (read_metadata(one).span or ends_of(one) for one in (path, *near))
        return stem(path) if own and any(o and _overlap(own, o) for o in others) else shared


def _name(splits: Sequence[Path], folder: Callable[[Path], _Folder]) -> str:
    first, home = splits[0], splits[0].parent
    base, number = split_of(first) or (None, 0)
    if base == home.name and folder(home).is_one_robots(home.name):  # As rosbag2 lays a bag out.
        return folder(home.parent).name(home)
    if base is not None and len(splits) > 1 and not time_in_name(first.name):
        return base
    if base is not None and time_in_name(first.name) and (len(splits) > 1 or not number):
        return recorder_name(first.with_name(base or stem(first).rpartition("_")[0])) or base
    return folder(home).name(first)


def whole_series(path: Path) -> Series:
    """Give the recording that a bag's folder, or any of its files, belongs to, with no name."""
    files = tuple(storage_files(path) if path.is_dir() else _Folder(path.parent).splits(path))
    return Series(path if path.is_dir() else files[0], files, "", files)


def find_series(paths: Iterable[Path]) -> Iterator[Series]:
    """Group bags' folders and files into recordings. Only the files that are given are read."""
    given, folder = dict.fromkeys(path.resolve() for path in paths), cache(_Folder)
    done: set[Path] = set()
    for path in sorted(given, key=lambda path: not path.is_dir()):
        if path.is_dir():
            done.update(files := tuple(storage_files(path)))
            yield Series(path, files, folder(path.parent).name(path), (path, *files))
        elif (original := original_of(path)) and original in given:
            logger.warning("%s: left out, as a spare copy of %s.", path, original.name)
        elif path not in done:
            done.update(splits := folder(path.parent).splits(path))
            files = tuple(file for file in splits if file in given)
            home = [path.parent] if (path.parent / METADATA).is_file() else []
            yield Series(files[0], files, _name(splits, folder), (*splits, *home))
