"""Template questions, checked against facts that the templates never see."""

import re
import subprocess
import sys
from collections import Counter
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.depot import depot
from support.labelled import CALENDAR, NINE

from egomas_ros.evaluation.datasets.text import read_question
from egomas_ros.evaluation.quiz.corpus import Corpus
from egomas_ros.evaluation.quiz.environmental import Environmental
from egomas_ros.evaluation.quiz.grammar import deed_in, scene_in, subject_of
from egomas_ros.evaluation.quiz.items import Item, window_key
from egomas_ros.evaluation.quiz.templates import from_templates
from egomas_ros.evaluation.scoring import floors
from egomas_ros.records import Observation
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND

FACTS, OBSERVATIONS = depot()
PIECES = ["I", "am", "a", "the", "is", "up", "pick", "box", ",", ".", "("]


def quietly(done, total):
    pass


@pytest.fixture(scope="module")
def items():
    corpus = Corpus([o.checked() for o in OBSERVATIONS], CALENDAR, quietly)
    return from_templates(corpus, 500, Random(0), quietly)


def starts_in(text):
    """Give the times of the one-off jobs that a text names."""
    jobs = re.findall(r"the (\w+x) with", text)
    return [next(fact.start for fact in FACTS if fact.what == job) for job in jobs]


def true_of_time(item):
    asked = starts_in(item.question)
    if item.template == "order":
        return ["-".join(sorted("ABC", key=lambda letter: asked["ABC".index(letter)]))]
    at = {option: starts_in(option)[0] for option in item.options}
    holds = {
        "meanwhile": lambda start: start == asked[0],
        "between": lambda start: asked[0] <= start <= asked[1],
        "earliest": lambda start: start == min(at.values()),
        "latest": lambda start: start == max(at.values()),
    }[item.template]
    return [option for option in item.options if holds(at[option])]


def true_of_things(item):
    day = re.search(r"DAY(\d)", item.question)
    facts = [
        fact
        for fact in FACTS
        if f" {fact.what}" in item.question
        and (not day or CALENDAR.day_number(fact.start) == int(day[1]))
    ]
    if item.template.startswith("how-many"):
        return [str(len(facts if "times" in item.template else {fact.agent for fact in facts}))]
    which, facet = item.template.split("-")
    values = [
        {
            "who": fact.agent,
            "where": fact.place,
            "day": f"DAY{CALENDAR.day_number(fact.start)}",
            "when": f"DAY{CALENDAR.day_number(fact.start)} {CALENDAR.local(fact.start):%H:%M}",
        }[facet]
        for fact in facts
    ]
    if which == "most":
        return [v for v in set(values) if values.count(v) == max(map(values.count, values))]
    return [values[0 if which == "first" else -1]]


def test_every_answer_is_true_and_the_only_true_option(items):
    assert len({item.template for item in items}) == 16
    for item in items:
        truth = true_of_time if item.category == "temporal_reasoning" else true_of_things
        assert truth(item) == [item.answer], item


def test_neither_length_nor_size_gives_the_answer_away(items):
    questions = [read_question(item.model_dump(), CALENDAR) for item in items]
    assert fmean(floors(question)[1] for question in questions) == pytest.approx(0.2, abs=0.04)
    times = [item for item in items if item.template == "first-when"]
    ranks = Counter(sorted(item.options).index(item.answer) for item in times)
    assert len(ranks) == 5 and max(ranks.values()) - min(ranks.values()) <= 2


def test_the_labels_do_not_come_from_the_answering_code():
    code = "import sys, egomas_ros.evaluation.quiz.templates; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "quiz.things" in loaded
    assert not re.search(r"egomas_ros\.(answering|memory\.(search|index|word_events))", loaded)


def about(*rows):
    """Give every draft's answer by its question, before any is left out for balance."""
    seen = [
        Observation(agent, NINE + minute * MINUTE, 0, text).checked()
        for agent, minute, text in rows
    ]
    templates = Environmental(Corpus(seen, CALENDAR, quietly), Random(0)).templates().values()
    return {draft.question: draft.answer for drafts in templates for draft in drafts if draft}


HANDLED = [("Ada", 60, "I lift the crate."), ("Bo", 120, "I opened a crate.")]


