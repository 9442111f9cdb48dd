"""Opens a storage file by what it holds, whatever its name or metadata say."""

import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import zstandard

from egomas_ros import sqlite
from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.storage import db3, mcap, ros1
from egomas_ros.recordings.bags.storage.base import ZSTD_MAGIC, Storage

_FORMATS: dict[bytes, Callable[[Path], Storage]] = {
    db3.MAGIC: db3.Db3Storage,
    mcap.MAGIC: mcap.McapStorage,
    ros1.MAGIC: ros1.Ros1Storage,
}
_LOGS = ("-wal", "-journal")  # SQLite's, which hold the last messages after a crash.
_SPARED = 2**28  # Bytes of the temporary folder's disk.


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _open(path: Path) -> Storage:
    head = _head(path)
    for magic, kind in _FORMATS.items():
        if head.startswith(magic):
            return kind(path)
    if not any(head):
        raise InputError("it is empty: the recorder stopped before it wrote anything")
    raise InputError("it cannot be read as a bag: it begins like no ROS 1 bag, MCAP or SQLite file")


def _check_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + _SPARED:
        raise InputError(
            f"there is no room in {folder.parent} to unpack it; set TMPDIR to a larger disk"
        )


def _unpack(path: Path, copy: Path) -> None:
    with path.open("rb") as packed, copy.open("wb") as out, suppress(zstandard.ZstdError):
        reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        while more := reader.read(2**17):  # A block, so that damage loses none before it.
            _check_room(copy.parent, len(more))
            out.write(more)


def _recover(path: Path, copy: Path) -> None:
    """Let SQLite play its log into a copy. The recording itself is never written to."""
    _check_room(copy.parent, path.stat().st_size)
    for suffix in ("", *_LOGS):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    with suppress(sqlite.Error), closing(sqlite.connect(copy)) as db:
        db.execute("PRAGMA journal_mode = DELETE")


def open_storage(path: Path) -> Storage:
    """Open a file, or raise `InputError`. An unpacked copy lasts as long as what is given."""
    logs = (Path(f"{path}{suffix}") for suffix in _LOGS)
    is_packed = _head(path).startswith(ZSTD_MAGIC)
    if not (is_packed or any(log.is_file() and log.stat().st_size for log in logs)):
        return _open(path)
    folder = Path(tempfile.mkdtemp(prefix="egomas-bag-"))
    try:
        (_unpack if is_packed else _recover)(path, folder / "copy")
        storage = _open(folder / "copy")
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(storage, shutil.rmtree, folder, ignore_errors=True)
    return storage
