"""`egomas eval` and `egomas compare`, with a scripted model."""

import json
import re
import threading

import pytest
from support.fake_server import FakeServer, failure
from support.labelled import (
    COLOURS,
    NINE,
    THINGS,
    choice_questions,
    command_line,
    make_memory,
    write_lines,
    write_team,
)

from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.errors import UnavailableError
from egomas_ros.evaluation.results import read_results
from egomas_ros.records import Observation, Request


def reader(request):
    """Choose the colour that the records give the thing, or else the first."""
    thing = re.search(r"colour is the (\w+)", request.prompt)[1]
    found = re.search(rf"A (\w+) {thing} stands", request.prompt)
    if not found:
        return {"evidence": [], "choice": "A"}
    return {"evidence": [1], "choice": "ABCDEF"[COLOURS.index(found[1])]}


class Bench:
    def __init__(self, run, folder, server):
        self.run, self.server, self.out = run, server, folder / "out"
        self.memory = make_memory(folder / "m.db")
        self.questions = write_lines(folder / "q.jsonl", choice_questions())
        self.team = write_team(folder / "team.yaml", server)

    def eval(self, *more, method="bm25"):
        files = ["--memory", self.memory, "--team", self.team, "--out", self.out]
        return self.run("eval", self.questions, *files, "--method", method, *more)

    def figures(self, *more, method="bm25"):
        ran = self.eval("--json", *more, method=method)
        assert ran.code == 0, ran.err
        return ran.lines[0]["methods"][method]


@pytest.fixture
def bench(monkeypatch, capsys, tmp_path):
    with FakeServer(reader) as server:
        yield Bench(command_line(monkeypatch, capsys), tmp_path, server)


def test_several_methods_make_one_table(bench):
    ran = bench.eval(method="blind,bm25,oracle")
    table = [line.split() for line in ran.out.split("Accuracy, %")[1].splitlines()]
    assert ["method", "SI", "ToM", "all"] in table
    assert ["blind", "33.3", "0.0", "16.7"] in table
    assert ["bm25", "100.0", "100.0", "100.0"] in table
    assert ["oracle", "100.0", "100.0", "100.0"] in table
    assert ["chance", "16.7", "16.7", "16.7"] in table
    summary = json.loads((bench.out / "summary.json").read_text())["methods"]
    assert summary["blind"]["abstention"]["value"] == 1
    assert (summary["blind"]["reasons"], summary["bm25"]["reasons"]) == ({"not_seen": 6}, {})
    assert re.search(r"not seen +6 +- +-", ran.out)
    assert read_results(bench.out / "bm25.jsonl")[0].reply.value == "red"
    assert summary["bm25"]["prompt_tokens"] > summary["blind"]["prompt_tokens"] > 0


def test_labels_change_the_prompts_of_oracle_alone(bench):
    def prompts(method):
        bench.server.requests.clear()
        bench.figures("--fresh", "--no-cache", method=method)
        return sorted(request.prompt for request in bench.server.requests)

    before = prompts("bm25"), prompts("oracle")
    assert all(prompt.count("stands here") == 1 for prompt in before[1])
    first = choice_questions()[0]
    relabelled = [{**first, "question": entry["question"]} for entry in choice_questions()]
    write_lines(bench.questions, relabelled)
    assert prompts("bm25") == before[0]
    assert prompts("oracle") != before[1]


def test_retrieval_only_calls_no_model_and_can_leave_out_options_and_agents(bench):
    vague = [{**entry, "question": "Which?"} for entry in choice_questions()]
    write_lines(bench.questions, vague)
    overall = bench.figures("--retrieval-only", "--agents", "ada")["groups"][0]
    assert (overall["accuracy"], overall["recall"]["value"]) == (None, 0.5)
    bench.figures("--retrieval-only", "--no-options", "--fresh")
    results = read_results(bench.out / "bm25.jsonl")
    assert not any(seen.score for result in results for seen in result.retrieved)
    assert bench.server.requests == []


