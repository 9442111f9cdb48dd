"""What a model's plan may change in a message, and what it may not."""

import re
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from egomas_ros.answering.english.clauses import Names
from egomas_ros.answering.english.faithful import what_differs
from egomas_ros.answering.english.lesson import LESSON, NO_PLAN
from egomas_ros.answering.english.normalise import tidy
from egomas_ros.answering.english.reading import QuestionReader
from egomas_ros.records import Scope
from egomas_ros.times import Calendar

CALENDAR = Calendar(ZoneInfo("UTC"), date(2026, 6, 1))
NOW = CALENDAR.parse("2026-06-10T16:00")
NAMES = Names(["Ada", "Bo", "Kit", "R4"], ["barn", "cellar"], knows=lambda _: True)
READER = QuestionReader(NAMES, CALENDAR, NOW, Scope(0, NOW))


def differs(message, plan, *previous):
    return what_differs(READER, tidy(message), [*map(tidy, previous)], tidy(plan))


@pytest.mark.parametrize(
    ("message", "plan", "what"),
    [
        ("did Ada clock the van", "Did anyone see the van?", "the name Ada"),
        ("van seen?", "Did Bo see the van?", "the name Bo"),
        ("van seen?", "Did Mr Pell see the van?", "the name Mr"),
        ("van in barn?", "Is there a van?", "the name barn"),
        ("crate 4, where", "Where is the crate?", "the number 4"),
        ("crates, where", "Where are the two crates?", "the number 2"),
        ("red van about?", "Is there a van?", "a colour"),
        ("who never swept", "Who swept?", "a negation"),
        ("who swept", "Who did not sweep?", "a negation"),
        ("van come yesterday?", "Did the van come?", "a time"),
        ("van come yesterday?", "Did the van come today?", "a time"),
        ("van come?", "Did the van come today?", "a time"),
        ("van come?", "Did the van come on 31 February?", "a time"),
    ],
)
def test_a_plan_that_adds_or_loses_something_is_refused(message, plan, what):
    assert differs(message, plan) == what


@pytest.mark.parametrize(
    "case",
    [
        ("I was off on Monday with 2 kids. Where's the mop got to?", "Where is the mop?"),
        ("The fitter wants 2 hrs pay. How long was he here?", "How long was the fitter here?"),
        ("gate, Ada or Bo who shut it", "Who shut the gate?"),
        ("gate shut or not", "Is the gate shut?"),
        ("crate four where", "Where is crate 4?"),
        ("Wer hat gestern die rote Leiter gesehen?", "Who saw the red ladder yesterday?"),
        ("and yesterday?", "Did Ada sweep yesterday?", "Did Ada sweep today?"),
        ("who saw it?", "Who saw the red van on Monday?", "Where was the red van on Monday?"),
    ],
)
def test_remarks_other_languages_and_follow_ups_pass(case):
    assert differs(*case) == ""


@pytest.mark.parametrize("plan", [plan for _, plan in LESSON.examples if plan != NO_PLAN])
def test_the_lesson_teaches_only_plans_that_can_be_run(plan):
    read, _ = READER.read(tidy(plan))
    assert re.fullmatch(LESSON.pattern, plan)
    assert (read.unplaced, read.doubtful) == ((), ())
