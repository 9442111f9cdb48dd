from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.recorded import run_ingest, write

from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.recordings.egolife.names import ClipName, clip_name, time_of_day
from egomas_ros.recordings.egolife.reader import read_subtitles
from egomas_ros.recordings.report import Tally
from egomas_ros.text.words import terms
from egomas_ros.times import HOUR, MINUTE, SECOND, Calendar, find_zone

UTC = Calendar(find_zone("UTC"), date(2024, 1, 1))
HOUR_FILE = "A1_JAKE/DAY2/A1_JAKE_DAY2_09000000.srt"
SPEECH = """1
00:10:01,100 --> 00:10:02,700
Alice:  水壶开了
Alice: The kettle has boiled.

2
00:10:03,000 --> 00:10:04,000
其他人 ：谁要喝茶
3
00:10:05,000 --> 00:10:06,000
Jake:ok
Jake: OK.

4
00:10:31,000 --> 00:10:32,000
杯子在哪
Tasha: Where are the cups?
"""
DENSE = """1
00:10:01,100 --> 00:10:04,200
我走向橱柜

2
00:10:01,600 --> 00:10:02,000
我起身
"""
SYNC_ENTRIES = [
    {"start": 91001, "end": 91002, "text": "I get up.", "type": "caption"},
    {"start": 91001, "end": 91004, "text": "I walk to the cupboard.", "type": "caption"},
    {"start": 91001, "end": 91002, "text": "Alice: The kettle has boiled.", "type": "transcript"},
    {"start": 91001, "end": 91002, "text": "Alice: The kettle has boiled.", "type": "transcript"},
    {"start": 91003, "end": 91003, "text": "其他人：谁要喝茶", "type": "transcript"},
]


@pytest.fixture
def release(tmp_path):
    root = tmp_path / "EgoLife"
    write(root / "Cap/Transcript" / HOUR_FILE, SPEECH)
    write(root / "Cap/DenseCaption" / HOUR_FILE, DENSE)
    clips = [{"video_file": "DAY2_A1_JAKE_09100000.mp4", "data": SYNC_ENTRIES}]
    write(root / "Cap/Sync/A1_JAKE_DAY2_09000000.json", clips)
    write(root / "QA/EgoLifeQA_A1_JAKE.json", [{"ID": "1", "question": "Who made tea?"}])
    return root


def test_names_and_times():
    start = 11 * HOUR + 9 * MINUTE + 42 * SECOND + 8 * SECOND // 20
    assert clip_name("DAY1_A1_JAKE_11094208.mp4") == ClipName("Jake", 1, start, None)
    assert clip_name("A4_LUCIA_DAY6_10000000.mp4.srt") == ClipName("Lucia", 6, 10 * HOUR, None)
    assert clip_name("DAY2_A2_ALICE_21500000_21600000").end == 22 * HOUR
    assert clip_name("DAY1_A1_JAKE_99000000.mp4") is None
    assert time_of_day(91001, frames=False) == 9 * HOUR + 10 * MINUTE + SECOND
    assert time_of_day("00000075") < SECOND


def test_three_sources_give_each_cue_once_in_both_languages(tmp_path, release):
    report, stored = run_ingest(tmp_path / "m.db", release)
    assert sorted((UTC.iso(o.start)[:19], o.kind, o.text) for o in stored) == [
        (
            "2024-01-02T09:10:00",
            "caption",
            "I walk to the cupboard. (我走向橱柜)\nI get up. (我起身)",
        ),
        (
            "2024-01-02T09:10:00",
            "speech",
            "Alice: The kettle has boiled. (水壶开了)\n其他人: 谁要喝茶\nJake: OK.",
        ),
        ("2024-01-02T09:10:30", "speech", "Tasha: Where are the cups? (杯子在哪)"),
    ]
    assert {(o.agent, o.end - o.start) for o in stored} == {("Jake", 30 * SECOND)}
    assert (report.passed_over.count, report.bad_cues.count, report.problems.count) == (1, 0, 0)
    assert Memory(tmp_path / "m.db").calendar.first_day == date(2024, 1, 1)


@pytest.mark.parametrize(
    "order", [("sync", "dense", "transcript"), ("transcript", "dense", "sync")]
)
def test_sources_ingested_one_by_one_add_only_new_words(tmp_path, release, order):
    for source in order:
        _, stored = run_ingest(tmp_path / "m.db", release, sources=(source,))
    words = [term for o in stored for term in terms(o.text)]
    assert [words.count(terms(word)[0]) for word in ("kettle", "壶", "cupboard", "橱")] == [1] * 4
    assert run_ingest(tmp_path / "m.db", release)[0].added == 0


