"""The team file as a whole."""

from __future__ import annotations

import re
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator, model_validator

from egomas_ros.errors import InputError
from egomas_ros.records import describe_invalid
from egomas_ros.settings.alerts import AlertsSettings
from egomas_ros.settings.answering import (
    AnsweringSettings,
    FramesSettings,
    LookingSettings,
    PaperSettings,
    VideoAgentSettings,
)
from egomas_ros.settings.console import ConsoleSettings
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.models import ModelsSettings, with_plan_implied
from egomas_ros.settings.paths import anchor, default_data_dir
from egomas_ros.settings.perception import LookFor, PerceptionSettings, Stage
from egomas_ros.settings.places import AreaSettings
from egomas_ros.settings.privacy import PrivacySettings
from egomas_ros.settings.profiles import PROFILES, Profile, laid_over, on_the_gpu
from egomas_ros.settings.robots import CaptionerSettings, RobotSettings
from egomas_ros.settings.section import Section
from egomas_ros.settings.yaml_file import read_yaml
from egomas_ros.text.site_words import SiteWords, site_words
from egomas_ros.times import find_zone

_ROS_NAME = re.compile(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_IN_YAML_TERMS = {
    r"(?<=\]: )Input should be a valid dictionary or instance of RobotSettings": (
        "write a robot as `- name: NAME`, with its other keys below"
    ),
    r"Input should be a valid dictionary or instance of ModelSettings": (
        "write a model as `{name: MODEL}`"
    ),
    r"Input should be a valid dictionary( or instance of \w+)?": "needs `key: value` lines",
    r"Input should be a valid list": "needs a list: lines that start with `- `, or `[a, b]`",
    r"Input should be a valid string(?!,)": "needs text; put it in quotes, or leave the key out",
}


class Team(Section):
    """Everything that a team file says."""

    namespace: str = Field(
        default="", description="The ROS namespace of the whole team. Default: the root."
    )
    remap: dict[str, str] = Field(
        default={}, description="ROS names to change in every node, as `from: to`."
    )
    time_zone: str | None = Field(
        default=None, description="Default: the memory's, which for a new one is the machine's."
    )
    first_day: date | None = Field(default=None, description="The date of day 1.")
    data_dir: Path = Field(
        default_factory=default_data_dir,
        description="Where the memory and the outboxes are kept. Default: `$XDG_DATA_HOME/egomas`.",
    )
    robots: list[RobotSettings] = Field(default=[], description="The robots, each with a name.")
    areas: list[AreaSettings] = Field(
        default=[], max_length=1000, description="Named areas, which turn poses into places."
    )
    profile: Profile = Field(
        default="cpu", description="`cpu`, `jetson` or `server`: defaults for models and captioner."
    )
    captioner: CaptionerSettings = CaptionerSettings()
    look_for: LookFor = Field(
        default=[], description="Things to find beyond the everyday ones, like `[pallet, hoist]`."
    )
    vocabulary: dict[str, str] = Field(
        default={},
        description="The site's own words, like `{Big Bertha: hoist}`: nicknames, renamed places "
        "and replaced robots.",
    )
    perception: PerceptionSettings = PerceptionSettings()
    frames: FramesSettings = FramesSettings()
    privacy: PrivacySettings = PrivacySettings()
    memory: MemorySettings = MemorySettings()
    answering: AnsweringSettings = AnsweringSettings()
    alerts: AlertsSettings = AlertsSettings()
    looking: LookingSettings = LookingSettings()
    videoagent: VideoAgentSettings = VideoAgentSettings()
    egomas: PaperSettings = PaperSettings()
    models: ModelsSettings = ModelsSettings()
    console: ConsoleSettings = ConsoleSettings()

    @property
    def memory_file(self) -> Path:
        """Where the memory is kept."""
        return (self.memory.file or self.data_dir / "memory.db").expanduser()

    @property
    def words(self) -> SiteWords:
        """The vocabulary, ready to be looked up."""
        return site_words(tuple(self.vocabulary.items()))

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The stages of perception that are on."""
        return self.perception.stages(by_default=not self.models.caption.url)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        # A heading whose lines are all commented out reads as null.
        given = {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}
        if "models" in given:
            given["models"] = with_plan_implied(given["models"])
        profile = PROFILES.get(str(given.get("profile")), PROFILES["cpu"])
        models = ModelsSettings().model_dump() | profile["models"]
        filled = laid_over({"captioner": profile["captioner"], "models": models}, given)
        return filled | {"models": on_the_gpu(str(given.get("profile")), filled.get("models", {}))}

    @model_validator(mode="after")
    def _private_areas_exist(self) -> Team:
        known = {area.name.casefold() for area in self.areas}
        for name in self.privacy.areas if known else ():
            if name.casefold() not in known:
                raise ValueError(f"privacy.areas: {name!r} is not one of the team's `areas`")
        return self

    @field_validator("namespace")
    @classmethod
    def _absolute_namespace(cls, namespace: str) -> str:
        """Give `/a/b`, or nothing for the root, so that `/name` can be appended."""
        name = namespace.strip("/")
        return _ros_name(f"/{name}") if name else ""

    @field_validator("remap")
    @classmethod
    def _ros_names(cls, remap: dict[str, str]) -> dict[str, str]:
        return {_ros_name(old): _ros_name(new) for old, new in remap.items()}

    @field_validator("vocabulary", mode="before")
    @classmethod
    def _numbers_are_names(cls, given: Any) -> Any:
        """YAML takes a room or a robot that is called 12 for a number."""
        if not isinstance(given, dict):
            return given
        return {_as_a_name(name): _as_a_name(meant) for name, meant in given.items()}

    @field_validator("vocabulary")
    @classmethod
    def _makes_sense(cls, vocabulary: dict[str, str]) -> dict[str, str]:
        site_words(tuple(vocabulary.items()))
        return vocabulary

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return find_zone(name).key if name else None

    @field_validator("first_day", mode="before")
    @classmethod
    def _spelt_as_a_date(cls, day: Any) -> Any:
        if day is None or isinstance(day, date):
            return day
        if not (parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(day))):
            raise ValueError("write a date with the year first, like 2026-03-10")
        return date(*map(int, parts.groups()))

    @field_validator("robots")
    @classmethod
    def _distinct_robots(cls, robots: list[RobotSettings]) -> list[RobotSettings]:
        # Questions ignore case, and a robot's topics and outbox go by its ROS-safe name.
        seen: dict[str, int] = {}
        for index, robot in enumerate(robots):
            for key in (robot.name.casefold(), robot.namespace.casefold()):
                if (first := seen.setdefault(key, index)) != index:
                    raise ValueError(
                        f"robots[{index}].name {robot.name!r} is too like robots[{first}].name "
                        f"{robots[first].name!r}; each robot needs its own name"
                    )
        return robots


def _as_a_name(given: object) -> object:
    return str(given) if type(given) is int else given


def _ros_name(name: str) -> str:
    if not _ROS_NAME.fullmatch(name):
        raise ValueError(
            f"{name!r} is not a ROS name; use letters, digits and _ between the slashes, "
            "with no digit first"
        )
    return name


def load_team(path: Path | None) -> Team:
    """Read a team file, or give the defaults for none."""
    if path is None:
        return Team()
    content = read_yaml(path)
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: a team file holds `key: value` lines, such as `robots:`")
    try:
        team = Team.model_validate(content or {})
    except ValidationError as error:
        message = " ".join(f"{path}: {describe_invalid(error)}".splitlines())
        for pydantic_words, ours in _IN_YAML_TERMS.items():
            message = re.sub(pydantic_words, ours, message)
        raise InputError(message) from error
    anchored: Team = anchor(team, path.absolute().parent)
    return anchored