def test_failed_and_unparsable_replies_are_counted_and_only_failures_are_asked_again(bench):
    def moody(request):
        if "is the kettle" in request.prompt:
            return failure(500)
        return "Hmm." if "is the ladder" in request.prompt else reader(request)

    bench.server.script = [moody]
    figures = bench.figures("--no-cache")
    assert figures["outcomes"] == {"failed": 1, "unparsable": 1, "right": 4}
    assert figures["groups"][0]["accuracy"]["value"] == 4 / 6
    bench.server.script = [reader]
    bench.server.requests.clear()
    assert bench.figures("--no-cache")["outcomes"] == {"right": 5, "unparsable": 1}
    assert len(bench.server.requests) == 1


def test_a_run_cut_off_in_a_line_resumes(bench):
    bench.figures("--no-cache")
    file = bench.out / "bm25.jsonl"
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(lines[:3]) + lines[3][:50])
    bench.server.requests.clear()
    assert bench.figures("--no-cache")["outcomes"] == {"right": 6}
    assert len(bench.server.requests) == 3
    assert [result.question.split()[-1][:-1] for result in read_results(file)] == list(THINGS)


@pytest.mark.parametrize("changed", ["memory", "questions", "settings", "mode"])
def test_another_run_is_not_resumed(bench, changed):
    bench.figures()
    kept = (bench.out / "bm25.jsonl").read_bytes()
    if changed == "memory":
        make_memory(bench.memory, Observation("Cy", NINE, NINE, "Late news."))
    if changed == "settings":
        bench.team.write_text(bench.team.read_text() + "egomas: {n: 3}\n")
    flags = {"questions": ["--agents", "Bo"], "mode": ["--retrieval-only"]}.get(changed, [])
    ran = bench.eval(*flags)
    assert ran.code == 2
    assert f"differs in its {changed};" in ran.err
    assert (bench.out / "bm25.jsonl").read_bytes() == kept
    assert bench.eval(*flags, "--fresh").code == 0


def test_replies_are_cached(bench):
    first = bench.figures()
    assert bench.figures("--fresh")["groups"] == first["groups"]
    assert len(bench.server.requests) == 6


def test_remote_calls_run_at_once(bench):
    three = threading.Barrier(3, timeout=30)

    def together(request):
        three.wait()
        return reader(request)

    bench.server.script = [together]
    assert bench.figures("--workers", 3)["outcomes"] == {"right": 6}


@pytest.mark.parametrize("method", ["egomas", "all-captions", "frames", "dense-flat"])
def test_a_missing_model_is_named_before_any_method_runs(bench, method):
    bench.team.write_text("models: {embed: null, judge: null, read: null}")
    ran = bench.eval(method=f"bm25,{method}")
    assert (ran.code, ran.err.count("\n"), bench.out.exists()) == (1, 1, False)
    assert re.search("needs (a generative model|an embedder)", ran.err)


def test_a_search_needs_no_generator(bench):
    write_team(bench.team)
    assert bench.figures("--retrieval-only", method="chunks")["groups"][0]["recall"]["value"] == 1


def test_an_outage_ends_the_run_and_is_told_in_a_comparison(bench):
    write_lines(bench.questions, choice_questions() * 10)
    bench.eval(method="blind")
    bench.server.script = [failure(500)]
    ran = bench.eval()
    assert ran.code == 1 and "20 questions in a row failed" in ran.err
    compared = bench.run("compare", bench.out / "blind.jsonl", bench.out / "bm25.jsonl")
    assert "bm25.jsonl: 20 of 20 questions failed" in compared.err
    assert "blind.jsonl" not in compared.err


def test_a_sample_for_recall_is_drawn_from_the_questions_that_have_it(bench):
    unmeasured = [{**entry, "contexts": {}} for entry in choice_questions() * 10]
    write_lines(bench.questions, [*unmeasured, *choice_questions()])
    assert bench.figures("--retrieval-only", "--sample", 4)["groups"][0]["n"] == 4


def test_a_memory_without_the_gold_records_is_pointed_out(bench, caplog):
    bench.figures("--retrieval-only")
    assert "no record" not in caplog.text
    write_lines(bench.questions, [q | {"first_day": "2025-01-01"} for q in choice_questions()])
    bench.figures("--retrieval-only", "--fresh")
    assert "no record in the gold windows of 6 of 6" in caplog.text


