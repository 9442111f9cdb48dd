"""Opens text files as editors and spreadsheets save them."""

from __future__ import annotations

import codecs
import json
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer

from egomas_ros.errors import InputError

MAX_WHOLE_FILE = 256 * 2**20  # Bytes, for the formats that cannot be read a line at a time.
UNDECODED = "\ufffd"

_SAMPLE = 2**20
_OTHER_ENCODINGS = ["utf_16", "utf_16_le", "utf_32", "cp1252"]


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE)
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    # One damaged byte must not turn a UTF-8 file's other accents into nonsense.
    damaged, wide = text.count(UNDECODED), sum(not c.isascii() for c in text[:100_000])
    if damaged * 2 <= wide and "\0" not in text[:4]:
        return "utf-8-sig"
    match = charset_normalizer.from_bytes(sample, cp_isolation=_OTHER_ENCODINGS).best()
    return match.encoding if match else "utf-8-sig"


def open_text(path: Path) -> TextIO:
    """Open a file with any line endings. What cannot be decoded becomes `UNDECODED`."""
    return path.open(encoding=_encoding(path), errors="replace")


def read_text(path: Path) -> str:
    """Read a whole file."""
    if path.stat().st_size > MAX_WHOLE_FILE:
        raise InputError(f"it is over {MAX_WHOLE_FILE >> 20} MiB; split it, or use JSON Lines")
    with open_text(path) as file:
        return file.read()


def read_json(path: Path) -> Any:
    """Read a file that is one JSON value."""
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not JSON: {error.msg}") from error
    except RecursionError as error:
        raise InputError("its JSON is nested too deeply") from error
