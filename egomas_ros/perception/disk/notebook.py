"""A small file of fixed size, for what a robot must be able to note on a full disk too."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

_COPY = 8192  # There are two, so that a torn write or a bad sector spoils only one.


def sealed(values: dict[str, Any]) -> bytes:
    """Give a line with a checksum."""
    text = json.dumps(values).encode()
    return b"crc32 %08x %s\n" % (zlib.crc32(text), text)


def unsealed(data: bytes) -> dict[str, Any] | None:
    """Undo `sealed`. None if the line is damaged."""
    line = data.partition(b"\n")[0]
    is_whole = line[:15] == b"crc32 %08x " % zlib.crc32(line[15:])
    return json.loads(line[15:]) if is_whole and line[15:] else None


def write_in_place(path: Path, data: bytes, *, sync: bool = True) -> None:
    """Write over a file's own blocks, which takes no room from the disk."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
        file.write(data)
        file.flush()
        if sync:
            os.fsync(file.fileno())


class Notebook:
    """Holds values in RAM, and on the disk whenever that lets it. It never holds recorded text."""

    def __init__(self, path: Path) -> None:
        self._path, self._values = path, dict[str, Any]()
        with suppress(OSError), path.open("rb") as file:
            self._values = unsealed(file.read(_COPY)) or unsealed(file.read(_COPY)) or {}
        self._is_saved = True

    def get(self, key: str, default: Any = None) -> Any:
        """Give a value."""
        return self._values.get(key, default)

    def set(self, *, sync: bool = False, **values: Any) -> None:
        """Change values. They outlast a kill at once, and with `sync` a power cut."""
        if any(self._values.get(key) != value for key, value in values.items()):
            self._values, self._is_saved = self._values | values, False
            self.save(sync=sync)

    def save(self, *, sync: bool = True) -> None:
        """Write what the disk has not taken yet."""
        if not self._is_saved:
            with suppress(OSError):
                write_in_place(self._path, sealed(self._values).ljust(_COPY) * 2, sync=sync)
                self._is_saved = True
