"""The `console` section."""

import re

from pydantic import Field

from egomas_ros.errors import InputError
from egomas_ros.settings.section import Section

_LAST_PORT = 65_535


def checked_port(port: object) -> int:
    """Read the `console_port` of a command line."""
    if not (re.fullmatch(r"[0-9]{1,5}", text := str(port).strip()) and int(text) <= _LAST_PORT):
        raise InputError(f"console_port: {text[:40]!r} is not a port from 0 to {_LAST_PORT}")
    return int(text)


class ConsoleSettings(Section):
    """The web console."""

    enabled: bool = Field(default=True, description="Whether it starts with the base.")
    host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="The address to listen on. Any but loopback needs `EGOMAS_CONSOLE_TOKEN`.",
    )
    port: int = Field(default=8420, ge=0, le=_LAST_PORT, description="Its port. 0: any free one.")
    names: list[str] = Field(
        default=[],
        description="Further host names or addresses that browsers use for it, as behind a proxy.",
    )
