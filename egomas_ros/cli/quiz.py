"""`egomas quiz`."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from egomas_ros.cli._options import AsJson, MemoryFile, TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.errors import InputError
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import remark, say

if TYPE_CHECKING:
    from egomas_ros.evaluation.quiz.files import Quiz, QuizFiles, Stage


def command(
    memory: MemoryFile,
    out: Annotated[Path, option("FILE", "The question file, for `egomas eval`.")],
    count: Annotated[
        int | None, option("N", "Questions from templates. Default: 200.", min=0, max=10_000)
    ] = None,
    windows: Annotated[
        int | None,
        option("N", "Five-minute windows that a model asks about. Default: 20.", min=0, max=5_000),
    ] = None,
    filters: Annotated[
        str | None, option("LIST", "Of blind,single-agent,second-model (the default), or none.")
    ] = None,
    seed: Annotated[int | None, option("N", "Decides every draw. Default: 0.")] = None,
    since: Annotated[str, option("TIME", "Ask about nothing earlier (ISO 8601).")] = "",
    until: Annotated[str, option("TIME", "Ask about nothing later (ISO 8601).")] = "",
    review: Annotated[
        bool, option("--review", "Accept, edit or reject each question at a prompt.")
    ] = False,
    fresh: Annotated[
        bool, option("--fresh", "Replace the file and its reviews instead of resuming.")
    ] = False,
    team: TeamFile = None,
    as_json: AsJson = False,
) -> None:
    """Make a benchmark from a memory: questions with five options and their evidence."""
    from egomas_ros.cli._review import review_quiz
    from egomas_ros.evaluation.quiz.files import QuizFiles
    from egomas_ros.evaluation.quiz.making import obtain_quiz
    from egomas_ros.evaluation.quiz.prompting import Crew
    from egomas_ros.memory.reader import Memory

    settings = load_team(team)
    generative = filter(None, (settings.models.generate, settings.models.check))
    crew = Crew(progress, settings.answering.workers if all(m.url for m in generative) else 1)
    given = {"count": count, "windows": windows, "seed": seed, "filters": _filters(filters)}
    with closing(Memory(memory)) as opened:
        asked: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        calendar, span = opened.calendar, {"since": since, "until": until}
        asked |= {key: calendar.iso(calendar.parse(text)) for key, text in span.items() if text}
        _check_out(out, memory)
        files = QuizFiles(out)
        if not fresh:
            files.refuse_a_stranger()
        with files.locked():
            quiz = obtain_quiz(
                files, opened, settings.models, asked, crew, fresh=fresh, reviewing=review
            )
            if review and quiz.items:
                review_quiz(quiz.items, files, opened)
    _print(quiz, files, as_json)
    if not quiz.items:
        raise InputError(f"no question is left for {out}; a quiz needs a longer or richer memory")


def _check_out(out: Path, memory: Path) -> None:
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file")
    if out.exists() and out.samefile(memory):
        raise InputError("--out is the memory itself; name another file")


def _filters(listed: str | None) -> list[str] | None:
    from egomas_ros.evaluation.quiz.filters import FILTERS

    if listed is None:
        return None
    names = {name.strip().lower() for name in listed.split(",")} - {"", "none"}
    if unknown := sorted(names - FILTERS.keys()):
        raise InputError(f"--filters: {unknown[0][:40]!r} is not one of {', '.join(FILTERS)}, none")
    return [name for name in FILTERS if name in names]


def _told(stage: Stage) -> str:
    parts = (
        "" if stage.made is None else f"made {stage.made}",
        "" if stage.dropped is None else f"dropped {stage.dropped}",
        f"unusable replies: {stage.unusable}" if stage.unusable else "",
        stage.note,
    )
    return f"{stage.name:<13} {'; '.join(filter(None, parts))}"


def _print(quiz: Quiz, files: QuizFiles, as_json: bool) -> None:
    categories = Counter(item.category for item in quiz.items)
    reviewed = sum(item.review != "generated" for item in quiz.items)
    if as_json:
        stages = [stage.model_dump() for stage in quiz.stages]
        figures = {"questions": len(quiz.items), "reviewed": reviewed, "categories": categories}
        say(json.dumps({"file": str(files.path), **figures, "stages": stages}))
        return
    say(*map(_told, quiz.stages))
    if quiz.items:
        kinds = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in categories.items())
        say(f"{files.path}: {len(quiz.items)} questions ({kinds}), {reviewed} reviewed.")
    if any(stage.dropped for stage in quiz.stages):
        remark(f"What was dropped, and why: {files.dropped}")
