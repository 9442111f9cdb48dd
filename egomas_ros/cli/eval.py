"""`egomas eval`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from egomas_ros.cli import _asking
from egomas_ros.cli._options import AsJson, TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.cli._recordings import Encoding
from egomas_ros.cli._tables import print_study
from egomas_ros.errors import InputError
from egomas_ros.recordings.choices import listed
from egomas_ros.records import Request, digest
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.files import check_encoding

if TYPE_CHECKING:
    from egomas_ros.evaluation.questions import Question
    from egomas_ros.evaluation.study import Study
    from egomas_ros.evaluation.subjects import Subject

_OUT = Path("egomas-eval")


def _evaluate_videos(
    file: Path,
    videos: Path | None,
    study: Study,
    choose: Callable[[Sequence[Question]], list[Question]],
    *,
    encoding: str,
    cache: Path | None,
    as_json: bool,
) -> None:
    """Run a study that has no questions yet on those of `file` that `choose` keeps."""
    from egomas_ros.evaluation import video_subject
    from egomas_ros.evaluation.datasets.video import load_video_questions, video_set
    from egomas_ros.evaluation.reporting import tables
    from egomas_ros.evaluation.results import read_results

    team, every = study.team, load_video_questions(file, encoding)
    if not (chosen := choose(every)):
        raise InputError(f"{file} leaves no question")
    origin, sources = video_subject.find_sources(
        file, videos, chosen[0].request.agents[0], encoding
    )
    if missing := sorted({q.request.agents[0] for q in chosen} - set(sources)):
        raise InputError(f"{origin} lacks {len(missing)} of the videos, such as {missing[0][:60]}")
    models = video_subject.VideoModels(team.models, cache=cache)
    subject = video_subject.VideoSubject(sources, team, models)
    methods = list(dict.fromkeys(study.methods or video_subject.default_methods(team)))
    for method in methods:
        subject.check(Request(question="?", method=method))
    real = any(isinstance(source, Path) for source in sources.values())
    reader = team.models.generate and team.models.generate.name
    facts = [
        f"{len(chosen)} of {len(every)} {video_set(file, encoding)} questions",
        *study.facts,
        "from videos" if real else video_subject.STAND_IN,
        f"read by {reader or 'likeness to the options, as no generative model is set'}",
    ]
    # The ids name the source, so that a run on captions is never resumed on videos.
    mark = digest(origin.resolve().name, real)[:4]
    questions = [replace(question, id=f"{question.id}-{mark}") for question in chosen]
    study = replace(study, questions=questions, methods=methods, facts=facts, same_team=True)
    summaries = study.conduct(subject, progress)
    results = {method: read_results(study.folder / f"{method}.jsonl") for method in methods}
    figures = study.as_dict(summaries)
    for method, own in results.items():
        figures["methods"][method]["frames"] = video_subject.mean_frames(own)
    (study.folder / "summary.json").write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    shown = [tables.conduct(summaries), video_subject.frames_table(summaries, results)]
    print_study(study, summaries, figures if as_json else shown)


def command(
    questions: Annotated[
        Path, typer.Argument(help="An MA-EgoQA, EgoLifeQA, EgoSchema, NExT-QA or operator file.")
    ],
    memory: _asking.MemoryOrTeam = None,
    videos: Annotated[
        Path | None,
        option(
            "PATH",
            "For EgoSchema and NExT-QA: a folder of videos, or their per-second captions. "
            "Default: what lies beside the questions.",
        ),
    ] = None,
    methods: Annotated[
        list[str] | None,
        option("--method NAME[,NAME...]", "The methods to run. Default: the team's."),
    ] = None,
    out: Annotated[Path, option("FOLDER", "Where results and the report go.")] = _OUT,
    retrieval_only: Annotated[
        bool, option("--retrieval-only", "Measure recall@20 and answer nothing.")
    ] = False,
    no_options: Annotated[
        bool, option("--no-options", "With --retrieval-only: the question alone.")
    ] = False,
    agents: Annotated[
        list[str] | None,
        option("--agents --agent NAME[,NAME...]", "Use only these agents' records."),
    ] = None,
    categories: Annotated[
        list[str] | None,
        option("--category NAME[,NAME...]", "Ask only questions of these categories."),
    ] = None,
    split: Annotated[
        str, option("all|tune|held-out", "Ask one fixed half of the questions.")
    ] = "all",
    sample: Annotated[int, option("N", "Ask N questions; 0 is all.", min=0)] = 0,
    seed: Annotated[int, option("N", "Decides the sample.")] = 0,
    look_again: _asking.LookAgain = "",
    time_limit: _asking.TimeLimit = 0,
    workers: Annotated[
        int | None,
        option("N", "Questions at once. Default: 4 with a server, else 1.", min=1, max=64),
    ] = None,
    fresh: Annotated[
        bool, option("--fresh", "Replace earlier results instead of resuming.")
    ] = False,
    same_team: Annotated[
        bool, option("--same-team", "Resume on a running team that has not changed.")
    ] = False,
    no_cache: Annotated[
        bool, option("--no-cache", "Neither keep nor reuse the model's replies.")
    ] = False,
    encoding: Encoding = "",
    team: TeamFile = None,
    as_json: AsJson = False,
) -> None:
    """Score methods on labelled questions, on a memory file or the running team."""
    from egomas_ros.evaluation.datasets.text import load_questions
    from egomas_ros.evaluation.datasets.video import video_set
    from egomas_ros.evaluation.questions import select
    from egomas_ros.evaluation.reporting import tables
    from egomas_ros.evaluation.study import Study

    if encoding:
        check_encoding(encoding)
    settings = load_team(team)
    named, only = (list(dict.fromkeys(listed(values))) for values in (methods, agents))
    names = named or [settings.answering.method]
    asked = {"agents": only, "look_again": look_again, "time_limit": time_limit}
    changes = {key: value for key, value in asked.items() if value}
    probe = Request.read({"question": "?", **changes})
    if no_options:
        changes["options"] = []
    if no_options and not retrieval_only:
        raise InputError("--no-options leaves nothing to choose from; add --retrieval-only")
    if out.is_file():
        raise InputError(f"--out {out} is a file; name a folder")
    cache = None if no_cache else out / "replies.db"
    pick = partial(select, split=split, categories=listed(categories), sample=sample, seed=seed)
    drawn = [] if split == "all" else [f"{split} half"]
    if sample:
        drawn.append(f"sample of seed {seed}")
    if questions.is_dir():
        raise InputError(f"{questions} is a folder; name the question file in it")
    if video_set(questions, encoding):
        if memory or retrieval_only or agents:
            raise InputError("--memory, --agents and --retrieval-only do not apply to videos")
        workers = workers or _default_workers(settings, questions)
        blank = Study([], named, settings, out, questions.name, drawn, workers=workers, fresh=fresh)
        _evaluate_videos(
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
    details = [tables.breakdown(summaries[0])] if len(summaries) == 1 else []
    shown = [*details, tables.conduct(summaries), *tables.headline(summaries)]
    print_study(study, summaries, study.as_dict(summaries) if as_json else shown)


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
