"""Weighs what a video's or a photograph's name and metadata say of when it was made."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, timezone
from pathlib import Path

from dateutil.parser import isoparse

from egomas_ros.recordings.layouts import laid_out
from egomas_ros.recordings.naming import date_in_name, time_in_name, unix_time_in_name
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND, Calendar, from_datetime

SET_SINCE = 1_009_843_200 * SECOND  # 2002. Clocks that were never set start before.

_AGREED = 2 * MINUTE  # A name may leave out the seconds, and a file takes a while to close.
_ZONE_SLACK = 15 * SECOND
_ZONES = [n * HOUR // 2 for n in range(-24, 29)] + [5 * HOUR + 45 * MINUTE]
_SERIAL = 30 * DAY  # Ten digits that are this far from the metadata's time are no time.
_GOPRO_IN_UTC = re.compile(r"H(?:2[3-9]|[3-9]\d)\.")  # The firmware of a HERO12 or later.
_FIRST_READ = re.compile(  # All that the first release took for a time. It never changes.
    r"(?<!\d)(19[7-9]\d|20[0-3]\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[.,]?\d{3,9})?)?(?!\d)(Z\b)?"
)

_BY_NAME = "its name and its metadata disagree about its time, and the name is believed"
_BY_METADATA = "its name and its metadata disagree about its time, and the metadata is believed"
_OTHER_ZONE = "its metadata shows that its name is in another time zone, and is believed"
_EITHER_ZONE = (
    "its name and its metadata give the same clock time, which is taken as local although the "
    "metadata calls it UTC"
)
_GOPRO = "its GoPro is taken to have kept local time, although it calls that UTC"
_SENT = "its name tells when it was sent or saved, which may be long after it was recorded"
_BY_FOLDER = "it has no time of its own, so it is put at its folder's"
_BY_DATE = "it has a date but no time of day, so it is put at noon"
_BY_SAVING = "it tells only when it was last saved, which is taken for when it was made"


@dataclass(frozen=True)
class Told:
    """When a file starts, if it tells, and any reason to doubt that."""

    start: int | None
    doubt: str = ""
    by_name: bool = False  # So it is this file's own, and not that of a whole recording.


@dataclass(frozen=True)
class _Held:
    """A time in a video's metadata."""

    start: int
    is_sure: bool = False  # Its maker is known to get the zone right.
    beats_name: bool = False  # Exporting leaves it alone, or the name may be no time.
    doubt: str = ""


