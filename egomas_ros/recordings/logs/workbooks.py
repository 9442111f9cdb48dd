"""Reads the sheets of an Excel or OpenDocument workbook as a log's rows."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from egomas_ros.errors import InputError, one_line
from egomas_ros.recordings.logs import tables
from egomas_ros.recordings.logs.tables import Row
from egomas_ros.text.files import MAX_WHOLE_FILE

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xltx", ".xltm", ".xls", ".xlt", ".ods", ".ots")
MAX_CELLS = 30_000_000  # From A1 to a sheet's last row and column. Each takes RAM, even if empty.

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Zip, and the compound file of .xls.
_FROM_1904 = re.compile(rb"""date1904=["'](?:1|true)""")
_STATED_END = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def is_workbook(path: Path) -> bool:
    """Tell by the first bytes, since many programs write CSV under the name .xls."""
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PasswordError as error:
        raise InputError("it has a password; save a copy without one") from error
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
        # Rust's panic is no `Exception`, and its class cannot be imported.
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"it cannot be read as a workbook ({one_line(error)[:200]}); save it again, or as CSV"
        ) from error


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """Count the cells from A1 to the last row and the last column of these."""
    letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in cells), default=0)


def _check_size(size: int) -> None:
    if size > MAX_WHOLE_FILE:
        raise InputError(f"it holds over {MAX_WHOLE_FILE >> 20} MiB; split it, or save it as CSV")


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse what would not fit in RAM. Some versions of the library abort the process on it."""
    _check_size(
        sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
    )
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as part:
            head = part.read(4096)
            # What a sheet states includes the cells that have only a format.
            if (
                _area(_STATED_END.findall(head))
                > MAX_CELLS
                < _area(_FILLED_CELL.findall(head + part.read()))
            ):
                raise InputError(
                    f"a sheet spans over {MAX_CELLS:,} cells; clear any stray cell far below or "
                    "to the right of its table, or save the table as CSV"
                )


def _counts_from_1904(archive: zipfile.ZipFile) -> bool:
    """The library allows for that in a date cell, but cannot know that a bare number is a date."""
    name = "xl/workbook.xml"
    return name in archive.namelist() and bool(_FROM_1904.search(archive.read(name)))


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # A sheet has no other kind of number: robot 7 is not 7.0.
    if isinstance(value, timedelta) and value.days >= 0:  # The format [h]:mm.
        hours = value // timedelta(hours=1)
        return f"{hours:02}{str(value - timedelta(hours=hours))[1:]}"
    return str(value).replace("\r\n", "\n").strip()


def _cells(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Stream the rows from the first. A cell merged downwards holds for each of its rows."""
    if not sheet.start:
        return
    merged, first_column = [], sheet.start[1]
    with suppress(CalamineError):  # It cannot tell them in .ods.
        merged = sheet.merged_cell_ranges or []
    last_rows = {(top, left - first_column): bottom for (top, left), (bottom, _) in merged}
    held: dict[int, tuple[int, str]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = [_text(value) if value != "" else "" for value in values]
        for column, cell in enumerate(cells if merged and any(cells) else ()):
            if (row, column) in last_rows:
                held[column] = last_rows[row, column], cell
            elif column in held and row <= held[column][0]:
                cells[column] = held[column][1]
        yield cells


def _read_sheet(
    path: Path, sheet: CalamineSheet, from_1904: bool, left: list[str]
) -> Iterator[Row]:
    keys: list[str] = []
    titles = 0
    for number, cells in enumerate(_cells(sheet), 1):
        if keys:
            if fields := tables.record(cells, keys):
                yield Row(f"{path}, sheet {sheet.name!r}, row {number}", fields, "", from_1904)
        elif any(cells):
            titles += 1
            try:
                keys = tables.header_keys(cells, f"row {number}")
            except InputError as error:  # It is a log, and is lost.
                yield Row(f"{path}, sheet {sheet.name!r}", problem=str(error))
                return
            if not keys and titles == tables.HEADER_WITHIN:
                break
    if titles and not keys:
        left.append(sheet.name)


def read_sheets(path: Path, left: list[str]) -> Iterator[Row]:
    """Stream the rows of each sheet that is a log, and add the names of the others to `left`.

    A formula gives the value that was saved with it, and an error such as #N/A an empty cell.
    """
    with _as_input_errors(), path.open("rb") as file:
        _check_size(path.stat().st_size)
        from_1904 = False
        if file.read(4) == _SIGNATURES[0]:
            with zipfile.ZipFile(path) as archive:
                _check_archive(archive)
                from_1904 = _counts_from_1904(archive)
        file.seek(0)
        book, has_rows = CalamineWorkbook.from_filelike(file), False
        for name in book.sheet_names:
            with warnings.catch_warnings():
                # Newer versions ask for an argument that those for Python 3.10 do not take.
                warnings.simplefilter("ignore", DeprecationWarning)
                sheet = book.get_sheet_by_name(name)
            for row in _read_sheet(path, sheet, from_1904, left):
                has_rows = True
                yield row
    if left and not has_rows:
        raise InputError(f"{describe_left(left)}, and no other has a row")


def describe_left(names: list[str]) -> str:
    """Say which sheets are no logs."""
    sheets = "sheets {} have" if names[1:] else "sheet {} has"
    return f"the {sheets.format(', '.join(map(repr, names)))} {tables.NO_HEADER}"
