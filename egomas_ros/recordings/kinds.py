"""Tells videos and photographs from other files, and what to do about those that are not read."""

import re
from pathlib import Path

HEIF_SUFFIXES = {".heic", ".heif", ".hif"}
_PHOTOS = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".avif"}
_VIDEOS = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".insv", ".mkv", ".webm", ".avi"),
    *(".mpg", ".mpeg", ".m2v", ".vob", ".ts", ".mts", ".m2ts", ".m2t", ".flv", ".wmv", ".asf"),
    *(".ogv", ".mxf", ".dv", ".dav", ".nut", ".y4m", ".ivf", ".obu", ".mjpeg", ".mjpg"),
    *(".h264", ".264", ".avc", ".h265", ".265", ".hevc"),
}
# How MP4, Matroska, AVI, MPEG-TS, MPEG-PS, Hikvision's and Dahua's files and raw H.26x begin.
_VIDEO_START = re.compile(
    rb"(?s).{4}ftyp|\x1a\x45\xdf\xa3|RIFF....AVI |(?:G[\0-\x1f\x40-\x5f].{186}){4}|\0\0\x01\xba"
    rb"|IMKH|DHAV|\0\0\0\x01(?:[\x27\x47\x67][\x42\x4d\x58\x64]|\x40\x01)"
)
_NOT_READ = {
    "it is an archive; unpack it": ".zip .tar .tgz .gz .bz2 .xz .7z .rar",
    "it is sound alone, and speech is read only from a video's sound track": (
        ".wav .mp3 .m4a .aac .flac .ogg .opus .mka .wma"
    ),
    "it is a camera's raw picture; export it as JPEG": ".dng .cr2 .cr3 .nef .arw .raf .orf .rw2",
    "it is a kind of picture that is not read; if it is a photograph, save it as PNG": (
        ".pgm .ppm .pbm .pnm .gif .svg .exr .jp2 .jxl"
    ),
    "it is a camera's small copy of a video; give the video itself": ".lrv .lrf .thm",
}
_UNKNOWN = (
    "it is not a log, a video, a photograph, a bag or an EgoLife file; "
    "if it is a recording, export it as CSV, MP4 or JPEG"
)


def is_photo(path: Path) -> bool:
    """Tell by the name."""
    return path.suffix.lower() in _PHOTOS | HEIF_SUFFIXES


def is_video(path: Path) -> bool:
    """Tell by the name."""
    return path.suffix.lower() in _VIDEOS


def why_not_read(path: Path) -> str:
    """Give the reason and the remedy for a file of another kind."""
    suffix = path.suffix.lower()
    return next((why for why, kinds in _NOT_READ.items() if suffix in kinds.split()), _UNKNOWN)


def begins_like_a_video(path: Path) -> bool:
    """Tell by the first bytes, where the name says nothing."""
    with path.open("rb") as file:
        return why_not_read(path) == _UNKNOWN and bool(_VIDEO_START.match(file.read(1024)))
