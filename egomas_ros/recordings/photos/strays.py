"""Tells a camera's photographs from pictures that merely lie among recordings."""

import re
from collections.abc import Collection
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.recordings.dating import has_time
from egomas_ros.recordings.photos.files import photo_info

_THUMBNAIL = re.compile(r"(?i)(?<![a-z])(?:thumb(?:nail)?s?|thmbnl|previews?)(?![a-z])|@eaDir")
_DEPTH = re.compile(r"(?i)(?<![a-z])depth(?![a-z])")
_SCREENSHOT = re.compile(r"(?i)screen[ _-]?shot")
_REMEDY = "to have it read, give its own path"


def _tells_when(picture: Path) -> bool:
    try:
        return has_time(picture) or bool(photo_info(picture).taken)
    except InputError:
        return False


def why_stray(picture: Path, under: Path, others: Collection[Path]) -> str:
    """Give the reason to pass over a picture that was found `under` a folder, if there is one.

    `others` are the recordings of other kinds there, without their extensions.
    """
    within, bare = str(picture.relative_to(under)), picture.with_suffix("")
    if _THUMBNAIL.search(within) or bare in others or bare.with_suffix("") in others:
        return f"it is named like a recording's thumbnail; {_REMEDY}"
    if _DEPTH.search(within):
        return f"it is named like a depth image; {_REMEDY}"
    if others and _SCREENSHOT.match(picture.name):
        return f"it is a screenshot among other recordings; {_REMEDY}"
    if others and not _tells_when(picture):
        return f"it is a picture with no time, among other recordings; {_REMEDY}"
    return ""
