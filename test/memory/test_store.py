"""Storing: repeats, revisions, counts, the lock, and files that must be left alone."""

import os
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.memories import at, merge, seen, writing

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory import schema
from egomas_ros.memory.lock import Holder, holder_of, is_held
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation, Pose, Scope
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        yield opened


def test_every_field_comes_back(writer):
    pose = Pose("map", 1.5, -2.25, qz=1, qw=0)
    given = seen(0, "它说 'x'; DROP TABLE observations", speaker="Bo", place="hall", camera="left")
    given = replace(given, pose=pose, run_id="r", frame="f", model="m", extra={"k": "v"})
    writer.add([replace(given, thumbnail=b"jpeg")])
    assert list(writer.memory.observations()) == [given]
    assert writer.memory.thumbnail(given.id) == b"jpeg"


def test_a_bad_observation_is_refused_alone(writer):
    bad = [Observation("ada", at(1), 0, " "), Observation("ada", at(5), at(2), "Backwards.")]
    clash = seen(9, "Another.", id="one")
    receipt = writer.add([seen(0, id="one"), *bad, clash, seen(3)])
    assert receipt.added == writer.memory.count_observations() == 2
    assert [reason for _, reason in receipt.rejected] == [
        "text is empty",
        "end is before start",
        "id 'one' already names another observation, by ada",
    ]


def test_a_revision_moves_only_the_end_and_only_within_its_window(writer):
    first = seen(10, place="hall")
    writer.add([first])
    receipt = writer.add([replace(first, end=at(5000), revision=2, place="attic")])
    writer.add([replace(first, end=at(20), revision=1, thumbnail=b"late")])
    assert (receipt.added, receipt.revised) == (0, 1)
    assert list(writer.memory.observations()) == [replace(first, end=at(600), revision=2)]
    assert writer.memory.thumbnail(first.id) == b"late"
    assert writer.memory.count_kinds() == {"caption": 1}


def test_a_look_moves_no_window_and_a_late_observation_reopens_its_own(writer):
    writer.add([seen(0), seen(700, "A ladder.")])
    assert len(merge(writer)) == 2
    writer.add([seen(1, "The mug is chipped.", kind="look")])
    assert not writer.memory.stale_windows("words")
    writer.add([seen(2, agent="bo")])
    assert list(writer.memory.stale_windows("words")) == [at(0)]
    assert [(e.agents, e.build) for e in merge(writer)] == [(("ada", "bo"), 2), (("ada",), 1)]
    assert writer.memory.count_events() == {"words": 2}


def test_a_scope_finds_what_began_before_it(writer):
    writer.add([seen(0, "Long.", lasts=3000), seen(10, "Short.")])
    merge(writer)
    scope = Scope(at(2000), at(2001))
    assert [o.text for o in writer.memory.observations(scope)] == ["Long."]
    assert [e.what for e in writer.memory.events(scope=scope)] == ["Long."]


def test_a_clock_that_was_never_set_does_not_move_day_one(writer):
    writer.add([Observation("bo", 12 * SECOND, 0, "Just booted.")])
    assert writer.memory.calendar.first_day == date(1970, 1, 1)
    writer.add([seen(0)])
    assert writer.memory.calendar.first_day == date(2026, 3, 10)


SIGHTINGS = st.builds(
    seen,
    st.sampled_from([0, 1, 30, 200, 599, 600, 640]),
    st.sampled_from(["A red mug.", "A blue mug.", "Ann lifts a red mug.", "No mug.", "A ladder."]),
    agent=st.sampled_from(["ada", "bo", "cy"]),
    place=st.sampled_from(["", "hall", "yard"]),
    kind=st.sampled_from(["caption", "speech", "summary", "look"]),
)


def contents(writer):
    memory = writer.memory
    kept = list(memory.observations()), memory.agents(), memory.count_kinds(), memory.places()
    return merge(writer), memory.count_events(), *kept


