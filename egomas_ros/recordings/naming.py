"""What the names of a recording and its folders say: when it was made, and by whom."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from itertools import dropwhile
from pathlib import Path

_YEAR = r"(?P<Y>19[7-9]\d|20[0-3]\d)"
_DATE = rf"(?<!\d){_YEAR}[-_.Y]?(?P<M>\d\d)[-_.M]?(?P<D>\d\d)"
_FRACTION = r"(?:[.,]?(?P<f>\d{3,9}))?"
_BETWEEN = r"(?:,? [^\W\d]{1,3}(?: las?)? |[-_T ]{1,3})"  # " at ", in any language.
_SHORT = r"(?P<h>\d\d?)[-_.:](?P<m>\d\d)[-_.:](?P<s>\d\d)"
_HALF = r"[\s_]?(?P<half>[AaPp])\.?[Mm]\.?(?![A-Za-z])"
_SIZE = r"\d{3,4}(?:x\d{3,4}|p(?![A-Za-z]))"  # Of a picture.
# A hyphen also comes before a counter or an end, so it is a minus only in ISO 8601's own forms.
_BEHIND = r"-(?:0\d|1[0-2])(?(T)[-_:]?|(?(s):|(?!)))[03]0(?!\d|[-:]\d\d)"
_TIMES = [
    re.compile(form)
    for form in (
        rf"{_DATE}{_BETWEEN}{_SHORT}{_HALF}",
        rf"{_DATE}(?:(?P<T>T)|{_BETWEEN})?(?!{_SIZE})(?P<h>\d\d)[-_.:h]?(?P<m>\d\d)"
        rf"(?:(?!-\d\d:)[-_.:m]?(?P<s>\d\d){_FRACTION})?(?!\d)(?:s(?![A-Za-z]))?"
        rf"(?P<zone>[_ ]?(?:Z|UTC)(?![A-Za-z])|\+[01]\d[-_:]?[0-5]\d(?!\d)|{_BEHIND})?",
        rf"{_DATE}{_BETWEEN}{_SHORT}(?!\d)",
        rf"(?<=^ScreenRecording_)(?P<M>\d\d)-(?P<D>\d\d)-{_YEAR} {_SHORT}",  # An iPhone's.
        # Dash cams with two digits for the year.
        r"(?<!\d)(?P<y>[12]\d)(?P<M>\d\d)(?P<D>\d\d)[-_](?P<h>\d\d)(?P<m>\d\d)(?P<s>\d\d)(?!\d)",
    )
]
_UNIX = re.compile(r"(?<![\d.])(1[2-9]\d{8})(?:[._](\d{3,9})|((?:\d{3}){0,3}))(?!\d)")
_DAY = re.compile(rf"{_DATE}(?!\d)")
_IN_UTC = re.compile(r"PXL_\d|GMT\d")  # A Pixel's camera, and Zoom.

_PART = r"(?:part|chapter|seg|segment|chunk)[-_ ]?\d+"
_GENERIC = re.compile(
    r"(?i)rosbag2?|bags?|vid|videos?|img|images?|pxl|dji|mvi|movi?|movies?|dsc[fn]?|pic|pictures?"
    r"|photos?|pano|mvimg|frames?|snap(?:shot)?s?|captures?|clips?|files?|rec|records?|recordings?"
    r"|rec[ms]\d\w|whatsapp|wa\d{4}|signal|ringvideo|rpreplay|from|normal|events?|parking|manual"
    r"|screen(?:cast|shot|record(?:er|ing))?s?|(?-i:NO|EV|PA|EVT|WIN|Pro|GMT|DST|Final|Shot)"
    rf"|{_SIZE}"
)
# What follows the time in such a camera's names is its flags, or the app on the screen.
_DEVICE = re.compile(
    r"(?i)(?:rec[ms]\d\w_.*|.*\d_burst|pxl|(?:mv)?img|vid|pano|burst|dji|dsc[fn]?|mvi"
    r"|screen[-_ ]?(?:shot|record(?:er|ing)?))[-_ ]*"
)
_FLAGS = r"(?i:[-_ ](?:iOS|HDR|Bokeh|edited|burst\d*|cover))*(?:\s*\(\d+\)|~\d+)?"  # And copies.
_NUMBER = re.compile(r"(\d\d?|[1-9]\d\d)([-_])")  # Longer ones, and 001, are counters.
_GENERIC_FOLDER = re.compile(
    r"(?i)dcim|camera|\d{3}(?:[a-z_][a-z\d_]{4})|dji_\d{3}\w*|media|data|downloads|desktop"
    r"|documents|tmp|home|mnt|ro|(?:recent|saved|sentry)clips|dav|jpg|private|avchd|bdmv|stream"
    r"|m4root|mp4record|cont_rec|evt_rec|movie_\w|rgb|colou?r|image_raw|frames|stills"
)
_SIDE = re.compile(
    r"(?i)(?:^|[-_ .])(front|rear|back|cabin|interior|(?:left|right)(?:_repeater|_pillar)?)$"
)
# After a dash cam's time: a counter, the kind of clip, the lens, and the quality.
_LENS = re.compile(r"[-_]?(?:\d+[-_]?)?[NEPM]?[-_]?([FRI])[HL]?|[-_]?\d{3,}[-_]?(?:[NEP]_)?([A-Z])")
_LENSES = {"F": "front", "R": "rear", "I": "interior", "D": ""}  # D is DJI's, for any camera.
_COUNTED = re.compile(
    r"(?:IMG|VID|DJI|MVI|MOV[A-Z]?|MAH|_?DSC[FN]?|GOPR|G[HXPS0]|GRMN|FILE|PICT|SAM|CIMG)"
    rf"_?E?\d{{4,8}}(?:_\d{{3}}|([FR]))?{_FLAGS}"
    r"|C\d{4}|P\d{7}|0\d{4,7}"
)
_IN_PARTS = re.compile(rf"(?i)(?:^|[-_ .]+){_PART}$")
_STREAM = re.compile(r"(?i)(?<=\d)_(?:main|sub|extra\d?)_$")  # Of an NVR's channel.
_WORD = re.compile(r"\d+(?:\.\d+){3}|[^\W_]+(?:['’][^\W_]+)?")  # An IP address is one.
_EXTENSIONS = re.compile(r"(?:\.[A-Za-z][A-Za-z\d]{0,5})+$")
_NOBODY = "camera"


@dataclass(frozen=True)
class Recorder:
    """Who made a recording, and with which of its cameras, if it has several."""

    agent: str
    camera: str = ""


def _moment(found: re.Match[str]) -> datetime:
    parts = {key: value for key, value in found.groupdict().items() if value}
    year = int(parts.get("Y") or f"20{parts['y']}")
    month, day, hour, minute, second = (int(parts.get(key, 0)) for key in "MDhms")
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half in "Pp")
    zone = None
    if "zone" in parts or _IN_UTC.match(found.string):
        written = parts.get("zone", "Z")
        ahead = written[:3] + written[-2:] if written[0] in "+-" else "Z"
        zone = datetime.strptime(ahead, "%z").tzinfo
    micro = int(parts.get("f", "").ljust(6, "0")[:6])
    return datetime(year, month, day, hour, minute, second, micro, zone)


def _written(name: str) -> tuple[datetime, re.Match[str]] | None:
    for form in _TIMES:
        for found in form.finditer(name):
            with suppress(ValueError):
                return _moment(found), found
    return None


def unix_time_in_name(name: str) -> datetime | None:
    """Find seconds since 1970, or their thousandths to billionths. It may be a serial number."""
    if not (found := _UNIX.search(name)):
        return None
    micro = int((found[2] or found[3]).ljust(6, "0")[:6])
    return datetime.fromtimestamp(int(found[1]), timezone.utc) + timedelta(microseconds=micro)


def time_in_name(name: str, *, exact: bool = False) -> datetime | None:
    """Find a time like 20260310_140500 or 2026-03-10 at 2.05.00 PM, with its zone if that is known.

    Unless `exact`, it is to the second.
    """
    if not (written := _written(name)):
        return None
    return written[0] if exact else written[0].replace(microsecond=0)


def _dated(name: str) -> tuple[date, re.Match[str]] | None:
    for found in _DAY.finditer(name):
        with suppress(ValueError):
            return date(*(int(found[key]) for key in "YMD")), found
    return None


def date_in_name(name: str) -> date | None:
    """Find a date like 20260310 or 2026-03-10."""
    return dated[0] if (dated := _dated(name)) else None


def _around_time(name: str) -> tuple[str, str] | None:
    """Give what stands before a name's time or date, and what stands after it."""
    written = _written(name)
    found = written[1] if written else _UNIX.search(name) or (_dated(name) or (None, None))[1]
    return (name[: found.start()], name[found.end() :]) if found else None


