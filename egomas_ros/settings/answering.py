"""The sections on answering: `answering`, `egomas`, `frames`, `looking` and `videoagent`."""

from typing import Annotated, Literal

from pydantic import Field

from egomas_ros.settings.section import Section


class AnsweringSettings(Section):
    """How questions are answered."""

    method: str = Field(default="timeline", description="The method used when none is asked for.")
    planner: Literal["auto", "rules"] = Field(
        default="auto",
        description="Who plans for `timeline`: `rules` alone, or with `auto` the planner model "
        "too, for what they cannot place.",
    )
    time_limit: float = Field(
        default=60, gt=0, le=3600, description="Seconds for a question that sets no limit."
    )
    workers: int = Field(default=4, ge=1, le=64, description="Questions answered at once.")
    queue: int = Field(
        default=16, ge=0, le=1000, description="Questions that may wait; more are refused."
    )
    log: bool = Field(
        default=True, description="Keep each question and its answer, in a file beside the memory."
    )


class FramesSettings(Section):
    """The frames that each robot keeps."""

    quota: float = Field(
        default=2000,
        ge=0,
        description="Megabytes of disk for one robot's frames; the oldest go first. 0: keep none.",
    )
    period: float = Field(
        default=1, ge=0.05, description="Seconds of sensor time between one camera's kept frames."
    )
    side: int = Field(
        default=768, ge=32, le=4096, description="The most pixels on a kept frame's longer side."
    )
    quality: int = Field(default=80, ge=10, le=100, description="The JPEG quality.")
    embed_ahead: Literal["auto", "on", "off"] = Field(
        default="auto",
        description="Embed frames while no keyframe waits. `auto`: if cores and memory are free.",
    )


class LookingSettings(Section):
    """When and how far `timeline` looks again."""

    below: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="With `look_again` auto, an answer less confident than this is looked into.",
    )
    frames: list[Annotated[int, Field(ge=1, le=16)]] = Field(
        default=[1, 3, 5],
        min_length=1,
        max_length=10,
        description="Frames shown to the vision model in each round, until one shows the thing.",
    )
    present_above: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="A thing is there if a local vision model gives yes more than this chance.",
    )
    auto_time_limit: float = Field(
        default=25,
        gt=0,
        le=3600,
        description="The most seconds of looking with `look_again` auto. `on` has no such limit.",
    )
    robot_time_limit: float = Field(
        default=120,
        gt=0,
        le=3600,
        description="The most seconds to wait for a robot at each step, for `videoagent` too.",
    )


class VideoAgentSettings(Section):
    """The VideoAgent paper's parameters and ablations."""

    first_frames: int = Field(
        default=5, ge=1, le=64, description="Evenly spaced frames captioned in the first round."
    )
    rounds: int = Field(default=3, ge=1, le=10, description="The most rounds, with the first.")
    self_rating: bool = Field(
        default=True, description="Stop at a self-rated confidence of 3. False: run every round."
    )
    segments: bool = Field(
        default=True, description="Search between two frames already seen. False: everywhere."
    )
    queries: int = Field(
        default=3, ge=1, le=16, description="The most (segment, query) pairs in a round."
    )


class PaperSettings(Section):
    """The EgoMAS paper's parameters."""

    n: int = Field(
        default=20, ge=1, description="Events taken from the shared memory; captions for `bm25`."
    )
    k: int = Field(default=5, ge=1, description="Captions taken for each agent's sub-query.")
    tau: float = Field(default=10, description="The lowest BM25 score of such a caption.")
    frames: int = Field(default=32, ge=1, le=2000, description="Frames shown by `frames`.")
