"""Writes the HTML report: one file, with no script and nothing to fetch."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from egomas_ros.evaluation.reporting import tables
from egomas_ros.evaluation.reporting.summary import Summary
from egomas_ros.evaluation.results import Result

_MOST_MISSES = 1500  # For all methods together, so that the page stays quick to open.


def _is_miss(result: Result) -> bool:
    """Tell whether a question is worth opening: it was not right, or gold was not retrieved."""
    if result.outcome:
        return result.outcome != "right"
    return result.recall is not None and result.recall < 1


def _clock(iso: str) -> str:
    return iso[:19].replace("T", " ")


def render_report(
    title: str,
    facts: Sequence[str],
    summaries: Sequence[Summary],
    results: Mapping[str, Sequence[Result]],
) -> str:
    """Give the page. `facts` say how the runs were made; `results` are by method."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=tables.percent, interval=tables.interval, clock=_clock)
    return environment.get_template("report.html").render(
        title=title,
        facts=facts,
        summaries=summaries,
        tables=tables,
        misses={method: list(filter(_is_miss, run)) for method, run in results.items()},
        most_misses=_MOST_MISSES // len(summaries),
    )