def test_a_folder_is_no_question_file(bench, tmp_path):
    ran = bench.run("eval", tmp_path, "--memory", bench.memory)
    assert ran.code == 2 and "name the question file" in ran.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--method", "../x"], "no method '../x'"),
        (["--agents", "Zebedee"], "no 'Zebedee'"),
        (["--no-options"], "--retrieval-only"),
        (["--split", "test"], "no split 'test'"),
        (["--category", "SI"], "no category 'SI'"),
        (["--sample", -1], "Invalid value for '--sample'"),
        (["--workers", 0], "Invalid value for '--workers'"),
        (["--workers", 65], "Invalid value for '--workers'"),
    ],
)
def test_bad_input_is_refused_before_any_work(bench, flags, cause):
    ran = bench.eval(*flags)
    assert (ran.code, ran.err.count("\n"), bench.out.exists()) == (2, 1, False)
    assert cause in ran.err


def test_the_report_shows_a_miss_beside_its_gold_and_escapes_everything(bench):
    evil = '<script src="x"></script>{{ 7*7 }}'
    make_memory(bench.memory, Observation(evil, NINE, NINE, evil, place=evil, speaker=evil))
    entries = choice_questions()
    entries[1] |= {"question": f"{evil} colour is the ladder", "category": evil, "answer": evil}
    entries[1]["options"][0] = evil
    entries[1]["previous"] = [f"Before that: {evil}"]
    entries[1]["contexts"] |= {"DAY1_09000000_09010000": [evil]}
    write_lines(bench.questions, entries)
    bench.figures()
    page = (bench.out / "report.html").read_text()
    (miss,) = re.findall("<details>.*?</details>", page, re.DOTALL)
    retrieved, gold = miss.split("<h4>Gold</h4>")
    assert "A green ladder" in retrieved and "A green ladder" in gold and "violin" not in gold
    assert "Before that: &lt;script" in retrieved
    assert "&lt;script" in gold and "{{ 7*7 }}" in gold
    assert not re.search(r"<script|<link|<img|url\(|https?:", page)


def test_compare_pairs_the_questions(bench):
    bench.eval(method="blind,bm25")
    files = bench.out / "blind.jsonl", bench.out / "bm25.jsonl"
    overall = bench.run("compare", *files, "--json").lines[0]["differences"][0]
    assert (overall["measure"], overall["better"], overall["worse"]) == ("accuracy", 5, 0)
    assert overall["p"] == 2 / 2**5
    assert "+83.3" in bench.run("compare", *files).out
    refused = bench.run("compare", files[0], bench.questions)
    assert refused.code == 2
    assert "line 1: not a result" in refused.err


@pytest.mark.ros
def test_the_running_team_is_asked_and_scored(bench, tmp_path, monkeypatch):
    try:
        require_ros()
    except UnavailableError as error:
        pytest.skip(str(error))
    from support.ros_team import RosTeam

    models = {"generate": {"name": "fake", "url": bench.server.url}}
    team = RosTeam(tmp_path, memory={"file": str(bench.memory)}, models=models)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
    common = ["--team", team.file, "--method", "bm25", "--json"]
    try:
        team.start("qa")
        assert team.client.ask(Request(question="?", method="none")).status == "bad_request"
        options = [word for colour in COLOURS for word in ("--option", colour)]
        asked = bench.run("ask", "What colour is the violin?", *options, *common)
        first, again, vouched = (
            bench.run("eval", bench.questions, "--out", bench.out, *common, *flags)
            for flags in ([], [], ["--same-team"])
        )
    finally:
        team.close()
    assert asked.lines[0]["answer"] == "blue"
    overall = first.lines[0]["methods"]["bm25"]["groups"][0]
    assert (overall["accuracy"]["value"], overall["recall"]["value"]) == (1, 1)
    assert (again.code, vouched.code, len(bench.server.requests)) == (2, 0, 7)


@pytest.mark.model
def test_oracle_on_a_real_model(bench):
    """A model this small proves the path, not the quality."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    bench.team.write_text(json.dumps({"models": {"generate": {"name": name}}}))
    bench.figures("--sample", 1, "--time-limit", 600, method="oracle")
    (result,) = read_results(bench.out / "oracle.jsonl")
    assert (result.reply.model, result.recall) == (name, 1)
    assert result.reply.prompt_tokens > 50 and result.reply.completion_tokens > 0
