"""`patrol.*.gz` is one invented workbook in the 1904 system, as LibreOffice 7.4 saves it."""

import gzip
import random
import zipfile
from pathlib import Path

import pytest
from support.recorded import run_ingest, write

from egomas_ros.errors import InputError
from egomas_ros.recordings.logs import workbooks
from egomas_ros.recordings.logs.reader import read_rows
from egomas_ros.records import Pose
from egomas_ros.times import Calendar, find_zone

FORMS = ["xlsx", "xls", "ods"]
HEADER = ["agent", "start", "text"]
ROW = ["Ada", "2026-03-10 14:05", "A ladder."]
second = Calendar(find_zone("UTC"), None).second


def patrol(form):
    return gzip.decompress(Path(__file__).with_name(f"patrol.{form}.gz").read_bytes())


def cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    return f"<c><v>{value}</v></c>"


def write_book(path, rows, *, book="", before="", last="", after=""):
    """Write one sheet with no formats. The keywords are XML to put in."""
    base = "http://schemas.openxmlformats.org"
    kinds = f"{base}/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="r1" Type="{}" Target="{}"/></Relationships>'
    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows) + last
    parts = {
        "_rels/.rels": link.format(f"{kinds}/officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format(f"{kinds}/worksheet", "worksheets/s.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}">{book}<sheets>'
        '<sheet name="log" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/worksheets/s.xml": f"<worksheet>{before}<sheetData>{data}</sheetData>{after}"
        "</worksheet>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_every_sheet_that_is_a_log_is_read_and_the_other_is_named(tmp_path, caplog, form):
    (folder := tmp_path / "logs").mkdir()
    (folder / f"patrol.{form}").write_bytes(patrol(form))
    (folder / f"~$patrol.{form}").write_bytes(b"\x03Ann" + b" " * 161)
    report, stored = run_ingest(tmp_path / "m.db", folder)
    assert [(o.agent, second(o.start), second(o.end), o.text, o.pose) for o in stored] == [
        ("Zoë", "2026-03-10 14:05:00", "2026-03-10 14:10:00", "A ladder is in the dock.", None),
        (
            *("7", "2026-03-10 23:50:00", "2026-03-11 00:10:00"),
            *("A cat is on the sofa.", Pose("map", 1.5, 2)),
        ),
        ("Bo", "2026-03-11 09:00:07", "2026-03-11 09:00:07", "A mug.", None),
    ]
    (warning,) = caplog.messages
    assert "the sheet 'Read me' has no header row" in warning
    assert not report.problems.count and "lock file" in report.passed_over.examples[0]
    assert run_ingest(tmp_path / "m.db", folder)[1] == stored


def test_a_row_has_the_id_that_it_has_in_csv(tmp_path):
    table = write(tmp_path / "a.csv", f"{','.join(HEADER)}\n{','.join(ROW)}")
    report, _ = run_ingest(tmp_path / "m.db", table, write_book(tmp_path / "a.xlsx", [HEADER, ROW]))
    assert (report.added, report.repeated) == (1, 1)


@pytest.mark.parametrize(
    ("book", "serial"), [("", 46091.586805555555), ('<workbookPr date1904="1"/>', 44629.5868055556)]
)
def test_a_bare_number_counts_from_the_workbooks_own_day(tmp_path, book, serial):
    path = write_book(tmp_path / "a.xlsx", [HEADER, ["Ada", serial, "A ladder."]], book=book)
    assert [second(o.start) for o in run_ingest(tmp_path / "m.db", path)[1]] == [f"{ROW[1]}:00"]


def test_a_merged_cell_holds_for_its_rows_and_a_bad_row_is_named(tmp_path):
    rows = [HEADER, ROW, ["", "2026-03-10 14:06", "A mug."], ["", "2026-03-10 14:07", "A cat."]]
    merged = '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    path = write_book(tmp_path / "a.xlsx", rows, after=merged)
    report, stored = run_ingest(tmp_path / "m.db", path)
    assert [(o.agent, o.text) for o in stored] == [("Ada", "A ladder."), ("Ada", "A mug.")]
    assert "sheet 'log', row 4: agent is missing" in report.problems.examples[0]


def test_a_workbook_with_no_log_says_so(tmp_path):
    with pytest.raises(InputError, match="the sheet 'log' has no header row"):
        run_ingest(tmp_path / "m.db", write_book(tmp_path / "a.xlsx", [["part", "price"]]))


def test_text_under_a_workbooks_name(tmp_path):
    table = write(tmp_path / "a.xls", "\t".join(HEADER) + "\n" + "\t".join(ROW))
    assert [row.fields["text"] for row in read_rows(table)] == ["A ladder."]
    with pytest.raises(InputError, match="HTML or XML"):
        list(read_rows(write(table, "<html><table></table></html>")))


def test_what_would_not_fit_in_ram_is_refused(tmp_path, monkeypatch):
    path, stated = tmp_path / "a.xlsx", '<dimension ref="A1:XFD1048576"/>'
    far = '<row r="1048576"><c r="XFD1048576"{}</row>'
    write_book(path, [HEADER, ROW], before=stated, last=far.format(' s="0"/>'))
    assert len(list(read_rows(path))) == 1
    write_book(path, [HEADER, ROW], before=stated, last=far.format("><v>1</v></c>"))
    with pytest.raises(InputError, match="stray cell"):
        list(read_rows(path))
    monkeypatch.setattr(workbooks, "MAX_WHOLE_FILE", 2**20)
    with pytest.raises(InputError, match="over 1 MiB"):
        list(read_rows(write_book(path, [HEADER, *[ROW] * 10_000])))


@pytest.mark.parametrize("form", FORMS)
def test_a_workbook_that_is_cut_short_is_an_input_error(tmp_path, form):
    whole, path = patrol(form), tmp_path / f"a.{form}"
    for size in random.Random(1).sample(range(4, len(whole) - 600), 20):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cannot be read as a workbook"):
            list(read_rows(path))
