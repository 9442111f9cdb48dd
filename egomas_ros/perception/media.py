"""Opens a file, a stream or a device with PyAV, whichever version it is."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import av

# Cameras write tags that are not UTF-8. PyAV 19 takes them as they are and has no such argument.
_ANY_TAGS = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_media(name: str, **how: Any) -> Any:
    """Give a container to read. Its tags may hold lone surrogates, so do not store or print one."""
    arguments: dict[str, Any] = {**_ANY_TAGS, **how}
    return av.open(name, **arguments)


def open_media_file(path: Path) -> Any:
    """Open a file. A playlist that is named like a video cannot make FFmpeg reach the network."""
    return open_media(str(path.absolute()), options={"protocol_whitelist": "file"})
