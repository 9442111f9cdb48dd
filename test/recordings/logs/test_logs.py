import csv
import io
import json
from datetime import date, datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.recorded import run_ingest, write, write_log

from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.logs.reader import read_log
from egomas_ros.recordings.logs.times import read_time
from egomas_ros.recordings.report import Tally
from egomas_ros.records import Pose
from egomas_ros.times import Calendar, find_zone, from_datetime

PARIS = Calendar(find_zone("Europe/Paris"), date(2026, 3, 1))
WHEN = from_datetime(datetime(2026, 3, 14, 13, 5, tzinfo=timezone.utc))
LINE = {"agent": "Ada", "start": "2026-03-14T14:05:00", "text": "A mug, by the café sink."}
TABLE = 'agent,start,text\nAda,2026-03-14T14:05:00,"A mug, by the café sink."\n'


def read(path, **choices):
    bad = Tally()
    return [o for _, o in read_log(path, PARIS, Choices(**choices), bad=bad)], bad.examples


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LINE).encode(),
        json.dumps([LINE], indent=2).encode(),
        b"\xef\xbb\xbf# exported\r\n\r\n" + json.dumps(LINE).encode() + b"\r\n",
        json.dumps({key.title(): value for key, value in LINE.items()}).encode(),
        TABLE.encode(),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.encode("utf-16-le"),
        TABLE.encode("cp1252"),
        TABLE.replace("\n", "\r").encode(),
        f"Night shift\n\n{TABLE},,\nagent,start,text\n".encode(),
        "sep=;\nText;Agent;Start\nA mug, by the café sink.;Ada;14.03.2026 14:05\n".encode(),
        "agent\tstart\ttext\tend\nAda\t3/14/2026 2:05 PM\tA mug, by the café sink.\tN/A\n".encode(),
    ],
)
def test_ordinary_files_read_like_clean_ones(tmp_path, content):
    (tmp_path / "log.txt").write_bytes(content)
    found, problems = read(tmp_path / "log.txt")
    assert [(o.agent, o.start, o.end, o.text) for o in found] == [("Ada", WHEN, WHEN, LINE["text"])]
    assert not problems


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T13:05:00Z",
        "2026-03-14 14:05",
        "2026-03-14 13:05:00 UTC",
        "2026/03/14 14:05",
        "20260314T140500",
        "2026-03-14T14-05-00",
        "2026-03-14T09:35:00-03:30",
        "2026-03-14T08:05-05:00",
        "20260314140500",
        "14 Mar 2026 15:05 GMT+2",
        "March 14, 2026 2:05 pm",
        str(WHEN // 10**9),
        str(WHEN // 10**6),
        str(WHEN),
    ],
)
def test_spellings_of_a_time(text):
    assert read_time(text, PARIS, lambda: "") == WHEN


@pytest.mark.parametrize(
    "text", ["14:05", "March 14 14:05", "46091.58", "26-03-14 14:05", "14 Mar 2026 14:05 XYZ"]
)
def test_a_time_that_is_not_all_there_is_refused(text):
    with pytest.raises(InputError):
        read_time(text, PARIS, lambda: "dmy")


@pytest.mark.parametrize("clock", ["T14-05", " 14:05-14:30", " 09:05 - 09:10", " 9:05-9:10"])
def test_a_dash_that_is_no_offset_is_not_read_as_one(clock):
    with pytest.raises(InputError, match="not one clear time"):
        read_time(f"2026-03-14{clock}", PARIS, lambda: "")


def test_an_accent_as_a_separate_character_makes_no_second_agent_or_word(tmp_path):
    apart = LINE | {"agent": "Zoe\u0308", "text": "A mug, by the cafe\u0301 sink."}
    log = write_log(tmp_path / "a.jsonl", [LINE | {"agent": "Zo\xeb"}, apart, apart | {"id": "7"}])
    (whole, joined, stored), _ = read(log)
    assert joined == whole
    assert (stored.agent, stored.text) == (apart["agent"], apart["text"])


@given(st.text("0123456789-/:.,TZ+ eMarchpm٣", max_size=30))
def test_any_text_is_a_time_or_an_input_error(text):
    try:
        stamp = read_time(text, PARIS, lambda: "")
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert isinstance(stamp, int)


