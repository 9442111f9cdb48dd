"""Where things are in a frame, and to each other, going by their boxes."""

from collections.abc import Sequence

from egomas_ros.answering.scene import Position
from egomas_ros.facts import Box, Thing, area, centre, inside
from egomas_ros.text.things import RIDDEN

_REACH = 0.05  # Of the frame.


def _gap(one: Box, other: Box) -> float:
    across = max(one[0] - other[2], other[0] - one[2], 0)
    return max(across, one[1] - other[3], other[1] - one[3])


def lies(box: Box, position: Position, landmark: Box) -> bool:
    """Tell whether a box is on, above or near another. A frame has no depth, so this may err."""
    (x, y), (left, top, right, bottom) = centre(box), landmark
    in_line, is_smaller = left <= x <= right, area(box) < area(landmark)
    tests = {
        "on": in_line and is_smaller and top - _REACH / 2 <= box[3] <= bottom,
        "in": inside(box, landmark) > 0.8 and is_smaller,
        "above": in_line and y < top,
        "under": in_line and y > centre(landmark)[1] and box[3] > bottom - _REACH,
        "near": _gap(box, landmark) <= 2 * _REACH,
        "at": True,  # One who comes to a table is first seen far from it.
        "left of": x < left,
        "right of": x > right,
    }
    return tests[position]


def side(thing: Thing, alike: Sequence[Thing]) -> str:
    """Say left, middle or right: among several that are alike, or else within the frame."""
    if not thing.box:
        return ""
    across = centre(thing.box)[0]
    row = sorted(centre(one.box)[0] for one in alike if one.box)
    if len(row) > 1 and across in row:
        return "left" if across == row[0] else "right" if across == row[-1] else "middle"
    return "left" if across < 1 / 3 else "right" if across > 2 / 3 else "middle"


def mount_of(person: Thing, things: Sequence[Thing]) -> Thing | None:
    """Give what a person sits astride: it is under them, and their legs reach into it."""
    if not person.box:
        return None
    (left, top, right, bottom), middle = person.box, centre(person.box)
    for thing in things:
        if thing.name in RIDDEN and (box := thing.box):
            in_line = box[0] <= middle[0] <= box[2] or left <= centre(box)[0] <= right
            to_scale = 0.3 < (box[3] - box[1]) / max(bottom - top, 1e-9) < 2
            if in_line and to_scale and top < box[1] < bottom and centre(box)[1] > middle[1]:
                return thing
    return None
