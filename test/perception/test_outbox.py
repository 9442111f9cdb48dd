"""The robot's queue on disk."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from support.memories import at, files_with, seen, set_aside

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.outbox import BATCH_BYTES, Outbox
from egomas_ros.records import MAX_BATCH, Pose, Scope


@pytest.fixture
def outbox(tmp_path):
    with closing(Outbox(tmp_path / "ada.db")) as opened:
        yield opened


def test_only_an_acknowledgement_removes_anything(outbox):
    full = seen(9, pose=Pose("map", 1, 2), thumbnail=b"jpeg", extra={"k": "v"}, speaker="Bo")
    outbox.put([full, seen(3)])
    batch = outbox.batch(1)
    assert list(batch.values()) == [full] == list(outbox.batch(1).values())
    assert (outbox.backlog, outbox.earliest()) == (2, at(3))
    for _ in range(2):
        outbox.acknowledge(batch, {})
        assert (outbox.backlog, list(outbox.batch().values())) == (1, [seen(3)])


def test_it_outlasts_a_kill(tmp_path):
    script = """if True:
        import os, pathlib, sys
        from egomas_ros.perception.outbox import Observation, Outbox
        outbox = Outbox(pathlib.Path(sys.argv[1]))
        outbox.put([Observation("ada", 1, 1, "Kept.")])
        def half_a_batch():
            yield Observation("ada", 2, 2, "Not committed.")
            os.kill(os.getpid(), 9)
        outbox.put(half_a_batch())
    """
    assert subprocess.call([sys.executable, "-c", script, tmp_path / "ada.db"]) == -9
    with closing(Outbox(tmp_path / "ada.db")) as outbox:
        assert (outbox.backlog, [o.text for o in outbox.batch().values()]) == (1, ["Kept."])


def test_a_revision_made_while_the_first_is_on_its_way_is_not_lost(outbox):
    first = seen(0, thumbnail=b"jpeg")
    outbox.put([first])
    on_its_way = outbox.batch()
    outbox.put([replace(first, revision=n, end=at(n), thumbnail=b"") for n in (1, 2)])
    outbox.acknowledge(on_its_way, {})
    assert list(outbox.batch().values()) == [replace(first, revision=2, end=at(2))]
    assert outbox.backlog == 1


def test_a_batch_is_bounded_in_number_and_bytes(outbox):
    outbox.put(seen(n, "A.") for n in range(MAX_BATCH + 1))
    assert len(outbox.batch()) == MAX_BATCH
    outbox.acknowledge(outbox.batch(), {})
    outbox.put(seen(n, thumbnail=bytes(30_000)) for n in range(20))
    assert BATCH_BYTES / 2 < sum(len(o.thumbnail) for o in outbox.batch().values()) <= BATCH_BYTES


def test_a_rejected_one_is_set_aside_with_the_reason(outbox):
    outbox.put([seen(0), seen(1)])
    outbox.acknowledge(outbox.batch(), {seen(1).id: "wrong"})
    assert (outbox.backlog, set_aside(outbox)) == (0, [(seen(1), "wrong")])


def test_a_full_disk_is_an_error_that_passes(outbox):
    outbox.put([seen(0)])
    with outbox._file.using() as db:
        db.execute("PRAGMA max_page_count = 1")
    large = [seen(1), seen(2, thumbnail=bytes(30_000))]
    with pytest.raises(UnavailableError, match="disk is full"):
        outbox.put(large)
    assert outbox.backlog == len(outbox.batch()) == 1
    with outbox._file.using() as db:
        db.execute("PRAGMA max_page_count = 1000")
    outbox.put(large)
    assert outbox.backlog == 3


def test_one_name_runs_once(outbox):
    with pytest.raises(InputError, match="a robot of this name is running"):
        Outbox(outbox.path)


def test_a_newer_format_is_refused_and_untouched(tmp_path):
    Outbox(path := tmp_path / "ada.db").close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer format 99"):
        Outbox(path)
    assert path.read_bytes() == before


def test_forgetting_leaves_no_trace_of_what_waits_was_sent_or_was_set_aside(tmp_path):
    secrets = [seen(n, "A xylophone.", place="ward") for n in (0, 10, 500)]
    scopes = [Scope(0, at(1000), places=("ward",))]
    with closing(Outbox(tmp_path / "ada.db")) as outbox:
        outbox.put([*secrets, seen(600)])
        outbox.acknowledge(outbox.batch(2), {secrets[0].id: "wrong"})
        assert [(v.since, v.until) for v in outbox.visits(scopes)] == [(at(440), at(560))]
        assert files_with(tmp_path, "xylophone")
        outbox.forget(scopes, "stone")
        assert files_with(tmp_path, "xylophone") == []
        assert (outbox.backlog, list(outbox.batch().values())) == (1, [seen(600)])
    with closing(Outbox(tmp_path / "ada.db")) as outbox:
        assert outbox.last_tombstone == "stone"