def _meaningful(text: str) -> str:
    """Drop the numbers that lead a name, or all of it if it has only those and generic words."""
    words = list(dropwhile(lambda word: word[0].isdecimal(), _WORD.finditer(text)))
    if all(word[0].isdecimal() or _GENERIC.fullmatch(word[0]) for word in words):
        return ""
    return text[words[0].start() : words[-1].end()]


def without_time(before: str, after: str) -> Recorder:
    """Read what stands around a name's time. The agent is empty if that names nobody."""
    camera, before, after = "", _STREAM.sub("_", before), _IN_PARTS.sub("", after)
    after = re.sub(rf"{_FLAGS}$", "", after)
    is_device = _DEVICE.fullmatch(before)
    if lens := _LENS.fullmatch(after):
        camera, after = _LENSES.get(letter := lens[1] or lens[2], letter), ""
    elif is_device or re.fullmatch(r"-[a-z\d]{6}", after):  # Flags, or an event's id.
        after = side[0] if (side := _SIDE.search(after)) else ""
    first = "" if is_device else _meaningful(before)
    if number := _NUMBER.fullmatch(before):
        # With a hyphen it may count Motion's events, which must not each become an agent.
        first, camera = (number[1], camera) if number[2] == "_" else ("", camera or number[1])
    name = "_".join(filter(None, (first, _meaningful(after))))
    if side := _SIDE.search(name):
        rest = name[: side.start()]
        camera, name = side[1].lower(), rest if number else _meaningful(rest)
    return Recorder(name, camera)