def _parsed(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = isoparse(text.strip())
        if 1970 < moment.year < 2038 and ":" in text:  # With no clock, cameras write 1904 or 1970.
            return moment
    return None


def _gopro_is_local(tags: Mapping[str, str]) -> bool:
    if "gopro" not in f"{tags.get('handler_name')}{tags.get('encoder')}".lower():
        return False
    return not _GOPRO_IN_UTC.match(tags.get("firmware", ""))


def _held(tags: Mapping[str, str], duration: int, calendar: Calendar) -> _Held | None:
    if taken := _parsed(tags.get("com.apple.quicktime.creationdate", "")):
        return _Held(calendar.stamp(taken), is_sure=True, beats_name=True)
    if not (created := _parsed(tags.get("creation_time", ""))):
        return None
    stamp = calendar.stamp(created)  # An AVI's has no zone.
    is_android = any(key.startswith(("com.android.", "com.samsung.android.")) for key in tags)
    if is_android or tags.get("handler_name") == "VideoHandle":  # It notes when the file closes.
        return _Held(stamp - duration, is_sure=True)
    local = calendar.stamp(created.replace(tzinfo=None))
    if local != stamp and _gopro_is_local(tags):
        return _Held(local, doubt=_GOPRO)
    return _Held(stamp)


def _named(path: Path, *, exact: bool) -> datetime | None:
    if named := time_in_name(path.stem, exact=exact):
        return named
    return unix_time_in_name(path.stem) or (laid_out(path) or (None, None))[1]


def _is_serial(path: Path, named: int, held: int) -> bool:
    return abs(named - held) > _SERIAL and not time_in_name(path.stem) and not laid_out(path)


def _weighed(named: datetime, held: _Held, duration: int, calendar: Calendar) -> Told:
    start = calendar.stamp(named)
    if -_AGREED <= held.start - start <= duration + _AGREED:
        return Told(start, by_name=True)
    # A clock that is a whole zone away from the metadata's start or end is that zone's.
    clock = from_datetime(named.replace(tzinfo=timezone.utc))
    for zone in () if named.tzinfo else _ZONES:
        if any(abs(clock - zone + since - held.start) <= _ZONE_SLACK for since in (0, duration)):
            if zone or held.is_sure:
                return Told(clock - zone, _OTHER_ZONE, by_name=True)
            return Told(start, _EITHER_ZONE, by_name=True)  # Dash cams call local time UTC.
    return Told(held.start, _BY_METADATA) if held.beats_name else Told(start, _BY_NAME, True)


def _sent(path: Path, start: int) -> Told:
    return Told(start, _SENT if path.name.startswith(("WhatsApp", "signal-")) else "", True)


def _roughly(path: Path, calendar: Calendar) -> Told:
    """Go by a date alone, or by the folder."""
    folder = path.parent.resolve()
    if not date_in_name(path.stem) and (moment := time_in_name(folder.name)):
        return Told(calendar.stamp(moment), _BY_FOLDER)
    nested = "-".join(folder.parts[-3:])  # Like 2026/03/10.
    if day := date_in_name(path.stem) or date_in_name(folder.name) or date_in_name(nested):
        return Told(calendar.stamp(datetime.combine(day, time(12))), _BY_DATE)
    return Told(None)


def _against_date(path: Path, start: int, doubt: str, calendar: Calendar) -> Told:
    day = date_in_name(path.stem)
    is_far = day and abs(calendar.local(start).date() - day) > timedelta(days=1)
    return Told(start, _BY_METADATA if is_far else doubt)


def video_start(path: Path, tags: Mapping[str, str], duration: int, calendar: Calendar) -> Told:
    """Tell when a video starts. `tags` are its container's."""
    named, held = _named(path, exact=False), _held(tags, duration, calendar)
    if named and held and not _is_serial(path, calendar.stamp(named), held.start):
        if path.stem.isdecimal() and laid_out(path) and held.start >= SET_SINCE:
            held = replace(held, beats_name=True)  # 12/01.mp4 may be robot 12's first clip.
        return _weighed(named, held, duration, calendar)
    if held:
        return _against_date(path, held.start, held.doubt, calendar)
    return _sent(path, calendar.stamp(named)) if named else _roughly(path, calendar)


def photo_time(
    path: Path, taken: datetime | None, saved: datetime | None, calendar: Calendar
) -> Told:
    """Tell when a photograph was made. `taken` and `saved` are from its EXIF."""
    named = _named(path, exact=True)
    if not taken:
        if named:
            return _sent(path, calendar.stamp(named))
        return Told(calendar.stamp(saved), _BY_SAVING) if saved else _roughly(path, calendar)
    start = calendar.stamp(taken)
    if not named or _is_serial(path, calendar.stamp(named), start):
        return _against_date(path, start, "", calendar)
    if named.tzinfo and not taken.tzinfo:  # The name knows the zone that EXIF leaves out.
        clock = from_datetime(taken.replace(tzinfo=timezone.utc))
        if any(abs(clock - zone - from_datetime(named)) <= _ZONE_SLACK for zone in _ZONES):
            return Told(from_datetime(named))
    meant = calendar.stamp(named.replace(tzinfo=named.tzinfo or taken.tzinfo))
    return Told(start, _BY_METADATA if abs(meant - start) > _AGREED else "")


def has_time(path: Path) -> bool:
    """Tell whether a file's name, with its folders, gives a time of day."""
    return bool(_named(path, exact=False))


def plain_start(path: Path, tags: Mapping[str, str], calendar: Calendar) -> int | None:
    """Give a video's time as the first release did: its name's, or else `creation_time`."""
    for found in _FIRST_READ.finditer(path.stem):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        with suppress(ValueError):
            zone = timezone.utc if found[7] else None
            return calendar.stamp(datetime(year, month, day, hour, minute, second, tzinfo=zone))
    created = _parsed(tags.get("creation_time", ""))
    return calendar.stamp(created) if created else None
