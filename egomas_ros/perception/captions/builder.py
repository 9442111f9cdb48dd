"""Has keyframes captioned, and turns the captions into observations."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from egomas_ros.errors import InputError
from egomas_ros.facts import Facts
from egomas_ros.models.interfaces import Captioner, Clip, ClipCaptioner
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.images import THUMBNAIL_SIDE, shrink, to_jpeg
from egomas_ros.perception.merging import FactMerger
from egomas_ros.records import MAX_NAME, MAX_TEXT, MAX_THUMBNAIL, Observation, digest
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.text.telling import tell
from egomas_ros.text.words import without_loops

logger = logging.getLogger(__name__)

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_FINISHED = re.compile(r"""[.!?。！？]["'”’)]*$""")
_PREAMBLE = re.compile(
    r"^(?:in (?:this|the) (?:image|picture|photo),? (?:(?:we|i|you) can see )?"
    r"|(?:this|the) (?:image|picture|photo) (?:shows|depicts|features|contains) "
    r"|(?:this|the image|this image) is an? (?:zoomed.in )?(?:image|picture|photo(?:graph)?) of "
    r"|(?:we|i) can (?:also )?see )",
    re.IGNORECASE,
)
_DANGLING = re.compile(
    r"(?:[ ,;:]+(?:a|an|the|and|or|of|on|in|at|to|with|is|are|there|which|that))*[ ,;:]*$"
)


def clean_caption(text: str) -> str:
    """Drop preambles, repetition and a cut-off ending. Empty if nothing was said."""
    text = without_loops(text)
    found = [_PREAMBLE.sub("", s) for s in _SENTENCE_END.split(text) if re.search(r"[^\W\d_]", s)]
    if found and not _FINISHED.search(found[-1]):
        cut_off = found.pop()
        found = found or [_DANGLING.sub("", cut_off) + "."]
    unique = {sentence.casefold(): sentence[:1].upper() + sentence[1:] for sentence in found}
    return " ".join(unique.values())


def describe(
    keyframes: Sequence[Keyframe],
    model: Captioner,
    settings: CaptionerSettings,
    on_blank: Callable[[Keyframe], None],
) -> list[str]:
    """Give each keyframe's caption, asking the model once about all that is new.

    One that cannot be decoded, or about which nothing is said, gets an empty one. The
    second kind is given to `on_blank`.
    """
    subjects = [k if k.clip and isinstance(model, ClipCaptioner) else k.scene for k in keyframes]
    clips: dict[int, Clip] = {}
    for keyframe, subject in zip(keyframes, subjects, strict=True):
        if not keyframe.needs_caption:
            continue
        try:
            if subject is keyframe:
                clips[id(subject)] = [f.pixels() for f in keyframe.clip], settings.action_prompt
            elif not keyframe.scene.text and id(subject) not in clips:
                clips[id(subject)] = [keyframe.frame.pixels()], settings.prompt
        except InputError as error:
            logger.warning("A keyframe is passed over: %s", error)
    written = _ask(model, list(clips.values()), settings) if clips else []
    texts = {key: clean_caption(t[: MAX_TEXT // 2]) for key, t in zip(clips, written, strict=True)}
    for keyframe, subject in zip(keyframes, subjects, strict=True):
        if keyframe.needs_caption and texts.get(id(subject)) == "":
            on_blank(keyframe)
    # What happened in a clip is not true of its last view for ever, so its scene does not keep it.
    for keyframe in keyframes:
        keyframe.scene.text = texts.get(id(keyframe.scene), keyframe.scene.text)
    return [texts.get(id(s), k.scene.text) for k, s in zip(keyframes, subjects, strict=True)]


def _ask(model: Captioner, clips: list[Clip], settings: CaptionerSettings) -> list[str]:
    if isinstance(model, ClipCaptioner):
        return model.caption_clips(clips, max_tokens=settings.max_tokens)
    images = [frames[0] for frames, _ in clips]
    return model.caption(images, prompt=settings.prompt, max_tokens=settings.max_tokens)


def _standing(facts: Facts) -> tuple[str, set[tuple[str, int]]]:
    visits = {(thing.track, thing.since) for thing in facts.things}
    return tell(facts.model_copy(update={"changes": ()})), visits


def _thumbnail(keyframe: Keyframe) -> bytes:
    try:
        sighting = keyframe.sighting
        small = sighting.small if sighting else shrink(keyframe.frame.pixels(), THUMBNAIL_SIDE)
    except InputError:
        return b""
    jpeg = to_jpeg(small, quality=65)
    return jpeg if len(jpeg) <= MAX_THUMBNAIL else to_jpeg(shrink(small, THUMBNAIL_SIDE // 2), 65)


@dataclass
class ObservationBuilder:
    """Follows one camera. `window` is the memory's, in nanoseconds."""

    agent: str
    model: str
    window: int
    locate: Callable[[Observation], Observation]
    _last: Observation | None = field(default=None, init=False)
    _standing: object = field(default=None, init=False)  # What must stay the same to extend it.
    _merger: FactMerger = field(default_factory=FactMerger, init=False)

    def observe(self, keyframe: Keyframe, text: str) -> Observation | None:
        """Give a new observation, a revision of the last one, or None if nothing was seen."""
        frame, last, before = keyframe.frame, self._last, self._standing
        facts = self._merger.merge(keyframe, text) if keyframe.sighting else None
        self._standing = _standing(facts) if facts else text
        is_same = self._standing == before and not (facts and (facts.changes or facts.moved))
        text = tell(facts)[:MAX_TEXT] if facts else text
        if not text:
            self._last = None
        elif last and is_same and self._reaches(last, keyframe):
            self._last = replace(last, end=frame.stamp, revision=last.revision + 1)
        else:
            seen = Observation(
                self.agent,
                frame.stamp,
                frame.stamp,
                text,
                place=frame.place,
                camera=frame.camera,
                id=digest(self.agent, frame.camera, frame.stamp, text),
                pose=frame.pose,
                frame=frame.name,
                model=self.model[-MAX_NAME:],
                thumbnail=_thumbnail(keyframe),
                extra=facts.extra() if facts else {},
            )
            self._last = self.locate(seen)
        return self._last

    def interrupt(self) -> None:
        """Let the next keyframe begin a new observation."""
        self._last = None

    def _reaches(self, last: Observation, keyframe: Keyframe) -> bool:
        stamp = keyframe.stamp
        unbroken = keyframe.link != "fresh" and stamp > last.end
        same_window = stamp // self.window == last.start // self.window
        return unbroken and same_window and keyframe.frame.place == last.place
