"""Later observations tell nothing of a forgotten span."""

import pytest
from support.memories import at, files_with, writing
from support.sights import change, thing, view

from egomas_ros.facts import facts_of
from egomas_ros.memory.events.from_facts import FactEvents
from egomas_ros.memory.removal import forget
from egomas_ros.records import Scope

GUEST = thing("person", "g", 10, wears=("mauve anorak",))
HOST = thing("person", "h", 20, colour="red")
DAY = [
    view(10, GUEST, lasts=9, changes=(change("arrived", GUEST, 10),)),
    view(20, GUEST, HOST, lasts=9, changes=(change("arrived", HOST, 20),)),
    view(31, HOST, changes=(change("left", GUEST, 29),)),
    view(32, HOST, lasts=8),
    view(42, changes=(change("left", HOST, 41),)),
]
SPAN = Scope(at(5), at(30))


@pytest.mark.parametrize("stored", [0, 3, 5])
def test_a_forgotten_visit_goes_whenever_its_leaving_comes(tmp_path, stored):
    with writing(tmp_path / "m.db") as writer:
        memory = writer.memory
        writer.add(DAY[:stored])
        expected = forget.count(memory, SPAN)
        assert forget.remove(writer, SPAN, at(100)).observations == expected == min(stored, 3)
        forget.scrub(writer)
        for _ in range(2):  # A robot may send them again.
            receipt = writer.add(DAY)
            assert (receipt.turned_away, receipt.rejected) == (3, [])
        writer.sync_index()
        kept = list(memory.observations(Scope()))
        assert files_with(tmp_path, "anorak") == []
        assert facts_of(kept[0]).things[0].since == SPAN.until + 1
        (visit,) = FactEvents(memory).build(kept, memory.calendar).events
        assert (visit.start, visit.end) == (SPAN.until + 1, at(41))


def test_another_robots_changes_and_stays_are_kept(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add(DAY[:4])
        forget.remove(writer, Scope(at(5), at(30), ("bo",)), at(100))
        writer.add(DAY)
        assert list(writer.memory.observations(Scope())) == DAY
