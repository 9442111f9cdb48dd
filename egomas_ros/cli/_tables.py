"""Prints tables of figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from egomas_ros.cli._replies import plain

if TYPE_CHECKING:
    from egomas_ros.evaluation.reporting.tables import Table

_UNBOUNDED = 10_000


def print_table(table: Table) -> None:
    """Print a table whole, however narrow the terminal: a clipped figure would mislead."""
    grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, name in enumerate(table.head):
        grid.add_column(Text(plain(name)), justify="right" if number else "left")
    for row in table.rows:
        grid.add_row(*(Text(plain(cell)) for cell in row))
    Console(width=_UNBOUNDED).print(Text(plain(table.title), "bold"), grid, "")
