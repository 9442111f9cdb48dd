"""`egomas ask` and `egomas search`."""

import io
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from support.fake_server import FakeServer
from support.labelled import NINE, command_line, make_memory, write_team

from egomas_ros.cli._batch import LONGEST_LINE, read_request, run_batch
from egomas_ros.cli._replies import print_reply
from egomas_ros.errors import InputError
from egomas_ros.offline import Archive
from egomas_ros.records import Evidence, Gap, Mark, Observation, Reply

HOSTILE = "A sign says [bold]stop[/bold] [/] :smile: \x1b]0;title\x07\x1b[2J\x9b"


@pytest.fixture
def egomas(monkeypatch, capsys, tmp_path):
    """Run a verb with `bm25` on the tiny memory, with a model that cites its first record."""
    run = command_line(monkeypatch, capsys)
    memory = make_memory(tmp_path / "m.db", Observation("Cy", NINE - 1, NINE, HOSTILE))
    with FakeServer({"evidence": [1], "answer": "Here it is.", "choice": "B"}) as server:
        team = write_team(tmp_path / "team.yaml", server)
        common = ["--memory", memory, "--team", team, "--method", "bm25"]
        yield lambda verb, *more: run(verb, *common, *more)


def test_the_answer_comes_first_and_then_its_evidence(egomas):
    ran = egomas("ask", "Where is the ladder?", "--agent", "bo")
    assert ran.code == 0
    assert ran.out.startswith("Here it is.\n")
    assert re.search(
        r"1. Bo  2024-01-01 09:10:00  id \w+\n     A green ladder stands here.", ran.out
    )
    assert "Ada" not in ran.out


def test_json_gives_the_choice(egomas):
    (reply,) = egomas("ask", "Ladder?", "--option", "red", "--option", "green", "--json").lines
    assert (reply["status"], reply["choice"], reply["method"]) == ("answered", 1, "bm25")
    assert (reply["value"], reply["reason"]) == ("green", "")


@pytest.mark.parametrize(
    ("flags", "things"),
    [
        (["--since", "2024-01-01T09:35"], {"basket", "lantern"}),
        (["--until", "2024-01-01T09:15", "--agent", "Bo"], {"ladder"}),
        (["--until", "2024-01-01", "--agent", "Ada"], {"kettle", "violin", "basket"}),
        (["--now", "2024-01-01T09:25", "--agent", "Ada"], {"kettle", "violin"}),
    ],
)
def test_search_stays_in_scope(egomas, flags, things):
    (found,) = egomas(
        "search", "kettle ladder violin helmet basket lantern", "--json", *flags
    ).lines
    assert {seen["text"].split()[2] for seen in found["evidence"]} == things


