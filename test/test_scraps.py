"""Wiping a file in place: no scrap stays, and no row changes."""

import random
import re
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from egomas_ros import scraps, sqlite
from egomas_ros.errors import UnavailableError

FORM = sqlite.Format(
    "a test file",
    7,
    ["CREATE TABLE t (key TEXT UNIQUE, text); CREATE TABLE k (key PRIMARY KEY) WITHOUT ROWID;"],
    pragmas=("journal_mode = WAL", "synchronous = OFF", "secure_delete = ON"),
    timeout=1,
)


def put(file, draw, count, mark="kept"):
    keys = [f"{draw.getrandbits(40):010x}-{draw.choice(['kept', mark])}" for _ in range(count)]
    with file.transaction() as db:
        for key in keys:
            text = f"{key} " * draw.choice([1, 2, 3, 9, 9, 400])
            db.execute(
                "INSERT INTO t (rowid, key, text) VALUES (?, ?, ?)", [hash_of(key), key, text]
            )
            db.execute("INSERT INTO k VALUES (?)", [key])
    return [key for key in keys if key.endswith("-kept")]


def hash_of(key):
    return int(key[:10], 16)


def with_scraps(path, draw, **form):
    file = sqlite.File(path, replace(FORM, **form))
    kept = put(file, draw, 4000, "secret")
    for table in "tk":
        file.rows(f"DELETE FROM {table} WHERE key LIKE '%secret'")
    file.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    assert secrets_in(path.parent)
    return file, kept


def secrets_in(folder):
    return sum(len(re.findall(b"secret", file.read_bytes())) for file in folder.iterdir())


def check(file, kept):
    assert file.rows("PRAGMA integrity_check") == [("ok",)]
    assert [key for (key,) in file.rows("SELECT key FROM k")] == sorted(kept)
    rows = file.rows("SELECT key, text FROM t")
    assert {key for key, text in rows if set(text.split()) == {key}} == set(kept)


@pytest.mark.parametrize("auto_vacuum", ["NONE", "INCREMENTAL", "FULL"])
@pytest.mark.parametrize("page_size", [512, 4096, 65536])
def test_no_scrap_is_left_and_no_row_changes(tmp_path, auto_vacuum, page_size):
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as db:
        db.executescript(
            f"PRAGMA page_size = {page_size}; PRAGMA auto_vacuum = {auto_vacuum}; VACUUM"
        )
    file, kept = with_scraps(path, random.Random(page_size), auto_vacuum=auto_vacuum)
    with closing(file):
        assert file.rows("PRAGMA page_size") == [(page_size,)]
        file.wipe()
        assert not secrets_in(tmp_path)
        kept += put(file, random.Random(0), 500)  # Not from the connection's cache either.
        check(file, kept)
    assert not secrets_in(tmp_path)


def test_writing_goes_on_meanwhile_and_brings_no_scrap_back(tmp_path, monkeypatch):
    file, kept = with_scraps(tmp_path / "a.db", draw := random.Random(1))
    clear = scraps.Pages.clear

    def after_a_write(pages, numbers):
        if isinstance(numbers, range):  # The pass over the whole file.
            writing = threading.Thread(target=lambda: kept.extend(put(file, draw, 300)))
            writing.start()
            writing.join(20)
            assert not writing.is_alive()
            file.rows("PRAGMA wal_checkpoint")
        clear(pages, numbers)

    monkeypatch.setattr(scraps.Pages, "clear", after_a_write)
    with closing(file):
        file.wipe()
        assert not secrets_in(tmp_path)
        check(file, kept)


def test_a_long_read_is_named_and_holds_up_no_write(tmp_path):
    file, kept = with_scraps(path := tmp_path / "a.db", draw := random.Random(2))
    with closing(file), closing(sqlite3.connect(path)) as reader:
        rows = reader.execute("SELECT * FROM t")
        kept += put(file, draw, 10)
        with pytest.raises(UnavailableError, match="a long read"):
            file.wipe()
        assert len(rows.fetchall()) == len(kept) - 10
        file.wipe()
        assert not secrets_in(tmp_path)
        check(file, kept)


def test_a_damaged_header_costs_no_row_that_can_be_read():
    draw = random.Random(3)
    page = bytearray(b"\x0d\0\0\0\x02\x0f\xa0\0\x0f\xa0\x0f\xd0" + b"x" * 4084)
    assert list(scraps._scraps(bytes(page), 0, 4096)) == [(12, 4000)]
    page[6] = 0xE0  # Now the rows seem to begin after both.
    assert list(scraps._scraps(bytes(page), 0, 4096)) == []
    for _ in range(2000):
        page[1:12] = bytes(draw.choice([0, 1, 15, draw.randrange(256)]) for _ in range(11))
        assert all(8 <= a < b <= 4096 for a, b in scraps._scraps(bytes(page), 0, 4096))
