"""Runs several methods on the same questions, and writes everything into one folder."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from egomas_ros.errors import InputError
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.reporting.report import render_report
from egomas_ros.evaluation.reporting.summary import Summary, summarise
from egomas_ros.evaluation.results import Result, RunFile, origin_of
from egomas_ros.evaluation.runner import run
from egomas_ros.evaluation.subjects import Subject
from egomas_ros.recordings.report import Progress
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)


def _warn_of_empty_gold(results: Sequence[Result]) -> None:
    """The wrong memory, zone or first day would otherwise pass for a poor method."""
    labelled = [result for result in results if result.gold]
    empty = sum(not any(window.records for window in result.gold) for result in labelled)
    if empty * 2 > len(labelled):
        logger.warning(
            "The memory has no record in the gold windows of %d of %d questions. Check that it "
            "holds their recordings, with the same time zone and first day.",
            empty,
            len(labelled),
        )


@dataclass(frozen=True)
class Study:
    """What to run and where to keep it. `facts` are printed under the report's `title`."""

    questions: Sequence[Question]
    methods: Sequence[str]
    team: Team
    folder: Path
    title: str = ""
    facts: Sequence[str] = ()
    retrieval_only: bool = False
    workers: int = 1
    fresh: bool = False
    same_team: bool = False  # The caller vouches that the running team has not changed.

    def conduct(self, subject: Subject, progress: Progress) -> list[Summary]:
        """Run or resume each method, write the report, and give the figures."""
        if bad := [name for name in self.methods if not re.fullmatch(r"\w[\w.+-]{0,63}", name)]:
            raise InputError(f"{bad[0][:40]!r} is not the name of a method")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / ".lock", timeout=0):
                return self._write(self._run(subject, progress))
        except Timeout as error:
            raise InputError(f"another `egomas eval` is writing to {self.folder}") from error

    def _run(self, subject: Subject, progress: Progress) -> dict[str, list[Result]]:
        # Every refusal comes before the first question is paid for.
        files = {method: self._file(method, subject) for method in self.methods}
        earlier = {method: self._earlier(file, subject) for method, file in files.items()}
        results = {}
        for method, file in files.items():
            with progress(method) as advance:
                results[method] = run(
                    [question.asked_with(method=method) for question in self.questions],
                    subject,
                    file,
                    earlier=earlier[method],
                    retrieval_only=self.retrieval_only,
                    workers=self.workers,
                    on_progress=advance,
                )
            if errors := [result.error for result in results[method] if result.error]:
                logger.warning("%s had %d errors. The first: %r", method, len(errors), errors[0])
        if subject.memory:
            _warn_of_empty_gold(results[self.methods[0]])
        return results

    def _file(self, method: str, subject: Subject) -> RunFile:
        mode = "retrieval only" if self.retrieval_only else "answers"
        origin = origin_of(method, subject.memory, self.questions, self.team, mode)
        return RunFile(self.folder, origin)

    def _earlier(self, file: RunFile, subject: Subject) -> list[Result]:
        earlier = [] if self.fresh else file.earlier()
        if earlier and subject.memory is None and not self.same_team:
            raise InputError(
                f"{file.path} is from a running team, whose memory and settings cannot be checked; "
                "add --same-team to resume it, or --fresh to replace it"
            )
        if earlier:
            logger.info("Resuming %s, which has %d results.", file.path, len(earlier))
        return earlier

    def _write(self, results: dict[str, list[Result]]) -> list[Summary]:
        summaries = [summarise(method, members) for method, members in results.items()]
        figures = json.dumps(self.as_dict(summaries), indent=2)
        (self.folder / "summary.json").write_text(figures + "\n", "utf-8")
        page = render_report(self.title, self.facts, summaries, results)
        (self.folder / "report.html").write_text(page, "utf-8", errors="replace")
        return summaries

    def as_dict(self, summaries: Sequence[Summary]) -> dict[str, Any]:
        """Give the figures as plain data, as in `summary.json`."""
        methods = {summary.method: asdict(summary) for summary in summaries}
        return {"version": 1, "title": self.title, "facts": list(self.facts), "methods": methods}
