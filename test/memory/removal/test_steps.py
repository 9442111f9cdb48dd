"""A removal is many small commits, with storing and crashes between them."""

import threading
from pathlib import Path

import pytest
from support.memories import at, files_with, merge, seen, writing
from support.ros_team import wait_for

from egomas_ros.errors import UnavailableError
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.events.windows import WindowCloser
from egomas_ros.memory.index.apart import fill_apart
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.maintenance import Maintenance
from egomas_ros.memory.removal import forget, steps
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.times import HOUR

NOW = at(100_000)
SECRETS = [seen(n * 7, f"A xylophone, number {n}.", "bo", place="ward") for n in range(120)]
OTHERS = [seen(n * 7, f"Crate {n}.", place="yard") for n in range(120)]


@pytest.fixture
def writer(tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "_STEP", 25)
    with writing(tmp_path / "m.db") as opened:
        opened.add(SECRETS + OTHERS)
        merge(opened)
        yield opened


def test_storing_goes_on_between_the_steps(writer, tmp_path, monkeypatch):
    receipts = []

    def store(**_):
        batch = [seen(200_000 + len(receipts)), seen(1, f"A xylophone {len(receipts)}.", "bo")]
        other = threading.Thread(target=lambda: receipts.append(writer.add(batch)))
        other.start()
        other.join(20)
        assert not other.is_alive() and not writer.is_occupied

    with monkeypatch.context() as patched:
        patched.setattr(writer, "compact", store)
        assert forget.remove(writer, Scope(agents=("bo",)), NOW).observations == 120
    forget.scrub(writer)
    assert [(receipt.added, receipt.turned_away) for receipt in receipts] == [(1, 1)] * 5
    assert files_with(tmp_path, "xylophon") == []


@pytest.mark.parametrize("commits", range(1, 8))
def test_a_forget_that_is_cut_short_is_finished_later(writer, tmp_path, monkeypatch, commits):
    transaction, left = writer.transaction, iter(range(commits))

    def until_the_crash(**options):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return transaction(**options)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(writer, "transaction", until_the_crash)
        forget.remove(writer, Scope(places=("ward",)), NOW)
        forget.scrub(writer)
    assert forget.scrub_is_due(writer.memory)
    forget.scrub(writer)
    assert (list(writer.memory.observations()), writer.memory.places()) == (OTHERS, ["yard"])
    assert writer.memory.count_kinds() == {"caption": 120}
    assert files_with(tmp_path, "xylophon") == []


def test_a_large_index_is_written_anew_in_another_process(writer, tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.memory.index.writer._LARGE", 100)
    writer.sync_index()
    forget.remove(writer, Scope(agents=("bo",)), NOW)
    late = iter([seen(200_000, "A harp.")])
    forget.scrub(writer, lambda done, total: writer.add(late))
    search = Search(writer.memory)
    assert (search.count(None, Scope()), search.vocabulary()) == (121, ["crate", "yard", "harp"])
    assert files_with(tmp_path, "xylophon") == []
    with pytest.raises(ValueError, match="NotADirectoryError"):
        fill_apart(writer.memory, writer.memory.path / "index", print)


def test_an_idle_reader_lets_go_of_the_index_that_a_forget_removed(writer, tmp_path):
    def mapped():
        lines = Path("/proc/self/maps").read_text().splitlines()
        return [line for line in lines if str(tmp_path) in line and "(deleted)" in line]

    writer.sync_index()
    search = Search(writer.memory)
    assert search.count(None, Scope()) == 240
    forget.remove(writer, Scope(agents=("bo",)), NOW)
    forget.scrub(writer)
    wait_for(lambda: not mapped(), 20)
    assert search.count(None, Scope()) == 120


def test_a_forget_that_cannot_finish_does_not_stop_retention(writer, tmp_path, monkeypatch):
    def long_read():
        raise UnavailableError("a long read")

    monkeypatch.setattr(writer._file, "wipe", long_read)
    forget.remove(writer, Scope(agents=("bo",)), NOW)
    closer, settings = WindowCloser(writer.memory.window, 1), MemorySettings(keep_days=1)
    work = Maintenance(writer, WordEvents(), closer, print, settings, lambda: NOW + HOUR)
    try:
        wait_for(lambda: "a long read" in work.problems.get("removal", ""))
    finally:
        work.finish()
    assert writer.memory.count_observations() == 0
    assert files_with(tmp_path / "m.db.index", "xylophon") == []
