"""Tells of each stage of perception whether it is on, is off or cannot load."""

from collections.abc import Iterator, Mapping

from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.models.hub import STAGE_JOBS
from egomas_ros.models.interfaces import ModelError
from egomas_ros.settings.perception import STAGES, Stage
from egomas_ros.settings.team import Team


def _text_reader(team: Team) -> Finding:
    """Try it, since it loads in a moment."""
    import numpy as np

    from egomas_ros.models.loading import Models
    from egomas_ros.perception.things.writing import WritingReader

    reader = WritingReader(Models(team.models), team)
    try:
        reader.ensure_loaded()
        reader.read_codes([np.zeros((32, 32, 3), np.uint8)], [[]])
    except ModelError as error:
        remedy = "Install requirements.txt, and check perception.text_models."
        return Finding("fail", "", str(error), remedy)
    return Finding("ok", "", "the text and code readers load")


def _stage(stage: Stage, team: Team, models: Mapping[str, Finding]) -> Finding:
    subject = f"perception.{stage}"
    if stage not in team.stages:
        return Finding("ok", subject, "off")
    # Tracks, and so acts, are made of what the detector finds.
    job = STAGE_JOBS.get(stage, STAGE_JOBS["things"])
    model = _text_reader(team) if stage == "writing" else models.get(job)
    if model is None:
        return Finding("ok", subject, f"off, since models.{job} is null")
    if stage in ("tracks", "acts"):
        if model.level != "fail":
            return Finding("ok", subject, "on")
        remedy = "Mend perception.things."
        return Finding("warn", subject, "cannot load, since it needs the detector", remedy)
    if model.level == "fail":  # Only a warning, since the robot does without it.
        remedy = f"{model.remedy} To do without it, set {subject} to false."
        return Finding("warn", subject, f"cannot load: {model.message}", remedy)
    return Finding(model.level, subject, f"on: {model.message}", model.remedy)


def check(team: Team, models: Mapping[str, Finding]) -> Iterator[Finding]:
    """Give a line for each stage, from what was found of each job's model."""
    return (_stage(stage, team, models) for stage in STAGES)
