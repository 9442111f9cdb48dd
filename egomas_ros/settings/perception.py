"""The `perception` section, and `look_for`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from egomas_ros.settings.section import Section

Stage = Literal["things", "vocabulary", "tracks", "acts", "writing"]
STAGES: tuple[Stage, ...] = ("things", "vocabulary", "tracks", "acts", "writing")
_NEEDS: dict[Stage, Stage] = {"tracks": "things", "acts": "tracks"}


def _a_name(name: str) -> str:
    if not (name := " ".join(name.lower().split())) or not name.isprintable():
        raise ValueError("is empty or holds a control character")
    return name


LookFor = Annotated[
    list[Annotated[str, Field(max_length=60), AfterValidator(_a_name)]], Field(max_length=200)
]


class PerceptionSettings(Section):
    """What is made out beside the caption. A stage left unset is on, unless a server captions."""

    things: bool | None = Field(
        default=None, description="Find things and people, with their colours, by `models.detect`."
    )
    vocabulary: bool | None = Field(
        default=None, description="Find `look_for` and further everyday things, by `models.find`."
    )
    tracks: bool | None = Field(
        default=None, description="Follow things and people from frame to frame. Needs `things`."
    )
    acts: bool | None = Field(
        default=None,
        description="Ask the caption model what people wear, hold and do, and find falls. "
        "Needs `tracks`.",
    )
    writing: bool | None = Field(default=None, description="Read text, QR codes and bar codes.")
    text_side: int = Field(
        default=640,
        ge=64,
        le=4096,
        description="Pixels on the longer side at which text is sought. More finds smaller print.",
    )
    text_models: Path | None = Field(
        default=None,
        description="A folder with PP-OCR networks for another script: a `*det*.onnx`, a "
        "`*rec*.onnx`, and a `*.txt` of its letters unless it lists them. null: the built-in ones.",
    )
    period: float = Field(
        default=1,
        gt=0,
        description="Seconds between the frames shown to the detector while something moves.",
    )

    def stages(self, *, by_default: bool) -> tuple[Stage, ...]:
        """List those that are on, and have what they need."""
        on: list[Stage] = []
        for stage in STAGES:
            chosen = getattr(self, stage)
            if (by_default if chosen is None else chosen) and _NEEDS.get(stage) in (None, *on):
                on.append(stage)
        return tuple(on)
