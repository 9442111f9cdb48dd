"""What every store gets from opening its file."""

import subprocess
import sys
from contextlib import closing

import pytest

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.memory import schema
from egomas_ros.models import cache
from egomas_ros.perception import outbox
from egomas_ros.perception.frames import store


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (schema.FORMAT, {"journal_mode": "wal", "auto_vacuum": 2, "synchronous": 2}),
        (outbox.FORMAT, {"journal_mode": "wal", "auto_vacuum": 0, "synchronous": 2}),
        (store.FORMAT, {"journal_mode": "wal", "auto_vacuum": 1, "synchronous": 1}),
        (cache.FORMAT, {"journal_mode": "delete", "auto_vacuum": 0}),
    ],
)
def test_each_store_has_its_durability_when_new_and_when_reopened(tmp_path, form, expected):
    for _ in range(2):
        with closing(sqlite.File(tmp_path / "a?#.db", form)) as file, file.using() as db:
            assert {key: db.execute(f"PRAGMA {key}").fetchone()[0] for key in expected} == expected


def test_a_transaction_is_whole_or_nothing_whatever_ends_it(tmp_path):
    form = sqlite.Format("a list", 1, ["CREATE TABLE things (name UNIQUE);"])
    with closing(sqlite.File(tmp_path / "a.db", form)) as file:
        with pytest.raises(KeyboardInterrupt), file.transaction() as db:
            db.execute("INSERT INTO things VALUES ('mug')")
            raise KeyboardInterrupt
        with pytest.raises(UnavailableError, match="cannot be written"), file.transaction() as db:
            db.executemany("INSERT INTO things VALUES (?)", ["a", "a"])
        with file.using() as db:
            assert db.execute("SELECT * FROM things").fetchall() == []


def test_a_disk_that_is_full_at_opening_is_no_bad_input(tmp_path):
    form = sqlite.Format("a list", 1, ["CREATE TABLE things (name);"], ["max_page_count = 1"])
    with pytest.raises(UnavailableError) as raised:
        sqlite.File(tmp_path / "a.db", form)
    assert sqlite.is_disk_trouble(raised.value)


def test_the_stores_of_a_robot_do_not_import_sqlite_utils():
    modules = ", ".join(module.__name__ for module in (outbox, store, cache))
    check = f"import sys, {modules}; sys.exit('sqlite_utils' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
