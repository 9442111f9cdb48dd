"""Which poses a crowded map keeps."""

import numpy as np
import pytest

from egomas_ros.console.thinning import POSE, thinned
from egomas_ros.times import SECOND


def patrol(seed, robots):
    """Many poses in one hall, by robots that take turns."""
    random, poses = np.random.default_rng(seed), np.zeros(6000, POSE)
    poses["change"] = np.arange(len(poses))
    poses["start"], poses["robot"] = poses["change"] * SECOND, poses["change"] % robots
    poses["x"], poses["y"] = random.uniform(0, 20, (2, len(poses)))
    return poses, random.choice(len(poses) // 100, 6, replace=False) * 100


@pytest.mark.parametrize("seed", range(4))
def test_a_single_pose_away_from_the_rest_stays(seed):
    poses, rare = patrol(seed, robots=1 + 9 * seed)
    poses["x"][rare] = [-30, 45, 60, 75, 90, 5e6]
    kept = thinned(poses, 300)
    assert len(set(kept["change"])) == 300
    assert set(rare) <= set(kept["change"])


@pytest.mark.parametrize("seed", range(4))
def test_each_visit_to_a_place_stays_even_on_the_same_spot(seed):
    poses, rare = patrol(seed, robots=1 + seed)
    poses["place"][rare], poses["x"][rare], poses["y"][rare] = 1, 10, 10
    assert set(rare) <= set(thinned(poses, 300)["change"])


def test_more_visits_and_maps_than_there_is_room_for():
    poses, _ = patrol(0, robots=3)
    poses["place"], poses["map"] = poses["change"], poses["change"] % 7
    kept = thinned(poses, 300)
    assert len(kept) == 300 and len(set(kept["map"])) == 7
