"""`egomas eval` on EgoSchema and NExT-QA."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from egomas_ros.cli._progress import progress
from egomas_ros.cli._tables import print_study
from egomas_ros.errors import InputError
from egomas_ros.evaluation import video_subject
from egomas_ros.evaluation.datasets.video import load_video_questions, video_set
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.reporting import tables
from egomas_ros.evaluation.results import read_results
from egomas_ros.evaluation.study import Study
from egomas_ros.records import Request, digest


def evaluate_videos(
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
