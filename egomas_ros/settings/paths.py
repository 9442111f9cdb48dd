"""Makes a team file's relative paths start at its folder, wherever the team is started."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.robots import RobotSettings

_NOT_A_FILE = re.compile(r"\d*$|[A-Za-z][\w+.-]+:")  # Nothing, a webcam, a URL or a sample.


def default_data_dir() -> Path:
    """Follow the XDG rule, which ignores a value that is not absolute."""
    home = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".local/share") / "egomas"


def anchor(value: Any, folder: Path) -> Any:
    """Copy settings, with every path in them made absolute."""
    if isinstance(value, Path):
        return folder / os.path.expanduser(value)  # noqa: PTH111 - Path's raises on `~nobody`.
    if isinstance(value, list | tuple):
        return type(value)(anchor(item, folder) for item in value)
    if not isinstance(value, BaseModel):
        return value
    changes = {key: anchor(getattr(value, key), folder) for key in value.model_fields_set}
    if isinstance(value, RobotSettings) and not _NOT_A_FILE.match(value.source):
        changes["source"] = str(anchor(Path(value.source), folder))
    if isinstance(value, ModelSettings) and _is_model_folder(value, folder):
        changes["name"] = str(anchor(Path(value.name), folder))
    return value.model_copy(update=changes)


def _is_model_folder(model: ModelSettings, folder: Path) -> bool:
    if model.url or not model.name:
        return False
    return model.name.startswith((".", "~")) or os.path.isdir(folder / model.name)  # noqa: PTH112
