"""Forgetting and retention."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from support.memories import at, files_with, found, merge, seen, writing

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.removal import forget as forgetting
from egomas_ros.memory.removal.forget import Order
from egomas_ros.memory.removal.retention import expire
from egomas_ros.memory.schema import FORMAT
from egomas_ros.records import Heartbeat, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.team import Team
from egomas_ros.sqlite import used_bytes

NOW = at(100_000)
SECRET = seen(700, "A xylophone on the bed.", agent="Bo", place="Ward", thumbnail=b"JPEG-OF-IT")


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        yield opened


def forget(writer, **order):
    scope = forgetting.scope_of(Order(**order), writer.memory, Team(), NOW)
    removed = forgetting.remove(writer, scope, NOW)
    forgetting.scrub(writer)
    return removed


def state(writer):
    memory = writer.memory
    kept = list(memory.observations()), memory.agents(), memory.places(), memory.count_kinds()
    return merge(writer), memory.count_events(), memory.count_windows(Scope()), *kept


@pytest.mark.parametrize(
    "order",
    [
        {"agents": ["bo"]},
        {"places": ["ward"]},
        {"since": "2026-03-10T12:11", "until": "2026-03-10T12:12"},
    ],
)
def test_it_is_as_if_it_had_never_been_stored(writer, tmp_path, tmp_path_factory, order):
    draw = random.Random(1)
    times = [*range(0, 650, 5), *range(800, 1500, 5)]
    others = [seen(n, f"A crate {'of tins ' * draw.randrange(40)}", place="yard") for n in times]
    secrets = [replace(SECRET, id=f"s{n}", start=at(661 + n)) for n in range(39)]
    mixed = draw.sample(others + secrets, len(others + secrets))
    writer.add(mixed[:150])
    merge(writer)
    writer.add(mixed[150:])
    merge(writer)
    writer.sync_index()
    (cache := forgetting.cache_folder(writer.memory)).mkdir()
    (cache / "vectors").write_text("xylophone")
    assert len(files_with(tmp_path, "xylophon")) >= 3

    assert forget(writer, **order).observations == 39

    assert files_with(tmp_path, "xylophon") == files_with(tmp_path, "JPEG-OF-IT") == []
    assert Search(writer.memory).count(None, Scope()) == len(others)
    assert writer.add([SECRET]).turned_away == 1
    with writing(tmp_path_factory.mktemp("clean") / "m.db") as clean:
        clean.add(others)
        assert state(writer) == state(clean)


def test_a_place_takes_the_looks_and_summaries_of_that_stay(writer):
    stay = [seen(730, "It is toy-sized.", "Bo", kind="look")]
    stay += [seen(600, "Bo saw one.", "Bo", kind="summary", lasts=600)]
    kept = [seen(720, agent="Bo", place="hall"), seen(730, kind="look")]
    kept += [seen(900, agent="Bo", kind="look")]
    writer.add([SECRET, *stay, *kept])
    forget(writer, places=["Ward"])
    assert list(writer.memory.observations()) == kept
    assert writer.add(stay).turned_away == 2


def test_recording_goes_on_afterwards_even_after_a_wild_stamp(writer):
    wild = seen(9e7, agent="Bo")
    writer.add([SECRET, wild])
    assert forget(writer, agents=["Bo"], until="2037-01-01").observations == 2
    receipt = writer.add([wild, seen(100_001, agent="Bo")])
    assert (receipt.turned_away, receipt.added) == (1, 1)
    assert forget(writer, agents=["bo"], until="2026-03-10").observations == 0


def test_until_a_date_takes_that_whole_day_and_day_one_stays(writer):
    writer.add([seen(0), seen(43_199), seen(43_200)])
    assert forget(writer, until="2026-03-10").observations == 2
    assert writer.memory.calendar.first_day == date(2026, 3, 10)


@pytest.mark.parametrize(("until", "left"), [("2026-03", 2), ("2026", 1), ("2038", 0)])
def test_until_a_month_or_a_year_takes_all_of_it(writer, until, left):
    writer.add(seen(days * 86_400) for days in (0, 21, 22, 297))
    forget(writer, until=until)
    assert writer.memory.count_observations() == left


def test_tries_beside_a_long_read_do_not_fill_the_disk(writer, tmp_path, monkeypatch):
    writer.add([SECRET, *(seen(n, thumbnail=bytes(20_000)) for n in range(20))])
    monkeypatch.setattr(writer._file, "_form", replace(FORMAT, timeout=0.1))
    with closing(sqlite3.connect(writer.memory.path)) as reader:
        rows = reader.execute("SELECT * FROM observations")
        forgetting.remove(writer, Scope(agents=("Bo",)), NOW)
        sizes = set()
        for _ in range(3):
            with pytest.raises(UnavailableError, match="a long read"):
                forgetting.scrub(writer)
            sizes.add(Path(f"{writer.memory.path}-wal").stat().st_size)
        rows.close()
    assert len(sizes) == 1
    assert forgetting.scrub_is_due(writer.memory)
    forgetting.scrub(writer)
    assert files_with(tmp_path, "xylophon") == []


@pytest.mark.parametrize(
    ("order", "told"),
    [
        ({}, "say what to forget"),
        ({"agents": ["Bob"]}, "no agent 'Bob'; the memory knows: Bo"),
        ({"agents": [""]}, "no agent ''"),
        ({"places": ["%"]}, "no place '%'"),
        ({"since": "tuesday"}, "not an ISO 8601 time"),
        ({"since": "2026-03-11", "until": "2026-03-09"}, "since is after until"),
        ({"since": "2030-01-01"}, "in the future"),
    ],
)
def test_a_slip_removes_nothing(writer, order, told):
    writer.add([SECRET])
    with pytest.raises(InputError, match=told):
        forget(writer, **order)
    assert writer.memory.count_observations() == 1


def test_events_that_were_being_written_meanwhile_are_dropped(writer):
    class Slow(WordEvents):
        def build(self, observations, calendar):
            forget(writer, agents=["Bo"])
            return super().build(observations, calendar)

    writer.add([SECRET, seen(701)])
    assert build_window(writer, Slow(), at(600)) == []
    assert [event.what for event in merge(writer)] == ["A red mug."]


def test_robots_get_each_tombstone_until_they_confirm_it(writer):
    writer.add([SECRET])
    writer.hear([Heartbeat(name, "r", at(0), "recording") for name in ("ada", "Bo")])
    forget(writer, places=["Ward"])
    stones = writer.tombstones_for("Bo", "one of another memory")
    assert [(s.places, s.agents) for s in stones.values()] == [(("Ward",), ()), ((), ("Bo",))]
    assert len(writer.tombstones_for("ada", "")) == 1
    assert writer.memory.yet_to_forget() == ["Bo", "ada"]
    assert writer.tombstones_for("Bo", list(stones)[-1]) == {}
    assert writer.memory.yet_to_forget() == ["ada"]
    assert writer.memory.yet_to_forget(["Bo", "ada", "cy"]) == ["ada", "cy"]


def test_a_forgotten_robot_is_off_the_team_until_it_is_heard_again(writer):
    writer.add([SECRET])
    writer.hear([beat := Heartbeat("Bo", "r", at(0), "recording")])
    forget(writer, agents=["Bo"])
    assert (writer.memory.agents(), find_gaps(writer.memory, Scope(NOW, at(200_000)))) == ([], ())
    assert writer.memory.yet_to_forget() == ["Bo"]
    writer.hear([beat])
    assert [agent.name for agent in writer.memory.agents()] == ["Bo"]


def test_answers_name_what_was_forgotten_as_a_gap(writer):
    writer.add([seen(0), seen(700), seen(2000)])
    forget(writer, since="2026-03-10T12:10", until="2026-03-10T12:20")
    (gap,) = find_gaps(writer.memory, Scope(until=at(2000)))
    assert (gap.start[11:16], gap.end[11:16]) == ("12:10", "12:20")
    assert gap.reason == "the records were forgotten"


def expired(writer, settings, now):
    before = len(list(writer.memory.observations()))
    expire(writer, settings, now)
    return before - len(list(writer.memory.observations()))


def test_retention_by_age_removes_whole_windows_everywhere(writer):
    old, young = [seen(n * 100, "A kettle.") for n in range(12)], [seen(1200), seen(87_000)]
    writer.add(old + young + [seen(2000 + n, "A crate.") for n in range(200)])
    merge(writer)
    writer.sync_index()
    settings = MemorySettings(keep_days=1)
    assert expired(writer, settings, 0) == 0  # A simulated clock that has not started.
    assert expired(writer, settings, at(86_400 + 1300)) == 12
    writer.sync_index()
    assert Search(writer.memory).count(None, Scope()) == writer.memory.count_observations() == 202
    assert (found(writer.memory, "kettle"), writer.memory.span()[0]) == ([], at(1200))
    assert min(event.start for event in writer.memory.events()) == at(1200)
    assert writer.add(old).turned_away == 12
    assert find_gaps(writer.memory, Scope(at(0), at(3000)))[0].reason == "the records have expired"


def test_retention_by_size_gives_the_space_back_and_spares_the_present(tmp_path):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(n * 60, f"Crate {n}.", thumbnail=bytes(20_000)) for n in range(150)])
        removed = expired(writer, MemorySettings(keep_gb=0.001), NOW)
        assert 600_000 < used_bytes(writer.memory.db.conn) <= 1_000_000
        assert writer.memory.span() == (at(removed * 60), at(149 * 60))
        writer.add([seen(100_000 + n, thumbnail=bytes(20_000)) for n in range(60)])
        expire(writer, MemorySettings(keep_gb=0.001), NOW)
        assert writer.memory.count_observations() == 60
    assert path.stat().st_size < 1_500_000


def test_retention_does_not_make_a_robot_forget_everything_again(writer):
    writer.add([SECRET, *(seen(n * 600) for n in range(5))])
    writer.hear([Heartbeat("ada", "r", at(0), "recording")])
    forget(writer, agents=["Bo"])
    (last,) = writer.tombstones_for("ada", "")
    for horizon in (600, 1200, 1800, 2400):
        assert writer.tombstones_for("ada", last) == {}
        expire(writer, MemorySettings(keep_days=1), at(86_400 + horizon))
        ((last, stone),) = writer.tombstones_for("ada", last).items()
        assert stone == Scope(0, at(horizon) - 1)
    assert len(writer.memory.forgotten(0, NOW)) == 3