@pytest.mark.parametrize("verb", ["ask", "search"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either a question"),
        (["Why?", "--batch", "x"], "either a question"),
        ([" "], "question: is empty"),
        (["Why?", "--since", "soon"], "since: 'soon'"),
        (["Why?", "--agent", "Zebedee"], "there is no 'Zebedee'"),
        (["Why?", "--method", "oracle"], "no method 'oracle'"),
        (["Why?", "--time-limit", "-1"], "time_limit"),
        (["--batch", "missing.jsonl"], "missing.jsonl"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(egomas, verb, arguments, cause):
    ran = egomas(verb, *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


@pytest.mark.parametrize("verb", ["ask", "search"])
def test_a_batch_gives_a_line_for_each_line_that_is_not_blank(egomas, tmp_path, verb):
    lines = [
        b'\xef\xbb\xbf{"question": "ladder", "id": 7}',
        b"",
        b"not json",
        b"[1]",
        b'{"question": "\xff"}',
        b'{"question": "ladder", "now": "never"}',
        b"[" * 100_000,
        b"x" * (3 * LONGEST_LINE),
        '{"question": "violin\u2028", "agents": ["Ada"]}'.encode(),
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\r\n".join(lines))
    ran = egomas(verb, "--batch", tmp_path / "in.jsonl", "--agent", "Bo")
    assert ran.code == 0
    assert [line["status"] for line in ran.lines] == ["answered", *["bad_request"] * 6, "answered"]
    assert {seen["agent"] for seen in ran.lines[0]["evidence"]} == {"Bo"}
    assert {seen["agent"] for seen in ran.lines[-1]["evidence"]} == {"Ada"}


TWO = [{"question": "ladder café"}, {"question": "violin"}]


@pytest.mark.parametrize(
    "content",
    [
        b"\n \r\n" + b"\n\n".join(json.dumps(one).encode() for one in TWO) + b"\n\n",
        json.dumps(TWO).encode(),
        f"# Nightly\n```json\n{json.dumps(TWO, indent=2)}\n```\n".encode(),
        f"{json.dumps(TWO[:1])}\n// More\n{json.dumps(TWO[1])}".encode(),
        json.dumps([one["question"] for one in TWO]).encode(),
        ("\n" + json.dumps(TWO, indent=2)).encode("utf-8-sig"),
        json.dumps(TWO, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps([one | {"note": "x" * LONGEST_LINE} for one in TWO]).encode(),
        "\r".join(["# Nightly", *(json.dumps(o, ensure_ascii=False) for o in TWO), ""]).encode(),
        json.dumps(TWO, indent=2).replace("\n", "\r").encode("utf-8-sig"),
    ],
    ids=range(10),
)
def test_a_batch_may_have_blank_lines_or_be_an_array(tmp_path, capsys, content):
    (tmp_path / "in").write_bytes(content)
    run_batch(tmp_path / "in", {}, lambda r: {"question": r.question}, Reply.as_dict)
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == TWO


def test_an_array_on_standard_input_loses_only_its_bad_items(egomas, monkeypatch):
    piped = io.BytesIO(json.dumps([TWO[0], 7, {}, TWO[1]], indent=1).encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    statuses = [line["status"] for line in egomas("search", "--batch", "-").lines]
    assert statuses == ["answered", "bad_request", "bad_request", "answered"]


def test_a_broken_array_is_refused_with_its_line(egomas, tmp_path):
    (tmp_path / "in").write_text('\n[\n{"question": "ladder"}\n{"question": "violin"}\n]')
    ran = egomas("search", "--batch", tmp_path / "in")
    assert (ran.code, ran.out) == (2, "")
    assert "in: line 4 is not JSON" in ran.err


def test_earlier_questions_reach_the_method_as_text(egomas, tmp_path, monkeypatch):
    def echo(_, request):
        return Reply("answered", "So.", value=request.previous, understood_as="As it was meant.")

    monkeypatch.setattr(Archive, "ask", echo)
    flags = ["--previous", " Where? ", "--previous", "", "--previous", "When?"]
    assert "\nUnderstood as: As it was meant.\n" in egomas("ask", "Who?", *flags).out
    lines = [{"question": "Who?"}, {"question": "Who?", "previous": ["a\0b"]}]
    lines.append({"question": "Who?", "previous": ["Why?"] * 21})
    (tmp_path / "in").write_text("\n".join(map(json.dumps, lines)))
    replies = egomas("ask", "--batch", tmp_path / "in", *flags).lines
    assert [reply["value"] for reply in replies] == [["Where?", "When?"], ["a b"], None]
    assert replies[-1]["status"] == "bad_request"


def test_a_crash_costs_one_line_of_a_batch(tmp_path, capsys):
    (tmp_path / "in").write_text('{"question": "0"}\n{"question": "2"}\n')
    run_batch(tmp_path / "in", {}, lambda r: {"n": 4 // int(r.question)}, Reply.as_dict)
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["status"], second) == ("unavailable", {"n": 2})


def test_search_gives_the_best_first_and_no_more_than_top(egomas):
    (found,) = egomas("search", "green ladder or violin", "--top", 1, "--json").lines
    assert [seen["text"] for seen in found["evidence"]] == ["A green ladder stands here."]


def test_what_a_camera_saw_is_printed_as_text(egomas):
    out = egomas("search", "sign").out
    assert "[bold]stop[/bold] [/] :smile:" in out
    assert not set(out) & set("\x1b\x07\x9b")


def test_no_field_of_a_reply_reaches_a_terminal_as_a_command():
    seen = Evidence(*[HOSTILE] * 8, camera=HOSTILE, matched=("(",))
    seen = replace(seen, corrected="2024-01-01T09:10:00", original=HOSTILE)
    named = dict.fromkeys(["method", "model", "explanation", "understood_as"], HOSTILE)
    reply = Reply("answered", HOSTILE, evidence=(seen,), gaps=(Gap(*[HOSTILE] * 4),), **named)
    screen = io.StringIO()
    print_reply(reply, Console(file=screen, force_terminal=True, color_system=None, width=999))
    assert screen.getvalue().count(":smile:") == 15
    assert not set(screen.getvalue()) & set("\x1b\x07\x9b")


_KEYS = st.sampled_from(
    ["question", "previous", "options", "agents", "now", "time_limit", "look_again"]
)
_VALUES = st.recursive(st.none() | st.floats() | st.text(), st.lists, max_leaves=3)


@given(st.binary() | st.dictionaries(_KEYS, _VALUES).map(lambda d: json.dumps(d).encode()))
def test_any_line_is_a_request_or_an_input_error(line):
    try:
        assert read_request(line, {}).question.strip()
    except InputError as error:
        assert "\n" not in str(error)


def test_marks_are_told_in_a_few_words():
    marks = (Mark("red cup", (0, 0, 0.2, 0.2)),) * 2 + (Mark(HOSTILE, (0.8, 0, 1, 1)),)
    seen = Evidence("i", "a", "s", "e", "Cups.", marks=marks)
    print_reply(Reply("answered", "2.", evidence=(seen,)), Console(file=(out := io.StringIO())))
    assert "In the frame: red cup on the left (2); A sign says [bold]stop" in out.getvalue()
    assert "\x1b" not in out.getvalue()
