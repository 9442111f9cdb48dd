"""Finds where the installed systemd unit looks for its models."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

UNIT = "egomas-robot@.service"
TO_FILL = (
    "Fill it with `sudo -u egomas deploy/as-service download --team /etc/egomas/team.yaml`, "
    "as docs/install.md says."
)
_UNITS = Path("/etc/systemd/system")


def _assignments(file: Path) -> Iterator[tuple[str, str]]:
    with suppress(OSError):  # A file that holds a key may be closed to us.
        for line in file.read_text(errors="replace").splitlines():
            key, _, value = line.partition("=")
            yield key.strip(), value.strip()


def _environment() -> dict[str, str]:
    """Read it as systemd does: drop-ins override the unit, and environment files both."""
    found: dict[str, str] = {}
    files = []
    for file in (_UNITS / UNIT, *sorted(_UNITS.glob(f"{UNIT}.d/*.conf"))):
        for key, value in _assignments(file):
            if key == "Environment":
                with suppress(ValueError):  # systemd too passes over a line with an open quote.
                    found.update(word.partition("=")[::2] for word in shlex.split(value))
            elif key == "EnvironmentFile":
                files.append(Path(value.removeprefix("-")))
    return found | {key: value.strip("\"'") for file in files for key, value in _assignments(file)}


def other_cache() -> Path | None:
    """Give the service's model cache, if the unit is installed and this process uses another."""
    from huggingface_hub.constants import HF_HUB_CACHE

    given = _environment()
    cache = given.get("HF_HUB_CACHE") or (given.get("HF_HOME") and f"{given['HF_HOME']}/hub")
    return Path(cache) if cache and Path(cache).resolve() != Path(HF_HUB_CACHE).resolve() else None