def test_a_loose_subtitle_file_is_told_by_its_content(tmp_path):
    speech = write(tmp_path / "a/DAY6_A4_LUCIA_21000000.mp4.srt", SPEECH)
    dense = write(tmp_path / "b/A4_LUCIA_DAY6_20000000.srt", DENSE)
    _, stored = run_ingest(tmp_path / "m.db", speech, dense)
    assert [o.kind for o in stored] == ["caption", "speech", "speech"]


def test_bad_cues_are_counted_and_late_ones_kept(tmp_path):
    extra = "\n5\n00:1x:00,000 --> 00:11:00,000\nJake: Lost.\n\n6\n00:12:00,000 --> 00:12:01,000\n"
    late = "\n7\n02:45:33,966 --> 02:45:35,066\nJake: Late.\n"
    file = write(tmp_path / "Transcript" / HOUR_FILE, SPEECH + extra + late)
    report, stored = run_ingest(tmp_path / "m.db", file)
    assert (report.bad_cues.count, report.problems.count) == (2, 0)
    assert f"{file}, line 20: " in report.bad_cues.examples[0]
    assert (UTC.minute(stored[-1].start), stored[-1].text) == ("2024-01-02 11:45", "Jake: Late.")


@given(st.lists(st.sampled_from([*SPEECH.split("\n"), "-->", ":", "9:9:9 --> x", "\0"])))
def test_every_time_line_is_a_cue_or_a_bad_cue(tmp_path_factory, lines):
    file = write(tmp_path_factory.getbasetemp() / "any.srt", "\n".join(["    ", *lines, "-->"]))
    bad = Tally()
    cues = list(read_subtitles(file, kind="speech", hour=0, bad=bad))
    assert len(cues) + bad.count == sum("-->" in line for line in lines) + 1


@pytest.fixture
def captions(tmp_path):
    short = {
        "DAY1_A1_JAKE_11094200.mp4": "I come in.",
        "DAY1_A2_ALICE_12100000.mp4": "I sit down.",
        "DAY3_A2_ALICE_11100000.mp4": "I water a plant.",
        "DAY3_A2_ALICE_11103000.mp4": None,
    }
    write(tmp_path / "qa/caption/any name.json", short)
    write(tmp_path / "qa/caption/b.json", {"DAY1_A1_JAKE_11500000_11600000": "We talked."})
    write(tmp_path / "qa/questions.json", [{"question": "Who?", "options": ["a", "b"]}])
    return tmp_path / "qa"


def test_captions_go_by_their_keys_in_the_memorys_zone(tmp_path, captions):
    calendar = Calendar(find_zone("Asia/Shanghai"), date(2025, 6, 1))
    report, stored = run_ingest(
        tmp_path / "m.db", captions, zone="Asia/Shanghai", first_day=calendar.first_day
    )
    assert [
        (o.agent, o.kind, calendar.iso(o.start), (o.end - o.start) // SECOND) for o in stored
    ] == [
        ("Jake", "caption", "2025-06-01T11:09:42+08:00", 18),
        ("Jake", "summary", "2025-06-01T11:50:00+08:00", 600),
        ("Alice", "caption", "2025-06-01T12:10:00+08:00", 30),
        ("Alice", "caption", "2025-06-03T11:10:00+08:00", 30),
    ]
    assert report.bad_cues.count == 1


@pytest.mark.parametrize(
    ("choices", "texts"),
    [
        ({"days": (3,)}, ["I water a plant."]),
        ({"hours": (12,)}, ["I sit down."]),
        ({"wearers": ("A1_JAKE",), "sources": ("30sec",)}, ["I come in."]),
    ],
)
def test_choosing(tmp_path, captions, choices, texts):
    assert [o.text for o in run_ingest(tmp_path / "m.db", captions, **choices)[1]] == texts


def test_a_damaged_file_is_a_problem_and_the_rest_is_kept(tmp_path, release):
    sync = release / "Cap/Sync/A1_JAKE_DAY2_09000000.json"
    sync.write_bytes(sync.read_bytes()[:150])
    report, stored = run_ingest(tmp_path / "m.db", release)
    assert len(stored) == 3 and str(sync) in report.problems.examples[0]


def test_questions_alone_are_refused(tmp_path, release):
    with pytest.raises(InputError, match="holds questions"):
        run_ingest(tmp_path / "m.db", release / "QA")


def test_the_released_files_with_other_names(tmp_path, shared):
    report, stored = run_ingest(
        tmp_path / "m.db", shared / "egolife/EgoLifeCap/Transcript/A4_LUCIA/DAY6", hours=(21,)
    )
    assert {o.agent for o in stored} == {"Lucia"} and len(stored) > 50
    assert not report.problems.count
    assert not [line for o in stored for line in o.text.split("\n") if line.isdigit()]
