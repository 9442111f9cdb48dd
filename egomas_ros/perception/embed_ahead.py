"""Embeds a robot's newest frames while nothing else needs the machine."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable

from egomas_ros.errors import EgomasError
from egomas_ros.models.interfaces import ImageText
from egomas_ros.perception.frame_store import FrameStore
from egomas_ros.perception.looker import Looker

logger = logging.getLogger(__name__)

_NOTHING_TO_DO, _AFTER_FAILURE = 1.0, 300.0  # Seconds to wait.
_one_robot = threading.Lock()  # Robots that share a process share its spare time.


def embed_ahead(
    store: FrameStore,
    looker: Looker,
    model: ImageText,
    has_room: Callable[[], bool],
    stop: threading.Event,
) -> None:
    """Work until told to stop, for at most half of the time."""
    while not stop.wait(_NOTHING_TO_DO):
        try:
            while not stop.is_set() and _step(store, looker, model, has_room, stop):
                pass
        except EgomasError as error:
            if not stop.is_set():
                logger.warning("Frames are not embedded ahead: %s", error)
            stop.wait(_AFTER_FAILURE)


def _step(
    store: FrameStore,
    looker: Looker,
    model: ImageText,
    has_room: Callable[[], bool],
    stop: threading.Event,
) -> bool:
    with _one_robot:
        if not (looker.idle and has_room()):
            return False
        search = looker.search(model)
        frames = store.unembedded(model.name, search.batch)
        began = time.monotonic()
        search.embed(frames)
        stop.wait(time.monotonic() - began)
    return any(map(search.has, frames))
