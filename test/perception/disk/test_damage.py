"""Damage to a robot's files costs only what was damaged, and leaves a gap."""

import os
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from support.damage import (
    KINDS,
    PAGE,
    as_if_killed,
    as_the_release_left,
    damage,
    drained,
    overwrite,
)
from support.memories import at, files_with, seen

from egomas_ros.errors import InputError
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.outbox import Outbox
from egomas_ros.records import Pose, Scope
from egomas_ros.times import SECOND

SEEDS = range(int(os.getenv("EGOMAS_DAMAGE_SEEDS", "4")))
NOTES = [seen(n, f"Note {n}.", thumbnail=b"j" * 6000 * (n % 50 == 0)) for n in range(600)]


@pytest.fixture(autouse=True)
def _waiting_for_the_mending(monkeypatch):
    """On a busy disk it may outlast what a robot would wait."""
    monkeypatch.setattr("egomas_ros.perception.frames.file._PATIENCE", 120)


def filled(path, notes=NOTES, step=40):
    outbox = Outbox(path)
    for first in range(0, len(notes), step):
        outbox.put(notes[first : first + step])
    return outbox


def check(outbox, expected, most_lost):
    """All that is missing lies in a gap, and the gaps hold little else."""
    sent, gaps = [replace(o, thumbnail=b"") for o in drained(outbox)], outbox.losses.untold
    assert all(o == replace(NOTES[(o.start - at(0)) // SECOND], thumbnail=b"") for o in sent)
    lost = [o for o in expected if o.id not in {one.id for one in sent}]
    assert [o.text for o in lost if not any(g.start <= o.start <= g.end for g in gaps)] == []
    assert len(lost) <= most_lost
    outbox.put(NOTES[:1])
    assert (drained(outbox), outbox.problem, outbox.earliest()) == (NOTES[:1], "", None)
    return len(lost), sum(gap.end - gap.start for gap in gaps) // SECOND


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("when", ["stopped", "running", "killed", "left by the release"])
def test_random_damage_to_an_outbox(tmp_path, kind, when):
    for seed in SEEDS:
        draw, path = random.Random(f"{kind} {seed}"), tmp_path / str(seed) / "ada.db"
        print("Seed", seed)
        outbox = filled(path)
        outbox.acknowledge(outbox.batch(50), {})
        hit = path
        if when == "killed":
            path = as_if_killed(path.parent, tmp_path / f"{seed}-killed") / path.name
            hit = Path(f"{path}-wal")
        if when == "running":
            outbox.clear_log()
            outbox._file.rows("PRAGMA shrink_memory")
        else:
            outbox.close()
        if when == "left by the release":
            as_the_release_left(path)
        damage(hit, kind, draw)
        with closing(outbox if when == "running" else Outbox(path)) as outbox:
            most = {"cut short": 550, "bad byte": 20, "bad header": 0}.get(kind, 30)
            lost, seconds = check(outbox, NOTES[50:], most)
        if (kind, when) != ("cut short", "left by the release"):  # Nothing says when that ended.
            assert seconds <= lost + 30


@pytest.mark.parametrize("tree", ["waiting", "waiting_by_start", "waiting_by_id", "meta"])
def test_a_lost_root_costs_nothing(tmp_path, tree):
    filled(path := tmp_path / "ada.db").close()
    with closing(sqlite3.connect(path)) as db:
        (root,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [tree]).fetchone()
    as_the_release_left(path)
    overwrite(path, (root - 1) * PAGE, bytes(PAGE))
    with closing(Outbox(path)) as outbox:
        assert (drained(outbox), outbox.losses.untold) == (NOTES, [])


@pytest.mark.parametrize(
    "record",
    [
        "CAST(x'ff' || record AS TEXT)",
        "substr(record, 1, 90)",
        "replace(record, 'Note', 'Nose')",
        "CAST(record AS BLOB)",
        "7",
        "'[]'",
        *(
            f"json_set(json_remove(record, '$.id'), {change})"
            for change in (
                "'$.text', 5",
                "'$.start', 'noon'",
                "'$.revision', -1",
                "'$.colour', 'red'",
                "'$.extra.k', 1",
                "'$.pose', json('{\"x\": 1}')",
            )
        ),
    ],
)
def test_a_bad_row_costs_itself(tmp_path, record):
    filled(path := tmp_path / "ada.db", NOTES[:9]).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"UPDATE waiting SET record = {record} WHERE number = 5")
    with closing(Outbox(path)) as outbox:
        assert check(outbox, NOTES[:9], 1) == (1, 2)


def test_a_bad_thumbnail_costs_only_itself(tmp_path):
    filled(path := tmp_path / "ada.db", NOTES[:1]).close()
    path.write_bytes(path.read_bytes().replace(b"j" * 99, b"k" * 99, 1))
    with closing(Outbox(path)) as outbox:
        assert drained(outbox) == [replace(NOTES[0], thumbnail=b"")]


@pytest.mark.parametrize("left", [None, b"", b"nothing like it"])
def test_an_outbox_that_is_wholly_gone_leaves_the_gap_of_what_waited(tmp_path, left):
    with closing(filled(path := tmp_path / "ada.db")) as outbox:
        outbox.acknowledge(outbox.batch(100), {})
    path.unlink() if left is None else path.write_bytes(left)
    for _ in range(2):  # The loss outlasts a restart.
        with closing(Outbox(path)) as outbox:
            assert [(gap.start, gap.end) for gap in outbox.losses.untold] == [(at(100), at(600))]
    with closing(Outbox(path)) as outbox:
        assert check(outbox, NOTES[100:], 500) == (500, 500)


def test_no_forgotten_text_survives_in_what_was_damaged(tmp_path):
    filled(path := tmp_path / "ada.db", [seen(0, "A xylophone."), *NOTES[1:]]).close()
    path.write_bytes(path.read_bytes().replace(b"A xylophone.", b"\xff xylophone."))
    with closing(Outbox(path)) as outbox:
        outbox.forget([Scope(0, at(0))], "stone")
        assert (files_with(tmp_path, "xylophone"), drained(outbox)) == ([], NOTES[1:])


@pytest.mark.parametrize("script", ["PRAGMA user_version = 2", "PRAGMA application_id = 7", None])
def test_another_file_is_refused_untouched_even_if_damaged(tmp_path, script):
    (path := tmp_path / "ada.db").write_text("A shopping list.")
    if script:
        path.unlink()
        filled(path).close()
        with closing(sqlite3.connect(path)) as db:
            db.execute(script)
        overwrite(path, 3 * PAGE, bytes(9 * PAGE))
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"newer format|not an outbox|not a database"):
        Outbox(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("running", [False, True])
def test_random_damage_to_a_frame_store(tmp_path, kind, running):
    frames = [Kept("", at(n), f"s{n}", "hall", Pose("map", n, 0)) for n in range(60)]
    for seed in SEEDS:
        draw, path, gaps = random.Random(f"{kind} {seed}"), tmp_path / str(seed) / "ada.db", []
        print("Seed", seed)
        store = FrameStore(path, 10**9, gaps.append)
        for frame in frames:
            store.put(frame, f"<{frame.scene}>".encode() * 2000)
        store.forget(Scope(until=0))
        store._file.read(lambda db: db.execute("PRAGMA shrink_memory"))
        if not running:
            store.close()
        damage(path, kind, draw)
        with closing(store if running else FrameStore(path, 10**9, gaps.append)) as store:
            store.put(new := Kept("", at(99), "new"), b"jpeg")
            left = [frame for frame in frames if store.jpeg(frame) and store.frames()]
            lost = [frame.stamp for frame in frames if not store.jpeg(frame)]
            assert store.jpeg(new) == b"jpeg"
            if kind not in ("cut short", "bad byte", "zeroed sector"):
                assert len(left) > 10
            # A frame's row has no checksum, and of a store with no row left nothing tells.
            if kind != "bad byte" and (left or kind != "cut short"):
                assert [s for s in lost if not any(a <= s <= b for a, b in gaps)] == []
            store.forget(Scope())
            assert (store.frames(), files_with(path.parent, "<s")) == ([], [])
