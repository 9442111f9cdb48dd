"""A row's start and end, from the columns and spellings that spreadsheets have."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.memories import files_with, found, merge, writing
from support.recorded import run_ingest, write, write_log

from egomas_ros.memory.index.search import Search
from egomas_ros.memory.misread import MISREAD_UNTIL
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.logs.reader import read_log
from egomas_ros.recordings.logs.times import serial_date
from egomas_ros.recordings.report import Tally
from egomas_ros.records import Observation, Pose, Scope
from egomas_ros.times import HOUR, LATEST, Calendar, find_zone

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
        ("Date;From;To", "14.03.2026;23.50;00.10"),
        ("Date;From;To", "2026-03-20;2026-03-14 23:50;2026-03-15 00:10"),
        ("From;To", "46095.993056;46096.006944"),
        ("date;start;end", "2026-03-14;2350;0010"),
        ("date;time;stop time", "2026-03-14;2350;0010"),
        ("start;stop", "2026-03-14 23:50;00:10"),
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


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date;time;from;to", "2026-03-14;14:05;101;204"),
        ("from;to;date;time", "3.10;16.12;14.03.2026;14.05"),
        ("date;time;from;to", "2026-03-14;14:05;09:00;17:00"),
        ("date;time;to", "2026-03-14;1405;1530"),
        ("date;time;to", "2026-03-14;14:05;15.30"),
        ("from;timestamp", "310;2026-03-14T14:05:00"),
        ("time;timestamp", "120;2026-03-14T14:05:00"),
        ("time;timestamp", "0.5;2026-03-14T14:05:00"),
        ("start;end;stop", "2026-03-14 14:05;;21:30"),
        ("start;stop_time", "2026-03-14 14:05;120"),
        ("start;finished", "2026-03-14 14:05;0"),
        ("start;until", "2026-03-14 14:05;2026-03-15"),
        ("start;end_date", "2026-03-14 14:05;2026-03-15"),
        *(
            (f"start;{name}", f"2026-03-14T14:05;{place}")
            for name in ("to", "stop")
            for place in ("2130", "21.30", "0.75", "15H12", "15-02-03", "40210", "46096")
        ),
    ],
)
def test_other_numbers_in_a_row_are_no_times(tmp_path, caplog, header, row):
    (seen,), problems = read(table(tmp_path, header, row))
    assert (PARIS.second(seen.start), seen.end) == ("2026-03-14 14:05:00", seen.start)
    assert not problems and not caplog.messages


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date;from;to", "2026-03-14;101;204"),
        ("date;time;from", "2026-03-14;;3.10"),
        ("start;from;to", "2026-03-14;3.10;4.12"),
        ("start;timestamp", "2026-03-14;0.5"),
        ("start;end;to", "2026-03-14;2026-03-14;204"),
        ("start;from", "14.03.26;Dock 3"),
        ("start;day", "14.03.26;3"),
        ("start;date", "14.03.26;14.03.26"),
        ("start;timestamp", "14.03.26;2026-03-20 09:00"),
    ],
)
def test_a_date_beside_other_numbers_stays_a_date(tmp_path, caplog, header, row):
    (seen,), _ = read(table(tmp_path, header, row))
    assert (PARIS.second(seen.start), seen.end) == ("2026-03-14 00:00:00", seen.start)
    assert "midnight" in caplog.text


@pytest.mark.parametrize("lasted", ["120", "00:30", "1.5"])
@pytest.mark.parametrize(
    "starts", [("2026-03-14T00:00", "2026-03-14T14:05"), ("1773442800", "1773493500")]
)
def test_a_midnight_among_whole_times_stands(tmp_path, starts, lasted):
    found, _ = read(table(tmp_path, "start;time", *(f"{start};{lasted}" for start in starts)))
    assert [PARIS.minute(o.start) for o in found] == ["2026-03-14 00:00", "2026-03-14 14:05"]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("start;to", ["01/03/2026 14:05;1-14-22", "14/03/2026 14:05;1-14-23"]),
        ("start;stop;finished", ["46082.5868;12;1", "46095.5868;13;1"]),
    ],
)
def test_other_columns_have_no_say_in_how_dates_are_read(tmp_path, header, rows):
    found, _ = read(table(tmp_path, header, *rows))
    assert [PARIS.minute(o.start) for o in found] == ["2026-03-01 14:05", "2026-03-14 14:05"]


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


def fill_as_before(path, *observations, forgotten=None):
    with writing(path) as writer:
        writer.add(observations)
        merge(writer)
        if forgotten:
            forget.remove(writer, forgotten, LATEST)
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


FIRST_HOUR = Scope(MIDNIGHT, MIDNIGHT + HOUR)
AFTERNOON = Scope(MIDNIGHT + 14 * HOUR, MIDNIGHT + 15 * HOUR)
MUG = Observation("Ada", MIDNIGHT + HOUR // 2, 0, "A mug.")


def fill_and_forget(path, observations, scope, upgraded):
    fill_as_before(path, *observations, forgotten=None if upgraded else scope)
    if upgraded:
        with writing(path) as writer:
            forget.remove(writer, scope, LATEST)


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("scope", [FIRST_HOUR, AFTERNOON])
def test_a_row_that_is_forgotten_at_either_time_is_gone(tmp_path, caplog, scope, upgraded):
    memory = tmp_path / "memory/m.db"
    fill_and_forget(memory, [MISREAD], scope, upgraded)
    log = table(tmp_path, "start;time", "2026-03-14;14:05")
    for _ in range(2):
        report, stored = run_ingest(memory, log)
        assert (report.turned_away, stored) == (1, [])
    assert "stored anew" not in caplog.text
    assert caplog.text.count("are removed") == (scope == AFTERNOON)
    assert scope == FIRST_HOUR or not files_with(memory.parent, "ladder")


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_row_is_kept_whose_like_is_forgotten(tmp_path, upgraded):
    fill_and_forget(tmp_path / "m.db", [MISREAD], AFTERNOON, upgraded)
    log = table(tmp_path, "start;time", "2026-03-14;14:05", "2026-03-14;16:00")
    assert [o.start for o in run_ingest(tmp_path / "m.db", log)[1]] == [MIDNIGHT + 16 * HOUR]


@pytest.mark.parametrize(
    ("held", "scope", "upgraded"),
    [
        ([], FIRST_HOUR, True),
        ([MUG], FIRST_HOUR, True),
        ([replace(MISREAD, agent="Bo")], FIRST_HOUR, True),
        ([replace(MUG, start=MIDNIGHT + 2 * HOUR)], FIRST_HOUR, False),
        ([replace(MISREAD, agent="Bo")], replace(FIRST_HOUR, agents=("Bo",)), False),
    ],
)
def test_a_forgotten_midnight_that_never_held_a_row_lets_it_in(tmp_path, held, scope, upgraded):
    fill_and_forget(tmp_path / "m.db", held, scope, upgraded)
    report, _ = run_ingest(tmp_path / "m.db", table(tmp_path, "start;time", "2026-03-14;14:05"))
    assert (report.added, report.turned_away) == (1, 0)


def test_a_row_whose_right_time_is_private_is_removed(tmp_path):
    fill_as_before(tmp_path / "m.db", MISREAD)
    log = table(tmp_path, "start;time", "2026-03-14;14:05")
    with writing(tmp_path / "m.db", privacy={"hours": "14:00-15:00"}) as writer:
        receipt = writer.add(o for _, o in read_log(log, UTC, Choices(), bad=Tally()))
        assert (receipt.withdrawn, writer.memory.count_observations()) == (1, 0)
