"""`egomas quiz`, with no model, with scripted ones, and with a real one."""

import io
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from support.depot import make_depot
from support.fake_server import FakeServer, failure
from support.labelled import CALENDAR, NINE, command_line, make_memory, write_team

from egomas_ros.evaluation.datasets.text import load_questions
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY, Calendar, find_zone

WRITING = ("--count", 0, "--windows", 2)


class Site:
    def __init__(self, run, folder):
        self.run, self.out = run, folder / "quiz.json"
        self.memory, self.team = make_depot(folder / "m.db"), write_team(folder / "team.yaml")

    def use(self, server, *jobs):
        models = {job: {"name": job, "url": server.url, "retries": 0} for job in jobs}
        self.team.write_text(json.dumps({"models": {"embed": None, **models}}))

    def quiz(self, *more):
        files = ("--memory", self.memory, "--out", self.out, "--team", self.team)
        return self.run("quiz", *files, *more)

    def stages(self, *more):
        ran = self.quiz("--json", *more)
        return {stage["name"]: stage for stage in ran.lines[0]["stages"]}

    @property
    def items(self):
        return json.loads(self.out.read_text())

    @property
    def dropped(self):
        lines = self.out.with_name("quiz.json.work").joinpath("dropped.jsonl").read_text()
        return [json.loads(line) for line in lines.splitlines()]

    def positions(self):
        counts = Counter(item["options"].index(item["answer"]) for item in self.items)
        return sorted(counts[at] for at in range(5))


@pytest.fixture
def site(monkeypatch, capsys, tmp_path):
    return Site(command_line(monkeypatch, capsys), tmp_path)


def letter_of(request, text):
    return re.search(rf"^([A-E])\. {text}", request.prompt, re.MULTILINE)[1]


def scripted(guess="wrong", prove="none", vet="right", flaw=""):
    """A model that writes a question from the first record, and judges as it is told to."""

    def reply(request):
        prompt, options = (
            request.prompt,
            {"answer": "right", "wrong": [f"wrong {n}" for n in "abcd"]},
        )
        if "Merge them" in prompt:
            return {"question": f"Both times, {re.findall(r'Who took (.+?) ', prompt)}?", **options}
        if topic := re.search(r"one question about (\w+ \w+)", prompt):
            job = re.search(r"\[(\d+)\].* polish the (\w+)", prompt)
            question = f"Who took {job[2]} when we ask {topic[1]} it went on there?"
            return {"evidence": [int(job[1]), 99], "question": question, **options}
        said = guess if "no records" in prompt else prove if "one agent of" in prompt else vet
        return {"choice": said if said in ("none", "A") else letter_of(request, said), "flaw": flaw}

    return reply


def test_with_no_model_it_makes_templates_and_says_what_did_not_run(site, tmp_path):
    ran = site.quiz("--count", 60)
    assert ran.code == 0 and "60 questions" in ran.out
    assert ran.out.count("set `models.generate`") == 4 and "set `models.check`" in ran.out
    assert site.positions() == [12] * 5
    assert all(len(set(item["options"])) == 5 for item in site.items)
    assert {item["review"] for item in site.items} == {"generated"}
    assert {verdict for item in site.items for verdict in item["filters"].values()} == {"not run"}

    flags = ("--method", "oracle", "--retrieval-only", "--json", "--out", tmp_path / "scores")
    scored = site.run("eval", site.out, "--memory", site.memory, "--team", site.team, *flags)
    assert scored.lines[0]["methods"]["oracle"]["groups"][0]["recall"]["value"] > 0.95


def test_the_labels_keep_their_times_under_another_calendar(site):
    site.quiz("--count", 10, "--since", "2024-01-02", "--until", "2024-01-04")
    other = Calendar(find_zone("Asia/Tokyo"), CALENDAR.date_of(50))
    questions = load_questions(site.out, other)
    assert questions == load_questions(site.out, CALENDAR)
    assert {CALENDAR.day_number(w.start) for q in questions for w in q.gold} == {2, 3}
    assert {q.request.now for q in questions} == {"2024-01-04T00:00:00+00:00"}


