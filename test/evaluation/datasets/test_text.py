"""Question files, and choosing among their questions."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from support.labelled import CALENDAR, choice_questions, write_lines

from egomas_ros.errors import InputError
from egomas_ros.evaluation.datasets.text import load_questions, read_question
from egomas_ros.evaluation.questions import select
from egomas_ros.evaluation.scoring import floors

CHOICE = choice_questions()[0]
LIFE = {
    "question": "Where was the mug?",
    "query_time": {"date": "DAY3", "time": "10000010"},
    "target_time": {"date": "DAY1", "time": "09000000"},
    "answer": "C",
    **{f"choice_{letter}": f"shelf {letter}" for letter in "abcd"},
}
OPEN = {"question": "where is the mug", "accept": ["shelf"], "at": ["2024-01-01T09:00:00Z"]}


def windows(entry):
    gold = read_question(entry, CALENDAR).gold
    return [(CALENDAR.iso(w.start)[8:19], CALENDAR.iso(w.end)[8:19]) for w in gold]


def test_windows_may_be_unpadded_or_end_at_minute_60():
    contexts = {"DAY2_9100000_9150000": ["ADA"], "DAY1_10593000_10600000": ["ADA", "BO"]}
    assert windows({**CHOICE, "contexts": contexts}) == [
        ("02T09:10:00", "02T09:15:00"),
        ("01T10:59:30", "01T11:00:00"),
    ]


def test_quoted_evidence_has_no_recall_and_an_impossible_time_is_left_out():
    lines = ["DAY2 9:01:02 - 9:01:04, Bo: I said: hello.", "DAY2 91:73:1 - 91:73:2, Ada: Hm."]
    question = read_question({**CHOICE, "contexts": lines}, CALENDAR)
    assert [(w.agents, w.text) for w in question.gold] == [(("Bo",), "I said: hello.")]
    assert not question.has_recall


@pytest.mark.parametrize(
    ("target", "second"),
    [
        ({"time": "09000000DAY2_12000000"}, ("02T11:59:30", "02T12:00:30")),
        ({"time_list": ["09000000", 12000000]}, ("01T11:59:30", "01T12:00:30")),
    ],
)
def test_egolifeqa_has_a_minute_around_each_target(target, second):
    entry = {**LIFE, "target_time": {"date": "DAY1", **target}}
    assert windows(entry) == [("01T08:59:30", "01T09:00:30"), second]


def test_egolifeqa_is_asked_at_its_query_time():
    question = read_question(LIFE, CALENDAR)
    assert question.request.now == "2024-01-03T10:00:00.500000+00:00"
    assert question.answer == "shelf c"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("as_list", [False, True])
def test_ordinary_spellings_of_a_file_read_alike(tmp_path, encoding, as_list):
    entries = [CHOICE, LIFE, OPEN, OPEN]
    text = json.dumps(entries, indent=1) if as_list else "\r\n\r\n".join(map(json.dumps, entries))
    (tmp_path / "odd").write_bytes(text.encode(encoding))
    clean = load_questions(write_lines(tmp_path / "clean", entries), CALENDAR)
    assert load_questions(tmp_path / "odd", CALENDAR) == clean
    assert len({question.id for question in clean}) == 4


@pytest.mark.parametrize(("saved", "stated"), [("cp1252", ""), ("cp1250", "cp1250")])
def test_a_code_page_is_detected_or_stated(tmp_path, saved, stated):
    question = "Who saw Jiří?" if stated else "Who saw the café of Renée?"
    (tmp_path / "q").write_text(
        json.dumps({**OPEN, "question": question}, ensure_ascii=False), saved
    )
    assert load_questions(tmp_path / "q", CALENDAR, stated)[0].request.question == question


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"question": "Why?"}, "no labels"),
        ({**CHOICE, "answer": "pink"}, "not the text of one of its options"),
        ({**CHOICE, "contexts": {"noon": []}}, "not a window"),
        ({**CHOICE, "contexts": {"DAY1_10000000_09000000": []}}, "ends before it starts"),
        ({**CHOICE, "contexts": ["at noon"]}, "no line is like"),
        ({**LIFE, "answer": "E"}, "answer"),
        ({**LIFE, "target_time": {"date": "DAY1"}}, "target_time"),
        ({**OPEN, "accept": ["("]}, "regular expression"),
        ({**OPEN, "now": "later"}, "'later'"),
        (7, "is an object"),
    ],
)
def test_a_bad_question_is_named_by_its_line(tmp_path, entry, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        load_questions(write_lines(tmp_path / "q", [OPEN, entry]), CALENDAR)


_CODES = st.from_regex(r"(DAY[0-9]{1,4}_)?[0-9]{6,9}(_[0-9]{8})?", fullmatch=True)
_KEYS = st.sampled_from(["date", "time", "time_list"]) | _CODES
_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | _CODES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from([CHOICE, LIFE, OPEN]), st.data())
def test_a_damaged_question_is_read_or_refused(entry, data):
    damaged = {**entry, data.draw(st.sampled_from(sorted(entry))): data.draw(_VALUES)}
    try:
        question = read_question(damaged, CALENDAR)
    except (InputError, ValidationError):
        return
    assert all(window.start <= window.end for window in question.gold)


def test_the_halves_and_samples_depend_on_no_order(tmp_path):
    entries = [{**OPEN, "question": f"where is mug {n}"} for n in range(400)]
    forward = load_questions(write_lines(tmp_path / "a", entries), CALENDAR)
    backward = load_questions(write_lines(tmp_path / "b", entries[::-1]), CALENDAR)

    def ids(questions, **how):
        return {question.id for question in select(questions, **how)}

    tune = ids(forward, split="tune")
    assert 170 < len(tune) < 230
    assert ids(backward, split="held-out") == ids(forward) - tune
    assert ids(forward, sample=10) == ids(backward, sample=10) < ids(forward, sample=20)
    assert ids(forward, sample=10) != ids(forward, sample=10, seed=1)
    assert len(ids(forward, split="tune", sample=50) & tune) == 50


def test_the_released_files_load_whole(shared):
    many = load_questions(shared / "ma-egoqa/MA-EgoQA.json", CALENDAR)
    assert (len(many), sum(question.has_recall for question in many)) == (884, 718)
    assert sum(floors(question)[1] for question in many) / 884 == pytest.approx(0.28, abs=0.005)
    life = load_questions(shared / "egolife/EgoLifeQA/EgoLifeQA_A1_JAKE.json", CALENDAR)
    assert (len(life), sum(question.span == "multi" for question in life)) == (250, 29)


@pytest.mark.parametrize(
    "site",
    sorted(Path(__file__).parents[3].glob("benchmarks/data/*/log.jsonl")),
    ids=lambda path: path.parent.name,
)
def test_an_invented_site_cites_only_what_its_log_holds(site):
    log = site.read_text().splitlines()
    starts = {CALENDAR.parse(json.loads(line)["start"]) for line in log}
    cites = site.parent.name != "traps"  # Those are scored by their words alone.
    for question in load_questions(site.with_name("questions.jsonl"), CALENDAR):
        assert bool(question.at) == (question.answerable and cites)
        assert set(question.at) <= starts
