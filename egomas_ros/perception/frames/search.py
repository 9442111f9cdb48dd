"""Finds the frames of a segment that best show a query, embedding those that it must."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Protocol, TypeVar

import cv2
import numpy as np

from egomas_ros.looks import Order, Report, Segment, stamp_of
from egomas_ros.models.interfaces import ImageText, ModelError, Pixels, Vectors
from egomas_ros.perception.frames.store import Kept

Item = TypeVar("Item")

_NOISE = 12  # Levels by which a cell of a sketch may differ through noise alone.
_TWINS = 0.97  # Frames more alike than this would tell the vision model the same.
_READ_AT_ONCE = 4096

Pick = tuple[int, Kept, float]  # A segment's number, its frame, and the score.

_AS_CAPTION = "a photo of {}."  # Image-text models learnt from whole captions.


class FrameSource(Protocol):
    """One agent's frames, and a place for their embeddings."""

    def frames(self, since: int, until: int) -> list[Kept]:
        """List a span's frames by time."""

    def pixels(self, frame: Kept) -> Pixels | None:
        """Give a frame's picture, or None if it has gone or is damaged."""

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Give the embeddings that there are of some scenes."""

    def keep_vectors(self, model: str, scenes: Sequence[str], vectors: Vectors) -> None:
        """Keep embeddings."""


def sketch(pixels: Pixels) -> Pixels:
    """Reduce a frame to a grid of colours, fine enough to show a mug across a room."""
    return np.asarray(cv2.resize(pixels, (48, 48), interpolation=cv2.INTER_AREA), np.uint8)


def looks_the_same(one: Pixels, other: Pixels) -> bool:
    """Tell whether no cell of two sketches differs."""
    return bool(cv2.absdiff(one, other).max() <= _NOISE)


def evenly(items: Sequence[Item], count: int) -> list[Item]:
    """Take items at even steps from the first to the last; for one, the middle."""
    if count == 1 and items:
        return [items[len(items) // 2]]
    count = min(count, len(items))
    return [items[round(at * (len(items) - 1) / max(count - 1, 1))] for at in range(count)]


def coarse_to_fine(items: Sequence[Item]) -> Iterator[Item]:
    """Give the middle, then the middles of the halves, and so on: any start is spread evenly."""
    spans = deque([(0, len(items))])
    while spans:
        low, high = spans.popleft()
        if low < high:
            middle = (low + high) // 2
            yield items[middle]
            spans += [(low, middle), (middle + 1, high)]


class FrameSearch:
    """One request's search. Embeddings are read and made once, whichever segments need them."""

    def __init__(self, source: FrameSource, model: ImageText, batch: int) -> None:
        self._source, self._model, self.batch = source, model, batch
        self._vectors: dict[str, Vectors] = {}
        self._recent: deque[tuple[Pixels, Vectors]] = deque(maxlen=64)

    def has(self, frame: Kept) -> bool:
        """Tell whether a frame can be compared with a query."""
        return frame.scene in self._vectors

    def cover(self, spans: Sequence[Sequence[Kept]], may_go_on: Callable[[], bool]) -> None:
        """Get embeddings for the frames, making the missing ones for as long as is allowed."""
        scenes = list({frame.scene for span in spans for frame in span})
        for at in range(0, len(scenes), _READ_AT_ONCE):
            self._vectors |= self._source.vectors(self._model.name, scenes[at : at + _READ_AT_ONCE])
        in_turn = (f for row in zip_longest(*map(coarse_to_fine, spans)) for f in row if f)
        missing = (frame for frame in in_turn if not self.has(frame))
        while (batch := list(islice(missing, self.batch))) and may_go_on():
            self.embed(batch)

    def embed(self, frames: Iterable[Kept]) -> None:
        """Embed some frames and keep the result. One like a recent frame takes over its vector."""
        made: dict[str, Vectors] = {}
        new: dict[str, tuple[Pixels, Pixels]] = {}
        for frame in sorted({f.scene: f for f in frames}.values(), key=lambda f: f.stamp):
            if (pixels := self._source.pixels(frame)) is not None:
                rough = sketch(pixels)
                twin = next((v for seen, v in self._recent if looks_the_same(seen, rough)), None)
                if twin is None:
                    new[frame.scene] = pixels, rough
                else:
                    made[frame.scene] = twin
        if new:
            vectors = self._model.embed_images([pixels for pixels, _ in new.values()])
            for (scene, (_, rough)), vector in zip(new.items(), vectors, strict=True):
                made[scene] = vector
                self._recent.append((rough, vector))
        if made:
            self._source.keep_vectors(self._model.name, list(made), np.stack(list(made.values())))
            self._vectors |= made

    def best(
        self, frames: Sequence[Kept], query: Vectors, count: int, seen: Collection[str]
    ) -> list[tuple[Kept, float]]:
        """Give the best unseen frames with their scores, passing over near copies of others."""
        known = [frame for frame in frames if self.has(frame)]
        if not known:
            return []
        vectors = np.stack([self._vectors[frame.scene] for frame in known])
        scores = vectors @ query
        was_seen = np.array([frame.id in seen for frame in known])
        fresh = ~was_seen & ((vectors @ vectors[was_seen].T).max(axis=1, initial=-1) < _TWINS)
        if not fresh.any() and count == 1:  # A still segment has a best unseen frame too.
            fresh = ~was_seen
        found: list[tuple[Kept, float]] = []
        while fresh.any() and len(found) < count:
            at = int(np.where(fresh, scores, -np.inf).argmax())
            found.append((known[at], float(scores[at])))
            fresh &= vectors @ vectors[at] < _TWINS
            fresh[at] = False
        return found


