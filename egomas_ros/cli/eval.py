"""`egomas eval`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from egomas_ros.cli import _asking
from egomas_ros.cli._options import AsJson, TeamFile
from egomas_ros.cli._progress import progress
from egomas_ros.cli._recordings import Encoding
from egomas_ros.cli._tables import print_table
from egomas_ros.cli._video_eval import Videos, evaluate_videos
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.records import Request

if TYPE_CHECKING:
    from egomas_ros.evaluation.reporting.summary import Summary
    from egomas_ros.evaluation.subjects import Subject
    from egomas_ros.settings.team import Team

MOST_WORKERS = 64


def _names(*flags: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(*flags, metavar="NAME[,NAME...]", help=help)
    return option


def command(
    questions: Annotated[
        Path, typer.Argument(help="An MA-EgoQA, EgoLifeQA, EgoSchema, NExT-QA or operator file.")
    ],
    memory: _asking.MemoryOrTeam = None,
    videos: Videos = None,
    methods: Annotated[
        list[str] | None, _names("--method", help="The methods to run. Default: the team's.")
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where results and the report go.")
    ] = Path("egomas-eval"),
    retrieval_only: Annotated[
        bool, typer.Option("--retrieval-only", help="Measure recall@20 and answer nothing.")
    ] = False,
    no_options: Annotated[
        bool, typer.Option("--no-options", help="With --retrieval-only: the question alone.")
    ] = False,
    agents: Annotated[
        list[str] | None, _names("--agents", "--agent", help="Use only these agents' records.")
    ] = None,
    categories: Annotated[
        list[str] | None, _names("--category", help="Ask only questions of these categories.")
    ] = None,
    split: Annotated[
        str, typer.Option(metavar="all|tune|held-out", help="Ask one fixed half of the questions.")
    ] = "all",
    sample: Annotated[int, typer.Option(metavar="N", help="Ask N questions; 0 is all.")] = 0,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the sample.")] = 0,
    look_again: _asking.LookAgain = "",
    time_limit: _asking.TimeLimit = 0,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", help="Questions at once. Default: 4 with a server, else 1."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Replace earlier results instead of resuming.")
    ] = False,
    same_team: Annotated[
        bool, typer.Option("--same-team", help="Resume on a running team that has not changed.")
    ] = False,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither keep nor reuse the model's replies.")
    ] = False,
    encoding: Encoding = "",
    team: TeamFile = None,
    as_json: AsJson = False,
) -> None:
    """Score methods on labelled questions, on a memory file or the running team."""
    from egomas_ros.evaluation.datasets.text import load_questions
    from egomas_ros.evaluation.datasets.video import video_set
    from egomas_ros.evaluation.questions import select
    from egomas_ros.evaluation.study import Study
    from egomas_ros.settings.team import load_team
    from egomas_ros.text.files import check_encoding

    if encoding:
        check_encoding(encoding)
    settings = load_team(team)
    names = _split(methods) or [settings.answering.method]
    asked = {"agents": _split(agents), "look_again": look_again, "time_limit": time_limit}
    changes = {key: value for key, value in asked.items() if value}
    probe = Request.read({"question": "?", **changes})
    if no_options:
        changes["options"] = []
    _check(no_options and not retrieval_only, sample, workers, out)
    cache = None if no_cache else out / "replies.db"
    pick = partial(select, split=split, categories=_split(categories), sample=sample, seed=seed)
    drawn = [] if split == "all" else [f"{split} half"]
    if sample:
        drawn.append(f"sample of seed {seed}")
    if questions.is_dir():
        raise InputError(f"{questions} is a folder; name the question file in it")
    if video_set(questions, encoding):
        if memory or retrieval_only or agents:
            raise InputError("--memory, --agents and --retrieval-only do not apply to videos")
        workers = workers or _default_workers(settings, questions)
        blank = Study(
            [], _split(methods), settings, out, questions.name, drawn, workers=workers, fresh=fresh
        )
        evaluate_videos(
            questions,
            videos,
            blank,
            lambda every: [question.asked_with(**changes) for question in pick(every)],
            encoding=encoding,
            cache=cache,
            as_json=as_json,
        )
        return
    if videos:
        raise InputError("--videos is for EgoSchema and NExT-QA questions")
    with _open_subject(memory, settings, cache, retrieval_only) as subject:
        for name in names:
            subject.check(probe.model_copy(update={"method": name}))
        every = load_questions(questions, subject.calendar, encoding)
        usable = [q for q in pick(every, sample=0) if q.has_recall or not retrieval_only]
        chosen = select(usable, sample=sample, seed=seed)
        if not chosen:
            why = " with gold windows to measure recall on" if retrieval_only else ""
            raise InputError(f"{questions} leaves no question{why}")
        facts = {
            f"{len(chosen)} of {len(every)} questions": True,
            f"memory {memory.name}" if memory else "through /ask_team": True,
            **dict.fromkeys(drawn, True),
            f"agents {', '.join(probe.agents)}": probe.agents,
            f"retrieval only, {'without' if no_options else 'with'} options": retrieval_only,
        }
        study = Study(
            [question.asked_with(**changes) for question in chosen],
            names,
            settings,
            out,
            title=questions.name,
            facts=[fact for fact, holds in facts.items() if holds],
            retrieval_only=retrieval_only,
            workers=workers or _default_workers(settings, memory),
            fresh=fresh,
            same_team=same_team,
        )
        summaries = study.conduct(subject, progress)
    if as_json:
        print(json.dumps(study.as_dict(summaries)))
    else:
        _print(summaries)
    print(f"{', '.join(study.facts)}. Report: {out / 'report.html'}", file=sys.stderr)
    if dead := [s.method for s in summaries if s.outcomes.get("failed") == s.overall.n]:
        raise UnavailableError(f"every question failed with {', '.join(dead)}")


def _split(values: Sequence[str] | None) -> list[str]:
    names = (name.strip() for value in values or () for name in value.split(","))
    return list(dict.fromkeys(filter(None, names)))


def _check(nothing_to_choose: bool, sample: int, workers: int | None, out: Path) -> None:
    if nothing_to_choose:
        raise InputError("--no-options leaves nothing to choose from; add --retrieval-only")
    if sample < 0:
        raise InputError("--sample cannot be negative")
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"--workers must be from 1 to {MOST_WORKERS}")
    if out.is_file():
        raise InputError(f"--out {out} is a file; name a folder")


def _default_workers(team: Team, memory: Path | None) -> int:
    """Models that run here share the cores, so asking at once would only inflate latency."""
    remote = memory is None or (team.models.generate and team.models.generate.url)
    return team.answering.workers if remote else 1


@contextmanager
def _open_subject(
    memory: Path | None, team: Team, cache: Path | None, retrieval_only: bool
) -> Iterator[Subject]:
    from egomas_ros.evaluation.subjects import MemorySubject, TeamSubject
    from egomas_ros.offline import Archive

    if memory is None:
        with _asking.open_team(team) as ask:
            yield TeamSubject(ask, team)
        return
    with closing(Archive(memory, team, cache=cache)) as archive:
        yield MemorySubject(archive, retrieval_only=retrieval_only)


def _print(summaries: Sequence[Summary]) -> None:
    from egomas_ros.evaluation.reporting import tables

    details = [tables.breakdown(summaries[0])] if len(summaries) == 1 else []
    for table in (*details, tables.conduct(summaries), *tables.headline(summaries)):
        print_table(table)
