"""Finds the team's `look_for`, and everyday things that the detector has no class for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from egomas_ros.facts import MOST_THINGS, Box, Thing, inside, overlap
from egomas_ros.models.interfaces import Detection, ModelError, Pixels
from egomas_ros.models.loading import Models
from egomas_ros.perception.things.colours import colour_of
from egomas_ros.perception.things.everyday import BACKGROUND, COMMON, LESS_COMMON, SPREAD_OUT
from egomas_ros.perception.things.regions import cut, in_frame, picture_in
from egomas_ros.settings.team import Team
from egomas_ros.text.things import usual_name

# The least scores. A rare name that fits a box is more often a mistake than a common one.
_SPREAD_OUT, _COMMON, _LESS_COMMON = 0.13, 0.2, 0.36
_BESIDE_THE_BEST = 0.6  # A further thing of one name needs this share of the first one's score.
_SAME_BOX = 0.55
_MOST = MOST_THINGS // 2
_MOST_OF_A_NAME = 8
# What shows in their boxes is something else, or a mix.
_COLOURLESS = frozenset(
    {"window", "mirror", "picture", "poster", "glasses", "shelf", "bookshelf", "tree", "ladder"}
    | {"pole", "street light", "tripod", "cable", "trolley", "gate", *SPREAD_OUT.values()}
)


class Vocabulary:
    """The `vocabulary` stage: one pass of the open-vocabulary detector for each image."""

    def __init__(self, models: Models, team: Team) -> None:
        self._finder = models.finder()
        self._detector = models.detector() if team.perception.things is not False else None
        self._wanted = frozenset(map(usual_name, team.look_for))
        asked = {words: words for words in team.look_for}
        # The words that are sought, with the thing's name and its least score.
        self._sought: dict[str, tuple[str, float]] = {}
        for group, least in (
            (LESS_COMMON, _LESS_COMMON),
            (COMMON | asked, _COMMON),
            (SPREAD_OUT, _SPREAD_OUT),
        ):
            for words, name in group.items():
                name = usual_name(asked.get(words, name))
                self._sought[words] = name, min(least, _COMMON) if name in self._wanted else least
        self.names = tuple(dict.fromkeys(name for name, _ in self._sought.values()))

    def find(self, images: Sequence[Pixels], known: Sequence[Sequence[Thing]]) -> list[list[Thing]]:
        """Give each image's things beyond those `known`, best first. Raises `ModelError`."""
        if not (self._finder and images):
            return [[] for _ in images]
        classes = self._classes()
        pictures = [picture_in(image) for image in images]
        # Each box gets the one name that fits best, so a cat's must be among them.
        names = tuple(dict.fromkeys([*self._sought, *classes, *BACKGROUND]))
        found = self._finder.detect(
            list(map(cut, images, pictures)), least=_SPREAD_OUT, names=names
        )
        return [
            self._things(image, [replace(d, box=in_frame(d.box, at)) for d in its], old, classes)
            for image, at, its, old in zip(images, pictures, found, known, strict=True)
        ]

    def _classes(self) -> Sequence[str]:
        with suppress(ModelError):  # Its things are then found here.
            return self._detector.classes if self._detector else ()
        return ()

    def _things(
        self,
        pixels: Pixels,
        found: Sequence[Detection],
        known: Sequence[Thing],
        classes: Sequence[str],
    ) -> list[Thing]:
        taken = [thing.box for thing in known if thing.box]
        things: list[Thing] = []
        for one in sorted(found, key=lambda one: (not self._is_wanted(one), -one.score)):
            name, least = self._sought.get(one.name, ("", 1.0))
            alike = [thing for thing in things if thing.name == name]
            if alike:
                least = max(least, _COMMON, alike[0].score * _BESIDE_THE_BEST)
            if not name or name in classes or one.score < least or len(alike) >= _MOST_OF_A_NAME:
                continue
            is_spread = one.name in SPREAD_OUT
            if is_spread and alike:
                continue
            repeats = any(thing.box and _is_nested(one.box, thing.box) for thing in alike)
            if repeats or any(overlap(one.box, box) >= _SAME_BOX for box in taken):
                continue
            taken += [] if is_spread else [one.box]
            colour = "" if name in _COLOURLESS else colour_of(pixels, one.box)
            things.append(Thing(name=name, box=one.box, score=one.score, colour=colour))
        return things[:_MOST]

    def _is_wanted(self, one: Detection) -> bool:
        return self._sought.get(one.name, ("",))[0] in self._wanted


def _is_nested(one: Box, other: Box) -> bool:
    return max(inside(one, other), inside(other, one)) >= 0.7
