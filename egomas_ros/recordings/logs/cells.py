"""Picks the cells of a row that may say when it starts or ends, from among its other numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from egomas_ros.errors import InputError
from egomas_ros.recordings.logs import times
from egomas_ros.recordings.logs.columns import Column, is_unset, time_columns
from egomas_ros.recordings.logs.tables import Row

_ONLY_A_CLOCK = re.compile(r"(?i):|[ap]\.?m\b")


@dataclass(frozen=True)
class Cell:
    """A filled one, in a column that may hold a time."""

    column: Column
    text: str
    from_1904: bool

    @cached_property
    def clock(self) -> str:
        """Its time of day, if it holds that alone."""
        if self.column.names_date or (self.text.isdigit() and not self.column.expects_a_clock):
            return ""
        return times.clock_alone(self.text)

    @property
    def is_doubtful(self) -> bool:
        """Tell whether its clock may as well be a room or an amount, as 3.10 and 120 may."""
        return bool(self.clock) and not (self.column.is_certain or _ONLY_A_CLOCK.search(self.text))


def _filled(row: Row, columns: Sequence[Column]) -> list[Cell]:
    cells = []
    for column in columns:
        value = row.fields[column.key]
        if isinstance(value, dict | list | bool):
            if column.is_certain:
                raise InputError(f"{column.key} is not text")
        elif not is_unset(value):
            text = " ".join(str(value).split())[:80]
            if column.is_certain or any(map(str.isdigit, text)):
                cells.append(Cell(column, text, row.from_1904))
    return cells


def start_cells(row: Row) -> list[Cell]:
    """Give them, the likeliest first. A doubtful one counts where there is no better column."""
    columns = time_columns(tuple(row.fields))
    cells = _filled(row, columns)
    if any(c.names_clock for c in columns) or any(cell.column.is_certain for cell in cells):
        return [cell for cell in cells if cell.column.names_clock or not cell.is_doubtful]
    return cells


def end_cells(row: Row) -> list[Cell]:
    """Give them, the likeliest first. Beside a column for the end, `stop` is something else."""
    columns = time_columns(tuple(row.fields), of_end=True)
    if any(column.expects_a_clock for column in columns):
        columns = [column for column in columns if not column.may_be_a_place]
    return _filled(row, columns)


def ends_that_fit(row: Row, dated: Cell, timed: Cell | None) -> list[Cell]:
    """Give the end's cells that go with those from which the start has its date and its clock."""
    is_from = any(cell.column.may_be_a_place for cell in (dated, timed) if cell)
    clock = timed.text if timed and timed is not dated else ""

    def fits(cell: Cell) -> bool:
        if cell.column.key == "to" and "from" in row.fields and not is_from:
            return False
        if cell.is_doubtful:
            return bool(clock) and (cell.column.names_clock or not _ONLY_A_CLOCK.search(clock))
        if times.is_small_number(cell.text) and cell.column.may_be_a_place:
            return times.is_small_number(dated.text)
        return True

    return list(filter(fits, end_cells(row)))


def with_dates(cells: Sequence[Cell]) -> list[Cell]:
    """Give those that may hold a date. 14.03.26 is one, unless its row has a likelier."""
    dated = [cell for cell in cells if not cell.clock]
    if cells and cells[0].column.is_certain and times.is_dotted_date(first := cells[0].text):
        others = (cell for cell in dated if cell.column.names_date and cell.text != first)
        likelier = [cell for cell in others if sum(map(str.isdigit, cell.text)) >= 4]
        dated = likelier if cells[0].clock else dated
    return dated or [cell for cell in cells if times.is_dotted_date(cell.text)][:1]
