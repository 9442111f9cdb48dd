"""Chooses the frames for an order's segments, and can say at any moment how far it has come."""

from __future__ import annotations

from collections.abc import Callable

from egomas_ros.models.interfaces import ImageText, ModelError, Vectors
from egomas_ros.perception.frame_search import FrameSearch, FrameSource, evenly
from egomas_ros.perception.frame_store import Kept
from egomas_ros.perception.looks import Order, Report, Segment, stamp_of

Pick = tuple[int, Kept, float]  # A segment's number, its frame, and the score.

_AS_CAPTION = "a photo of {}."  # Image-text models learnt from whole captions.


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
        sought = {
            number: _AS_CAPTION.format(segment.query)
            for number, segment in enumerate(self._order.segments)
            if segment.query and not segment.frame and self._spans[number]
        }
        try:
            if sought:
                self._queries = dict(zip(sought, model.embed(list(sought.values())), strict=True))
                self._search, self._model = search, model.name
                search.cover([self._spans[number] for number in sought], may_go_on)
        except ModelError as error:
            self._search, self._model = None, ""
            self._problem = f"frames were taken evenly, as {error}"

    def picks(self) -> list[Pick]:
        """Give each segment's best frames. None is given twice."""
        seen = set(self._order.seen)
        picks: list[Pick] = []
        for number, (segment, span) in enumerate(
            zip(self._order.segments, self._spans, strict=True)
        ):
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