@pytest.mark.parametrize(
    "doubt",
    ["Bo is busy with a crate.", "I kick the crate.", "I might lift the crate.", "A crate falls."],
)
def test_a_doubtful_mention_leaves_no_clear_first(doubt):
    assert about(*HANDLED)["Who handled the crate first?"] == "Ada"
    asked = about(("Cy", 0, doubt), *HANDLED)
    assert asked["Who handled the crate last?"] == "Bo"
    assert not any("first" in question or "occasions" in question for question in asked)


def test_one_incident_counts_once_and_two_agents_at_it_leave_no_first():
    asked = about(("Cy", 59, "I push the crate."), *HANDLED)
    assert asked["On how many separate occasions was the crate handled?"] == "2"
    assert asked["How many of the agents handled the crate?"] == "3"
    assert "Who handled the crate first?" not in asked


def test_a_room_is_not_a_thing_to_be_seen():
    rows = [
        ("Ada", minute, f"A {name} is tidy.") for minute in (0, 60) for name in ("hall", "desk")
    ]
    asked = " ".join(about(*rows))
    assert "desk" in asked and "hall" not in asked


def test_a_quantity_is_not_a_thing_and_a_scene_stands_by_itself():
    assert subject_of("a stack of crates is by the door") == ""
    assert subject_of("a pair of boots is by the door") == "boots"
    assert scene_in("Two porters are helping her stand up.") == ""


def test_a_thing_that_has_a_shorter_name_too_is_not_asked_about():
    rows = [("Ada", 0, "I lift the handsaw."), ("Bo", 60, "I lift the handsaw.")]
    assert about(*rows)["Who handled the handsaw last?"] == "Bo"
    asked = about(*rows, ("Cy", 120, "I take the saw."), ("Cy", 180, "I wipe the saw."))
    assert not any("handsaw" in question for question in asked)


def test_quoted_speech_is_not_the_agents_deed():
    asked = about(("Cy", 0, 'A man says "Wait. I lift the crate. Then we go."'), *HANDLED)
    assert asked["Who handled the crate first?"] == "Ada"


def test_what_is_told_twice_has_no_one_time():
    texts = [
        "I oil the rusty gate hinge.",
        "I paint the long fence.",
        "I oiled a rusty gate hinge.",
    ]
    seen = [Observation("Ada", NINE + n * HOUR, 0, text).checked() for n, text in enumerate(texts)]
    corpus = Corpus(seen, CALENDAR, quietly)
    assert not corpus.told_only_at(NINE, {"oil", "rusti", "gate", "hing"})
    assert corpus.told_only_at(NINE + HOUR, {"paint", "long", "fenc"})


@pytest.mark.parametrize(
    ("sentence", "told"),
    [
        ("Then I carry my box upstairs, and rest.", "Ada carries their box upstairs"),
        ("I’m washing a pan while Bo talks.", "Ada is washing a pan"),
        ("I took the lift.", "Ada took the lift"),
        ("I put it down.", ""),
        ("I hear a bell.", ""),
        ("I dry both the cup and the pan.", ""),
        ("I do not open the door.", ""),
        ("I rinse and dry the cup.", ""),
        ("I put the box on the cold, wet floor.", ""),
        ("I lift a red and white cone.", ""),
        ("I lift a red cone, holding its tip.", "Ada lifts a red cone"),
        ("I strode into the yard.", "Ada strode into the yard"),
        ("I seemed to drop a bolt.", ""),
        ("I am going to oil the hinge.", ""),
        ("I open the crate by first loosening, then lifting.", ""),
        ("I wait at the gate until the end of the video.", "Ada waits at the gate"),
        ("I stand still for the whole video.", ""),
    ],
)
def test_a_deed_in_the_third_person(sentence, told):
    deed = deed_in(sentence)
    assert (deed.told_of("Ada") if deed else "") == told


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_any_text_can_be_read(text):
    deed, scene = deed_in(text), scene_in(text)
    assert subject_of(scene) in scene
    assert not deed or (deed.handled() in text and deed.told_of("Ada")[:3] in ("", "Ada"))


@given(st.integers(NINE, NINE + 3 * DAY), st.integers(0, 10 * MINUTE))
def test_a_window_is_read_back_around_its_span(start, length):
    key = window_key(start, start + length, CALENDAR)
    fields = {"category": "", "subcategory": "", "question": "?", "answer": "a"}
    item = Item(**fields, options=list("abcde"), contexts={key: ["Ada"]})
    (window,) = read_question(item.model_dump(), CALENDAR).gold
    assert 0 <= start - window.start < SECOND and 0 <= window.end - start - length <= SECOND