def test_the_seed_decides_and_another_run_is_not_replaced_unasked(site):
    site.quiz("--count", 20)
    first = site.items
    refused = site.quiz("--seed", 1)
    assert refused.code == 2 and "another seed" in refused.err and site.items == first
    assert site.quiz("--count", 20, "--fresh").code == 0 and site.items == first
    assert site.quiz("--count", 20, "--fresh", "--seed", 1).code == 0 and site.items != first


@pytest.mark.parametrize("nothing", [("--since", "2030-01-01"), ("--count", 0)])
def test_a_fresh_run_that_makes_nothing_leaves_the_earlier_quiz_usable(site, nothing):
    site.quiz("--count", 10)
    first = site.items
    assert site.quiz("--fresh", *nothing).code == 2
    assert site.quiz("--count", 10).code == 0 and site.items == first


def test_a_choice_that_only_begins_with_a_letter_is_not_that_letter(site):
    with FakeServer({"choice": "A man, or else B"}) as server:
        site.use(server, "generate")
        assert site.stages("--count", 5, "--windows", 0)["blind"]["unusable"] == 5


def test_a_model_writes_each_category_and_merges_alike_questions(site):
    with FakeServer(scripted()) as server:
        site.use(server, "generate", "check", "embed")
        stages = site.stages(*WRITING)
    assert (stages["windows"]["made"], stages["multi-span"]["made"]) == (6, 1)
    assert stages["multi-span"]["unusable"] == 1  # The script merges both groups into one text.
    kinds = Counter((item["subcategory"], len(item["contexts"])) for item in site.items)
    assert kinds == {("single_span", 1): 4, ("theory_of_mind", 1): 2, ("multi_span", 2): 1}
    assert all(len(item["evidence"]) == len(item["contexts"]) for item in site.items)
    assert {w.end - w.start for q in load_questions(site.out, CALENDAR) for w in q.gold} == {3e11}
    assert {verdict for item in site.items for verdict in item["filters"].values()} == {"passed"}
    vetted = [r for r in server.requests if r.body["model"] == "check"]
    assert len(vetted) == 7 and all('"flaw"' in request.prompt for request in vetted)


@pytest.mark.parametrize(
    ("script", "by", "reason"),
    [
        ({"guess": "right"}, "blind", "no context"),
        ({"prove": "right"}, "single-agent", "alone"),
        ({"vet": "wrong"}, "second-model", "it chose 'wrong"),
        ({"vet": "none"}, "second-model", "no answer"),
        ({"flaw": "It is vague."}, "second-model", "It is vague."),
    ],
)
def test_each_filter_reports_what_it_dropped(site, script, by, reason):
    with FakeServer(scripted(**script)) as server:
        site.use(server, "generate", "check")
        stages = site.stages(*WRITING)
    assert {name: s["dropped"] for name, s in stages.items() if s["dropped"]} == {by: 6}
    assert [(one["by"], reason in one["reason"]) for one in site.dropped] == [(by, True)] * 6
    assert not site.out.exists()


def test_a_model_that_always_says_a_drops_nothing_and_sees_only_what_it_may(site):
    with FakeServer(scripted(guess="A", prove="A")) as server:
        site.use(server, "generate")
        stages = site.stages(*WRITING)
    assert (stages["blind"]["dropped"], stages["single-agent"]["dropped"]) == (0, 0)
    for request in server.requests[6:]:
        agents = set(re.findall(r"\] DAY\d \S+ (\w+)", request.prompt))
        assert len(agents) == ("one agent of" in request.prompt)


def test_unusable_replies_are_counted_and_pass_for_nothing(site):
    with FakeServer("I would rather not.") as server:
        site.use(server, "generate")
        stages = site.stages("--count", 5, "--windows", 1)
    assert (stages["windows"]["made"], stages["windows"]["unusable"]) == (0, 3)
    assert [item["filters"]["blind"] for item in site.items] == ["unusable reply"] * 5


