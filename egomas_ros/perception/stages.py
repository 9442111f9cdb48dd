"""The models of perception beside the captioner. A stage whose model fails is done without."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from egomas_ros.errors import EgomasError, InputError, one_line
from egomas_ros.facts import MOST_THINGS, MOST_WRITING, PERSON, Thing
from egomas_ros.models.interfaces import Detection, Pixels, Viewer
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.checking import tells_of_lying
from egomas_ros.perception.captions.keyframes import Keyframe, Page, Scene
from egomas_ros.perception.things.acts import ActReader, crop_of
from egomas_ros.perception.things.detected import CLOSED, scores_of
from egomas_ros.perception.things.vocabulary import Vocabulary
from egomas_ros.perception.things.writing import WritingReader
from egomas_ros.settings.perception import STAGES, Stage
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


@dataclass(frozen=True)
class _View:
    keyframe: Keyframe
    caption: str
    things: Sequence[Thing]  # The detector's.
    pixels: Pixels


def make_stages(models: Models, team: Team) -> "Stages | None":
    """Give the stages that are on, if any. Beside a server's or a program's own captioner,
    only those that the team file names are."""
    wanted = team.perception.stages(by_default=isinstance(models.captioner(), Viewer))
    stages = Stages(models, team, wanted) if wanted else None
    return stages if stages and stages.on else None


class Stages:
    """Shared by all the cameras of a process. `detect` and `study` may run on two threads."""

    def __init__(self, models: Models, team: Team, wanted: Sequence[Stage]) -> None:
        self.period = team.perception.period
        self.problems: dict[Stage, str] = {}
        self.scores, self.classes = CLOSED, tuple[str, ...]()  # The detector's, once it has run.
        self._detector = models.detector()
        unset = {"things", "tracks", "acts"} if self._detector is None else set()
        unset |= set() if models.settings.find else {"vocabulary"}
        self.on = tuple(stage for stage in wanted if stage not in unset)
        self._models, self._team, self._watched_for = models, team, tuple[str, ...]()
        self._vocabulary = Vocabulary(models, team)
        self._writing = WritingReader(models, team)
        self._acts = ActReader(models.captioner())

    def also_look_for(self, names: tuple[str, ...]) -> None:
        """Find what the watches name too, in place of what they named before."""
        if names != self._watched_for:
            team = self._team.changed(look_for=[*self._team.look_for, *names])
            self._watched_for, self._vocabulary = names, Vocabulary(self._models, team)
            logger.info("Looking for the watches' things: %s", ", ".join(names) or "none")

    def is_on(self, stage: Stage) -> bool:
        """Tell whether a stage is wanted."""
        return stage in self.on

    @property
    def problem(self) -> str:
        """What is wrong with one of the stages."""
        return next((f"the {k} stage is left out: {v}" for k, v in list(self.problems.items())), "")

    def states(self) -> dict[str, str]:
        """Say of each stage whether it is on, off or failing."""
        blind = ("tracks", "acts") if "things" in self.problems else ()
        failing = {*list(self.problems), *blind}
        return {
            stage: "off" if stage not in self.on else "failing" if stage in failing else "on"
            for stage in STAGES
        }

    def _run(self, stage: Stage, work: Callable[[], Result]) -> Result | None:
        if stage not in self.on:
            return None
        try:
            result = work()
        except Exception as error:  # Whatever a stage raises, the captions go on.
            if stage not in self.problems:
                unforeseen = not isinstance(error, EgomasError)
                logger.warning(
                    "Going on without the %s stage: %s", stage, one_line(error), exc_info=unforeseen
                )
            self.problems[stage] = one_line(error)
            return None
        self.problems.pop(stage, None)
        return result

    def detect(self, images: Sequence[Pixels]) -> Sequence[Sequence[Detection] | None]:
        """Give each image's detections, the faint ones too, or None if there is no detector."""

        def work() -> list[list[Detection]]:
            assert self._detector
            self.scores, self.classes = scores_of(self._detector), self._detector.classes
            names = () if self.classes else (PERSON, *self._vocabulary.names)
            return self._detector.detect(images, least=self.scores.faint, names=names)

        return (self._run("things", work) if images else None) or [None] * len(images)

    def study(self, keyframes: Sequence[Keyframe], captions: Sequence[str]) -> None:
        """Do the costly stages: answer the keyframes' asks, and fill in their new scenes."""
        asks = [a for k in keyframes if k.sighting for a in k.sighting.asks if not a.answer]
        answers = self._run("acts", lambda: self._acts.answer(asks)) if asks else None
        for ask, answer in zip(asks, answers or (), strict=False):
            ask.answer = answer
        views = []
        for keyframe, caption in zip(keyframes, captions, strict=True):
            if keyframe.needs_study and keyframe.sighting:
                with suppress(InputError):  # The captioner has said so.
                    known = keyframe.sighting.facts.things
                    views.append(_View(keyframe, caption, known, keyframe.frame.pixels()))
        self._search({v.keyframe.scene: v for v in views[::-1] if v.keyframe.scene.things is None})
        pages = ((view.keyframe.page, view) for view in views[::-1])
        self._read({page: view for page, view in pages if page and page.writing is None})

    def _search(self, scenes: dict[Scene, _View]) -> None:
        if not (views := scenes.values()):
            return
        images, known = [view.pixels for view in views], [view.things for view in views]
        more = self._run("vocabulary", lambda: self._vocabulary.find(images, known))
        for (scene, view), found in zip(scenes.items(), more or [[]] * len(views), strict=True):
            lying = self._run("acts", partial(self._lying, view)) if _may_lie(view) else None
            scene.things = (*(lying or ()), *found)[:MOST_THINGS]

    def _read(self, pages: dict[Page, _View]) -> None:
        if not (views := pages.values()):
            return
        images = [view.pixels for view in views]
        things = [[*view.things, *(view.keyframe.scene.things or ())] for view in views]
        writing = self._run("writing", lambda: self._writing.read(images, things))
        if writing is None and "writing" in self.on:
            with suppress(EgomasError):
                writing = self._writing.read_codes(images, things)
        for page, read in zip(pages, writing or [[]] * len(pages), strict=True):
            page.writing = tuple(read[:MOST_WRITING])

    def _lying(self, view: _View) -> list[Thing]:
        box = view.keyframe.sighting.doubt if view.keyframe.sighting else None
        is_lying = self._acts.shows_someone_lying(crop_of(view.pixels, box) if box else view.pixels)
        return [Thing(name=PERSON, box=box, score=0.5, posture="lying")] if is_lying else []


def _may_lie(view: _View) -> bool:
    """Tell whether someone may be on the floor whom the detector does not follow."""
    seen = view.keyframe.sighting
    return bool(seen and (seen.doubt or (not seen.cues and tells_of_lying(view.caption))))
