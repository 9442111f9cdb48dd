"""Time words, read on Tuesday 2026-03-31 at 16:00 in Paris, two days after the clocks changed."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.answering.english.lexicon import number_ending
from egomas_ros.answering.english.time_words import read_period
from egomas_ros.errors import InputError
from egomas_ros.times import HOUR, Calendar, find_zone

CALENDAR = Calendar(find_zone("Europe/Paris"), date(2026, 3, 27))
NOW = CALENDAR.parse("2026-03-31T16:00")
SPANS = {
    "today": ("31 00:00", "01 00:00"),
    "yesterday": ("30 00:00", "31 00:00"),
    "the day before yesterday": ("29 00:00", "30 00:00"),
    "this morning": ("31 00:00", "31 12:00"),
    "yesterday afternoon": ("30 12:00", "30 18:00"),
    "last night": ("30 18:00", "31 07:00"),
    "on Monday": ("30 00:00", "31 00:00"),
    "last Tuesday": ("24 00:00", "25 00:00"),
    "on 28 March": ("28 00:00", "29 00:00"),
    "on 2026-03-28": ("28 00:00", "29 00:00"),
    "on day 3": ("29 00:00", "30 00:00"),
    "on DAY2": ("28 00:00", "29 00:00"),
    "two days ago": ("29 00:00", "30 00:00"),
    "since 3pm": ("31 15:00", None),
    "since 5pm": ("30 17:00", None),
    "since Sunday": ("29 00:00", None),
    "in the last two hours": ("31 14:00", None),
    "in the past half an hour": ("31 15:30", None),
    "in last 2 hrs": ("31 14:00", None),
    "between 2 and 3pm": ("31 14:00", "31 15:00"),
    "from 11 to 2pm yesterday": ("30 11:00", "30 14:00"),
    "before 1PM on day 4": ("30 00:00", "30 13:00"),
    "after 6pm on Monday": ("30 18:00", "31 00:00"),
    "before Monday": (None, "30 00:00"),
    "at 14:30": ("31 14:15", "31 14:45"),
}


@pytest.mark.parametrize(("said", "span"), SPANS.items())
def test_time_words(said, span):
    period = read_period(f"who saw a gull {said}", NOW, CALENDAR)
    ends = tuple(end and CALENDAR.minute(end)[8:] for end in (period.since, period.until))
    assert (ends, period.rest) == (span, "who saw a gull")


def test_a_day_on_which_the_clocks_change_is_short():
    period = read_period("on Sunday", NOW, CALENDAR)
    assert period.until - period.since == 23 * HOUR


@pytest.mark.parametrize("text", ["who is in room 12", "when may I last see it", "the 3 o rings"])
def test_other_numbers_and_words_are_left(text):
    period = read_period(text, NOW, CALENDAR)
    assert (period.rest, period.since, period.until) == (text, None, None)


def test_a_date_that_does_not_exist_is_named():
    with pytest.raises(InputError, match="30 February"):
        read_period("on 30 February", NOW, CALENDAR)


@given(st.lists(st.sampled_from([*" ".join(SPANS).split(), "9999", "24:00", "x"]), max_size=8))
def test_any_mix_is_read_or_refused(said):
    try:
        period = read_period(" ".join(said), NOW, CALENDAR)
    except InputError:
        return
    assert said.count("x") == period.rest.split().count("x")
    assert period.said or (period.since, period.until) == (None, None)


def test_numbers_in_words():
    texts = ("12", "forty two", "a dozen", "three hundred", "two boxes", "")
    assert [number_ending(text.split()) for text in texts] == [12, 42, 12, 300, None, None]
