"""Merges what the cheap and the costly stages made of a camera's frames into its facts."""

from dataclasses import dataclass, replace

from egomas_ros.facts import (
    MOST_CHANGES,
    MOST_THINGS,
    Box,
    Change,
    Facts,
    Posture,
    Thing,
    Verb,
    inside,
)
from egomas_ros.perception.captions.checking import checked_caption
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.things.sighting import Cue, Manner
from egomas_ros.perception.tracks.tracker import SELF_MOVING

_MOST_NOTES = 256


@dataclass
class _Note:
    """What is known of a person, who in most frames is not asked about."""

    since: int
    manner: Manner
    fell_at: int = 0  # Of the last fall that was told.


def _verb(old: Posture, new: Posture, cue: Cue, note: _Note) -> Verb | None:
    # From sitting on a bed, lying down is as quick as a fall.
    is_sudden = cue.fell_at > note.fell_at and not (cue.supported and old == "sitting")
    if new == "lying" and is_sudden:
        return "fell"
    if not (old and new) or old == new:
        return None
    verbs: dict[Posture, Verb] = {"lying": "lay down", "standing": "stood up"}
    return "sat down" if (old, new) == ("standing", "sitting") else verbs.get(new)


def _scenery(found: Facts, seen: Facts) -> Facts:
    """Keep for the next samples only what will not walk or drive away."""
    moving = [t.box for t in seen.things if t.box and t.name in SELF_MOVING]

    def stays(box: Box | None) -> bool:
        return not (box and any(inside(box, other) >= 0.7 for other in moving))

    return Facts(
        things=tuple(thing for thing in found.things if stays(thing.box)),
        writing=tuple(line for line in found.writing if stays(line.box)),
    )


class FactMerger:
    """Takes one camera's keyframes in time order."""

    def __init__(self) -> None:
        self._notes: dict[str, _Note] = {}
        self._found = Facts()  # By the vocabulary and the reader, in the latest scene.

    def merge(self, keyframe: Keyframe, caption: str) -> Facts:
        """Give all that is known of a keyframe."""
        sighting = keyframe.sighting
        assert sighting
        seen = sighting.facts
        if keyframe.link == "fresh":
            self._notes, self._found = {}, Facts()
        before, page = Facts() if seen.moved else self._found, keyframe.page
        found = Facts(
            things=before.things if keyframe.scene.things is None else keyframe.scene.things,
            writing=(page.writing or ()) if page else before.writing,
        )
        self._found = _scenery(found, seen)
        answers = {ask.track: ask.answer for ask in sighting.asks}
        changes = [change for change in seen.changes if not self._is_gone(change.thing)]
        things = []
        for thing in seen.things:
            if cue := sighting.cues.get(thing.track):
                changes += self._learn(thing, cue, answers.get(thing.track))
            if not self._is_gone(thing):
                things.append(self._described(thing, cue))
        facts = Facts(
            things=(*things, *found.things)[:MOST_THINGS],
            changes=tuple(map(self._with_clothes, changes[:MOST_CHANGES])),
            writing=found.writing,
            moved=seen.moved,
        )
        return facts.model_copy(
            update={"caption": checked_caption(caption, facts, sighting.absent)}
        )

    def _is_gone(self, thing: Thing) -> bool:
        note = self._notes.get(thing.track)
        return bool(note and note.since == thing.since and not note.manner.present)

    def _learn(self, person: Thing, cue: Cue, answer: Manner | None) -> list[Change]:
        note = self._notes.pop(person.track, None) or _Note(person.since, Manner())
        if note.since != person.since:  # Only the clothes outlast a visit.
            note = _Note(person.since, Manner(wears=note.manner.wears))
        self._notes[person.track] = note
        if len(self._notes) > _MOST_NOTES:
            del self._notes[next(iter(self._notes))]
        old, changes = note.manner, []
        present = not cue.lost_at or (answer or old).present
        if present != old.present:
            changes.append(
                Change(verb="arrived" if present else "left", thing=person, at=cue.lost_at)
            )
        if answer and present and (verb := _verb(old.posture, answer.posture, cue, note)):
            note.fell_at = cue.fell_at
            changes.append(Change(verb=verb, thing=person, at=cue.fell_at if verb == "fell" else 0))
        note.manner = replace(
            answer or old, present=present, wears=(answer or old).wears or old.wears
        )
        return changes

    def _described(self, thing: Thing, cue: Cue | None = None) -> Thing:
        if not (note := self._notes.get(thing.track)):
            return thing
        manner = note.manner if cue and not cue.has_changed else Manner(wears=note.manner.wears)
        walks = cue and cue.walking and manner.posture == "standing"
        return thing.model_copy(
            update={
                "posture": "" if thing.does else "walking" if walks else manner.posture,
                "wears": manner.wears,
                "holds": manner.holds,
                "does": tuple(dict.fromkeys((*thing.does, *manner.does))),
            }
        )

    def _with_clothes(self, change: Change) -> Change:
        people = {"thing": change.thing, "by": change.by, "to": change.to}
        return change.model_copy(update={k: self._described(v) for k, v in people.items() if v})