def _is_part_of_a_date(folder: Path) -> bool:
    """Tell whether it is a year, or a number within a year's or a day's folder."""
    for each in (folder, *folder.parents):
        if re.fullmatch(rf"{_YEAR}(?:[-_.YMDH]?\d\d){{0,3}}[DH]?", each.name):
            return True
        if not (each.name.isdecimal() or each.name in ("dav", "jpg")):
            break
    return False


def folder_recorder(folder: Path, camera: str = "") -> Recorder:
    """Name a recorder after the nearest folder whose name says more than a date or `DCIM`."""
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        name = each.name
        if _is_part_of_a_date(each) or _GENERIC_FOLDER.fullmatch(name) or _GENERIC.fullmatch(name):
            continue
        if _SIDE.fullmatch(name) or name in ("F", "R"):
            camera = camera or _LENSES.get(name, name.lower())
        elif name := without_time(*around).agent if (around := _around_time(name)) else name:
            return Recorder(name, camera)
    return Recorder(_NOBODY, camera)


def bare_name(path: Path) -> str:
    """Give a name without any of its extensions."""
    return path.name if path.is_dir() else _EXTENSIONS.sub("", path.stem)


def is_part(path: Path) -> bool:
    """Tell whether a name ends like `_part2` or `-segment007`."""
    return bool(_IN_PARTS.search(path.stem))


def recorder_of(path: Path) -> Recorder | None:
    """Tell who made a file that a recorder named, by a time or a counter. Else give None."""
    name = bare_name(path)
    if around := _around_time(name):
        named = without_time(*around)
        return named if named.agent else folder_recorder(path.parent, named.camera)
    if is_part(path):
        whole = _IN_PARTS.sub("", name)
        return Recorder(whole) if whole else folder_recorder(path.parent)
    if counted := _COUNTED.fullmatch(name):
        return folder_recorder(path.parent, _LENSES.get(counted[1], ""))
    return None


def recorder_name(path: Path) -> str:
    """Give the agent of a file or folder whose name has a time or date in it, or else nothing.

    That is the name without the time. Where only a counter or a word like `rosbag2` is left, it is
    the nearest folder that has a meaningful name.
    """
    recorder = recorder_of(path) if _around_time(bare_name(path)) else None
    return recorder.agent if recorder else ""
