"""What the cheap stages make of a frame, and what they ask of the vision model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from egomas_ros.facts import Box, Facts, Posture
from egomas_ros.models.interfaces import Pixels


@dataclass(frozen=True)
class Manner:
    """What the vision model saw of a person. `wears` is empty unless that was asked."""

    present: bool = True
    posture: Posture = ""
    wears: tuple[str, ...] = ()
    holds: tuple[str, ...] = ()
    does: tuple[str, ...] = ()


@dataclass(eq=False)
class Ask:
    """A person's crop. An `urgent` one may show a fall, and is never thinned out."""

    track: str
    crop: Pixels
    urgent: bool
    clothes: bool  # Whether they are still to be described.
    colour: str = ""  # Of their upper clothes, by the pixels.
    near: tuple[str, ...] = ()  # What the detector found or half saw at their hands.
    unseen: frozenset[str] = frozenset()  # Its classes of which it saw no trace.
    is_tall: bool = False  # Their box is too slender for anything but standing.
    answer: Manner | None = None


@dataclass(frozen=True)
class Cue:
    """What a person's box says."""

    lost_at: int = 0  # When the detector last found them, if it has lost them.
    fell_at: int = 0  # When they were last up, if they have dropped suddenly.
    has_changed: bool = False  # Their posture is no longer that of the last answer.
    walking: bool = False
    supported: bool = False  # They are on a bed or a sofa.


@dataclass(frozen=True)
class Sighting:
    """`small` is the frame at the size of a thumbnail."""

    facts: Facts
    small: Pixels
    absent: frozenset[str] = frozenset()  # The detector's classes of which it saw no trace.
    doubt: Box | None = None  # Where it half saw a person whom it does not follow.
    cues: Mapping[str, Cue] = field(default_factory=dict)
    asks: tuple[Ask, ...] = ()
