"""Chooses which of too many poses to draw, so that no spot and no rare visit goes missing."""

import numpy as np
from numpy.typing import NDArray

from egomas_ros.times import MINUTE

# `map`, `robot` and `place` are numbers that stand for them.
POSE = np.dtype(
    [
        ("change", np.int64),
        ("start", np.int64),
        ("map", np.int32),
        ("robot", np.int32),
        ("place", np.int32),
        ("x", np.float64),
        ("y", np.float64),
    ]
)
_FINEST, _COARSEST = 0.1, 1e9  # Sides of a grid's cells, in metres.
_AWAY = 30 * MINUTE  # A robot with no record for so long begins a new visit.

Poses = NDArray[np.void]
_Indices = NDArray[np.intp]


def _one_of_each(*columns: NDArray[np.generic]) -> _Indices:
    """Give the first row of each combination of values."""
    order = np.lexsort(columns)
    differs = np.any([column[order][1:] != column[order][:-1] for column in columns], axis=0)
    return np.compress(np.concatenate([[True], differs]), order)


def _spread(poses: Poses, most: int, *apart: str) -> _Indices:
    """Keep one in each cell of the finest grid that gives few enough."""
    kept, side = np.arange(len(poses)), _FINEST
    while side < _COARSEST:
        cells = (np.floor(poses[axis][kept] / side) for axis in "xy")
        kept = kept[_one_of_each(*cells, *(poses[name][kept] for name in apart))]
        if len(kept) <= most:
            break
        side *= max(1.5, (len(kept) / most) ** 0.5)  # No finer grid could do.
    return kept


def _arrivals(poses: Poses) -> _Indices:
    """Give the first pose of each visit to a place."""
    order = np.lexsort([poses[name] for name in ("start", "robot", "map")])
    begins = [np.diff(poses[name][order]) != 0 for name in ("map", "robot", "place")]
    begins.append(np.diff(poses["start"][order]) > _AWAY)
    return np.compress(np.concatenate([[True], np.any(begins, axis=0)]), order)


def thinned(poses: Poses, most: int) -> Poses:
    """Give about `most` poses: every visit if there is room, and always every part of a map."""
    if len(poses) <= most:
        return poses
    if len(visits := _arrivals(poses)) > 2 * most // 3:
        names = [poses[name][visits] for name in ("map", "robot", "place")]
        visits = visits[_one_of_each(*names)]
        visits = visits[:: -(-2 * len(visits) // most)]
    room = most - len(visits)
    # Both grids start from these, which is quicker.
    own = _spread(poses, most * 20, "map", "robot")
    spots = own[_spread(poses[own], room * 2 // 3, "map")]
    routes = own[_spread(poses[own], room // 3, "map", "robot")]
    kept = np.unique(np.concatenate([visits, spots, routes]))
    # The rest show where most time was spent. A hash of the row keeps them from jumping about.
    others = np.delete(np.arange(len(poses)), kept)
    luck = np.argsort(poses["change"][others] * 2654435761 % 2**32)
    chosen: _Indices = np.concatenate([kept, others[luck[: max(most - len(kept), 0)]]])
    return poses[chosen]
