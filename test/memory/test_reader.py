"""The reads by name that other parts ask of a memory."""

from dataclasses import replace

import pytest
from support.memories import at, merge, seen, writing

from egomas_ros.memory.reader import BuildState
from egomas_ros.memory.removal import forget
from egomas_ros.records import Scope


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        yield opened


def test_observations_are_found_by_a_key_of_their_extra_since_a_change(writer):
    first, second = (seen(n, extra={"mark": "a"}) for n in (0, 1))
    writer.add([first, seen(2), seen(3, extra={"other": "mark"})])
    change = writer.memory.last_change()
    writer.add([second])
    assert writer.memory.observations_with("mark") == [first, second]
    assert writer.memory.observations_with("mark", after_change=change) == [second]


def test_an_observation_is_found_by_its_agent_and_frame(writer):
    writer.add([framed := replace(seen(0), frame="f"), seen(1)])
    assert writer.memory.observation_of_frame("ada", "f") == framed
    assert writer.memory.observation_of_frame("bo", "f") is None


def test_a_removal_shows_with_its_scope(writer):
    writer.add([seen(0), seen(100)])
    assert (writer.memory.forgotten(), writer.memory.last_removal()) == ([], 0)
    forget.remove(writer, scope := Scope(at(0), at(10)), at(1000))
    assert writer.memory.forgotten() == [scope]
    assert writer.memory.forgotten(since=at(11)) == []
    assert writer.memory.last_removal() > 0


def test_the_state_of_a_builder_counts_its_windows(writer):
    writer.add([seen(0), seen(600)])
    assert writer.memory.build_state("words") == BuildState(0, 0, 2, 0)
    merge(writer)
    writer.replace_events("model", at(0), writer.memory.last_change(), [], provisional=True)
    assert writer.memory.build_state("model") == BuildState(1, 1, 1, 2)
