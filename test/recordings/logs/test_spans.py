"""A row's start and end, from the columns and spellings that spreadsheets have."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.memories import found, merge, writing
from support.recorded import run_ingest, write, write_log

from egomas_ros.memory.index.search import Search
from egomas_ros.memory.misread import MISREAD_UNTIL
from egomas_ros.memory.reader import Memory
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.logs.reader import read_log
from egomas_ros.recordings.logs.times import serial_date
from egomas_ros.recordings.report import Tally
from egomas_ros.records import Observation, Pose, Scope
from egomas_ros.times import Calendar, find_zone

PARIS = Calendar(find_zone("Europe/Paris"), None)
UTC = Calendar(find_zone("UTC"), None)


def table(folder, header, *rows):
    lines = [f"agent;text;{header}", *(f"Ada;A ladder.;{row}" for row in rows)]
    return write(folder / "log.csv", "\n".join(lines))


def read(path):
    bad = Tally()
    return [o for _, o in read_log(path, PARIS, Choices(), bad=bad)], bad.examples


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("start;time", "2026-03-14;14:05"),
        ("start;time", "2026-03-14 00:00:00;2:05 PM"),
        ("start;time", "2026-03-14T00:00:00.000Z;14:05"),
        ("start;time", "2026-03-14;1899-12-30 14:05:00"),
        ("start;time", "2026-03-14;2026-03-14 14:05"),
        ("start;time", "2026-03-14 14:05;00:30"),
        ("start;start_time", "2026-03-14;14:05:00"),
        ("start;date", "14:05;3/14/2026"),
        ("start;date", "14.05.00;14.03.26"),
        ("start;time", "14.03.26;14.05.00"),
        ("Date;Time", "14.03.2026;14.05"),
        ("Day;Date;Clock", "Saturday;14 Mar 2026;14h05"),
        ("Day;Date;Time of day", "3;20260314;1405"),
        ("startDate;startTime", "46095;0,586805555555556"),
        ("Date (dd/mm/yyyy);Time (UTC)", "14/03/2026;13:05"),
        ("date;time", "2026-03-14;13:05:00Z"),
        ("date;from", "2026-03-14;14:05"),
        ("from;to;timestamp", "dock 3;hall 2;2026-03-14 14:05"),
        ("start;end_date", "2026-03-14 14:05;2026-06-01"),
        ("start;time;end", "2026-03-14;14:05;2026-03-14"),
        ("start;end", "46095.5868055556;#N/A"),
        ("start", "46095,5868"),
        ("start", "14/03/2026 14.05.00"),
        ("start", "14.03.26 14.05"),
        ("start", "14h05 14.03.26"),
        ("start;stop_time", "2026-03-14 14:05;12"),
        ("start", "2026-03-14T14.05.00+01:00"),
        ("start", "14 Mar 2026 2.05 pm"),
        ("start", "14.3.2026 klo 14.05"),
        ("start", "14.03.2026, 14.05 Uhr"),
        ("start", "14.03.2026 14.05h"),
    ],
)
def test_a_start(tmp_path, caplog, header, row):
    (seen,), problems = read(table(tmp_path, header, row))
    assert (PARIS.second(seen.start), seen.end) == ("2026-03-14 14:05:00", seen.start)
    assert not problems and "midnight" not in caplog.text


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date;start;end", "2026-03-14;23:50;00:10"),
        ("date;start;end", "14.03.26;23.50.00;00.10.00"),
        ("start;end", "2026-03-14 23:50;0:10"),
        ("Date;From;To", "2026-03-14;23:50;00:10"),
        ("start;start_time;end;end_time", "2026-03-14;23:50;2026-03-15;00:10"),
        ("start_date;start_time;end_date;end_time", "14.03.26;23.50;15.03.26;00.10"),
        ("Date;Time started;Time finished", "46095;11:50 pm;12:10 am"),
    ],
)
def test_an_end(tmp_path, header, row):
    (seen,), _ = read(table(tmp_path, header, row))
    assert tuple(map(PARIS.minute, (seen.start, seen.end))) == (
        "2026-03-14 23:50",
        "2026-03-15 00:10",
    )


def test_an_end_that_is_a_short_dotted_date_stays_one(tmp_path):
    (seen,), _ = read(table(tmp_path, "start;end", "14.03.26;15.03.26"))
    assert PARIS.minute(seen.end) == "2026-03-15 00:00"


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("date;time", "2026-03-14;25:61", "time: "),
        ("date;time", "2026-03-14;14.5", "time: '14.5' is not a time of day"),
        ("date;time", ";14:05", "'14:05' is not a date"),
        ("date;time", "01/02/2026;14.05.00", "--date-order"),
        ("date;start;end", "2026-03-14;14:05;14:00", "end is before start"),
    ],
)
def test_what_is_not_one_clear_time_is_named(tmp_path, header, row, cause):
    found, (problem,) = read(table(tmp_path, header, row))
    assert not found and cause in problem


def test_json_has_two_keys_likewise(tmp_path):
    line = {"agent": "Ada", "date": "2026-03-14", "time": "14:05", "text": "A ladder."}
    write_log(tmp_path / "logs/a.jsonl", [line])
    (seen,) = run_ingest(tmp_path / "m.db", tmp_path / "logs")[1]
    assert (UTC.minute(seen.start), seen.extra) == ("2026-03-14 14:05", {})


def test_seconds_since_a_run_began_are_no_dates(tmp_path):
    found, problems = read(table(tmp_path, "start", "0.5", "20000.5", "46095.5"))
    assert (len(found), len(problems)) == (0, 3)


@pytest.mark.parametrize(
    ("header", "rows", "doubt"),
    [
        ("start", ["2026-03-14", "2026-03-15 00:00:00"], "no row has a time of day"),
        ("start;when", ["2026-03-14;14:05"], "no row has a time of day"),
        ("date;time", ["2026-03-14;14:05", "2026-03-14;"], "for 1 row with no time of day"),
        ("start", ["46095.5"], "so 46095.5 is 2026-03-14 12:00:00"),
    ],
)
def test_a_doubt_is_said_once_and_loses_no_row(tmp_path, caplog, header, rows, doubt):
    assert len(read(table(tmp_path, header, *rows))[0]) == len(rows)
    (warning,) = caplog.messages
    assert doubt in warning


@given(st.integers(0, 30 * 365 * 86_400), st.integers(5, 12))
def test_a_serial_date_gives_back_its_second(seconds, digits):
    moment = datetime(2001, 1, 1) + timedelta(seconds=seconds)
    days = (moment - datetime(1899, 12, 30)) / timedelta(days=1)
    assert serial_date(f"{days:.{digits}f}") == moment


CELLS = st.text("0123456789:./-, hTZpm#٣", max_size=12) | st.sampled_from(["46095", "14.03.26"])


@given(st.dictionaries(st.sampled_from(["start", "date", "time", "end", "to", "end_time"]), CELLS))
def test_any_cells_are_a_record_or_a_problem(tmp_path_factory, cells):
    line = {"agent": "Ada", "text": "A ladder.", **cells}
    found, problems = read(write_log(tmp_path_factory.getbasetemp() / "any.jsonl", [line]))
    assert len(found) + len(problems) == 1


@pytest.mark.parametrize(
    "cells", ["map;;", "map;#N/A;#N/A", "#NV;#NV;#NV", "map;1.5;#DIV/0!", "map;NaN;NaN", "map"]
)
def test_a_row_with_no_position_is_kept_without_a_pose(tmp_path, cells):
    rows = [f"2026-03-14 14:05;{cells}", "2026-03-14 14:06;map;1.5;2"]
    found, _ = read(table(tmp_path, "start;pose_frame_id;pose_x;pose_y", *rows))
    assert [o.pose for o in found] == [None, Pose("map", 1.5, 2)]


@pytest.mark.parametrize(
    "pose", ["#N/A", "null", {"frame_id": "map", "position": None}, {"x": None, "y": None, "qw": 1}]
)
def test_a_pose_object_may_be_unset(tmp_path, pose):
    line = {"agent": "Ada", "start": "2026-03-14 14:05", "text": "A ladder.", "pose": pose}
    assert [o.pose for o in read(write_log(tmp_path / "a.jsonl", [line]))[0]] == [None]


@pytest.mark.parametrize("x", ["-1200,5", "−1,200.5", "-1.200,5", "-1\xa0200,5", "-１２００.５"])
def test_a_position_as_a_spreadsheet_shows_it(tmp_path, x):
    rows = [f"2026-03-14 14:05;{x};1,200", "2026-03-14 14:06;3 m;0"]
    (seen,), (problem,) = read(table(tmp_path, "start;pose_x;pose_y", *rows))
    assert seen.pose == Pose("map", -1200.5, 1.2)
    assert "pose: x is '3 m'" in problem


def fill_as_before(path, *observations):
    with writing(path) as writer:
        writer.add(observations)
        merge(writer)
        with writer.transaction() as connection:
            connection.execute("DELETE FROM meta WHERE key = ?", [MISREAD_UNTIL])


MIDNIGHT = UTC.parse("2026-03-14")
MISREAD = Observation("Ada", MIDNIGHT, MIDNIGHT, "A ladder.")


@pytest.mark.parametrize(
    "clocks", [["14:05"], ["14:05", "16:00"], ["00:00", "14:05"], ["14:05", "00:00"]]
)
def test_rows_that_were_stored_at_midnight_come_out_as_in_a_new_memory(tmp_path, caplog, clocks):
    log = table(tmp_path, "start;time", *(f"2026-03-14;{clock}" for clock in clocks))
    other = replace(MISREAD, text="A mug.").checked()
    fill_as_before(tmp_path / "m.db", MISREAD, other)
    report, stored = run_ingest(tmp_path / "m.db", log)
    assert (report.added, report.repeated) == (len(clocks) - 1, 1)
    assert caplog.text.count("at the right time") == 1
    assert [o for o in stored if o != other] == run_ingest(tmp_path / "new.db", log)[1]
    assert other in stored and run_ingest(tmp_path / "m.db", log)[1] == stored
    memory = Memory(tmp_path / "m.db")
    assert found(memory, "ladder") == ["A ladder."] * len(clocks)
    assert Search(memory).count(None, Scope()) == memory.count_observations() == len(stored)
    assert {i for e in memory.events() for i in e.observation_ids} == {o.id for o in stored}


def test_a_row_with_its_own_id_keeps_it_and_gets_its_time(tmp_path):
    fill_as_before(tmp_path / "m.db", replace(MISREAD, id="7"))
    log = table(tmp_path, "id;start;time", "7;2026-03-14;14:05")
    report, (seen,) = run_ingest(tmp_path / "m.db", log)
    assert (seen.id, UTC.minute(seen.start), report.problems.count) == ("7", "2026-03-14 14:05", 0)


def test_a_record_that_was_meant_at_midnight_stays(tmp_path):
    fill_as_before(tmp_path / "m.db", replace(MISREAD, text="A mug."))
    run_ingest(tmp_path / "m.db", table(tmp_path, "start", "2026-03-14 00:00"))
    _, stored = run_ingest(tmp_path / "m.db", table(tmp_path, "start;time", "2026-03-14;14:05"))
    assert len(stored) == 3
