"""When windows close, and what is said of clocks, whatever the robots' clocks do."""

import pytest
from support.memories import NOON, at, merge, writing

from egomas_ros.memory.clocks import ClockMonitor
from egomas_ros.memory.events.windows import WindowCloser
from egomas_ros.records import Heartbeat, Observation
from egomas_ros.times import MINUTE, SECOND

GRACE = 120


def beat(agent, seconds, state="recording", run="r", **more):
    return Heartbeat(agent, run, at(seconds), state, **{"complete_until": at(seconds), **more})


def closes_at(clocks, *, changing=False, start=0):
    """Run a team, each robot's clock a function of true seconds. When does the window close?"""
    now = 0
    closer = WindowCloser(10 * MINUTE, GRACE, lambda: now)
    for now in range(2000):
        for name, clock in enumerate(clocks):
            if (seconds := clock(now)) is not None:
                closer.hear(beat(str(name), start + seconds))
        if closer.closed({at(start): now if changing else 1}):
            return now
    return None


def true(now):
    return now


WRONG = {
    "an hour ahead": lambda now: now + 3600,
    "an hour behind": lambda now: now - 3600,
    "in 1970": lambda now: now - NOON // SECOND,
    "at zero": lambda now: -NOON // SECOND,
    "looping": lambda now: now % 90,
    "jumping back": lambda now: now if now < 500 else now - 400,
    "standing still": lambda now: 5,
    "gone": lambda now: now if now < 100 else None,
}


def test_a_window_closes_when_all_have_passed_it():
    assert closes_at([true, lambda now: now - 7]) == 607


@pytest.mark.parametrize("changing", [False, True])
@pytest.mark.parametrize("wrong", WRONG)
def test_wrong_clocks_neither_stall_a_window_nor_close_it_early(wrong, changing):
    for team in ([true, true, WRONG[wrong]], [true, WRONG[wrong], WRONG[wrong]]):
        assert 600 <= closes_at(team, changing=changing) <= 600 + GRACE


def test_the_hour_that_comes_twice_in_autumn_has_windows_of_its_own(tmp_path):
    with writing(tmp_path / "m.db", time_zone="Europe/Paris") as writer:
        calendar = writer.memory.calendar
        times = [f"2026-10-25T02:{m}:00+0{offset}:00" for offset in (2, 1) for m in ("05", "55")]
        stamps = list(map(calendar.parse, times))
        writer.add(Observation("ada", stamp, stamp, "A mug.") for stamp in stamps)
        assert [calendar.iso(event.start) for event in merge(writer)] == times
    for start in stamps:
        assert closes_at([true, true], start=(start - 5 * MINUTE - NOON) // SECOND) == 600


def test_with_no_robots_a_window_closes_after_the_grace():
    assert closes_at([]) == GRACE


def test_a_backlog_holds_a_window_and_the_end_of_input_closes_it():
    now = 0
    closer = WindowCloser(10 * MINUTE, GRACE, lambda: now)
    closer.hear(beat("long gone", 0))
    now = 100
    closer.hear(beat("ada", 900, "ended", backlog=3, complete_until=at(5)))
    assert closer.closed({at(0): 1}) == []
    closer.hear(beat("ada", 20, "ended"))
    assert closer.closed({at(0): 1}) == [at(0)]


def test_skew_jumps_and_camera_stamps_are_named():
    now = 0
    roll = ClockMonitor(lambda: now)
    for now in (0, 1):
        roll.hear(beat("ahead", now + 3600), at(now))
        roll.hear(beat("fine", now + 2), at(now))
        roll.hear(beat("jumps", 20 - 10 * now), at(now))
        roll.hear(beat("loops", now, complete_until=at(-60 * now)), at(now))
        roll.hear(beat("slow", now, complete_until=at(-900), backlog=5), at(now))
        roll.hear(beat("stamps", now, complete_until=at(now - 900)), at(now))
    assert roll.skews()["ahead"] == 3600
    assert roll.clock_problems() == [
        "the clock of ahead is 3600 s ahead",
        "the time of jumps jumped back",
        "the time of loops jumped back",
        "the camera stamps of stamps are 900 s behind",
    ]
    now = 100
    assert roll.clock_problems() == []


def test_two_robots_with_one_name_are_told_from_a_restart():
    now = 0
    roll = ClockMonitor(lambda: now)
    assert all(roll.hear(beat("ada", 0, run=run), NOON) for run in "aabbcc")
    assert roll.twins() == []
    assert [roll.hear(beat("ada", 0, run=run), NOON) for run in "dcdcd"] == [1, 0, 1, 0, 1]
    assert roll.twins() == ["ada"]
    now = 20  # One of them has been switched off.
    assert roll.hear(beat("ada", 20, run="c"), at(20))
    assert roll.twins() == []
