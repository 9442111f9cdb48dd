"""Reads EgoLife's subtitle and Sync files, and MA-EgoQA's captions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.recordings.egolife.cues import SLOT, Cue
from egomas_ros.recordings.egolife.names import clip_name, stamp, time_of_day
from egomas_ros.recordings.report import Tally
from egomas_ros.records import Observation
from egomas_ros.text.files import read_json, read_text
from egomas_ros.times import DAY, SECOND, Calendar

MAX_CUE = 2_000  # Characters.

_CHINESE = re.compile("[\u3400-\u9fff]")
_SPEAKER = re.compile(r"([^:：;；,，!?！？]{0,25}?)\s*(?:：|:(?!\d\d))[\s:：;；]*(.*)")
_CUE_TIME = re.compile(r"\s*(\d{1,3}):([0-5]?\d):([0-5]?\d)(?:[,.](\d{1,3}))?(?!\S)")
_SYNC_KINDS = {"caption": "caption", "dense_caption": "caption", "transcript": "speech"}


def _split_speaker(line: str) -> tuple[str, str]:
    found = _SPEAKER.fullmatch(line)
    return (found[1], found[2]) if found else ("", line)


def _is_chinese(words: str) -> bool:
    # An English line may quote a character or two.
    return len(_CHINESE.findall(words)) * 2 > words.count(" ") and bool(_CHINESE.search(words))


def make_cue(kind: str, start: int, end: int, lines: Sequence[str]) -> Cue:
    """Sort a cue's lines into its speaker and its two languages."""
    parts = [_split_speaker(line) if kind == "speech" else ("", line) for line in lines]
    speaker = next((name for name, _ in reversed(parts) if name), "")
    said = [words for _, words in parts if words]
    if not said:
        raise InputError("it has no text")
    if sum(map(len, said)) > MAX_CUE:
        raise InputError(f"it is longer than {MAX_CUE} characters")
    if kind == "speech" and len(said) > 1 and not _is_chinese(said[-1]):
        original = " ".join(said[:-1])  # Dropped when it was English already.
        chinese = original if _CHINESE.search(original) else ""
        return Cue(kind, start, end, speaker, said[-1], chinese)
    words = " ".join(said)
    english, chinese = ("", words) if _is_chinese(words) else (words, "")
    return Cue(kind, start, end, speaker, english, chinese)


def _blocks(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Give each cue's line number, time line and text. Blank lines cannot be relied on."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    starts = [at for at, line in enumerate(lines) if "-->" in line]
    for at, following in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
        body = lines[at + 1 : following]
        if following < len(lines) and body and body[-1].isdigit():
            body.pop()  # The next cue's number.
        yield at + 1, lines[at], [line for line in body if line]


def subtitle_source(path: Path, encoding: str = "") -> str:
    """Tell a `transcript` from `dense` captions: by its folder, or else by its speakers."""
    for folder in path.absolute().parents[:3]:
        if source := {"transcript": "transcript", "densecaption": "dense"}.get(folder.name.lower()):
            return source
    spoken = [
        bool(_split_speaker(body[0])[0]) for *_, body in _blocks(read_text(path, encoding)) if body
    ]
    return "transcript" if sum(spoken) * 2 > len(spoken) else "dense"


def _cue_offset(times: str) -> int:
    if not (found := _CUE_TIME.match(times)):
        raise InputError(f"{times.strip()[:40]!r} is not a cue's time")
    seconds = int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3])
    if seconds * SECOND >= DAY:
        raise InputError("it is more than a day into its file")
    return seconds * SECOND + int((found[4] or "").ljust(9, "0"))


def read_subtitles(
    path: Path, *, kind: str, hour: int, bad: Tally, encoding: str = ""
) -> Iterator[Cue]:
    """Read an SRT file whose times count from `hour`, in nanoseconds since midnight."""
    text = read_text(path, encoding)
    if text.strip() and "-->" not in text:
        raise InputError("it holds no subtitle cues")
    for number, times, body in _blocks(text):
        try:
            start, end = (hour + _cue_offset(part) for part in times.split("-->", 1))
            yield make_cue(kind, start, end, body)
        except InputError as error:
            bad.add(f"{path}, line {number}: {error}")


def _sync_cue(entry: Any) -> Cue:
    if not isinstance(entry, dict) or not isinstance(entry.get("text"), str):
        raise InputError("it has no text")
    if not (kind := _SYNC_KINDS.get(str(entry.get("type")))):
        raise InputError("its type is neither caption nor transcript")
    # After a blank line comes the translating model's own chatter.
    words = " ".join(entry["text"].strip().split("\n\n")[0].split())
    start = time_of_day(str(entry.get("start")), frames=False)
    end = time_of_day(str(entry["end"]), frames=False) if entry.get("end") else start
    return make_cue(kind, start, end, [words])


def read_sync(path: Path, *, bad: Tally, encoding: str = "") -> Iterator[Cue]:
    """Read a Sync file: a list of clips, each with its entries."""
    clips = read_json(path, encoding)
    if not isinstance(clips, list):
        raise InputError("it is not a list of clips")
    for number, clip in enumerate(clips, 1):
        if not isinstance(clip, dict) or not isinstance(clip.get("data"), list):
            bad.add(f"{path}: clip {number}: it has no list of entries")
            continue
        for position, entry in enumerate(clip["data"], 1):
            try:
                yield _sync_cue(entry)
            except InputError as error:
                bad.add(f"{path}: clip {number}, entry {position}: {error}")


def _caption(key: str, text: object, calendar: Calendar) -> Observation:
    if not (name := clip_name(key)):
        raise InputError("its key is not like DAY1_A1_JAKE_11100000.mp4")
    if not isinstance(text, str):
        raise InputError("it has no text")
    # A run's first clip starts off the half-minute grid, and ends on it.
    end = name.start - name.start % SLOT + SLOT if name.end is None else name.end
    if end < name.start:
        end += DAY
    kind = "caption" if name.end is None else "summary"
    times = (stamp(calendar, name.day, name.start), stamp(calendar, name.day, end))
    return Observation(name.wearer, *times, text, kind).checked()


def read_captions(
    path: Path, calendar: Calendar, *, bad: Tally, encoding: str = ""
) -> Iterator[Observation]:
    """Read MA-EgoQA captions. Those of ten minutes are summaries."""
    captions = read_json(path, encoding)
    if not isinstance(captions, dict):
        raise InputError("it is not an object of captions")
    for key, text in captions.items():
        try:
            yield _caption(key, text, calendar)
        except InputError as error:
            bad.add(f"{path}: {key[:60]}: {error}")
