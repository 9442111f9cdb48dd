"""The demo's team, and the questions that it is asked."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from egomas_ros.bringup.plan import sample_team
from egomas_ros.errors import InputError
from egomas_ros.perception.sources import Source
from egomas_ros.records import Observation
from egomas_ros.settings.robots import RobotSettings, ros_name
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.words import STOPWORDS

MOST_VIDEOS = 16
SAMPLE_QUESTIONS = (
    "Who saw a cat?",
    "When was a motorcycle last seen?",
    "What colour is the person's suit?",
    "How many cups did the robots see?",
    "Did anyone see an elephant?",
)

_TIME_LIMIT = 600.0  # Seconds, for a generative model on a CPU.
_KEYFRAMES = 18  # From the period alone, in all the videos. Changes of scene add to them.
_AFTER_ARTICLE = re.compile(r"\ban? (?=((?:[a-z]+ ){0,3}[a-z]+))")
_NO_THING = frozenset({"group", "few", "lot", "pair", "variety", "number", "couple", "view"})


def demo_team(videos: Sequence[Path], settings: Path | None, period: float | None) -> Team:
    """Give the sample robots, or one for each video, with a team file's other settings."""
    if period is not None and not (math.isfinite(period) and period > 0):
        raise InputError("--period must be more than 0 seconds")
    if len(videos) > MOST_VIDEOS:
        raise InputError(f"the demo plays {MOST_VIDEOS} videos at most; `egomas ingest` takes more")
    team = load_team(settings)
    robots = _robots(videos) or load_team(sample_team()).robots
    seconds = sum(Source(robot.source).duration() for robot in robots)
    period = period or max(team.captioner.period, math.ceil(seconds / _KEYFRAMES))
    return team.changed(
        robots=robots,
        # The videos end, so the model may fall behind and catch up afterwards.
        captioner={"period": period, "queue": 64, "duty": 0},
        answering={"time_limit": max(team.answering.time_limit, _TIME_LIMIT)},
        models={"plan": None},  # The rules place its questions.
        remap={},
        console={"enabled": False},
        frames={"embed_ahead": "off"},
    )


def _robots(videos: Sequence[Path]) -> list[RobotSettings]:
    robots: dict[str, RobotSettings] = {}
    for video in videos:
        stem = "".join(filter(str.isprintable, video.stem)).strip()[:100] or "robot"
        names = (stem, *(f"{stem} {number}" for number in range(2, len(videos) + 2)))
        name = next(name for name in names if ros_name(name) not in robots)
        source = str(video.expanduser().absolute())
        Source(source).check()
        robots[ros_name(name)] = RobotSettings(name=name, source=source, fps=1)
    return list(robots.values())


def _thing(phrase: str) -> str:
    """Guess the noun in `blue mug on a`: the last word before a small word or a verb."""
    thing = ""
    for word in phrase.split():
        if word in STOPWORDS or (thing and word.endswith(("ing", "ed", "s"))):
            break
        thing = word
    return "" if thing in _NO_THING else thing


def questions_about(observations: Sequence[Observation]) -> list[str]:
    """Make general questions about the things that most robots saw."""
    seen_by: dict[str, list[str]] = defaultdict(list)
    for observation in observations:
        for phrase in _AFTER_ARTICLE.findall(observation.text.lower()):
            if thing := _thing(phrase):
                seen_by[thing].append(observation.agent)
    things = sorted(seen_by, key=lambda t: (-len(set(seen_by[t])), -len(seen_by[t]), t))
    forms = ("Who saw the {}?", "When was the {} last seen?")
    questions = [form.format(thing) for form, thing in zip(forms, things, strict=False)]
    if observations:
        questions.append(f"What did {observations[-1].agent} see?")
    return [*questions, SAMPLE_QUESTIONS[-1]]