def test_a_stopped_run_resumes_without_asking_again_though_the_memory_grew(site):
    with FakeServer(*[scripted()] * 8, failure(500)) as server:
        site.use(server, "generate")
        assert site.quiz(*WRITING).code == 1 and not site.out.exists()
        answered = {request.prompt for request in server.requests[:8]}
        with MemoryWriter(site.memory, Team(), holder="test") as writer:
            writer.add(Observation(name, NINE + 9 * DAY, 0, "A new day.") for name in ("Ada", "Bo"))
        server.script, server.requests = [scripted()], []
        assert site.quiz().code == 0
    assert len(site.items) == 6 and answered.isdisjoint(r.prompt for r in server.requests)
    assert site.items[0]["now"].startswith("2024-01-05")


def test_review_is_saved_as_it_goes_and_taken_up_again(site, monkeypatch):
    site.quiz("--count", 10)
    before = site.items
    repeat = ["e", "", "same", "Same.", "", "", "", ""]
    edit = ["e", "What came \x1b[2Jnext?", "Tea.", "", "", "", "", "x", "a"]
    typed = ["?", "f", "a", *repeat, *edit, "r", "s"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    ran = site.quiz("--review")
    assert ran.code == 0 and "9 questions" in ran.out and "2 reviewed" in ran.out
    assert f"* {'ABCDE'[before[0]['options'].index(before[0]['answer'])]}. " in ran.err
    assert re.search(r"Evidence:\n  DAY\d .*: I (polish|repair) the", ran.err)
    assert "Not changed: an option is repeated" in ran.err
    assert [item["review"] for item in site.items[:3]] == ["accepted", "edited", "generated"]
    assert (site.items[1]["answer"], site.items[1]["id"]) == ("Tea.", before[1]["id"])
    assert [(one["by"], one["item"]["id"]) for one in site.dropped] == [("review", before[2]["id"])]
    assert site.positions() == [1, 2, 2, 2, 2]

    monkeypatch.setattr("sys.stdin", io.StringIO("a\nq\n"))
    assert "1 of 7" in site.quiz("--review").err
    assert site.quiz().code == 0
    assert [item["review"] for item in site.items[2:4]] == ["accepted", "generated"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--count", -1), "Invalid value for '--count'"),
        (("--filters", "deaf"), "'deaf' is not one of"),
        (("--since", "soon"), "not an ISO 8601 time"),
        (("--since", "2030-01-01"), "no observations"),
    ],
)
def test_bad_input_is_one_line_and_does_not_block_the_next_run(site, flags, cause):
    ran = site.quiz(*flags)
    assert ran.code == 2 and cause in ran.err and not site.out.exists()
    assert site.quiz("--count", 5).code == 0


def test_other_files_are_not_written_over(site):
    site.out.write_text("my notes")
    assert site.quiz().code == 2 and site.out.read_text() == "my notes"
    site.out = site.memory
    assert "the memory itself" in site.quiz("--fresh").err


def test_a_memory_with_too_little_in_it_says_so(site, tmp_path):
    site.memory = make_memory(tmp_path / "small.db")
    ran = site.quiz("--until", "2024-01-01T09:15")
    assert ran.code == 2 and "too few clear facts" in ran.out and not site.out.exists()


@pytest.mark.model
def test_the_filters_on_a_real_model(site):
    """A model this small proves the path, not the quality."""
    model = {"name": "HuggingFaceTB/SmolLM2-135M-Instruct"}
    site.team.write_text(json.dumps({"models": {"generate": model}}))
    stage = site.stages("--count", 1, "--windows", 0, "--filters", "blind")["blind"]
    assert stage["note"] == "" and stage["dropped"] in (0, 1)
    with closing(sqlite3.connect(f"{site.out}.work/replies.db")) as replies:
        assert replies.execute("SELECT min(completion_tokens) FROM replies").fetchone()[0] > 0
