"""Tells damage from trouble that passes, and puts a new file in the place of a damaged one."""

import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.perception.disk.log import PAGE
from egomas_ros.perception.disk.pages import Pages

_MAGIC = b"SQLite format 3\0"
_LAYOUTS = tuple(_MAGIC + struct.pack(">H6B", PAGE, v, v, 0, 64, 32, 32) for v in (1, 2))
_MOST_VERSION = 2**16  # A format number past this is damage.
_PASSING = ("locked", "readonly", "unable to open", "closed database", "locking protocol")


class DamageError(UnavailableError):
    """What a file holds cannot be what was written."""


# What using a damaged file can raise. SQLite's own message may quote bytes that are not text.
TROUBLE = (EgomasError, OSError, sqlite3.Error, UnicodeDecodeError, MemoryError)


def is_damage(error: BaseException | None) -> bool:
    """Tell whether an error will come again until the file is mended."""
    if isinstance(error, sqlite3.Error):
        # A bad byte in the schema or a row gives errors of any class.
        return not sqlite.is_disk_trouble(error) and not any(w in str(error) for w in _PASSING)
    if isinstance(error, (DamageError, UnicodeDecodeError, MemoryError)):
        return True
    return error is not None and is_damage(error.__cause__)


def is_refusal(error: BaseException) -> bool:
    """Tell whether an error says that a file is of another kind, too new, or in use."""
    return isinstance(error, InputError) and error.__cause__ is None


@cache
def _schema(migrations: str) -> dict[str, int]:
    with closing(sqlite.connect(sqlite.IN_RAM)) as db:
        db.executescript(migrations)
        return dict(db.execute("SELECT name, rootpage FROM sqlite_master"))


def roots(pages: Pages, form: sqlite.Format) -> dict[str, int]:
    """Give the first page of each table and index. Where the schema is lost, that of a new file."""
    usual = _schema(f"PRAGMA auto_vacuum = {form.auto_vacuum};" + "".join(form.migrations))
    return usual | pages.roots()


def has_bad_header(path: Path, pages: Pages, form: sqlite.Format, *, is_known: bool) -> bool:
    """Raise `InputError` for a file of another kind or a newer format.

    One that `is_known` has been ours, so it is damaged however little of it is left.
    """
    header = pages.page(1)[:100]
    if not (pages.size or pages.log.pages):
        return False
    version, kind = struct.unpack_from(">I", header, 60)[0], header[68:72]
    ours, names = form.application_id.to_bytes(4, "big"), pages.roots()
    is_sqlite = header.startswith(_MAGIC)
    if kind == ours:
        if is_sqlite and len(form.migrations) < version < _MOST_VERSION:
            raise InputError(f"{path} has the newer format {version}; upgrade egomas_ros")
    elif names:
        # With our tables, only a header that some program could have written makes it another's.
        is_near = not any(kind) or sum(a != b for a, b in zip(kind, ours, strict=True)) == 1
        has_our_tables = _schema("".join(form.migrations)).keys() <= names.keys()
        if not has_our_tables or (is_sqlite and version < _MOST_VERSION and not is_near):
            raise InputError(f"{path} is a SQLite file, but not {form.name}")
    elif not (is_sqlite or is_known or pages.size % 512 == 0 or any(pages.cells())):
        raise InputError(f"{path} cannot be opened as {form.name}: file is not a database")
    is_labelled = kind == ours and 0 < version < _MOST_VERSION
    return header[:24] not in _LAYOUTS or not pages.size or bool(names and not is_labelled)


def free_bytes(path: Path) -> int:
    """Give the room beside a file."""
    try:
        return shutil.disk_usage(path.parent).free
    except OSError:
        return 0


def remove(path: Path) -> None:
    """Remove a closed file with its logs, which frees room and needs none."""
    for ending in ("-wal", "-shm", "-journal", ""):
        with suppress(FileNotFoundError):
            if not ending:
                os.truncate(path, 0)  # Or a descriptor that is still open would hold its blocks.
            Path(f"{path}{ending}").unlink()


def finish_replacing(path: Path) -> None:
    """Complete a replacement that was cut short, or clear away what it had begun."""
    if (whole := Path(f"{path}.mended")).exists():
        remove(path)
        whole.replace(path)
    if (begun := Path(f"{path}.mending")).exists():
        remove(begun)


@contextmanager
def replacing(path: Path, form: sqlite.Format) -> Iterator[sqlite3.Connection]:
    """Fill a new file, which then takes the place of a closed one. No copy of that one stays."""
    finish_replacing(path)
    begun, plain = Path(f"{path}.mending"), replace(form, pragmas=(), reserve=0)
    try:
        with closing(sqlite.File(begun, plain)) as file, file.transaction() as db:
            yield db
        begun.replace(f"{path}.mended")
        _sync_folder(path)
    finally:
        finish_replacing(path)


def _sync_folder(path: Path) -> None:
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def without_room(path: Path, *, writing: bool) -> Iterator[sqlite3.Connection]:
    """Have a closed file alone, in a way that needs no free byte, to read or to remove rows.

    Removals go straight into the file, so a power cut in their midst damages it.
    """
    failure = f"{path} cannot be used on a full disk"
    with sqlite.failing_as(failure), closing(sqlite.connect(path, "mode=rw", timeout=1)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # The log's index is then kept in RAM.
        if writing:
            db.execute("PRAGMA journal_mode = MEMORY").fetchall()
            db.execute("PRAGMA secure_delete = ON")
        yield db
