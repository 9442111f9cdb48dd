"""The summaries of a set of runs as tables of text, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from egomas_ros.evaluation.reporting.summary import SHORT_NAMES, Difference, Estimate, Summary
from egomas_ros.records import REASONS

Measure = Literal["accuracy", "recall"]
TITLES: dict[Measure, str] = {"accuracy": "Accuracy", "recall": "Recall@20"}
_MOST_COLUMNS = 6


@dataclass(frozen=True)
class Table:
    """Cells of text. The first column names the rows."""

    title: str
    head: list[str]
    rows: list[list[str]]


def percent(value: float | None) -> str:
    """Write a share as the paper does."""
    return "-" if value is None else f"{100 * value:.1f}"


def _value(estimate: Estimate | None) -> str:
    return percent(estimate.value if estimate else None)


def interval(estimate: Estimate | None) -> str:
    """Write a share with its 95% interval."""
    if estimate is None:
        return "-"
    return f"{percent(estimate.value)} ({percent(estimate.low)}-{percent(estimate.high)})"


def measures(summaries: Sequence[Summary]) -> list[Measure]:
    """List the measures that any of the runs has."""
    return [name for name in TITLES if any(getattr(s.overall, name) for s in summaries)]


def headline(summaries: Sequence[Summary]) -> list[Table]:
    """Give the paper's table: a row for each method, a column for each category."""
    if not (measured := measures(summaries)):
        return []
    measure, groups = measured[0], summaries[0].groups
    shown = [i for i, group in enumerate(groups) if group.facet == "category"]
    if len(shown) > _MOST_COLUMNS:
        shown = [i for i, group in enumerate(groups) if group.facet == "answerable"]
    shown = [i for i in [*shown, 0] if any(getattr(s.groups[i], measure) for s in summaries)]
    rows = [[s.method, *(_value(getattr(s.groups[i], measure)) for i in shown)] for s in summaries]
    columns = [groups[i] for i in shown]
    if any(group.chance for group in columns):
        rows.append(["chance", *(percent(group.chance) for group in columns)])
        rows.append(["longest option", *(percent(group.longest_option) for group in columns)])
    head = ["method", *(SHORT_NAMES.get(group.name, group.name) for group in columns)]
    return [Table(f"{TITLES[measure]}, %", head, rows)]


def breakdown(summary: Summary) -> Table:
    """Give one run's figures for each group of questions, with their intervals."""
    columns = {
        TITLES[measure].lower(): [interval(getattr(group, measure)) for group in summary.groups]
        for measure in measures([summary])
    }
    rows = [
        [group.name.replace("_", " "), str(group.n), *(cells[i] for cells in columns.values())]
        for i, group in enumerate(summary.groups)
    ]
    return Table(f"{summary.method}, % (95% interval)", ["questions", "n", *columns], rows)


def conduct(summaries: Sequence[Summary]) -> Table:
    """Give what else the runs did: refusals, failures, tokens and time."""
    columns = [_conduct(summary) for summary in summaries]
    names = [name for name in columns[0] if any(column[name] != "-" for column in columns)]
    rows = [[name, *(column[name] for column in columns)] for name in names]
    return Table("Replies and cost", ["", *(summary.method for summary in summaries)], rows)


def _conduct(summary: Summary) -> dict[str, str]:
    answers = {
        "not observed, %": _value(summary.abstention),
        **{reason.replace("_", " "): str(summary.reasons.get(reason, "-")) for reason in REASONS},
        "right when answered, %": _value(summary.accuracy_when_answered),
        "right without the evidence": str(summary.outcomes.get("unsupported", "-")),
        "prompt tokens, mean": f"{summary.prompt_tokens:.0f}",
        "reply tokens, mean": f"{summary.completion_tokens:.0f}",
    }
    return {
        **(answers if summary.overall.accuracy else dict.fromkeys(answers, "-")),
        "unparsable": str(summary.outcomes.get("unparsable", 0)),
        "failed": str(summary.outcomes.get("failed", 0)),
        "seconds, median": f"{summary.median_seconds:.3f}",
        "seconds, 95th percentile": f"{summary.p95_seconds:.3f}",
    }


def differences_table(differences: Sequence[Difference]) -> Table:
    """Give one measure's paired tests, of a run B against a run A."""
    head = ["questions", "n", "A", "B", "B - A (95% interval)", "better", "worse", "p"]
    rows = [
        [
            SHORT_NAMES.get(d.group, d.group),
            str(d.change.n),
            percent(d.first),
            percent(d.second),
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in astuple(d.change)[:3])),
            str(d.better),
            str(d.worse),
            f"{d.p:.3f}" if d.p >= 0.001 else "<0.001",
        ]
        for d in differences
    ]
    return Table(f"{differences[0].measure.capitalize()}, %", head, rows)
