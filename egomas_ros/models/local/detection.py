"""Detectors that run here: those with classes, such as DETR, and open ones, such as OWL-ViT."""

import logging
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from egomas_ros.models.interfaces import Detection, ModelError, Pixels
from egomas_ros.models.local.base import LocalModel, from_pretrained
from egomas_ros.models.local.closed_set import ClosedSet
from egomas_ros.models.local.open_set import OPEN_TYPES, OpenSet
from egomas_ros.models.local.tuning import BatchLimit, free_memory, ran_out_of_memory

logger = logging.getLogger(__name__)

_MOST = 100  # Things in one image.


class LocalDetector(LocalModel):
    """A `Detector` of either kind, whichever the name gives."""

    def load(self) -> None:
        """Load the network."""
        import transformers as hf

        if self.settings.url:
            raise ModelError("the OpenAI API detects nothing; leave out its url")
        config = from_pretrained(hf.AutoConfig, self.name)
        is_open = config.model_type in OPEN_TYPES
        self._network = OpenSet(self, config) if is_open else ClosedSet(self, config)
        # A CPU gains nothing from a batch, and its caches lose.
        self._batch = BatchLimit(self.settings.batch or (1 if self.device == "cpu" else 16))

    @property
    def classes(self) -> tuple[str, ...]:
        """All that it can find. Empty: whatever it is asked for. Loads the model."""
        self.ensure_loaded()
        return self._network.classes

    def detect(
        self, images: Sequence[Pixels], *, least: float, names: Sequence[str] = ()
    ) -> list[list[Detection]]:
        """Give each image's things, best first. Neighbours of one size make a batch."""
        names = self.classes or tuple(dict.fromkeys(names))
        if not names:
            return [[] for _ in images]
        found: list[list[Detection]] = []
        for _, alike in groupby(images, key=lambda image: image.shape):
            waiting = list(alike)
            while waiting:
                done = self._try_batch(waiting[: self._batch.size], names, least)
                found += done
                del waiting[: len(done)]
        return found

    def _try_batch(
        self, images: Sequence[Pixels], names: Sequence[str], least: float
    ) -> list[list[Detection]]:
        """Give nothing if memory ran out, and make the next batch smaller."""
        try:
            with self.running():
                scores, boxes = self._network.run(images, names)
                best, labels = scores.max(-1)
                best, labels, boxes = (part.cpu().numpy() for part in (best, labels, boxes))
        except ModelError as error:
            if not ran_out_of_memory(error.__cause__) or len(images) == 1:
                raise
        else:
            self._batch.worked()
            overlap = self._network.most_overlap
            rows = zip(best, labels, boxes, strict=True)
            return [choose(*row, names, least, overlap) for row in rows]
        free_memory(self.device)
        self._batch.failed(len(images))
        logger.warning("%s ran out of memory; its batch is %d", self.name, self._batch.size)
        return []


def choose(
    scores: NDArray[Any],
    labels: NDArray[Any],
    boxes: NDArray[Any],
    names: Sequence[str],
    least: float,
    most_overlap: float,
) -> list[Detection]:
    """Keep the best boxes, but none that overlaps a better one of its name by over `most_overlap`.

    A box is given as its centre, width and height. Overlap is intersection over union.
    """
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    starts, ends = (centres - halves).clip(0, 1), (centres + halves).clip(0, 1)
    areas = (ends - starts).prod(1)
    usable = (scores >= least) & (areas > 0)
    found: list[Detection] = []
    for at in np.argsort(-scores, kind="stable"):
        if not usable[at]:
            continue
        (left, top), (right, bottom) = starts[at].tolist(), ends[at].tolist()
        found.append(Detection(names[labels[at]], float(scores[at]), (left, top, right, bottom)))
        if len(found) == _MOST:
            break
        shared = (np.minimum(ends, ends[at]) - np.maximum(starts, starts[at])).clip(0).prod(1)
        usable &= (labels != labels[at]) | (shared <= most_overlap * (areas + areas[at] - shared))
    return found
