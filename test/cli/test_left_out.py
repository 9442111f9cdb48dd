"""Every file that is not read is named, with the reason."""

import pytest
from support.drives import note, write_bag
from support.labelled import command_line
from support.recorded import write, write_log

from egomas_ros.memory.reader import Memory

LINE = {"agent": "Ada", "start": "2026-03-10T14:05:00", "text": "A red mug is on the table."}
OTHERS = {
    "day.zip": "unpack it",
    "talk.wav": "sound alone",
    "GL010001.LRV": "small copy",
    "IMG_1.dng": "export it as JPEG",
    ".pending-1.mp4": "hidden",
    "notes.pdf": "not a log",
}


@pytest.fixture
def ingest(monkeypatch, capsys, caplog, tmp_path):
    def run():
        done = command_line(monkeypatch, capsys)(
            "ingest", "--memory", tmp_path / "m.db", tmp_path / "in"
        )
        return done.code, done.err + caplog.text

    return run


@pytest.mark.parametrize(("beside", "code"), [("log.jsonl", 0), ("junk.mp4", 2), ("", 2)])
def test_each_has_its_reason_whether_or_not_anything_is_kept(tmp_path, ingest, beside, code):
    for name in OTHERS:
        write(tmp_path / "in" / name, "x")
    if beside:
        write_log(tmp_path / "in" / beside, [LINE])
    done, said = ingest()
    assert done == code and beside.replace("log.jsonl", "") in said
    for name, why in OTHERS.items():
        assert any(name in line and why in line for line in said.splitlines()), name


def test_thousands_stay_readable(tmp_path, ingest):
    write_log(tmp_path / "in/log.jsonl", [LINE])
    for number in range(1200):
        write(tmp_path / f"in/{number % 40}/{number}.xml", "x")
    write(tmp_path / "in/odd.pdf", "x")
    _, said = ingest()
    assert said.count("\n") == 4 and "in/**/*.xml (1,200 files)" in said and "odd.pdf" in said


def test_more_than_ten_damaged_files_are_all_named(tmp_path, ingest):
    names = [write(tmp_path / f"in/cam{number}.mp4", "").name for number in range(14)]
    code, said = ingest()
    assert code == 2 and "it is empty" in said and all(name in said for name in names)


def test_what_lies_in_a_bags_folder_is_read_or_named(tmp_path, ingest):
    bag = write_bag(tmp_path / "in", note(1, "Docked."))
    write_log(bag / "log.jsonl", [LINE])
    write(bag / "params/site.pdf", "x")
    code, said = ingest()
    assert code == 0 and "Passed over 1 file" in said and "site.pdf" in said
    assert len(Memory(tmp_path / "m.db").agents()) == 2
