"""With the models off, each tuning site keeps a floor of right answers and a cap of wrong ones."""

import json
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline import planner
from egomas_ros.evaluation.datasets.text import load_questions
from egomas_ros.evaluation.scoring import judge
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation, Request
from egomas_ros.settings.team import Team

DATA = Path(__file__).resolve().parents[3] / "benchmarks" / "data"
TEAM = Team(time_zone="UTC", models={"embed": None, "judge": None, "read": None})


@contextmanager
def site(name, folder):
    with MemoryWriter(folder / "m.db", TEAM, holder="test") as writer:
        parse, seen = writer.memory.calendar.parse, []
        for line in (DATA / name / "log.jsonl").read_text().splitlines():
            fields = json.loads(line)
            start, end = parse(fields["start"]), parse(fields.get("end", fields["start"]))
            seen.append(Observation(**fields | {"start": start, "end": end}))
        writer.add(seen)
        writer.sync_index()
        yield Answerer(writer.memory, TEAM)


def scored(answerer, name):
    calendar = answerer.resources.memory.calendar
    questions = load_questions(DATA / name / "questions.jsonl", calendar)
    return [(one, judge(one, answerer.ask(one.request), calendar)) for one in questions]


@pytest.mark.parametrize(
    ("name", "floor", "cap"),
    [
        ("farm", 33, 1),
        ("hotel", 55, 4),
        ("building", 51, 5),
        ("museum", 26, 3),
        ("school", 36, 3),
        ("supermarket", 39, 4),
        ("ferry", 35, 3),
        ("library", 32, 3),
        ("marina", 31, 2),
        ("depot", 27, 3),
        ("leisure", 32, 1),
        ("theatre", 29, 1),
        ("bakery", 27, 2),
        ("campsite", 27, 2),
        ("station", 25, 2),
        ("stables", 32, 2),
        ("recycling", 29, 1),
        ("stadium", 30, 3),
        ("office", 32, 6),
        ("traps", 28, 0),
        ("traps-workshop", 29, 1),
        ("traps-vet", 28, 1),
        ("traps-launderette", 28, 2),
        ("traps-hall", 26, 0),
        ("traps-garage", 24, 5),
    ],
)
def test_a_site_keeps_its_floor_and_its_cap(tmp_path, name, floor, cap):
    with site(name, tmp_path) as answerer:
        tally = Counter((one.answerable, outcome) for one, outcome in scored(answerer, name))
    assert tally[True, "right"] >= floor
    assert tally[True, "wrong"] + tally[False, "wrong"] <= cap


def test_no_operation_goes_back_to_the_question(tmp_path, monkeypatch):
    def without_wording(plan):
        sides = tuple(replace(side, plan=without_wording(side.plan)) for side in plan.sides)
        return replace(plan, question="", sides=sides)

    first = planner.Planner.first

    def first_and_forget(self):
        plan = without_wording(first(self))
        self._context.inquiry.request = Request(question="?")
        return plan

    monkeypatch.setattr(planner.Planner, "first", first_and_forget)
    with site("traps", tmp_path) as answerer:
        assert {outcome for _, outcome in scored(answerer, "traps")} == {"right"}


# Of the traps' log: the question, how its answer starts, and its value.
VALUES = [
    ("Is the tap on?", "No", False),
    ("Was the hatch closed?", "No", False),
    ("Is the patio door not open?", "Yes", True),
    ("Was the man wearing a helmet?", "No", False),
    ("Was the patio door open all day?", "No", False),
    ("Are all the doors closed?", "Yes", True),
    ("Is the oven on or off?", "Off", "off"),
    ("Did the van come on Monday or Tuesday?", "Monday", "Monday"),
    ("Did anyone see a dog or a ladder?", "Yes, a ladder", True),
    ("Did both Ada and Bo see the spill?", "Yes", True),
    ("Did none of the robots see the van?", "No", False),
    ("Did only Cy see the calves?", "Yes", True),
    ("Who didn't see the van?", "Cy", ["Cy"]),
    ("Were there more falls this week than on Monday?", "Yes, 2", True),
    ("Were there more or fewer falls today than yesterday?", "The same", "The same"),
    ("How long was the tap on?", "2 minutes", 120),
    ("How long did the first responder stay?", "7 hours", 7 * 3600),
    ("How long has the fire exit been blocked?", "30 minutes", 1800),
    ("When did the first responder arrive?", "2026-06-10 08:00", "2026-06-10T08:00:00+00:00"),
    ("How many people fell?", "2", 2),
    ("Which rooms had a fall?", "Kitchen and lobby", ["kitchen", "lobby"]),
    ("Which days did the van come in May?", "Sunday", ["2026-05-03", "2026-05-20"]),
    ("Has anyone checked the barn since noon?", "No", False),
    ("Who was last in the shed?", "Bo", "Bo"),
    ("What did Ada open?", "Fridge", "fridge"),
    ("Did anyone see a helmet?", "Not observed", None),
    ("Who broke the mirror?", "Not observed", None),
    ("Did Bo turn on the tap?", "Not observed", None),
    ("Was there a fall in the laundry room since 2pm?", "Nobody looked", None),
    ("Were there more falls today than on Sunday?", "Not observed", None),
]


def test_answers_lead_with_their_value(tmp_path):
    with site("traps", tmp_path) as answerer:
        for question, lead, value in VALUES:
            reply = answerer.ask(Request(question=question, now="2026-06-10T16:00"))
            assert (question, reply.answer[: len(lead)], reply.value) == (question, lead, value)
            assert reply.evidence or value is None


def test_an_answer_says_when_another_word_stands_in(tmp_path):
    with site("traps", tmp_path) as answerer:
        answer = answerer.ask(Request(question="When was the pail seen?")).answer
    assert "never say “pail”; its likeness is “A red bucket is by the stairs”" in answer
