"""Finds the recordings under the paths that a user gives, and tells what each one is."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.files import goes_with_a_bag, is_bag
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.egolife.names import ClipName, clip_name
from egomas_ros.recordings.egolife.reader import subtitle_source
from egomas_ros.recordings.kinds import begins_like_a_video, is_photo, is_video, why_not_read
from egomas_ros.recordings.logs.reader import LOG_SUFFIXES, read_rows
from egomas_ros.recordings.report import Report
from egomas_ros.text.files import open_text

logger = logging.getLogger(__name__)

_DATA_SETS = ("transcript", "dense", "sync", "30sec", "10min")
_LITTER = ("._", ".DS_Store", "__MACOSX")  # What macOS leaves in every folder and archive.
_FIRST_KEY = re.compile(r'\s*\{\s*"([^"]+)"')
_FIRST_CLIP = re.compile(r'"video_file"\s*:\s*"([^"]+)"')


@dataclass(frozen=True)
class Recording:
    """A file, or a bag's folder. `source` is one of `choices.SOURCES`."""

    path: Path
    source: str
    clip: ClipName | None = None  # What its name says, if it is named as EgoLife's are.

    @property
    def counts_days(self) -> bool:
        """Tell whether its dates are DAY1, DAY2 and so on."""
        return self.source in _DATA_SETS or self.clip is not None

    @property
    def size(self) -> int:
        """Give its bytes on disk."""
        files = self.path.iterdir() if self.path.is_dir() else [self.path]
        return sum(file.stat().st_size for file in files)


class _NotARecordingError(InputError):
    """A file is something else. That is an error only if the user named it."""


class _QuestionsError(_NotARecordingError):
    """A file holds questions, which lie beside recordings and are never taken for them."""


