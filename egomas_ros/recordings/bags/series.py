"""Gathers the files of one recording, and names it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.files import (
    METADATA,
    is_bag,
    is_unfinished_copy,
    split_of,
    stem,
    storage_files,
)
from egomas_ros.recordings.bags.storage.opening import open_storage
from egomas_ros.recordings.naming import recorder_name, time_in_name
from egomas_ros.times import DAY, MINUTE, SECOND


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


def _follows(before: Path, after: Path) -> bool:
    """Tell a split from another robot's file, which may be numbered in the same way."""
    step = _number(after) - _number(before)
    if step <= 0:
        return False
    if not ((early := _span(before)) and (late := _span(after))):
        return True  # The file that was open when the power went.
    slack = min(SECOND, (early.last - early.first) // 10)
    pause = late.first - early.last
    is_next = -slack <= pause <= (MINUTE if step == 1 else DAY) and late.first > early.first
    return is_next and not early.topics.isdisjoint(late.topics)


def _splits(file: Path) -> list[Path]:
    """Give the files on disk that are one recording with this one, in order."""
    folder, own = file.parent, split_of(file)
    if not own:
        return [file]
    alike = [f for f in storage_files(folder) if (split_of(f) or [None])[0] == own[0]]
    if file not in alike:
        return [file]
    if own[0] == folder.name:  # As rosbag2 lays a bag out.
        return alike
    alike.sort(key=lambda f: str(time_in_name(f.name)))  # Each recording counts from nought.
    runs = [[alike[0]]]
    for before, after in pairwise(alike):
        if not _follows(before, after):
            runs.append([])
        runs[-1].append(after)
    return next(run for run in runs if file in run)


def ends_of(path: Path) -> tuple[int, int] | None:
    """Give the first and last record time of a bag's folder or file, if it can be read."""
    files = storage_files(path) if path.is_dir() else [path]
    spans = [span for file in {*files[:1], *files[-2:]} if (span := _span(file))]
    return (min(s.first for s in spans), max(s.last for s in spans)) if spans else None


def _has_rival(path: Path, name: str) -> bool:
    """Tell whether a bag beside it, named alike, was recorded meanwhile: so by another robot."""
    alike = sorted(
        (str(time_in_name(other.name)), other)
        for other in path.parent.iterdir()
        if other == path or (recorder_name(other) == name and is_bag(other))
    )
    at = [other for _, other in alike].index(path)
    near = [other for _, other in alike[max(at - 1, 0) : at + 2] if other != path]
    if not (near and (own := ends_of(path))):
        return False
    slack = min(SECOND, (own[1] - own[0]) // 10)
    ends = filter(None, map(ends_of, near))
    return any(first < own[1] - slack and own[0] + slack < last for first, last in ends)


def _name(path: Path) -> str:
    """Leave the time out of a name, so that a robot's recordings are of one agent."""
    shared = recorder_name(path)
    return shared if shared and not _has_rival(path, shared) else stem(path)


def _of_files(files: Sequence[Path], splits: Sequence[Path]) -> Series:
    first, split = splits[0], split_of(splits[0])
    in_its_folder = split and split[0] == first.parent.name
    if in_its_folder:
        name = _name(first.parent)
    elif split and (len(splits) > 1 or (not split[1] and time_in_name(first.name))):
        dated = first.with_name(split[0] or stem(first).rpartition("_")[0])
        name = recorder_name(dated) or split[0]
    else:
        name = _name(first)
    folder = [first.parent] if (first.parent / METADATA).is_file() else []
    return Series(files[0], tuple(files), name, (*splits, *folder))


def whole_series(path: Path) -> Series:
    """Give the recording that a bag's folder, or any of its files, belongs to."""
    path = path.resolve()
    if not path.is_dir():
        return _of_files(splits := _splits(path), splits)
    files = tuple(storage_files(path))
    return Series(path, files, _name(path), (path, *files))


def find_series(paths: Iterable[Path]) -> Iterator[Series]:
    """Group bags' folders and files into recordings. Only the files that are given are read."""
    given = dict.fromkeys(path.resolve() for path in paths)
    done: set[Path] = set()
    for path in sorted(given, key=lambda path: not path.is_dir()):
        if path in done or (is_unfinished_copy(path) and path.with_suffix("") in given):
            continue
        whole = whole_series(path)
        done.update(whole.files)
        yield (
            whole
            if path.is_dir()
            else _of_files([f for f in whole.files if f in given], whole.files)
        )
