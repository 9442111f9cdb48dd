"""Opens text files as editors and spreadsheets save them."""

import codecs
import io
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

import chardet

from egomas_ros.errors import InputError

logger = logging.getLogger(__name__)

MAX_WHOLE_FILE = 256 * 2**20  # Bytes, for the formats that cannot be read a line at a time.
UNDECODED = "\ufffd"

_SAMPLE = 2**20
# Other code pages cannot be told from Windows-1252 by a few names, so they have to be stated.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def check_encoding(name: str) -> None:
    """Refuse a name that is no text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding: {name[:40]!r} is not one like utf-8 or cp1250") from error


@lru_cache(4096)  # A file is opened several times.
def _tell(path: Path, encoding: str) -> None:
    logger.warning("%s is not UTF-8, and is read as %s (--encoding sets it).", path, encoding)


def detect(path: Path) -> str:
    """Name a file's encoding, and tell the user if it is not UTF-8."""
    with path.open("rb") as file:
        found = chardet.detect(file.read(_SAMPLE), max_bytes=_SAMPLE, include_encodings=_DETECTED)
    if (name := found["encoding"] or "ascii").lower() in ("ascii", "utf-8", "utf-8-sig"):
        return "utf-8"
    _tell(path, name)
    return codecs.lookup(name).name


@contextmanager
def open_text(path: Path, encoding: str = "") -> Iterator[TextIO]:
    """Open a file with any line endings. What cannot be decoded becomes `UNDECODED`."""
    name = codecs.lookup(encoding or detect(path)).name
    try:
        with path.open(encoding="utf-8-sig" if name == "utf-8" else name, errors="replace") as file:
            yield file
    except UnicodeError as error:
        raise InputError(f"it cannot be read as {name} ({error})") from error


def read_text(path: Path, encoding: str = "") -> str:
    """Read a whole file."""
    if path.stat().st_size > MAX_WHOLE_FILE:
        raise InputError(f"it is over {MAX_WHOLE_FILE >> 20} MiB; split it, or use JSON Lines")
    with open_text(path, encoding) as file:
        return file.read()


def read_json(path: Path, encoding: str = "") -> Any:
    """Read a file that is one JSON value."""
    try:
        return json.loads(read_text(path, encoding))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not JSON: {error.msg}") from error
    except RecursionError as error:
        raise InputError("its JSON is nested too deeply") from error
