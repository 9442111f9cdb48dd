"""Prints tables of figures."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from egomas_ros.errors import UnavailableError
from egomas_ros.evaluation.reporting.summary import Summary
from egomas_ros.evaluation.reporting.tables import Table
from egomas_ros.text.terminal import plain, remark, say

if TYPE_CHECKING:
    from egomas_ros.evaluation.study import Study

_UNBOUNDED = 10_000


def print_table(table: Table) -> None:
    """Print a table whole, however narrow the terminal: a clipped figure would mislead."""
    grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, name in enumerate(table.head):
        grid.add_column(Text(plain(name)), justify="right" if number else "left")
    for row in table.rows:
        grid.add_row(*(Text(plain(cell)) for cell in row))
    Console(width=_UNBOUNDED).print(Text(plain(table.title), "bold"), grid, "")


def print_study(
    study: Study, summaries: Sequence[Summary], shown: dict[str, Any] | list[Table]
) -> None:
    """Print a study's JSON or its tables. Raise if a method failed on every question."""
    if isinstance(shown, dict):
        say(json.dumps(shown))
    else:
        for table in shown:
            print_table(table)
    remark(f"{', '.join(study.facts)}. Report: {study.folder / 'report.html'}")
    if dead := [s.method for s in summaries if s.outcomes.get("failed") == s.overall.n]:
        raise UnavailableError(f"every question failed with {', '.join(dead)}")