def find_frame(source: FrameSource, frame: str) -> Kept | None:
    """Look a frame up by its id."""
    stamp = stamp_of(frame)
    near = [] if stamp is None else source.frames(stamp, stamp)
    return next((kept for kept in near if kept.id == frame), None)


def _frames_of(source: FrameSource, segment: Segment) -> list[Kept]:
    if not segment.frame:
        return source.frames(segment.since, segment.until)
    return list(filter(None, [find_frame(source, segment.frame)]))


class FrameChoice:
    """A segment that has not been searched gives evenly spaced frames."""

    def __init__(self, source: FrameSource, order: Order) -> None:
        self._order = order
        self._spans = [_frames_of(source, segment) for segment in order.segments]
        self._queries: dict[int, Vectors] = {}
        self._search: FrameSearch | None = None
        self._model = self._problem = ""

    def search(self, search: FrameSearch, model: ImageText, may_go_on: Callable[[], bool]) -> None:
        """Compare the segments that have a query with it, for as long as is allowed."""
        queries = {
            number: _AS_CAPTION.format(segment.query)
            for number, segment in enumerate(self._order.segments)
            if segment.query and not segment.frame and self._spans[number]
        }
        try:
            if queries:
                self._queries = dict(zip(queries, model.embed(list(queries.values())), strict=True))
                self._search, self._model = search, model.name
                search.cover([self._spans[number] for number in queries], may_go_on)
        except ModelError as error:
            self._search, self._model = None, ""
            self._problem = f"frames were taken evenly, as {error}"

    def picks(self) -> list[Pick]:
        """Give each segment's best frames. None is given twice."""
        seen = set(self._order.seen)
        picks: list[Pick] = []
        for number, segment in enumerate(self._order.segments):
            span = self._spans[number]
            if self._search and number in self._queries:
                found = self._search.best(span, self._queries[number], segment.count, seen)
            else:
                unseen = [frame for frame in span if segment.frame or frame.id not in seen]
                found = [(frame, 0.0) for frame in evenly(unseen, segment.count)]
            seen.update(frame.id for frame, _ in found)
            picks += [(number, frame, score) for frame, score in found]
        return picks

    def report(self) -> Report:
        """Say how many frames there are, and how many have been compared."""
        frames = {frame.id: frame for span in self._spans for frame in span}
        searched = sum(map(self._search.has, frames.values())) if self._search else 0
        return Report((), len(frames), searched, self._model, self._problem)