@settings(max_examples=15)
@given(st.lists(st.tuples(SIGHTINGS, st.integers(0, 2)), min_size=2, max_size=12), st.randoms())
def test_neither_order_nor_sending_again_changes_anything(drawn, random):
    sent = [
        replace(first, revision=n, end=first.end + n * 90 * SECOND)
        for first, revisions in drawn
        for n in range(revisions + 1)
    ]
    shuffled = sent + random.choices(sent, k=4)
    random.shuffle(shuffled)
    with (
        tempfile.TemporaryDirectory() as folder,
        writing(Path(folder, "a.db")) as tidy,
        writing(Path(folder, "b.db")) as messy,
    ):
        tidy.add(sent)
        for first in range(0, len(shuffled), 4):
            messy.add(shuffled[first : first + 4])
            merge(messy)
        assert contents(messy) == contents(tidy)
        change = messy.memory.last_change()
        assert messy.add(sent).repeated == len(sent)
        assert messy.memory.last_change() == change


def test_a_full_disk_loses_the_whole_batch_and_nothing_else(writer):
    writer.add([seen(0)])
    batch = [seen(n, "word " * 2000) for n in range(1, 20)]
    with writer.transaction() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(UnavailableError, match="disk is full"):
        writer.add(batch)
    assert len(list(writer.memory.observations())) == writer.memory.count_observations() == 1
    with writer.transaction() as connection:
        connection.execute("PRAGMA max_page_count = 100000")
    assert writer.add(batch).added == 19


def test_a_second_writer_is_told_of_the_first_under_any_name(tmp_path):
    (link := tmp_path / "link.db").symlink_to(path := tmp_path / "m.db")
    with writing(path):
        assert is_held(link)
        with pytest.raises(InputError, match=r"being written by a test \(process"):
            writing(link)
        assert is_held(path)
    assert not is_held(path)
    writing(link).close()


def test_a_node_is_told_by_its_namespace_and_not_by_its_name(tmp_path):
    with MemoryWriter(path := tmp_path / "m.db", Team(), holder="a node", namespace="/a/b"):
        assert holder_of(path) == Holder("a node", os.getpid(), "/a/b")
    with MemoryWriter(path, Team(), holder="the memory node /a/memory"):
        assert holder_of(path).namespace is None


@pytest.mark.parametrize(
    "note", ["the memory node /a/memory (process 7)", "7", '{"name": "cut', ""]
)
def test_a_note_that_is_not_data_still_names_the_writer(tmp_path, note):
    (tmp_path / "m.db.writer").write_text(note)
    assert holder_of(tmp_path / "m.db") == Holder(note or "another process")


def newer(path):
    writing(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


def foreign(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (newer, "format 99.*upgrade"),
        (foreign, "but not a memory"),
        (lambda path: path.write_text("notes " * 200), "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_untouched(tmp_path, make, told):
    make(path := tmp_path / "m.db")
    before = path.read_bytes()
    for opener in (writing, Memory):
        with pytest.raises(InputError, match=told):
            opener(path)
    assert path.read_bytes() == before
    assert not is_held(path)


def test_a_migration_is_applied_whole_or_not_at_all(tmp_path, monkeypatch):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(0)])
    released = schema.FORMAT

    def migrate_by(script):
        later = replace(released, migrations=(*released.migrations, script))
        monkeypatch.setattr(schema, "FORMAT", later)

    migrate_by("CREATE TABLE more (a); NONSENSE;")
    with pytest.raises(InputError, match="NONSENSE"):
        writing(path)
    migrate_by("CREATE TABLE more (a);")
    assert Memory(path).count_observations() == 1
    writing(path).close()
    assert list(Memory(path).observations()) == [seen(0)]


def test_a_memory_keeps_its_window(tmp_path):
    writing(path := tmp_path / "m.db", memory={"window": 60}).close()
    with MemoryWriter(path, Team(), holder="a test") as writer:
        assert writer.memory.window == 60 * SECOND
    with pytest.raises(InputError, match="windows of 60 s"):
        writing(path, memory={"window": 600})


def test_what_is_private_is_turned_away(tmp_path):
    privacy = {"areas": ["Bathroom"], "hours": ["13:00-14:00"]}
    with writing(tmp_path / "m.db", privacy=privacy) as writer:
        private = [seen(0, place="bathroom"), seen(3600), seen(3590, lasts=11)]
        allowed = [seen(3590, "Just before.", lasts=10), seen(7200)]
        assert writer.add(private + allowed).turned_away == 3
        assert list(writer.memory.observations()) == allowed
