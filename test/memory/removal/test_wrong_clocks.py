"""Retention when the base's clock jumps, and forgetting when a robot's is fast."""

import time
from dataclasses import replace

import pytest
from support.memories import at, seen, writing

from egomas_ros.memory.leads import Clock
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.present import BELIEVED, Present
from egomas_ros.memory.removal.retention import Retention, expire
from egomas_ros.records import Heartbeat, Observation, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND

MONTH = MemorySettings(keep_days=30)
TODAY = at(40 * 86_400)


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        opened.remember("created", at(0))
        yield opened


def note(stamp, agent="ada"):
    return Observation(agent, stamp, stamp, "A crate.").checked()


def days_left(writer):
    return [(one.start - at(0)) // DAY for one in writer.memory.observations()]


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("jump", [10, 365, 3000])
def test_a_jump_expires_nothing_early(writer, has_run, jump):
    writer.add(seen(day * 86_400) for day in range(41))
    if has_run:
        expire(writer, MONTH, TODAY)
    retention = Retention(writer, MONTH)
    retention.run(TODAY + jump * DAY)
    assert days_left(writer) == list(range(10, 41))
    assert f"the clock is {jump}.0 days past" in retention.present.doubt
    writer.add([note(TODAY + jump * DAY)])  # From a robot that shares the wrong clock.
    expire(writer, MONTH, TODAY + jump * DAY)
    retention.run(TODAY + DAY)
    assert days_left(writer) == [*range(11, 41), 40 + jump]
    assert (writer.add([note(TODAY + DAY)]).added, retention.present.doubt) == (1, "")


def test_a_clock_that_starts_in_1970_is_believed_once_it_is_set(writer):
    writer.add(seen(day * 86_400) for day in range(41))
    for now in (TODAY, 5 * SECOND, TODAY + 2 * DAY):
        expire(writer, MONTH, now)
    assert days_left(writer) == list(range(12, 41))


def test_an_old_recording_in_a_new_memory_expires(tmp_path):
    with writing(tmp_path / "new.db") as writer:
        writer.add([note(time.time_ns() - 400 * DAY)])
        expire(writer, MONTH, time.time_ns())
        assert writer.memory.count_observations() == 0


@pytest.mark.parametrize(("records_agree", "days_on"), [(True, 2), (False, 1)])
def test_after_a_long_stop_nothing_stays_for_good(writer, records_agree, days_on):
    writer.add([note(TODAY), *([note(TODAY + 100 * DAY)] if records_agree else [])])
    writer.remember(BELIEVED, TODAY)
    seconds = [0]
    present = Present(writer, 30 * DAY, lambda: seconds[0])
    assert present.at(TODAY + 100 * DAY) == TODAY
    seconds[0] += 86_400
    assert present.at(TODAY + 101 * DAY) == TODAY + days_on * DAY
    forget.remove(writer, Scope(until=TODAY + 71 * DAY), TODAY + 101 * DAY)
    present.at(TODAY + 101 * DAY)
    assert bool(present.doubt) != records_agree


def test_size_is_kept_while_the_clock_is_behind(writer):
    writer.add([seen(n * 60, f"Crate {n}.", thumbnail=bytes(20_000)) for n in range(150)])
    expire(writer, MemorySettings(keep_gb=0.001), 5 * SECOND)
    assert 20 < writer.memory.count_observations() < 50


@pytest.mark.parametrize("lead", [10 * MINUTE, 365 * DAY])
@pytest.mark.parametrize("told_by", ["heartbeat", "camera", "call"])
def test_a_fast_clocks_backlog_is_forgotten_and_recording_goes_on(writer, lead, told_by):
    now = time.time_ns()
    beat = Heartbeat("ada", "r", now, "recording")
    beats = {"heartbeat": {"stamp": now + lead}, "camera": {"complete_until": now + lead}}
    writer.hear([replace(beat, **beats.get(told_by, {}))])
    clock = Clock("ADA", lead) if told_by == "call" else None
    forget.remove(writer, Scope(agents=("ada",)), now)
    writer.hear([replace(beat, **beats.get(told_by, {}))])

    waiting, later = note(now + lead - MINUTE), note(now + lead + HOUR)
    receipt = writer.add([waiting, later, note(waiting.start, "bo")], clock)
    assert (receipt.turned_away, receipt.added) == (1, 2)
    ((key, stone),) = writer.tombstones_for("ada", "", clock).items()
    assert stone.holds(waiting) and not stone.holds(later)
    assert writer.tombstones_for("ada", key, clock) == {}
    assert writer.add([note(now + MINUTE)], clock).added == 1  # Its clock has been put right.


def test_a_span_that_was_named_goes_by_the_stamps(writer):
    now = time.time_ns()
    forget.remove(writer, Scope(now - HOUR, now - MINUTE), now)
    assert writer.add([note(now + MINUTE)], Clock("ada", 10 * MINUTE)).added == 1


def test_a_fast_clock_that_is_put_right_before_it_delivers_does_not_escape(writer):
    now = time.time_ns()
    writer.hear([Heartbeat("ada", "r", now + 10 * MINUTE, "recording")])
    forget.remove(writer, Scope(agents=("ada",)), now)
    assert writer.add([note(now + 9 * MINUTE)], Clock("ada", 0)).turned_away == 1


def test_a_forget_by_a_clock_a_year_ahead_stops_no_recording(writer):
    now = time.time_ns()
    writer.add([old := note(now - 30 * MINUTE)])
    forget.remove(writer, Scope(since=now - HOUR), now + 365 * DAY)
    receipt = writer.add([old, note(time.time_ns())])
    assert (receipt.turned_away, receipt.added) == (1, 1)


def test_a_first_start_a_year_ahead_vouches_for_no_later_jump(writer):
    expire(writer, MONTH, TODAY + 365 * DAY)
    writer.add(seen(day * 86_400) for day in range(20, 41))
    for now in (TODAY, TODAY + 365 * DAY):
        expire(writer, MONTH, now)
    assert days_left(writer) == list(range(20, 41))


def test_one_record_by_the_same_wrong_clock_vouches_for_no_jump(writer):
    writer.add([*(seen(day * 86_400) for day in range(20, 41)), note(TODAY + 365 * DAY)])
    expire(writer, MONTH, TODAY + 365 * DAY)
    assert days_left(writer) == [*range(20, 41), 405]
