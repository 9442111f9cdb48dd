import pytest

from egomas_ros.perception.stamps import LiveStamps
from egomas_ros.times import DAY, LATEST, SECOND

NOW = 1_800_000_000 * SECOND


@pytest.mark.parametrize(
    ("stamp", "now", "has_pose", "expected", "doubt"),
    [
        (NOW - DAY, NOW, False, NOW - DAY, ""),
        (0, NOW, False, NOW, ""),
        (35 * SECOND, 36 * SECOND, False, 35 * SECOND, ""),
        (NOW, 36 * SECOND, False, NOW, ""),
        (812 * SECOND, NOW, False, NOW, "so frames get the robot's time"),
        (812 * SECOND, NOW, True, 812 * SECOND, "records have no true date"),
        (LATEST + DAY, NOW, True, NOW, "past 2038"),
    ],
)
def test_a_stamp_stands_unless_it_cannot_be_right(stamp, now, has_pose, expected, doubt):
    stamps = LiveStamps()
    assert stamps.time(stamp, now, has_pose=has_pose) == expected
    assert doubt in stamps.doubt and bool(doubt) == bool(stamps.doubt)


def test_stamps_that_stop_give_way_until_they_go_on():
    stamps = LiveStamps()
    times = [stamps.time(NOW, NOW + n * SECOND, has_pose=False) for n in range(4)]
    assert times == [NOW, NOW, NOW + 2 * SECOND, NOW + 3 * SECOND] and "stopped" in stamps.doubt
    assert stamps.time(NOW + 1, NOW + 4 * SECOND, has_pose=False) == NOW + 1 and not stamps.doubt
