"""`egomas forget`, `backup`, `export` and `rebuild` on a file."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from support.memories import at, files_with, found, merge, seen, writing

from egomas_ros.cli.main import run as run_command
from egomas_ros.memory.index.writer import open_generation
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.records import Pose, Scope

AWKWARD = ['=cmd|"/c calc"!A1', "'@twice", '-1, +2; "x"\n\ttwo\u2028lines', "它\xa0在 🙂", "# no"]


@pytest.fixture
def egomas(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["egomas", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            run_command()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def path(tmp_path):
    with writing(tmp_path / "m" / "m.db", time_zone="Europe/Paris") as writer:
        writer.add([seen(0), seen(5, "A xylophone.", agent="bo", place="ward")])
        merge(writer)
    return writer.memory.path


def test_forget_counts_then_removes(egomas, path):
    assert egomas("forget", "--memory", path, "--agent", "bo", "--dry-run") == (
        (0, "Would forget 1 observation.\n")
    )
    assert files_with(path.parent, "xylophon")
    code, said = egomas("forget", "--memory", path, "--agent", "bo")
    assert (code, said) == (0, "Forgot 1 observation and 2 events.\n")
    assert files_with(path.parent, "xylophon") == []
    assert [event.what for event in Memory(path).events()] == ["A red mug."]


def test_a_dry_run_counts_the_looks_and_summaries_that_go_with_a_place(egomas, path):
    with writing(path, time_zone=None) as writer:
        writer.add(seen(9, "It is red.", "bo", kind=kind) for kind in ("look", "summary"))
    order = ("forget", "--memory", path, "--place", "ward")
    assert egomas(*order, "--dry-run") == (0, "Would forget 3 observations.\n")
    assert egomas(*order)[1].startswith("Forgot 3 observations")


def test_forget_names_the_areas_inside_a_place_that_it_leaves(egomas, path, tmp_path):
    boxes = {"Ward": (0, 0, 4, 4), "bed": (0, 0, 1, 2), "hall": (4, 0, 5, 4), "wing": (0, 0, 5, 4)}
    areas = [{"name": name, "corners": [box[:2], box[2:]]} for name, box in boxes.items()]
    (team := tmp_path / "team.yaml").write_text(json.dumps({"areas": areas}))
    order = ("forget", "--memory", path, "--team", team, "--place", "ward", "--dry-run")
    assert egomas(*order)[1].endswith("add --place for them too: bed\n")
    assert egomas(*order, "--place", "BED") == (0, "Would forget 1 observation.\n")


def test_forget_names_a_robot_that_the_memory_has_never_heard(egomas, path, tmp_path):
    (team := tmp_path / "team.yaml").write_text("robots: [{name: cy}, {name: di}]")
    said = egomas("forget", "--memory", path, "--team", team, "--agent", "cy")[1]
    assert said.endswith("when they next reach the memory node: cy\n")


def test_rebuild_finishes_a_forget_that_was_cut_short(egomas, path):
    with writing(path, time_zone=None) as writer:
        forget.remove(writer, Scope(agents=("bo",)), at(99))
    assert files_with(path.parent, "xylophon")
    assert egomas("rebuild", "--memory", path, "--missing")[0] == 0
    assert files_with(path.parent, "xylophon") == []


def test_rebuild_makes_the_same_events_and_a_new_index(egomas, path):
    before = list(Memory(path).events())
    shutil.rmtree(f"{path}.index")
    assert egomas("rebuild", "--memory", path) == (
        (0, "Built 2 events, and indexed 2 observations.\n")
    )
    assert list(Memory(path).events()) == before
    assert open_generation(Memory(path)).highest["observations"] == 2


@pytest.mark.parametrize("verb", [["rebuild"], ["forget", "--agent", "bo"]])
def test_a_verb_that_writes_names_the_other_writer_and_makes_no_memory(egomas, path, verb):
    with writing(path):
        code, said = egomas(*verb, "--memory", path)
    assert (code, "being written by a test" in said) == (2, True)
    assert egomas(*verb, "--memory", path.with_name("typo.db"))[0] == 2
    assert not list(path.parent.glob("typo*"))


def test_a_backup_beside_a_writer_holds_whole_batches(egomas, path, tmp_path):
    done, copy = threading.Event(), tmp_path / "copy.db"
    with writing(path) as writer:

        def store():
            while not done.is_set():
                writer.add(seen(writer.memory.last_change() + n, "A crate.") for n in range(10))

        writer.add(seen(-n, "A crate.") for n in range(10))
        (thread := threading.Thread(target=store)).start()
        code, _ = egomas("backup", "--memory", path, copy)
        done.set()
        thread.join()
    assert code == 0
    assert [file.name for file in tmp_path.glob("*copy*")] == ["copy.db"]
    count = len(list(Memory(copy).observations()))
    assert count == Memory(copy).count_observations() >= 12
    assert count % 10 == 2
    assert found(Memory(copy), "xylophone") == ["A xylophone."]
    writing(copy).close()
    assert egomas("backup", "--memory", path, copy)[0] == 2


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
def test_an_export_is_read_back_exactly(egomas, path, tmp_path, name):
    full = seen(9, speaker="-", camera="left", kind="speech", pose=Pose("map", -1.5, 1e-7))
    full = replace(full, start=at(9) + 1, end=at(10) + 999_999_999, revision=3, thumbnail=b"\xfb\0")
    full = replace(full, run_id="r", frame="f", model="m", extra={"k": "=v"}, id="+1")
    with writing(path, time_zone=None) as writer:
        writer.add([full, *(seen(20 + n, text, agent="=a") for n, text in enumerate(AWKWARD))])
        events = merge(writer)
    log, copy = tmp_path / name, tmp_path / "copy.db"
    assert egomas("export", "--memory", path, log) == (0, f"Wrote 8 observations to {log}.\n")
    assert egomas("ingest", "--memory", copy, log, "--events", "words")[0] == 0
    assert list(Memory(copy).observations()) == list(Memory(path).observations())
    assert (list(Memory(copy).events()), Memory(copy).thumbnail("+1")) == (events, b"\xfb\0")
    assert egomas("export", "--memory", path, log)[0] == 2
    if name.endswith("csv"):
        with log.open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell[:1] in [*"=+-@"] for row in csv.reader(file) for cell in row)


def test_a_part_is_exported_to_standard_output(egomas, path):
    code, said = egomas("export", "--memory", path, "--place", "WARD", "--until", "2026-03-10")
    assert (code, json.loads(said)["start"]) == (0, "2026-03-10T13:00:05+01:00")


@pytest.mark.parametrize("name", ["log.csv.gz", "log.xlsx"])
def test_an_export_is_not_given_the_name_of_another_format(egomas, path, tmp_path, name):
    code, said = egomas("export", "--memory", path, tmp_path / name)
    assert (code, ".jsonl or .csv" in said, (tmp_path / name).exists()) == (2, True, False)
    assert egomas("export", "--memory", path, tmp_path / name, "--format", "csv")[0] == 0


def test_a_backup_of_a_damaged_memory_names_the_memory(egomas, path, tmp_path):
    with closing(Memory(path)) as memory:
        memory.db.execute("VACUUM INTO ?", [str(damaged := tmp_path / "damaged.db")])
    with closing(Memory(damaged)) as memory:
        sql = "SELECT rootpage FROM sqlite_master WHERE name = 'observations'"
        (page,) = memory.db.execute(sql).fetchone()
    with damaged.open("rb+") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    code, said = egomas("backup", "--memory", damaged, tmp_path / "copy.db")
    assert (code, said.startswith(f"egomas: {damaged} is damaged")) == (2, True)
    code, said = egomas("export", "--memory", damaged, tmp_path / "all.jsonl")
    assert (code, said.strip().endswith("from a backup")) == (1, True)
    assert not list(tmp_path.glob("*copy*"))


@pytest.mark.parametrize(
    ("arguments", "told"),
    [(["ada", "--resume", "--minutes", "5"], "--resume takes no --minutes"), ([" "], "is empty")],
)
def test_a_pause_that_is_unclear_reaches_no_robot(egomas, arguments, told):
    code, said = egomas("pause", *arguments)
    assert (code, told in said) == (2, True)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    with writing(tmp_path_factory.mktemp("large") / "m.db") as writer:
        writer.add(seen(n // 3, f"Crate {n}.", thumbnail=bytes(9000)) for n in range(5000))
        writer.add([seen(9000, "A xylophone.", agent="bo")])
    return writer.memory.path


def start(*arguments):
    command = [sys.executable, "-m", "egomas_ros", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(("verb", "name"), [("backup", "b.db"), ("export", "e.jsonl")])
def test_being_stopped_leaves_no_copy(large, tmp_path, verb, name, number):
    with start(verb, tmp_path / name, "--memory", large) as process:
        while process.poll() is None and not any(tmp_path.glob("*/*")):
            time.sleep(0.001)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert [left.name for left in tmp_path.iterdir()] in ([], [name])  # It may have finished.


def test_a_paused_export_holds_up_no_forget(egomas, large):
    with start("export", "--memory", large) as paused:
        first = paused.stdout.readline()
        assert egomas("forget", "--memory", large, "--agent", "bo")[0] == 0
        assert files_with(large.parent, "xylophon") == []
        texts = [json.loads(line)["text"] for line in (first, *paused.stdout)]
    assert sorted(texts) == sorted(f"Crate {n}." for n in range(5000))


def test_an_export_carries_odd_characters_without_obeying_them(egomas, path):
    odd = "\ud83d \x1b[2J \x9b \u202e"
    with writing(path) as writer, writer.transaction() as connection:
        connection.execute("UPDATE observations SET extra = ?", [json.dumps({"odd": odd})])
    code, said = egomas("export", "--memory", path)
    assert (code, said.isascii(), "\x1b" in said) == (0, True, False)
    assert json.loads(said.splitlines()[0])["extra"] == {"odd": odd}
    assert egomas("export", path.with_suffix(".csv"), "--memory", path)[0] == 0
