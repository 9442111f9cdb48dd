"""What earlier ingests stored of a recording, so that reading it again doubles nothing."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from egomas_ros import facts
from egomas_ros.extras import Origin
from egomas_ros.perception.captions.keyframes import LONGEST_BREAK
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.times import MINUTE, from_seconds

_SLICE = 10 * MINUTE  # Of the memory, read at once.


def fingerprint(path: Path) -> str:
    """Tell a file or bag from others by its size and first bytes, wherever it is moved."""
    summary = hashlib.sha256()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as opened:
                summary.update(str(file.stat().st_size).encode() + opened.read(2**18))
    return summary.hexdigest()[:16]


class EarlierIngests:
    """One camera's. `agents` is its agent, and then the names that it may have had before.

    Keyframes that were chosen as they are now come out the same, so their captions are recalled.
    Any others have other times or names, and so other ids: their stretch is not read again.
    Nor is it where a detector has a say, since its scores differ a little between machines.
    """

    def __init__(
        self,
        stored: Callable[[Scope], Iterable[Observation]],
        origin: Origin,
        agents: Sequence[str],
        settings: CaptionerSettings,
        *,
        staged: bool,
        twins: Collection[tuple[str, str]] = (),
    ) -> None:
        """`staged` tells whether any stage of perception is on now.

        `twins` are the other fingerprints and topics under which its view may have been stored.
        """
        self._sources = {(origin.fingerprint, origin.topic), *twins}
        self.kept: dict[str, Observation] = {}  # The captions that stand for what was not read.
        self._stored, self._origin, self._staged = stored, origin, staged
        self._period, self._glance = from_seconds(settings.period), from_seconds(settings.glance)
        self._agents = tuple(agents)
        self._covered = lru_cache(2)(self._stretches)

    def _within(self, since: int, until: int, kind: str) -> list[tuple[Observation, bool]]:
        """Give this camera's records, each with whether it was made as they are now."""
        found, ours = [], self._origin
        for old in self._stored(Scope(since, until, agents=self._agents, kinds=(kind,))):
            origin = Origin.of(old)
            if origin and (origin.fingerprint, origin.topic) in self._sources:
                alike = old.agent == self._agents[0] and origin.is_read_like(ours)
                found.append((old, alike))
        return found

    def recall(self, stamp: int) -> str:
        """Give the caption of a time. It costs no model call, and cannot come out otherwise."""
        return next((old.text for old, _ in self._within(stamp, stamp, "caption")), "")

    def has_speech(self, start: int, end: int) -> bool:
        """Tell whether an utterance is written down, even if it was timed a little otherwise."""
        middle = (start + end) // 2
        return bool(self._within(middle, middle, "speech"))

    def covers(self, stamp: int) -> bool:
        """Tell whether a frame lies among captions that were chosen otherwise."""
        return any(since <= stamp <= until for since, until in self._covered(stamp // _SLICE))

    def _stretches(self, number: int) -> list[tuple[int, int]]:
        reach = LONGEST_BREAK * self._period
        near = self._within(number * _SLICE - reach, (number + 1) * _SLICE + reach, "caption")
        spans: list[tuple[int, int]] = []
        reached = 0
        for old, alike in near:
            has_facts = facts.KEY in old.extra
            if alike and not (has_facts or self._staged):
                continue
            self.kept[old.id] = old
            # A keyframe stands for the period around it. With stages, the last frame is one.
            margin = self._glance if has_facts else self._period
            since, until = old.start - margin, old.end + margin
            if spans and old.start - reached <= reach:
                since, until = spans[-1][0], max(spans.pop()[1], until)
            spans.append((since, until))
            reached = max(reached, old.end)
        return spans
