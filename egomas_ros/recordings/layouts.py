"""Reads the times that recorders spread over their folders, like 2026-03-10/14/porch/05.00.mp4."""

import re
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

from egomas_ros.recordings.naming import Recorder, folder_recorder, without_time

_YEAR, _HOUR = r"/(?P<Y>20[0-3]\d)", r"(?P<h>[012]\d)"
_MINUTE, _SECOND = r"(?P<m>[0-5]\d)", r"(?P<s>[0-5]\d)"
_DAY = rf"{_YEAR}[-_./Y]?(?P<M>[01]\d)[-_./M]?(?P<D>[0-3]\d)D?"
_WHO = r"(?:/(?P<who>[^/]*[^\d/][^/]*))?"
_AFTER = r"(?P<after>[-_ ][^/]*)?"
_IN_UTC = re.compile(  # Frigate's. Before it kept UTC, each month had a folder.
    rf"{_YEAR}-(?P<M>\d\d)-(?P<D>\d\d)/{_HOUR}/(?P<agent>[^/]+)/{_MINUTE}\.{_SECOND}$"
)
_LAYOUTS = [
    _IN_UTC,
    *(
        re.compile(rf"{_DAY}{form}$")
        for form in (
            rf"/{_HOUR}/(?P<agent>[^/]+)/{_MINUTE}\.{_SECOND}",
            # Dahua's, with a channel, and flags in brackets.
            rf"/(?P<channel>\d{{3}})/(?:dav/\d\d|jpg)/{_HOUR}[./]{_MINUTE}[./]{_SECOND}[^/]*",
            # A folder an hour, as Wyze's and Xiaomi's.
            rf"{_WHO}[-_/]?{_HOUR}H?/{_MINUTE}(?:[-_.M]?{_SECOND}S?(?:\d\d|_\d+)?)?",
            rf"{_WHO}(?:/\d\d)?/(?P<before>[^/]*?)(?<!\d){_HOUR}[-_.:h]{_MINUTE}[-_.:m]{_SECOND}s?{_AFTER}",
            rf"{_WHO}(?:/\d\d)?/{_HOUR}[-.:h]{_MINUTE}",
            # Six digits that begin with zeros are more often a counter.
            rf"{_WHO}(?:/\d\d)?/(?!(?<!/00/)00){_HOUR}{_MINUTE}{_SECOND}{_AFTER}",
        )
    ),
]


def _recorder(found: re.Match[str]) -> Recorder:
    parts = found.groupdict("")
    if agent := parts.get("agent"):
        return Recorder(agent)
    named = without_time(parts.get("before", ""), parts.get("after", ""))
    if named.agent:
        return named
    channel = parts.get("channel", "").removeprefix("001")
    folder = Path(found.string[: found.end("who") if parts.get("who") else found.start()] or "/")
    return folder_recorder(folder, named.camera or channel)


def laid_out(path: Path) -> tuple[Recorder, datetime] | None:
    """Give who made a file and when, if its folders hold the date and its name the rest."""
    whole = (path.parent.resolve() / path.stem).as_posix()
    for layout in _LAYOUTS:
        if found := layout.search(whole):
            year, month, day, hour, minute = (int(found[key]) for key in "YMDhm")
            second, zone = int(found.groupdict().get("s") or 0), timezone.utc
            with suppress(ValueError):
                moment = datetime(year, month, day, hour, minute, second)
                return _recorder(found), moment.replace(tzinfo=zone if layout is _IN_UTC else None)
    return None
