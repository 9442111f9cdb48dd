"""Judging replies, recall, and the statistics."""

import random

import pytest
from support.labelled import CALENDAR, NINE, choice_questions

from egomas_ros.evaluation.datasets.text import read_question
from egomas_ros.evaluation.reporting.summary import mean_difference, paired_p, share
from egomas_ros.evaluation.runner import evaluate
from egomas_ros.evaluation.scoring import floors, judge, recall
from egomas_ros.evaluation.subjects import TeamSubject
from egomas_ros.records import Evidence, Reply
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

AT = "2024-01-01T09:00:00Z"
GOLD = Evidence("1", "Ada", "2024-01-01T10:00:00+01:00", AT, "")
OTHER = Evidence("2", "Ada", "2024-01-01T09:00:01Z", AT, "")


def question(**fields):
    return read_question({**choice_questions()[0], **fields}, CALENDAR)


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([(0, 30)], 0.5),
        ([(0, 30), (30, 60)], 0.5),
        ([(299, 329), (580, 601)], 1),
        ([(-30, 0), (300, 330)], 0),
        ([(0, 0)], 0.5),
        ([(0, 60)], 0.5),
        ([(0, 61)], 0),
        ([(400, 430)] * 19 + [(0, 30), (600, 630)], 0.5),
        ([], 0),
    ],
)
def test_recall_is_the_share_of_windows_that_the_first_20_overlap(seconds, expected):
    two = question(contexts={"DAY1_09000000_09050000": [], "DAY1_09100000_09150000": []})
    assert recall(two, [(NINE + a * SECOND, NINE + b * SECOND) for a, b in seconds]) == expected


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("answered", "", 0), "right"),
        (Reply("answered", "", 2), "right"),
        (Reply("not_observed", "", 2), "right"),
        (Reply("answered", "red", 1), "wrong"),
        (Reply("answered", "red"), "unparsable"),
        (Reply("answered", "red", 3), "unparsable"),
        (Reply("unavailable", "No JSON came.", reason="unparsable"), "unparsable"),
        (Reply("unavailable", "Unparsable reply, said a server that is down"), "failed"),
        (Reply("timed_out", "", 0), "failed"),
    ],
)
def test_a_choice_is_judged_by_its_text(reply, outcome):
    assert judge(question(options=["red", "green", "red"]), reply, CALENDAR) == outcome


@pytest.mark.parametrize("retrieval_only", [False, True])
@pytest.mark.parametrize(("reason", "outcome"), [("unparsable", "unparsable"), ("", "failed")])
def test_a_running_team_gives_the_reason_for_a_failure(reason, outcome, retrieval_only):
    team = TeamSubject(lambda _: Reply("unavailable", "It went wrong.", reason=reason), Team())
    result = evaluate(question(), team, retrieval_only=retrieval_only)
    assert (result.outcome, result.error) == (outcome, "It went wrong.")


@pytest.mark.parametrize(
    ("accept", "reply", "outcome"),
    [
        (["desk", "shelf"], Reply("answered", "On the SHELF.", evidence=(OTHER, GOLD)), "right"),
        (["shelf"], Reply("answered", "On the shelf.", evidence=(OTHER,)), "unsupported"),
        (["shelf"], Reply("answered", "Shelf.", evidence=(*[OTHER] * 5, GOLD)), "unsupported"),
        (["shelf"], Reply("answered", "Shelf or floor.", evidence=(GOLD,)), "wrong"),
        (["shelf"], Reply("answered", "On the desk.", evidence=(GOLD,)), "wrong"),
        (["shelf"], Reply("not_observed", "Nearest: a shelf.", evidence=(GOLD,)), "refused"),
        ([], Reply("not_observed", ""), "right"),
        ([], Reply("answered", "On the shelf."), "wrong"),
        ([], Reply("unavailable", ""), "failed"),
    ],
)
def test_an_open_answer_needs_its_words_and_its_evidence(accept, reply, outcome):
    labelled = question(options=[], accept=accept, reject=["floor"], at=[AT])
    assert judge(labelled, reply, CALENDAR) == outcome


def test_without_times_the_words_suffice():
    labelled = question(options=[], accept=["shelf"])
    assert judge(labelled, Reply("answered", "A shelf."), CALENDAR) == "right"


def test_floors_allow_for_repeats_and_ties():
    assert floors(question(options=["red", "tan", "red", "x"])) == (0.5, 2 / 3)


def test_wilson_interval():
    estimate = share([1] * 8 + [0] * 2)
    assert (estimate.low, estimate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_mcnemar_is_exact():
    assert paired_p([1] * 9 + [-1] + [0] * 50) == pytest.approx(22 / 1024)
    assert paired_p([0, 0]) == paired_p([1, -1] * 2000) == 1


def test_fractions_are_shuffled():
    # Only two of the sixteen ways to sign these reach their sum.
    assert paired_p([1, 0.5, 0.25, 0.2]) == pytest.approx(2 / 16, abs=0.01)


def test_the_interval_of_a_difference_covers_the_truth():
    draw = random.Random(0)
    runs = [mean_difference(draw.choices([1, 0, -1], [2, 7, 1], k=40)) for _ in range(2000)]
    assert 0.93 < sum(run.low <= 0.1 <= run.high for run in runs) / 2000 < 0.98