def _entries(path: Path, unreadable: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Give the files and bags at any depth, in order, and hidden folders without their files."""
    if path.name == "metadata.yaml" and is_bag(path.parent):
        path = path.parent
    if not path.is_dir():
        yield path
        return
    seen = set()
    for folder, folders, names in os.walk(path, onerror=unreadable, followlinks=True):
        here = Path(folder)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        hidden = [name for name in folders if name.startswith((".", *_LITTER))]
        folders[:] = sorted(set(folders) - set(hidden))
        files = [here / name for name in sorted(names + hidden) if not name.startswith(_LITTER)]
        if is_bag(here):
            yield here
            files = [file for file in files if not (is_bag(file) or goes_with_a_bag(file))]
        yield from files


def _is_hidden(file: Path, under: Path) -> bool:
    return file.name.startswith(".") and file not in (under, under.parent)


def walk(path: Path) -> Iterator[Path]:
    """Give the files and bags at any depth, in order, leaving out hidden ones."""
    return (file for file in _entries(path) if not _is_hidden(file, path))


def _json_data_set(path: Path, encoding: str) -> Recording | None:
    with open_text(path, encoding) as file:
        head = file.read(65_536)
    if (key := _FIRST_KEY.match(head)) and (clip := clip_name(key[1])):
        return Recording(path, "30sec" if clip.end is None else "10min")
    named = clip_name(path.name)
    if '"data"' in head and (first := _FIRST_CLIP.search(head)):
        named = clip_name(first[1]) or named
        return Recording(path, "sync", named) if named else None
    return Recording(path, "sync", named) if named and head.strip() == "[]" else None


def _log(path: Path, encoding: str, *, trusted: bool) -> Recording:
    try:
        rows = list(itertools.islice(read_rows(path, encoding), 20))
    except InputError as error:
        # A data set's file that is damaged must not be passed over in silence.
        raise (InputError if clip_name(path.name) else _NotARecordingError)(error) from error
    keys = {key for row in rows for key in row.fields}
    if "question" in keys and "text" not in keys:
        raise _QuestionsError("it holds questions, not observations")
    if not rows:
        raise _NotARecordingError("it holds no observations")
    if not trusted and len(keys & {"agent", "start", "text"}) < 2:
        cause = next((row.problem for row in rows if row.problem and not keys), "")
        raise _NotARecordingError(
            f"it is not a log, whose lines have agent, start and text{cause and f': {cause}'}"
        )
    return Recording(path, "log")


def _recognise(path: Path, encoding: str, *, named: bool) -> Recording:
    suffix = path.suffix.lower()
    if is_bag(path):
        return Recording(path, "bag")
    if not path.is_file():
        raise _NotARecordingError("it is not an ordinary file")
    if is_photo(path):
        return Recording(path, "photo")
    if is_video(path):
        return Recording(path, "video", clip_name(path.name))
    if suffix == ".srt":
        if not (clip := clip_name(path.name)):
            raise _NotARecordingError(
                "only EgoLife's subtitles are read, whose names are like A1_JAKE_DAY1_11000000.srt"
            )
        return Recording(path, subtitle_source(path, encoding), clip)
    if suffix == ".json" and (found := _json_data_set(path, encoding)):
        return found
    if suffix in LOG_SUFFIXES:
        return _log(path, encoding, trusted=named and suffix != ".json")
    if begins_like_a_video(path):
        return Recording(path, "video")
    try:
        if named:
            return _log(path, encoding, trusted=False)
    except InputError:
        pass
    raise _NotARecordingError(why_not_read(path))


def _is_chosen(recording: Recording, choices: Choices) -> bool:
    clip = recording.clip
    return choices.takes_source(recording.source) and (
        not clip or (choices.takes_agent(clip.wearer) and choices.takes_day(clip.day))
    )


def _under(path: Path, encoding: str, report: Report) -> Iterator[Recording]:
    def unreadable(error: OSError) -> None:
        report.problems.add_file(error.filename, f"the folder cannot be listed ({error.strerror})")

    for file in _entries(path, unreadable):
        if file != path and goes_with_a_bag(file) and any(map(is_bag, file.parent.iterdir())):
            continue
        try:
            if _is_hidden(file, path):
                raise _NotARecordingError("it is hidden; to have it read, give its own path")
            yield _recognise(file, encoding, named=file == path)
        except _QuestionsError as error:
            report.passed_over.add_file(file, error)
        except (InputError, OSError) as error:
            if file == path:
                raise InputError(f"{file}: {error}") from error
            harmless = isinstance(error, _NotARecordingError)
            (report.passed_over if harmless else report.problems).add_file(file, error)


def _without_strays(found: list[Recording], path: Path, report: Report) -> list[Recording]:
    """Pass over the pictures in a folder that are no camera's photographs."""
    if not path.is_dir() or all(recording.source != "photo" for recording in found):
        return found
    from egomas_ros.recordings.photos.strays import why_stray  # Text needs no Pillow.

    others = {r.path.with_suffix("") for r in found if r.source != "photo"}
    kept = []
    for recording in found:
        if recording.source == "photo" and (why := why_stray(recording.path, path, others)):
            report.passed_over.add_file(recording.path, why)
        else:
            kept.append(recording)
    return kept


def _refusal(headline: str, report: Report) -> InputError:
    """Name every file that was not read: a lone one in the error itself, and several before it."""
    lines = report.problems.lines() + report.passed_over.lines()
    if len(lines) == 1:
        return InputError(f"{headline} ({lines[0]})" if headline else lines[0])
    if lines:
        logger.warning("Not read:" + "\n  %s" * len(lines), *lines)
    return InputError(headline or "no recording was named")


def find_recordings(paths: Iterable[Path], choices: Choices, report: Report) -> list[Recording]:
    """List what will be read. A path that is missing or holds no recording is an error."""
    found: dict[Path, Recording] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        inside = _without_strays(list(_under(path, choices.encoding, report)), path, report)
        if not inside and path.is_dir():
            raise _refusal(f"{path} holds no log, video, photograph, bag or EgoLife file", report)
        for recording in inside:
            found.setdefault(recording.path.resolve(), recording)
    if not found:
        raise _refusal("", report)
    report.passed_over.take_back(lambda file: Path(file).resolve() in found)
    if not (chosen := [r for r in found.values() if _is_chosen(r, choices)]):
        raise InputError("no recording matches the chosen sources, wearers and days")
    return chosen
