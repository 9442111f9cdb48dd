"""The memory node's background work, without ROS."""

import threading
from contextlib import contextmanager

from support.memories import at, files_with, found, seen, writing
from support.ros_team import wait_for

from egomas_ros.memory import maintenance
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.events.windows import WindowCloser
from egomas_ros.memory.removal import forget
from egomas_ros.records import Heartbeat, Scope
from egomas_ros.settings.memory import MemorySettings


@contextmanager
def kept_up(writer, builder, **settings):
    closer, events = WindowCloser(writer.memory.window, 120), []
    closer.hear(Heartbeat("ada", "r", at(0), "ended"))
    running = maintenance.Maintenance(
        writer, builder, closer, events.append, MemorySettings(**settings), lambda: at(90_000)
    )
    try:
        yield running, events
    finally:
        running.finish()


def test_it_expires_what_is_old_and_finishes_a_forget_that_was_cut_short(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0), seen(80_000, "A xylophone.", "bo"), seen(80_001, "A ladder.")])
        writer.sync_index()
        forget.remove(writer, Scope(agents=("bo",)), at(90_000))
        assert files_with(tmp_path, "xylophon")
        with kept_up(writer, WordEvents(), keep_days=1):
            wait_for(lambda: writer.memory.count_observations() == 1)
        assert files_with(tmp_path, "xylophon") == []
        assert [o.text for o in writer.memory.observations()] == ["A ladder."]


def test_a_slow_or_failing_builder_holds_up_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(maintenance, "_TURN", 0.2)
    monkeypatch.setattr(maintenance, "_AFTER_FAILURE", 0.2)
    go = threading.Event()

    class Awkward(WordEvents):
        name = "awkward"

        def build(self, observations, calendar):
            if observations[0].start == at(0):
                go.wait()
                threading.Event().wait(0.2)
                raise RuntimeError("a bug")
            return super().build(observations, calendar)

    with writing(tmp_path / "m.db") as writer:
        writer.add(seen(600 * n, f"Crate {n}.") for n in range(4))
        with kept_up(writer, Awkward()) as (running, events):
            writer.add([seen(5, "A kettle.")])
            wait_for(lambda: found(writer.memory, "kettle"))
            go.set()
            wait_for(lambda: running.problems.get("events") == "events: a bug")
            assert events[0].what == "Crate 3."
            wait_for(lambda: len(events) == 3)
