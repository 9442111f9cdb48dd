"""Works out when each row of one log starts and ends, from whichever columns say so."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from egomas_ros.errors import InputError, located
from egomas_ros.recordings.logs import times
from egomas_ros.recordings.logs.cells import Cell, end_cells, ends_that_fit, start_cells, with_dates
from egomas_ros.recordings.logs.columns import time_columns
from egomas_ros.recordings.logs.tables import Row
from egomas_ros.recordings.report import counted
from egomas_ros.times import DAY, HOUR, Calendar, find_zone

_LONGEST_NIGHT = 12 * HOUR  # Past this, an end before its start is a slip and not the next day.
_MEANT_AS_A_CLOCK = re.compile(r"\d[:.h]\d")


@dataclass(frozen=True)
class Span:
    """An end of zero is unset. `misread` is the start that earlier releases took, if another."""

    start: int
    end: int
    misread: int | None


class SpanReader:
    """Serves one file. `rows` reads it anew, when the other rows must settle a doubt."""

    def __init__(self, calendar: Calendar, order: str, rows: Callable[[], Iterable[Row]]) -> None:
        self._calendar, self._given_order, self._rows = calendar, order, rows
        self._utc = replace(calendar, zone=find_zone("UTC"))
        self._count = self._at_midnight = self._without_clock = 0
        self._first_without_clock = self._first_serial = ""

    def _all_dated(self, *, every_end: bool = False) -> Iterator[Cell]:
        for row in self._rows():
            with suppress(InputError):
                cells = start_cells(row)
                yield from (with_dates(cells) or cells)[:1]
                ends = (cell for cell in end_cells(row) if every_end or cell.column.is_certain)
                yield from (cell for cell in ends if not cell.clock)

    @cached_property
    def _order(self) -> str:
        orders = (
            times.date_order(cell.text for cell in self._all_dated(every_end=every_end))
            for every_end in (False, True)
        )
        return self._given_order or next(filter(None, orders), "")

    @cached_property
    def _with_whole_times(self) -> set[str]:
        """The columns in which most rows have a time of day, so that a midnight is meant too."""
        votes: Counter[str] = Counter()
        for cell in self._all_dated():
            with suppress(InputError):
                votes[cell.column.key] += -1 if self._day(cell, self._whole(cell))[1] else 1
        return {key for key, lead in votes.items() if lead >= 0}

    @cached_property
    def _counts_days(self) -> bool:
        """Seconds since a run began pass through the same numbers, but most lie elsewhere."""
        numbers = (c for c in self._all_dated() if times.is_small_number(c.text))
        is_day = Counter(bool(times.serial_date(c.text, from_1904=c.from_1904)) for c in numbers)
        return is_day[True] >= is_day[False]

    def _calendar_of(self, *cells: Cell) -> Calendar:
        return self._utc if any(cell.column.in_utc for cell in cells) else self._calendar

    def _whole(self, cell: Cell) -> int:
        calendar = self._calendar_of(cell)
        moment = times.serial_date(cell.text, from_1904=cell.from_1904)
        if moment and self._counts_days:
            stamp = calendar.stamp(moment)
            self._first_serial = self._first_serial or f"{cell.text} is {calendar.second(stamp)}"
            return stamp
        with located(cell.column.key):
            return times.read_time(cell.text, calendar, lambda: self._order)

    def _first_readable(self, cells: Sequence[Cell]) -> tuple[Cell, int]:
        for cell in cells if not cells[0].column.is_certain else ():
            with suppress(InputError):
                return cell, self._whole(cell)
        return cells[0], self._whole(cells[0])

    def _day(self, cell: Cell, stamp: int) -> tuple[date, bool]:
        """Give a cell's date, and whether that is all it says."""
        if (bare := times.without_midnight(cell.text)) != cell.text:
            stamp = self._whole(replace(cell, text=bare))
        calendar = self._calendar_of(cell)
        day = calendar.local(stamp).date()
        return day, stamp == calendar.midnight(day)

    def _on(self, day: date, clock: Cell, dated: Cell) -> int:
        with located(clock.column.key):
            calendar = self._calendar_of(clock, dated)
            return times.read_time(f"{day} {clock.clock}", calendar, lambda: "")

    def _is_meant_as_midnight(self, cell: Cell) -> bool:
        is_written = ":" in cell.text or cell.text.partition(".")[0][8:].isdigit()  # Or Unix time.
        return is_written and cell.column.key in self._with_whole_times

    def _joined(self, cells: Sequence[Cell]) -> tuple[Cell, int, Cell | None]:
        """Give the cell with the date, the time, and the cell with the time of day, if any."""
        if cells[0].column.is_certain and times.is_plain(cells[0].text):  # As most are.
            return cells[0], self._whole(cells[0]), cells[0]
        dated, stamp = self._first_readable(with_dates(cells) or cells)
        day, is_bare = self._day(dated, stamp)
        is_bare = is_bare and not (cells[1:] and self._is_meant_as_midnight(dated))
        # A whole time stands, unless a likelier column has the clock.
        likelier = [cell for cell in cells[: cells.index(dated)] if not cell.is_doubtful]
        for cell in cells if is_bare else likelier:
            if cell is dated:
                continue
            if cell.clock:
                return dated, self._on(day, cell, dated), cell
            try:
                other = self._whole(cell)
            except InputError:
                if cell.column.names_clock and _MEANT_AS_A_CLOCK.search(cell.text):
                    raise InputError(
                        f"{cell.column.key}: {cell.text!r} is not a time of day, like 14:05"
                    ) from None
            else:
                its_day, has_no_clock = self._day(cell, other)
                outranks = cell.column.names_side and not dated.column.names_side
                if not has_no_clock and (its_day == day or (outranks and ":" in cell.text)):
                    return cell, other, cell
        return dated, stamp, None if is_bare else dated

    def _end(self, cells: Sequence[Cell], dated: Cell, start: int, is_timed: bool) -> int:
        if times.is_plain(cells[0].text):
            return self._whole(cells[0])
        calendar = self._calendar_of(dated, *cells)
        day = calendar.local(start).date()
        # 15.03.26 is a date where the start is one too, or where a clock stands beside it.
        is_alike = times.is_dotted_date(dated.text) and any(
            cell.text[-3:] == dated.text[-3:] for cell in with_dates(cells)
        )
        if not all(cell.clock for cell in cells) or (is_alike and (cells[1:] or not is_timed)):
            cell, end, timed = self._joined(cells)
            if not timed and is_timed and not cell.column.is_certain and ":" not in cell.text:
                return 0  # A day, such as that of a deadline.
            return 0 if not timed and end < start and self._day(cell, end)[0] == day else end
        end = self._on(day, cells[0], dated)
        if end >= start:
            return end
        next_day = self._on(day + timedelta(days=1), cells[0], dated)
        return next_day if next_day - start <= _LONGEST_NIGHT else end

    def _misread(self, row: Row, first: Cell, start: int) -> int | None:
        """Earlier releases read one column alone, and 14.05h as hours with a fraction."""
        columns = time_columns(tuple(row.fields))
        if first.column.is_certain and (columns[1:] or first.text.endswith("h")):
            with suppress(InputError):
                before = times.read_undotted(first.text, self._calendar, lambda: self._order)
                # One that is at midnight may share its id with the day's later rows.
                is_beside_a_clock = any(column.names_clock for column in columns[1:])
                if before != start or (is_beside_a_clock and self._day(first, before)[1]):
                    return before
        return None

    def read(self, row: Row) -> Span:
        """Give a row's span, or raise `InputError`."""
        if not (cells := start_cells(row)):
            raise InputError("start is missing")
        dated, start, timed = self._joined(cells)
        end, has_clock = 0, timed is not None
        if ends := ends_that_fit(row, dated, timed):
            is_a_pair = ends[0].column.names_clock and not cells[0].column.is_certain
            if ends[0].column.is_certain or is_a_pair:
                end = self._end(ends, dated, start, has_clock)
            else:  # `until` and `end_date` may be about something else.
                with suppress(InputError):
                    end = self._end(ends, dated, start, has_clock)
                end = end if start <= end <= start + DAY else 0
        self._note(row, dated, has_clock)
        return Span(start, end, self._misread(row, cells[0], start))

    def _note(self, row: Row, dated: Cell, has_clock: bool) -> None:
        self._count += 1
        if not has_clock:
            self._at_midnight += 1
            if ":" not in dated.text:  # Among other times, one that is written as 00:00 is meant.
                self._without_clock += 1
                self._first_without_clock = self._first_without_clock or row.where

    def doubts(self) -> Iterator[str]:
        """Say what may have been read otherwise than it was meant, in the rows so far."""
        if self._first_serial:
            yield f"its numbers are read as a spreadsheet's dates, so {self._first_serial}"
        remedy = "if it has clocks, name their column `time` and ingest it into a new memory"
        if self._at_midnight == self._count > 0:
            yield f"no row has a time of day, so each is taken to be at midnight; {remedy}"
        elif self._without_clock:
            rows = counted(self._without_clock, "row")
            yield f"midnight is taken for {rows} with no time of day ({self._first_without_clock})"
