"""`--batch`: many requests in, and a JSON line out for each."""

import codecs
import io
import itertools
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from egomas_ros.cli._progress import progress
from egomas_ros.errors import InputError, located
from egomas_ros.records import Reply, Request
from egomas_ros.text.files import read_text
from egomas_ros.text.terminal import say

LONGEST_LINE = 1 << 20
LONGEST_ARRAY = 64 << 20

_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?:#|//|```).*)?", re.DOTALL)  # Or a comment.
_BEGINS_AN_ARRAY = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*(?:[{"\]]|$)')

Item = bytes | dict[str, Any]  # A line, or what an array held.


def _open(batch: Path) -> AbstractContextManager[BinaryIO]:
    """Give UTF-8. A pipe can be read only once, so it is taken to be that."""
    if str(batch) == "-":
        return nullcontext(sys.stdin.buffer)
    if batch.is_file():
        with batch.open("rb") as file:
            name = json.detect_encoding(head := file.read(LONGEST_LINE))
        if not name.startswith("utf-8"):  # PowerShell writes UTF-16.
            return io.BytesIO(read_text(batch, name).encode())
        if re.search(rb"\r[^\n]", head):  # Lines end in CR alone. Latin-1 keeps every other byte.
            return io.BytesIO(read_text(batch, "latin-1").encode("latin-1"))
    return batch.open("rb")


def _is_blank(line: bytes) -> bool:
    return len(line) <= LONGEST_LINE and bool(_BLANK.fullmatch(line))


def _lines(stream: BinaryIO, first: bytes = b"") -> Iterator[bytes]:
    """Yield each line that is not blank, or the first part of one that is too long to hold."""
    parts = iter(lambda: stream.readline(LONGEST_LINE + 1), b"")
    for line in itertools.chain([first], parts):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(LONGEST_LINE)
        if not _is_blank(line):
            yield line


def _array(document: bytes) -> list[Item]:
    if len(document) > LONGEST_ARRAY:
        raise InputError(f"a JSON array may have {LONGEST_ARRAY >> 20} MiB; use JSON Lines")
    try:
        text = document.decode()
        values, end = json.JSONDecoder().raw_decode(text, text.index("["))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not a JSON array in UTF-8: {error}") from error
    requests = ({"question": value} if isinstance(value, str) else value for value in values)
    items = (value if isinstance(value, dict) else json.dumps(value).encode() for value in requests)
    return [*items, *_lines(io.BytesIO(text[end:].encode()))]


def _items(stream: BinaryIO) -> Iterator[tuple[Item, float]]:
    """Yield each request with the share of the batch that it ends, or zero for a pipe."""
    blanks = 0
    while (first := stream.readline(LONGEST_LINE + 1)) and _is_blank(first):
        blanks += 1
    if _BEGINS_AN_ARRAY.match(first):
        first = first.removeprefix(codecs.BOM_UTF8)
        items = _array(b"\n" * blanks + first + stream.read(LONGEST_ARRAY))
        yield from ((item, done / len(items)) for done, item in enumerate(items, 1))
        return
    size = 0
    if stream.seekable():
        here, size = stream.tell(), stream.seek(0, io.SEEK_END)
        stream.seek(here)
    yield from ((line, size and stream.tell() / size) for line in _lines(stream, first))


def _fields(line: bytes) -> object:
    if len(line) > LONGEST_LINE:
        raise InputError(f"the line is longer than {LONGEST_LINE} bytes")
    try:
        return json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("the line is not UTF-8; save the file as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not JSON: {error}") from error


def read_request(item: Item, flags: Mapping[str, Any]) -> Request:
    """Read one of a batch. The command line's options fill in what it leaves out."""
    fields = _fields(item) if isinstance(item, bytes) else item
    if isinstance(fields, dict):
        fields = {**flags, **{k: v for k, v in fields.items() if v not in (None, "", [])}}
    return Request.read(fields)


def run_batch(
    batch: Path,
    flags: Mapping[str, Any],
    respond: Callable[[Request], Mapping[str, Any]],
    refuse: Callable[[Reply], Mapping[str, Any]],
) -> None:
    """Print one JSON line for each request of `batch`, as soon as it is known."""
    from egomas_ros.answering.inquiry import failure

    shown = progress("Asking") if batch.is_file() else nullcontext()
    with located(batch), _open(batch) as stream, shown as advance:
        for item, share in _items(stream):
            try:
                result = respond(read_request(item, flags))
            except Exception as error:  # One question must not cost the others their lines.
                result = refuse(failure(error))
            say(json.dumps(result))
            if advance:
                advance(share, 1)
