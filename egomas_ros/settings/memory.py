"""The `memory` section."""

from pathlib import Path

from pydantic import Field

from egomas_ros.settings.section import Section

DEFAULT_WINDOW = 600


class MemorySettings(Section):
    """Where the memory is kept and how its events are made."""

    file: Path | None = Field(
        default=None, description="The memory file. Default: `memory.db` in `data_dir`."
    )
    window: int | None = Field(
        default=None,
        ge=1,
        le=86_400,
        description="Seconds of sensor time merged at once. Default: 600. A memory keeps its own.",
    )
    grace: float = Field(
        default=120,
        gt=0,
        description="Seconds that a window waits for a robot that is behind or has gone quiet.",
    )
    events: str = Field(
        default="auto",
        description="Who writes events: `facts`, `words`, `model`, or `auto`: the model if one is "
        "set, else whichever of the other two the memory has used, which for a new one is `facts`.",
    )
    keep_days: float | None = Field(
        default=None, gt=0, le=36_500, description="Remove what is older. Default: keep everything."
    )
    keep_gb: float | None = Field(
        default=None,
        ge=0.001,
        description="Remove the oldest windows while the memory file holds more gigabytes.",
    )
