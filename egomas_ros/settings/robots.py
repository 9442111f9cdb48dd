"""The `robots` list and the `captioner` section."""

import hashlib
import re
import unicodedata

from pydantic import Field, field_validator, model_validator

from egomas_ros.records import MAX_NAME
from egomas_ros.settings.section import Section
from egomas_ros.settings.topics import view_of

DEFAULT_CAMERA = "camera/image_raw"
SAMPLES = ("cat", "workshop", "launch")
TURNS = (0, 90, 180, 270)

_TOPIC = re.compile(r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*")


def ros_name(name: str) -> str:
    """Make a name fit for a ROS namespace: `Jake's R2-D2` becomes `jake_s_r2_d2`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    safe = re.sub(r"[^a-z0-9]+", "_", plain.lower()).strip("_")
    if not safe or len(safe) > 60 or any(c.isalnum() and not c.isascii() for c in plain):
        # Letters were lost, so two names could otherwise end up the same.
        safe = f"{safe[:50] or 'robot'}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return f"robot_{safe}" if safe[0].isdigit() else safe


def tf_frames(pose: str) -> tuple[str, str] | None:
    """Give the fixed and the moving frame of a `pose` setting like `tf:map:base_link`."""
    found = re.fullmatch(r"tf:/?([^:\s]+):/?([^:\s]+)", pose)
    return (found[1], found[2]) if found else None


def _topic(topic: str, example: str) -> str:
    if not _TOPIC.fullmatch(topic) or "__" in topic or len(topic) > 150:
        raise ValueError(f"{topic[:60]!r} is not a ROS topic name, like {example}")
    return topic


class CaptionerSettings(Section):
    """How frames become captions."""

    period: float = Field(
        default=10, gt=0, description="Seconds between keyframes while the view keeps changing."
    )
    glance: float = Field(
        default=0.25,
        gt=0,
        description="Seconds between the frames that are compared. A shorter event can be missed.",
    )
    change: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The share of the view that must change for a new caption. "
        "0: a caption every period.",
    )
    duty: float = Field(
        default=0.8,
        ge=0,
        le=1,
        description="The share of the model's time that live keyframes may ask for. 0: no limit.",
    )
    frames: int = Field(
        default=1, ge=1, le=16, description="Frames shown together when something has moved."
    )
    prompt: str = Field(
        default="Describe what is in this image and what is happening, in one or two sentences.",
        min_length=1,
        description="What the model is asked about a keyframe.",
    )
    action_prompt: str = Field(
        default="These frames are from one camera, in time order. In one or two sentences, say "
        "who and what is there, and what happens. Do not mention the frames.",
        min_length=1,
        description="What the model is asked about several frames.",
    )
    max_tokens: int = Field(default=48, ge=8, le=2000, description="The longest caption.")
    batch: int = Field(
        default=4, ge=1, le=256, description="The most keyframes, of any cameras, taken at once."
    )
    queue: int = Field(
        default=8,
        ge=2,
        le=1000,
        description="Keyframes of one camera that may wait for the model; more are thinned out.",
    )
    language: str = Field(
        default="",
        pattern=r"^[a-z]{0,3}$",
        description="The code of the language spoken, such as `en`. Empty: detect it.",
    )


class RobotSettings(Section):
    """One robot."""

    name: str = Field(
        max_length=MAX_NAME, description="What it is called in questions and answers."
    )
    camera: str = Field(
        default=DEFAULT_CAMERA,
        description="Its image topic, raw or compressed; in its namespace unless it starts with /.",
    )
    cameras: dict[str, str] = Field(
        default={}, max_length=15, description="Further cameras, as `name: topic`."
    )
    rotate: int | dict[str, int] = Field(
        default=0,
        description="Degrees clockwise that make its pictures upright: 90, 180 or 270. For some "
        "cameras only, as `name: degrees`, where the first is named `camera`.",
    )
    pose: str = Field(
        default="", description="A pose or odometry topic, or `tf:map:base_link`. Empty: no poses."
    )
    microphone: str = Field(
        default="",
        description="An ALSA device such as `default`, a stream's URL, or `source` for the sound "
        "of that. Empty: nothing is heard.",
    )
    source: str = Field(
        default="",
        description="A video, webcam number, URL or `sample:NAME` to publish on that topic.",
    )
    fps: float = Field(
        default=2, gt=0, le=120, description="The most frames a second published from `source`."
    )

    @property
    def namespace(self) -> str:
        """Its ROS namespace, inside the team's."""
        return ros_name(self.name)

    def turn(self, topic: str = "") -> int:
        """Give `rotate` for the camera whose topic that is, or ends as. None is for `camera`."""
        if not isinstance(self.rotate, dict):
            return self.rotate
        recorded = view_of(f"/{(topic or self.camera).lstrip('/')}")
        cameras = {"camera": self.camera, **self.cameras}
        for name in sorted(cameras, key=lambda name: -len(cameras[name])):
            if recorded.endswith(view_of(f"/{cameras[name].lstrip('/')}")):
                return self.rotate.get(name, 0)
        return 0

    @field_validator("name", "source", mode="before")
    @classmethod
    def _number_as_text(cls, value: object) -> object:
        return str(value) if type(value) is int else value

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not (name := name.strip()) or not name.isprintable():
            raise ValueError("is empty or holds a control character")
        return name

    @field_validator("camera")
    @classmethod
    def _is_a_topic(cls, topic: str) -> str:
        return _topic(topic.strip() or DEFAULT_CAMERA, "/robot1/image_raw")

    @field_validator("cameras")
    @classmethod
    def _are_topics(cls, cameras: dict[str, str]) -> dict[str, str]:
        return {cls._is_a_name(name)[:MAX_NAME]: cls._is_a_topic(t) for name, t in cameras.items()}

    @field_validator("pose")
    @classmethod
    def _is_a_pose_source(cls, pose: str) -> str:
        if not (pose := pose.strip()) or tf_frames(pose):
            return pose
        return _topic(pose, "/robot1/amcl_pose, nor tf:map:base_link")

    @model_validator(mode="after")
    def _turns_its_cameras(self) -> "RobotSettings":
        turns = self.rotate if isinstance(self.rotate, dict) else {"camera": self.rotate}
        if unknown := set(turns) - {"camera", *self.cameras}:
            raise ValueError(f"`rotate`: {min(unknown)!r} is neither `camera` nor one of `cameras`")
        if not set(turns.values()) <= set(TURNS):
            raise ValueError("`rotate` is 90, 180 or 270 degrees clockwise")
        return self

    @model_validator(mode="after")
    def _has_sound(self) -> "RobotSettings":
        silent = re.match(r"\d*$|sample:|/dev/", self.source)
        if self.microphone == "source" and silent:
            raise ValueError("`microphone: source` needs a video or a stream as its `source`")
        return self

    @field_validator("source")
    @classmethod
    def _is_a_known_sample(cls, source: str) -> str:
        if source.startswith("sample:") and source.removeprefix("sample:") not in SAMPLES:
            raise ValueError(f"the samples are {', '.join(f'sample:{s}' for s in SAMPLES)}")
        return source
