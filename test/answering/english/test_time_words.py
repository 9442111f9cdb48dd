"""Time words, read on Tuesday 2026-03-31 at 16:00 in Paris, two days after the clocks changed."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egomas_ros.answering.english.lexicon import number_ending
from egomas_ros.answering.english.time_words import Period, read_period
from egomas_ros.errors import InputError
from egomas_ros.records import MAX_QUESTION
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
    "earlier today": ("31 00:00", "01 00:00"),
    "today so far": ("31 00:00", "01 00:00"),
    "all day": ("31 00:00", "01 00:00"),
    "all day yesterday": ("30 00:00", "31 00:00"),
    "all night": ("30 18:00", "31 07:00"),
    "tonight": ("31 18:00", "01 07:00"),
    "last nite": ("30 18:00", "31 07:00"),
    "the night before last": ("29 18:00", "30 07:00"),
    "before 2am last night": ("30 18:00", "31 02:00"),
    "after 10 last night": ("30 22:00", None),
    "tmrw": ("01 00:00", "02 00:00"),
    "this arvo": ("31 12:00", "31 18:00"),
    "this aft": ("31 12:00", "31 18:00"),
    "this am": ("31 00:00", "31 12:00"),
    "yday eve": ("30 17:00", "31 00:00"),
    "sat morn": ("28 00:00", "28 12:00"),
    "on sun": ("29 00:00", "30 00:00"),
    "last Sat": ("28 00:00", "29 00:00"),
    "mon": ("30 00:00", "31 00:00"),
    "fri-sun": ("27 00:00", "30 00:00"),
    "from Monday to Friday": ("30 00:00", "04 00:00"),
    "between yesterday and now": ("30 00:00", None),
    "on Monday last week": ("23 00:00", "24 00:00"),
    "last wk": ("23 00:00", "30 00:00"),
    "over the weekend": ("28 00:00", "30 00:00"),
    "last weekend": ("28 00:00", "30 00:00"),
    "the weekend before last": ("21 00:00", "23 00:00"),
    "since the wknd": ("28 00:00", None),
    "in the last couple of days": ("29 16:00", None),
    "past 24h": ("30 16:00", None),
    "in the last hour and a half": ("31 14:30", None),
    "at half past 2": ("31 14:15", "31 14:45"),
    "since half two": ("31 14:30", None),
    "before quarter to 5": ("31 00:00", "31 16:45"),
    "since a quarter past nine": ("31 09:15", None),
    "since ten to one": ("31 12:50", None),
    "since quarter to 12 pm": ("31 11:45", None),
    "since two thirty": ("31 14:30", None),
    "since three pm": ("31 15:00", None),
    "at 1430": ("31 14:15", "31 14:45"),
    "since 0800 hrs": ("31 08:00", None),
    "since 2030": ("30 20:30", None),
    "between 0200 and 0400": ("31 02:00", "31 04:00"),
    "since 930am": ("31 09:30", None),
    "2ish": ("31 13:30", "31 14:30"),
    "at noon-ish yesterday": ("30 11:30", "30 12:30"),
    "after 2ish": ("31 14:00", "01 00:00"),
    "at 10.30": ("31 10:15", "31 10:45"),
    "from 9.15 to 2.30": ("31 09:15", "31 14:30"),
    "2-3pm": ("31 14:00", "31 15:00"),
    "at 8 in the evening": ("30 19:45", "30 20:15"),
    "at 5 this morning": ("31 04:45", "31 05:15"),
    "between 10 and 12 this morning": ("31 10:00", "31 12:00"),
    "yesterday from 7 to 9 in the evening": ("30 19:00", "30 21:00"),
    "between 10pm and 2am": ("30 22:00", "31 02:00"),
    "10 mins ago": ("31 15:45", "31 15:55"),
    "between 2 and 4 hours ago": ("31 11:30", "31 14:30"),
    "10-20 mins ago": ("31 15:39", "31 15:50"),
    "two or three days ago": ("28 03:00", "30 04:00"),
    "2h ago": ("31 13:00", "31 15:00"),
    "since twenty five minutes ago": ("31 15:35", None),
    "more than an hour ago": (None, "31 15:00"),
    "at teatime": ("31 15:00", "31 19:00"),
    "at dawn on Monday": ("30 04:00", "30 08:00"),
    "before dawn": ("31 00:00", "31 06:00"),
    "yesterday lunch time": ("30 11:00", "30 15:00"),
    "after lunch": ("31 12:00", "01 00:00"),
    "on 28/3 at 1430": ("28 14:15", "28 14:45"),
    "since 2026-03-28T09:30": ("28 09:30", None),
}
DATES = {
    "in March": ("2026-03-01", "2026-04-01"),
    "in may": ("2025-05-01", "2025-06-01"),
    "in March 2025": ("2025-03-01", "2025-04-01"),
    "in feb last year": ("2025-02-01", "2025-03-01"),
    "last March": ("2025-03-01", "2025-04-01"),
    "since April": ("2025-04-01", None),
    "between January and February": ("2026-01-01", "2026-03-01"),
    "this month": ("2026-03-01", "2026-04-01"),
    "last month": ("2026-02-01", "2026-03-01"),
    "in the last month": ("2026-03-01", None),
    "in the past year": ("2025-03-31", None),
    "so far this year": ("2026-01-01", "2027-01-01"),
    "last yr": ("2025-01-01", "2026-01-01"),
    "in 2025": ("2025-01-01", "2026-01-01"),
    "since 2025": ("2025-01-01", None),
    "on 29 Feb": ("2024-02-29", "2024-03-01"),
    "on the 30th": ("2026-03-30", "2026-03-31"),
    "on the 3rd of last month": ("2026-02-03", "2026-02-04"),
    "on the twenty-first of March": ("2026-03-21", "2026-03-22"),
    "between 20 and 22 March": ("2026-03-20", "2026-03-23"),
    "March 20-22": ("2026-03-20", "2026-03-23"),
    "from the 3rd to the 5th": ("2026-03-03", "2026-03-06"),
    "between 1 March and 5 April": ("2026-03-01", "2026-04-06"),
    "between 03/02 and 20/02": ("2026-02-03", "2026-02-21"),
    "on 03/03": ("2026-03-03", "2026-03-04"),
}
DATES |= dict.fromkeys(
    ("20/03/2026", "3/20", "on 20.3.26", "20-03-2026", "2026/3/20", "March 20th", "20 march",
     "the 20th", "on Fri 20 Mar", "Mar 20, 2026", "on Friday the 20th", "20th of March '26"),
    ("2026-03-20", "2026-03-21"),
)  # fmt: skip
NO_TIMES = (
    "who is in room 12", "when may I last see it", "the 3 o rings", "may 20 people come in",
    "room 20 may be open", "did the 20 march past", "who came in may have left", "this may work",
    "who came after April left", "a parcel for June", "who last sat in the sun", "where is Eve",
    "what is in the aft", "who came after Dawn", "is the tank 3/4 full", "is it open 24/7",
    "who is on the 3rd floor", "who was the 3rd", "who was at 1430 Main Street", "who is in 1430",
    "is it at 10.30 volts", "is firmware 1.2.13 on it", "were there 2ish boxes", "look at one",
    "who works on weekends", "who is on the weekend shift", "did it last 5 minutes",
    "who saw all the day staff", "where is the lunch box", "is it 5 m away",
    "what was said about tmrw", "where is tomorrow's menu", "who packed for next week",
)  # fmt: skip


@pytest.mark.parametrize(("said", "span"), SPANS.items())
def test_time_words(said, span):
    period = read_period(f"who saw a gull {said}", NOW, CALENDAR)
    ends = tuple(end and CALENDAR.minute(end)[8:] for end in (period.since, period.until))
    assert (ends, period.rest) == (span, "who saw a gull")


@pytest.mark.parametrize(("said", "span"), DATES.items())
def test_dates(said, span):
    period = read_period(f"who saw a gull {said}", NOW, CALENDAR)
    ends = tuple(end and CALENDAR.minute(end)[:10] for end in (period.since, period.until))
    assert (ends, period.rest, period.said) == (span, "who saw a gull", (said,))


@pytest.mark.parametrize(
    ("now", "said", "since"),
    [
        ("2026-03-31T02:00", "tonight", "2026-03-30 18:00"),
        ("2026-03-31T02:00", "this evening", "2026-03-30 17:00"),
        ("2026-03-31T23:00", "tonight", "2026-03-31 18:00"),
        ("2026-03-31T23:00", "last night", "2026-03-30 18:00"),
        ("2026-03-29T12:00", "this weekend", "2026-03-28 00:00"),
        ("2026-03-29T12:00", "last weekend", "2026-03-21 00:00"),
        ("2026-01-05T12:00", "last month", "2025-12-01 00:00"),
        ("2026-03-05T12:00", "on the 31st", "2026-01-31 00:00"),
    ],
)
def test_what_is_meant_depends_on_when_it_is_asked(now, said, since):
    assert CALENDAR.minute(read_period(said, CALENDAR.parse(now), CALENDAR).since) == since


@pytest.mark.parametrize(
    ("said", "doubt"),
    [
        ("on 03/04", "Is 03/04 the 3rd of April or the 4th of March?"),
        ("since 1.2.2026", "Is 1.2.2026 the 1st of February or the 2nd of January?"),
        ("at 3pm last week", "Which day do you mean by “at 3pm last week”?"),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked_back(said, doubt):
    period = read_period(f"who saw a gull {said}", NOW, CALENDAR)
    assert period == Period("who saw a gull", said=(said,), doubt=doubt)


def test_all_day_is_more_than_today():
    asked = ("was it open all day", "was it open all last week", "was it open today")
    assert [read_period(text, NOW, CALENDAR).throughout for text in asked] == [True, True, False]


def test_a_happening_and_a_time():
    period = read_period("who came between the spill and 1300", NOW, CALENDAR)
    assert (period.rest, period.until) == ("who came after the spill", NOW - 3 * HOUR)


def test_a_day_on_which_the_clocks_change_is_short():
    period = read_period("on Sunday", NOW, CALENDAR)
    assert period.until - period.since == 23 * HOUR


@pytest.mark.parametrize("text", NO_TIMES)
def test_other_numbers_and_words_are_left(text):
    period = read_period(text, NOW, CALENDAR)
    assert (period.rest, period.since, period.until) == (text, None, None)


@pytest.mark.parametrize("said", ["30 February", "31/04/2026", "the 32nd", "29 Feb 2026"])
def test_a_date_that_does_not_exist_is_named(said):
    with pytest.raises(InputError, match=said):
        read_period(f"on {said}", NOW, CALENDAR)


WORDS = sorted({*" ".join([*SPANS, *DATES]).split(), "9999", "24:00", "0", "ſun", "٣", "q"})


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_any_mix_is_read_or_refused(said):
    try:
        period = read_period(" ".join(said), NOW, CALENDAR)
    except InputError:
        return
    assert said.count("q") == period.rest.split().count("q")
    assert period.said or period == Period(" ".join(said)) or "between" in said


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.dates(date(2021, 1, 1), date(2026, 3, 31)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%Y", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_date_is_read_as_it_was_meant_or_asked_back(day, form):
    period = read_period(f"who came on {day:{form}}?", NOW, CALENDAR)
    is_open = "%m" in form and day.month != day.day <= 12
    assert (period.since, bool(period.doubt)) == (
        None if is_open else CALENDAR.midnight(day),
        is_open,
    )


@pytest.mark.parametrize("piece", ["between x ", "1/", "twenty ", "the last ", "at 1 ,", "may "])
def test_the_longest_question_is_read_to_its_end(piece):
    text = piece * (MAX_QUESTION // len(piece) - 5)
    assert read_period(f"{text} q yesterday", NOW, CALENDAR).said[-1] == "yesterday"


def test_numbers_in_words():
    texts = ("12", "forty two", "a dozen", "three hundred", "two boxes", "")
    assert [number_ending(text.split()) for text in texts] == [12, 42, 12, 300, None, None]
