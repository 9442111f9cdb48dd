"""What every part of the team file has in common."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

_Same = TypeVar("_Same", bound="Section")


class Section(BaseModel):
    """Refuses unknown keys, so that a misspelt setting is reported and not ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def changed(self: _Same, **changes: Any) -> _Same:
        """Give a copy with other values, unchecked. A dict changes keys of an inner section."""
        for key, value in changes.items():
            if isinstance(value, dict) and isinstance(inner := getattr(self, key), Section):
                changes[key] = inner.changed(**value)
        return self.model_copy(update=changes)
