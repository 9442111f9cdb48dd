"""EgoSchema and NExT-QA."""

import json
import threading
import zipfile

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.fake_server import FakeServer, word_vectors
from support.labelled import command_line
from support.recorded import write, write_video
from support.scenes import film, served_vision

from egomas_ros.errors import InputError
from egomas_ros.evaluation.datasets.video import load_video_questions, read_tracks, video_set
from egomas_ros.evaluation.video_subject import CaptionTrack
from egomas_ros.looks import Order, Segment
from egomas_ros.models.interfaces import unit_rows

OPTIONS = ["whisks eggs", "mends a tyre", "paints a fence", "reads a map", "feeds geese"]
HEAD = "video,frame_count,question,answer,qid,type,a0,a1,a2,a3,a4"
ROWS = [
    f"71,9,what does the tall man do,1,0,TN,{','.join(OPTIONS)}",
    f"72,9,what does the tall man do,4,0,CW,{','.join(OPTIONS)}",
]
SCHEMA = {
    "question": "What does the tall man do?",
    **{f"option {n}": o for n, o in enumerate(OPTIONS)},
}


def track(deed):
    """The deed shows only between the even frames, in captions that are like the question."""
    return [f"the tall man {deed}" if second in (7, 23, 37) else "sky" for second in range(41)]


@pytest.fixture
def egomas(monkeypatch, capsys, tmp_path):
    run = command_line(monkeypatch, capsys)
    with FakeServer(word_vectors) as words, FakeServer(served_vision) as vision:
        models = {"embed": {"name": "words", "url": words.url}, "image_text": None}
        models["caption"] = {"name": "vision", "url": vision.url}
        team = write(tmp_path / "team.yaml", yaml.safe_dump({"models": models}))
        yield lambda *more: run("eval", "--team", team, "--out", tmp_path / "out", *more)


@pytest.fixture
def nextqa(tmp_path):
    questions = write(tmp_path / "set" / "val.csv", "\n".join([HEAD, *ROWS]))
    with zipfile.ZipFile(tmp_path / "set" / "captions.zip", "w") as archive:
        for video, deed in (("71", OPTIONS[1]), ("72", OPTIONS[4])):
            archive.writestr(f"all/{video}_cap.json", json.dumps(dict(enumerate(track(deed)))))
    return questions


def test_accuracy_against_frames_beside_even_sampling(egomas, nextqa):
    ran = egomas(nextqa, "--json")
    methods = ran.lines[0]["methods"]
    assert list(methods) == ["even-5", "even-8", "even-11", "videoagent-2", "videoagent"]
    figures = {m: (s["frames"], s["groups"][0]["accuracy"]["value"]) for m, s in methods.items()}
    assert (figures["even-5"], figures["videoagent"]) == ((5, 0), (8, 1))
    assert "text retrieval standing in for image retrieval" in ran.err
    again = egomas(nextqa)
    assert "causal (n=1)" in again.out and "100.0 at 8.0" in again.out


def test_captions_are_searched_as_frames_are():
    class Words:
        name = "words"

        def embed(self, texts):
            rows = [[word in text for word in ("mug", "red", "sky")] for text in texts]
            return unit_rows(np.array(rows, np.float32))

    video = CaptionTrack("v", dict(enumerate(["sky", "a mug", "a mug", "a red mug"])), Words())
    order = Order((Segment(query="mug", count=2),))
    report = video.look({"v": order}, threading.Event())["v"]
    assert [look.observation.text for look in report.looks] == ["a mug", "a red mug"]  # No twin.
    assert (report.frames, report.frames_searched, report.model) == (4, 4, "words")


def test_the_encoding_of_questions_and_captions_can_be_stated(egomas, tmp_path):
    questions, captions = tmp_path / "val.csv", tmp_path / "captions.json"
    questions.write_text(f"{HEAD}\n{ROWS[0].replace('man', 'muž řidič')}", "cp1250")
    captions.write_text(json.dumps({"71": ["řidič mends"]}, ensure_ascii=False), "cp1250")
    assert egomas(questions, "--method", "even-1", "--encoding", "cp1250").code == 0
    kept = (tmp_path / "out" / "even-1.jsonl").read_text("utf-8")
    assert "muž řidič" in kept and "řidič mends" in kept
    assert "--encoding" in egomas(questions, "--encoding", "runes").err


def test_from_videos(egomas, tmp_path):
    colours = dict(
        zip(list(SCHEMA)[1:], ["green", "a red mug", "blue", "pink", "tan"], strict=True)
    )
    questions = write(
        tmp_path / "questions.json", [{**SCHEMA, **colours, "q_uid": v} for v in "ab"]
    )
    write(tmp_path / "subset_answers.json", {"a": 1})
    write_video(tmp_path / "films" / "a.mp4", film(5, mug=[2]), rate=1)
    ran = egomas(questions, "--videos", tmp_path / "films", "--method", "videoagent-1", "--json")
    assert ran.lines[0]["methods"]["videoagent-1"]["outcomes"] == {"right": 1}
    assert "1 of 1 EgoSchema questions, from videos" in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "timeline"], "even-FRAMES"),
        (["--method", "even-0"], "even-FRAMES"),
        (["--videos", __file__], "not JSON"),
        (["--videos", "."], "lacks 2 of the videos"),
        (["--memory", "m.db"], "do not apply"),
    ],
)
def test_bad_input(egomas, nextqa, arguments, cause, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    ran = egomas(nextqa, *arguments)
    assert (ran.code, cause in ran.err) == (2, True)


def test_a_spreadsheet_reads_like_the_clean_file(nextqa, tmp_path):
    lines = ["Validation set", "", HEAD.upper(), ROWS[0], ",,,", ROWS[1]]
    saved = tmp_path / "saved.csv"
    saved.write_bytes("\r\n".join(lines).replace(",", ";").encode("utf-8-sig"))
    assert load_video_questions(saved) == load_video_questions(nextqa)


_CELLS = st.sampled_from(["", "1", "7", '"', "x", "\0", "1.0"])
_JSON = st.recursive(st.none() | st.integers() | st.text(max_size=3), st.lists, max_leaves=3)


@given(
    st.lists(_CELLS, max_size=12).map(lambda cells: f"{HEAD}\n{','.join(cells)}")
    | st.dictionaries(st.sampled_from([*SCHEMA, "truth", "q_uid"]), _JSON).map(
        lambda changes: json.dumps({"v": {**SCHEMA, "truth": 0, **changes}})
    )
)
def test_any_file_gives_questions_or_an_input_error(tmp_path_factory, text):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed", text)
    try:
        assert all(
            q.answer in map(str.strip, q.request.options) for q in load_video_questions(path)
        )
    except InputError as error:
        assert str(path) in str(error)


def test_the_released_files(shared):
    for questions, captions, name, count in (
        ("egoschema/subset_anno.json", "egoschema/lavila_subset.json", "EgoSchema", 500),
        ("nextqa/val.csv", "nextqa/nextqa_allcaps_1fps.zip", "NExT-QA", 4996),
    ):
        loaded = load_video_questions(shared / questions)
        assert (video_set(shared / questions), len(loaded)) == (name, count)
        assert {q.request.agents[0] for q in loaded} <= set(read_tracks(shared / captions))
    assert not video_set(shared / "care-home" / "questions.jsonl")