def test_day_and_month_are_settled_by_the_file_or_the_user_but_never_guessed(tmp_path):
    log = write(tmp_path / "a.csv", "agent,start,text\nAda,01/02/2026 10:00,One.\n")
    found, problems = read(log)
    assert not found
    assert "line 2" in problems[0] and "--date-order" in problems[0]
    assert PARIS.minute(read(log, date_order="mdy")[0][0].start) == "2026-01-02 10:00"
    write(log, log.read_text() + "Ada,13/02/2026 10:00,Two.\n")
    assert PARIS.minute(read(log)[0][0].start) == "2026-02-01 10:00"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not JSON"),
        ("[1]", "not a JSON object"),
        (json.dumps(LINE | {"agent": None}), "agent is missing"),
        (json.dumps(LINE | {"text": ["x"]}), "text is not text"),
        (json.dumps(LINE | {"start": "soon"}), "start: 'soon'"),
        (json.dumps(LINE | {"end": "2026-03-14T14:00:00"}), "end is before start"),
        (json.dumps(LINE | {"kind": "dream"}), "kind 'dream'"),
        (json.dumps(LINE | {"pose": {"x": 1}}), "pose is not like"),
    ],
)
def test_a_bad_line_is_named_and_its_neighbours_are_kept(tmp_path, line, cause):
    log = write(tmp_path / "a.jsonl", f"{json.dumps(LINE)}\n{line}\n{json.dumps(LINE)}\n")
    found, (problem,) = read(log)
    assert len(found) == 2
    assert problem.startswith(f"{log}, line 2: ") and cause in problem


def test_a_row_with_an_unquoted_separator_is_not_cut_short(tmp_path):
    found, (problem,) = read(write(tmp_path / "a.csv", TABLE.replace('"', "")))
    assert not found and "too many cells" in problem


@pytest.mark.parametrize(
    ("encoding", "agent"),
    [("cp1250", "Łukasz"), ("cp1251", "Иван"), ("cp932", "田中"), ("mac_roman", "Zoë")],
)
def test_another_encoding_is_stated_or_the_one_assumed_is_named(tmp_path, caplog, encoding, agent):
    table = f"agent,start,text\r\n{agent},2026-03-14 14:05,Hi."
    (tmp_path / "a.csv").write_bytes(table.encode(encoding))
    assert read(tmp_path / "a.csv", encoding=encoding)[0][0].agent == agent
    assert not caplog.text
    read(tmp_path / "a.csv")
    assert caplog.text.count("read as Windows-1252 (--encoding") == 1


@pytest.mark.parametrize("name", ["klingon", "base64", "a\0"])
def test_what_is_no_text_encoding_is_refused(name):
    with pytest.raises(InputError, match="--encoding"):
        Choices(encoding=name)


def test_utf8_is_read_in_silence_wherever_the_sample_cuts_it(tmp_path, caplog):
    for shift in range(3):
        lines = [LINE | {"text": "x" * shift}, *[LINE | {"text": "水" * 10_000}] * 40]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        assert read(write(tmp_path / "a.jsonl", text))[0][-1].text == "水" * 10_000
    assert not caplog.text


def test_one_damaged_byte_costs_one_line(tmp_path):
    row = TABLE.splitlines()[1].encode() + b"\n"
    (tmp_path / "a.csv").write_bytes(TABLE.encode() + row + row.replace(b"mug", b"m\xffg"))
    found, (problem,) = read(tmp_path / "a.csv", encoding="utf-8")
    assert [o.text for o in found] == [LINE["text"]] * 2
    assert "line 4" in problem and "UTF-8" in problem


def test_poses_as_objects_and_as_columns(tmp_path):
    nested = {"frame_id": "odom", "position": {"x": 1, "y": 2}, "orientation": {"z": 1, "w": 0}}
    (found,), _ = read(write_log(tmp_path / "a.jsonl", [LINE | {"pose": nested}]))
    assert found.pose == Pose("odom", 1, 2, qz=1, qw=0)
    table = "agent;start;text;pose.x;pose.y\nAda;2026-03-14 14:05;Here.;1,5;-2\n"
    assert read(write(tmp_path / "a.csv", table))[0][0].pose == Pose("map", 1.5, -2)


@given(texts=st.lists(st.from_regex(r'[a-z][a-z,;"\n 水]{0,12}[a-z]', fullmatch=True), min_size=1))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, texts):
    table = io.StringIO()
    rows = [("Ada", LINE["start"], text) for text in texts]
    csv.writer(table, lineterminator="\n").writerows([("agent", "start", "text"), *rows])
    found, _ = read(write(tmp_path_factory.getbasetemp() / "any.csv", table.getvalue()))
    assert [o.text for o in found] == texts


def test_an_id_that_names_two_things_is_reported_with_its_line(tmp_path):
    log = write_log(tmp_path / "a.jsonl", [LINE | {"id": 7}, LINE | {"id": 7, "text": "Other."}])
    report, stored = run_ingest(tmp_path / "m.db", log)
    assert [o.id for o in stored] == ["7"]
    assert "line 2: id '7' already names" in report.problems.examples[0]


def test_an_exported_row_reads_back_exactly(tmp_path):
    line = {"agent": "Ada", "start": "2026-03-10T09:00:00.12345678Z", "text": "5\xa0kg", "id": "a"}
    log = write_log(tmp_path / "a.jsonl", [line | {"thumbnail": "anBn"}, line | {"thumbnail": "?"}])
    report, (seen,) = run_ingest(tmp_path / "m.db", log)
    assert (seen.start % 10**9, seen.text) == (123_456_780, "5\xa0kg")
    assert Memory(tmp_path / "m.db").thumbnail("a") == b"jpg"
    assert report.problems.examples == [f"{log}, line 2: thumbnail is not base64"]
