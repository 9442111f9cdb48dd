"""What comes from outside is checked, with a message that names the cause."""

from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.answering.english.clauses import match_name
from egomas_ros.errors import InputError
from egomas_ros.records import MAX_QUESTION, MAX_TEXT, Observation, Pose, Request
from egomas_ros.text import words
from egomas_ros.times import DAY, LATEST, Calendar, find_zone

SEEN = Observation("ada", 10, 20, "A ladder.")
CALENDAR = Calendar(find_zone("America/New_York"), date(2026, 3, 1))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"agent": " "}, "agent is empty"),
        ({"text": "\0"}, "text is empty"),
        ({"text": "x" * (MAX_TEXT + 1)}, "text is longer"),
        ({"kind": "dream"}, "'dream' is not one of"),
        ({"end": 5}, "end is before start"),
        ({"end": 2 * DAY}, "longer than 24 hours"),
        ({"pose": Pose("map", float("nan"), 0)}, "not finite"),
    ],
)
def test_a_bad_observation_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(SEEN, **change).checked()


def test_an_id_survives_a_longer_end_but_not_other_words():
    ids = [replace(SEEN, **change).checked().id for change in ({}, {"end": 99}, {"text": "A mop."})]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ([], "an object"),
        ({"question": " "}, "question: is empty"),
        ({"question": "x" * (MAX_QUESTION + 1)}, "question"),
        ({"question": "x", "look_again": "maybe"}, "look_again"),
        ({"question": "x", "since": "2026\0-03"}, "since: holds a character"),
        ({"question": "x", "method": "\ud800"}, "method"),
    ],
)
def test_a_bad_request_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Request.read(fields)


@given(st.integers(0, LATEST // 1000))
def test_a_time_survives_being_written(microseconds):
    assert CALENDAR.parse(CALENDAR.iso(microseconds * 1000)) == microseconds * 1000


def test_names_match_despite_case_and_typos_but_not_across_numbers():
    typed = ["ROBOT 2", "robot3", "junipre", "maple"]
    known = ["robot_2", "Juniper"]
    assert [match_name(name, known) for name in typed] == ["robot_2", None, "Juniper", None]


def test_forms_and_spellings_of_a_word_are_one_term():
    assert words.terms("The neighbours fell") == words.terms("a neighbor falls")
    assert words.terms("four") != words.terms("for")
    assert words.terms("梯子") == ["梯", "子"]


@given(st.text())
def test_terms_hold_no_space(text):
    assert all(term.split() == [term] for term in words.terms(text))
