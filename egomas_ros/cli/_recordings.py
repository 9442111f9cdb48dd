"""What `ingest` and `bag` share: their options, and how they tell what was left out."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from egomas_ros.cli._options import option
from egomas_ros.errors import InputError
from egomas_ros.recordings.choices import Choices, listed, numbers, wearer_name
from egomas_ros.recordings.report import EXAMPLES, Report, Tally, counted
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.terminal import remark
from egomas_ros.times import find_zone

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")]
TimeZone = Annotated[str, option("--time-zone ZONE", "The team's zone, like Europe/Paris.")]
StartDate = Annotated[
    str, option("--start-date DATE", "The date of day 1. For EgoLife: 2024-01-01.")
]
Agent = Annotated[str, option("--agent NAME", "Whose the footage and unsigned log lines are.")]
Start = Annotated[
    str, option("--start TIME", "When the videos, photographs and bags start, in ISO 8601.")
]
DateOrder = Annotated[str, option("--date-order dmy|mdy", "How a log's 01/02/2026 is read.")]
Encoding = Annotated[
    str, option("--encoding NAME", "Of the text files, like cp1250. Default: detected.")
]
Days = Annotated[list[str] | None, option("--days LIST", "Only these days, like 1,3-4.")]
Hours = Annotated[
    list[str] | None, option("--hours LIST", "Only these hours; 11-12 is 11:00 to 12:59.")
]
Wearers = Annotated[
    list[str] | None, option("--wearers LIST", "Only these agents, like Jake,Alice.")
]
Sources = Annotated[
    list[str] | None,
    option("--sources LIST", "Only these: transcript,dense,sync,30sec,10min,log,video,photo,bag."),
]


def make_team(file: Path | None, *, time_zone: str, start_date: str) -> Team:
    """Load the team file, with the options over it."""
    changes: dict[str, object] = {"time_zone": find_zone(time_zone).key} if time_zone else {}
    if start_date:
        try:
            changes["first_day"] = first_day = date.fromisoformat(start_date)
        except ValueError as error:
            raise InputError(f"--start-date: {start_date!r} is not like 2024-01-01") from error
        if not 1970 < first_day.year < 2038:
            raise InputError("--start-date: ROS can stamp only the years 1971 to 2037")
    return load_team(file).changed(**changes)


def make_choices(options: Mapping[str, Any]) -> Choices:
    """Read those of a command's options that choose among the recordings."""
    given = {key: options[key] for key in vars(Choices()) if key in options}
    values: Any = {k: v.strip() if isinstance(v, str) else v for k, v in given.items()}
    values |= {k: listed(v) for k, v in given.items() if not isinstance(v, str | int)}
    for key, allowed in (("days", range(1, 1000)), ("hours", range(24))):
        values[key] = numbers(given[key], option=f"--{key}", allowed=allowed)
    return Choices(**values)


def _list(title: str, lines: Iterable[str]) -> None:
    remark(title, *(f"  {line}" for line in lines))


def _tell(title: str, tally: Tally, most: int) -> None:
    more = [f"and {tally.count - most:,} more"] if tally.count > most else []
    _list(title, tally.examples[:most] + more)


def tell_absent(choices: Choices, found: Iterable[str]) -> None:
    """Name those of `--wearers` who gave nothing, as a misspelt name would pass unseen."""
    present = set(map(wearer_name, found))
    absent = [name for name in choices.wearers if wearer_name(name) not in present]
    if absent and present:
        remark(f"--wearers: nothing was read of {', '.join(absent)}.")


def _tell_problems(problems: Tally) -> None:
    _tell("Left out:", problems, EXAMPLES)
    if others := problems.lines(after_examples=True):
        _list("Among those are:", others)


def tell_left_out(report: Report, *, kept: int) -> None:
    """Say what was left out. Raise `InputError` if a line or file was lost, or nothing was kept."""
    problems, passed_over = report.problems, report.passed_over
    if passed_over.count:
        _list(f"Passed over {counted(passed_over.count, 'file')}:", passed_over.lines())
    if not kept:
        if len(problems.files) > 1:
            _tell_problems(problems)
        first = next(iter(problems.examples + report.bad_cues.examples), "")
        more = f" (and {problems.count - 1:,} more)" if problems.count > 1 else ""
        nothing = "the recordings are empty, or --wearers, --days and --hours leave nothing of them"
        raise InputError(f"{first}{more}" if first else nothing)
    if report.unwritten:
        remark(
            f"The model failed on {counted(report.unwritten, 'window')}, whose events are in the "
            "observations' own words. The same command tries again.",
        )
    if report.bad_cues.count:
        _tell(f"Skipped {counted(report.bad_cues.count, 'bad cue')}:", report.bad_cues, 3)
    if problems.count == 1:
        raise InputError(f"{problems.examples[0]}; the rest was kept")
    if problems.count:
        _tell_problems(problems)
        raise InputError(f"{problems.count:,} lines or files were left out; the rest was kept")
