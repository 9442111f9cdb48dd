"""The models of perception beside the captioner. A stage whose model fails is done without."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from egomas_ros.errors import InputError, one_line
from egomas_ros.facts import MOST_THINGS, MOST_WRITING, PERSON, Facts, Thing
from egomas_ros.models.interfaces import Detection, ModelError, Pixels, Viewer
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.checking import tells_of_lying
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.things.acts import ActReader, crop_of
from egomas_ros.perception.things.detected import CLOSED, scores_of
from egomas_ros.perception.things.vocabulary import Vocabulary
from egomas_ros.perception.things.writing import WritingReader
from egomas_ros.settings.perception import STAGES, Stage
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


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
        self._vocabulary = Vocabulary(models, team)
        self._writing = WritingReader(models, team)
        self._acts = ActReader(models.captioner())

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
        except ModelError as error:
            if stage not in self.problems:
                logger.warning("Going on without the %s stage: %s", stage, one_line(error))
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
        chosen: dict[object, tuple[Keyframe, str, Pixels]] = {}
        for keyframe, caption in zip(keyframes, captions, strict=True):
            if keyframe.needs_study and keyframe.scene not in chosen:
                try:
                    chosen[keyframe.scene] = keyframe, caption, keyframe.frame.pixels()
                except InputError:  # The captioner has said so.
                    keyframe.scene.found = Facts()
        if chosen:
            self._study_scenes(list(chosen.values()))

    def _study_scenes(self, scenes: Sequence[tuple[Keyframe, str, Pixels]]) -> None:
        images = [pixels for _, _, pixels in scenes]
        known = [k.sighting.facts.things if k.sighting else () for k, _, _ in scenes]
        nothing = [()] * len(scenes)
        more = self._run("vocabulary", lambda: self._vocabulary.find(images, known)) or nothing
        things = [[*old, *new] for old, new in zip(known, more, strict=True)]
        writing = self._run("writing", lambda: self._writing.read(images, things))
        if writing is None and "writing" in self.on:
            with suppress(ModelError):
                writing = self._writing.read_codes(images, things)
        for (keyframe, caption, pixels), found, read in zip(
            scenes, more, writing or nothing, strict=True
        ):
            lying = self._lying(keyframe, caption, pixels)
            keyframe.scene.found = Facts(
                things=(*lying, *found)[:MOST_THINGS], writing=tuple(read[:MOST_WRITING])
            )

    def _lying(self, keyframe: Keyframe, caption: str, pixels: Pixels) -> list[Thing]:
        """Find someone who was on the floor already, and whom the detector does not follow."""
        assert keyframe.sighting
        box, nobody = keyframe.sighting.doubt, not keyframe.sighting.cues
        if not (box or (nobody and tells_of_lying(caption))):
            return []
        crop = crop_of(pixels, box) if box else pixels
        is_lying = self._run("acts", lambda: self._acts.shows_someone_lying(crop))
        return [Thing(name=PERSON, box=box, score=0.5, posture="lying")] if is_lying else []
