"""Nothing that was recorded drives a terminal, and no lone surrogate crashes anything."""

import ast
import json
import logging
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.labelled import command_line, write_lines, write_team
from support.memories import at, merge, seen, writing

import egomas_ros
from egomas_ros.records import Heartbeat, Observation, Pose
from egomas_ros.text.terminal import HarmlessFormatter, harmless, harmless_json

CODES = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\u2066\rx\nFORGED"
OBEYED = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|^ *FORGED", re.M)
ANY_TEXT = st.text(st.characters(max_codepoint=0xE000) | st.sampled_from("\x1b\x9b\n\u202e\ud800"))


@given(ANY_TEXT)
def test_any_text_becomes_one_harmless_line(text):
    assert not OBEYED.search(line := harmless(text))
    assert len(line.encode().decode().splitlines()) <= 1


@given(ANY_TEXT.filter(lambda text: not re.search("[\ud800-\udbff][\udc00-\udfff]", text)))
def test_json_stays_exact(text):
    assert harmless(json.dumps(text)) == json.dumps(text)
    line = harmless_json(json.dumps(text, ensure_ascii=False))
    assert json.loads(line.encode()) == text
    assert not OBEYED.search(line)


def test_a_log_keeps_its_own_lines_and_no_others():
    error = (ValueError, ValueError(CODES), None)
    record = logging.LogRecord("", logging.ERROR, "", 0, "%d of:\n  %s", (3, CODES), error)
    first, second, *traceback = HarmlessFormatter().format(record).split("\n")
    assert (first, second) == ("3 of:", f"    {harmless(CODES)}")
    assert all(line.startswith("  ") and line == harmless(line) for line in traceback)


def test_only_the_doors_print():
    package = Path(egomas_ros.__file__).parent
    printing = {
        str(file.relative_to(package))
        for file in package.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    }
    assert printing == {"text/terminal.py", "launching.py"}  # That prints JSON, for a program.


@pytest.fixture
def egomas(monkeypatch, capsys):
    return command_line(monkeypatch, capsys)


@pytest.fixture(params=[CODES, "\ud800x\udcff"], ids=["codes", "surrogates"])
def hostile(request, tmp_path):
    """The options that name a memory in which every name and text ends in something bad."""
    bad, file = request.param, tmp_path / f"site{CODES}.db"
    names = {key: f"{key}{bad}" for key in ("agent", "place", "speaker", "camera", "frame")}
    record = Observation(
        **names,
        start=at(0),
        end=at(5),
        text=f"A red mug. {bad}",
        pose=Pose(f"map{bad}", 1, 2),
        extra={f"key{bad}": f"value{bad}"},
    )
    with writing(file) as writer:
        assert writer.add([record, seen(9000, "A ladder.", "bo")]).added == 2
        beat = Heartbeat(record.checked().agent, "run", at(10), f"paused{bad}", f"detail{bad}")
        writer.hear([beat, replace(beat, stamp=time.time_ns() + 10**12)])
        merge(writer)
    return ["--memory", file, "--team", write_team(tmp_path / "team.yaml")]


@pytest.mark.parametrize(
    "words",
    [
        ["ask", "Where is the mug?"],
        ["ask", "Take me to the mug"],
        ["ask", "Who saw a kayak?", "--agent", "nobody"],
        ["ask", "Who saw a mug?", "--json"],
        ["search", "mug"],
        ["status"],
        ["export", "--agent", "nobody"],
        ["forget", "--place", "nowhere", "--dry-run"],
        ["rebuild"],
    ],
    ids=" ".join,
)
def test_no_verb_passes_on_what_a_memory_holds(egomas, hostile, words):
    ran = egomas(*words, *hostile)
    assert ran.code in (0, 2)
    assert (ran.out + ran.err).encode()
    assert not OBEYED.search(ran.out + ran.err)


def test_nor_the_names_of_files_and_what_is_wrong_in_them(egomas, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    good = {"agent": f"ada{CODES}", "time": "2026-03-10T12:00:00Z", "text": "A mug."}
    write_lines(folder / f"a{CODES}.jsonl", [good, good | {"time": CODES}, good | {"kind": CODES}])
    (folder / f"b{CODES}.xyz").write_text("?")
    team = write_team(tmp_path / "team.yaml")
    ingested = egomas("ingest", folder, "--memory", tmp_path / f"m{CODES}.db", "--team", team)
    bagged = egomas("bag", folder, "--out", tmp_path / f"bags{CODES}")
    for ran in (ingested, bagged):
        assert "FORGED" in ran.out and "FORGED" in ran.err
        assert not OBEYED.search(ran.out + ran.err)
