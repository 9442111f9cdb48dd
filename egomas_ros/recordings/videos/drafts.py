"""What one video or photograph tells of its agent and its time, whatever it is given with."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.perception.video.reading import USUAL_RATE, VideoInfo, video_info
from egomas_ros.recordings.dating import SET_SINCE, Told, photo_time, video_start
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.egolife.names import stamp
from egomas_ros.recordings.layouts import laid_out
from egomas_ros.recordings.naming import Recorder, folder_recorder, is_part, recorder_of
from egomas_ros.recordings.photos.files import photo_info
from egomas_ros.recordings.report import Tally
from egomas_ros.recordings.texts import Reading
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.times import DAY, SECOND

TICK = SECOND // 100  # Looking again knows a file's start no better.

_CHAPTER = re.compile(r"(?:GOPR|(G[HXPS])(\d\d))(\d{4})")  # A GoPro's: the chapter comes first.
_NUMBERED = re.compile(r"(?i)((?:clip|video|vid|rec|out|output|file)?[-_ ]?)\d+|(.*\D)\d{3,}")
_NO_RATE = (
    f"it is a raw stream that states no frame rate, so {USUAL_RATE} a second is assumed; to give "
    "the true one: ffmpeg -r RATE -i FILE -c copy NEW.mkv"
)
_TRACKS = (
    "only the first of its video tracks is read; to take out the second: "
    "ffmpeg -i FILE -map 0:v:1 -c copy NEW.mp4"
)
_PAGES = "only the first of its pictures is read; save the others as files of their own"
_UNSET = "its time is in the future or before 2002, so its recorder's clock may not have been set"


@dataclass(frozen=True)
class Draft:
    """A clip with no start yet. Those of one `series` were recorded one after another."""

    clip: Clip
    told: Told
    series: Recorder | None

    @property
    def order(self) -> list[str]:
        """Sort by this for the order in which a series was recorded."""
        path = self.clip.path
        chapter = _CHAPTER.fullmatch(path.stem)
        name = f"{chapter[3]}-{chapter[2] or 0}" if chapter else path.stem
        return [part.rjust(24, "0") for part in re.split(r"(\d+)", f"{path.parent}/{name}")]


def _recorder(found: Recording) -> Recorder | None:
    """Give None for a video that a person named."""
    if found.clip:
        return Recorder(found.clip.wearer)
    laid = laid_out(found.path)
    recorder = laid[0] if laid else recorder_of(found.path)
    return recorder or (folder_recorder(found.path.parent) if found.source == "photo" else None)


def _label(path: Path, recorder: Recorder) -> str:
    """Give its name with the folders that it needs, since a recorder uses names over again."""
    parts = (*path.parent.resolve().parts[1:], path.name)
    if laid_out(path):
        dated = [at for at, part in enumerate(parts[:-1]) if re.match(r"20[0-3]\d", part)]
        return "/".join(parts[dated[-1] :])
    naming = [at for at, part in enumerate(parts) if recorder.agent in part] or [len(parts) - 1]
    return "/".join(parts[naming[-1] + (parts[naming[-1]] == recorder.agent) :]) or path.name


def _chapter_before(path: Path) -> Path | None:
    if not (chapter := _CHAPTER.fullmatch(path.stem)) or not int(chapter[2] or 0):
        return None
    before = f"{chapter[1]}{int(chapter[2]) - 1:02}".replace("GP00", "GOPR")
    return found if (found := path.with_stem(before + chapter[3])).is_file() else None


def _video_start(path: Path, info: VideoInfo, reading: Reading) -> Told:
    """A GoPro may write the time of the first chapter into all."""
    told = video_start(path, info.tags, info.duration, reading.calendar)
    if told.start is not None and not told.by_name and (before := _chapter_before(path)):
        with suppress(InputError):
            earlier = video_info(before)
            began = _video_start(before, earlier, reading).start
            if began is not None and told.start < began + earlier.duration:
                return replace(told, start=began + earlier.duration)
    return told


def _video(found: Recording, reading: Reading, doubts: Tally) -> tuple[Told, int]:
    info = video_info(found.path)
    if not info.states_rate:
        doubts.add_file(found.path, _NO_RATE)
    if info.tracks > 1:
        doubts.add_file(found.path, _TRACKS)
    if found.clip:
        start = stamp(reading.calendar, found.clip.day, found.clip.start)
        return Told(start, by_name=True), info.duration
    told = _video_start(found.path, info, reading)
    return replace(told, by_name=told.by_name and not is_part(found.path)), info.duration


def _photo(found: Recording, reading: Reading, doubts: Tally) -> tuple[Told, int]:
    info = photo_info(found.path)
    if info.pages > 1:
        doubts.add_file(found.path, _PAGES)
    told = photo_time(found.path, info.taken, info.saved, reading.calendar)
    is_timed = told.start is not None and (told.by_name or info.taken)
    return replace(told, by_name=False), TICK if is_timed else SECOND


def _is_chosen(found: Recording, agent: str, reading: Reading) -> bool:
    if not found.clip or reading.choices.start:
        return reading.choices.takes_agent(agent)
    return reading.takes(agent, stamp(reading.calendar, found.clip.day, found.clip.start))


def draft(found: Recording, reading: Reading, doubts: Tally) -> Draft | None:
    """Read a file's name and header, if the user chose it, or raise `InputError`."""
    path, series = found.path, _recorder(found)
    recorder = series or Recorder(path.stem)
    agent = reading.choices.agent or recorder.agent
    if not _is_chosen(found, agent, reading):
        return None
    if not series and reading.choices.agent and (numbered := _NUMBERED.fullmatch(path.stem)):
        series = Recorder(numbered[1] or numbered[2] or "")
    told, duration = (_photo if found.source == "photo" else _video)(found, reading, doubts)
    if told.start is not None and not reading.choices.start and not found.clip:
        is_likely = SET_SINCE <= told.start <= time.time_ns() + DAY
        if doubt := told.doubt if is_likely else _UNSET:
            doubts.add_file(path, f"{doubt}; --start sets the time")
    clip = Clip(path, agent, 0, duration, recorder.camera, label=_label(path, recorder))
    return Draft(clip, told, series)
