"""From a sentence to a watch, and which sentences are for one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.answering.english.watching.requests import is_standing
from egomas_ros.answering.standing.planning import plan_watch, read_plan
from egomas_ros.errors import InputError
from egomas_ros.settings.team import Team
from egomas_ros.watches import WatchRequest

AREAS = [
    {"name": name, "corners": [[at, 0], [at + 1, 1]]} for at, name in enumerate(["kitchen", "lab"])
]
TEAM = Team(robots=[{"name": "Ada"}, {"name": "Bo"}], areas=AREAS, vocabulary={"Big Al": "hoist"})


def planned(text, **limits):
    return plan_watch(WatchRequest.read({"text": text, **limits}), None, TEAM)


@pytest.mark.parametrize(
    ("text", "questions", "look_for"),
    [
        ("Tell me if a hatch is blocked", ["is a hatch blocked"], ["hatch"]),
        ("Please let me know when someone's in the lab.", ["is anyone in the lab"], []),
        ("If anyone trips or faints, alert me", ["did anyone trip", "did anyone faint"], []),
        ("Warn us whenever a cart hits the fence", ["did a cart hit the fence"], ["cart", "fence"]),
        ("ping me if a door or a vent is left open", ["is a door open", "is a vent open"], None),
        ("Tell me if there's steam or sparks", ["is there steam", "is there sparks"], None),
        ("Look out for goats in the lab or the kitchen", 2, ["goat"]),
        ("Is the hose leaking?", ["is the hose leaking"], ["hose"]),
        ("someone without a helmet", ["is anyone without a helmet"], ["helmet"]),
        ("Tell me if the mop goes missing", ["is the mop missing"], ["mop"]),
        ("Tell me if Big Al is in the lab", 1, ["hoist"]),
    ],
)
def test_wordings(text, questions, look_for):
    watch, plan = planned(text)
    asked = [condition.question.lower() for condition in plan.conditions]
    assert questions in (asked, len(asked)) and look_for in (None, list(watch.look_for))
    assert read_plan(plan.written()) == plan


def test_other_ways_to_say_it_are_planned_alike():
    ways = {
        "Tell me if a hatch is open": """lmk if a hatch is open|a hatch left open - alert me
            |Drop us a line if a hatch is open|I must be told when a hatch is open
            |alert: a hatch open|Would you mind letting me know if a hatch's open?
            |Keep an eye on a hatch and tell me if it is open|URGENT: tel me if a hatch is open
            |Tell me if a hatch is open, it should be shut|Tell me if it looks like a hatch is open
            |Tell me if someone forgets to close a hatch|Heads up if a hatch is open so I can go""",
        "Tell me if there is steam": """steam|Alert on steam|In case of steam, notify me
            |Keep me posted on any sign of steam|Tell me if there is steam anywhere on site""",
        "Tell me if anyone falls": "Should anyone fall, let me know|man down|if somone falls over",
        "Watch for steam or sparks": "Any steam/sparks? tell me|Check for steam and sparks",
    }
    for usual, others in ways.items():
        for other in others.split("|"):
            assert planned(other.strip())[1] == planned(usual)[1], other


def test_a_slip_is_mended_openly_but_a_name_or_a_quotation_is_not():
    watch, _ = planned("Tell me if a laddder is in the kitchn")
    assert watch.look_for == ("ladder",) and watch.places == ("kitchen",)
    assert "“laddder” was read as “ladder”" in watch.understood_as
    for text in ('anyone says "laddder"', "Mr Laddder falls", "a telehandler arrives"):
        assert "was read as" not in planned(f"Tell me if {text}")[0].understood_as


def test_a_robot_is_not_found_in_the_name_of_a_place():
    team = Team(robots=[{"name": "Wet"}], areas=[{**AREAS[0], "name": "wet room"}])
    watch, _ = plan_watch(WatchRequest(text="a goat in the wet room"), None, team)
    assert (watch.places, watch.agents) == (("wet room",), ())


@pytest.mark.parametrize(
    ("said", "hours"),
    [
        ("after 10 pm", "22:00-06:00"),
        ("at night", "18:00-07:00"),
        ("overnight", "18:00-07:00"),
        ("after 10 at night", "22:00-06:00"),
        ("between 10 and 6 am", "22:00-06:00"),
        ("from 09:30 to 17:00 on weekdays", "Mon-Fri 09:30-17:00"),
        ("outside 9 am to 5 pm", "17:00-09:00"),
        ("after 9pm and before 5am", "21:00-05:00"),
        ("before 7 in the morning", "00:00-07:00"),
        ("at weekends", "Sat,Sun"),
        ("on Friday nights", "Fri 18:00-07:00"),
    ],
)
def test_limits_in_the_sentence(said, hours):
    for text in (
        f"Tell me if Bo sees a goat in the lab {said}",
        f"{said}, tell me if Bo sees a goat in the lab",
    ):
        watch, _ = planned(text)
        assert (watch.places, watch.agents, watch.hours) == (("lab",), ("Bo",), (hours,))
        assert f"at lab, from Bo, during {hours}" in watch.understood_as


@pytest.mark.parametrize(
    ("text", "limits", "why"),
    [
        ("Where is the goat?", {}, "answer with Yes"),
        ("Tell me if nobody visits the lab", {}, "silence"),
        ("Tell me if a door is open for ten minutes", {}, "how long"),
        ("Tell me if the gauge goes above 8", {}, "compare numbers"),
        ("Tell me if anything odd happens", {}, "names nothing"),
        ("Tell me if a goat comes tomorrow", {}, "until it is removed"),
        ("Tell me if a door is open after 10", {}, "am or pm"),
        ("Tell me if a door opens while Bo is away", {}, "one happening"),
        ("Tell me if all the doors are open", {}, "“all”"),
        ("Tell me if there is a goat; poke me", {}, "could not place"),
        ("No goats here: tell me if you see one", {}, "could not place"),
        ("zxqv blorf", {}, "no sentence"),
        ("Tell me if", {}, "from 1 to"),
        ("a goat", {"places": ["attic"]}, "no place 'attic'"),
        ("a goat in the lab", {"places": ["kitchen"]}, "different places"),
        ("a goat", {"agents": ["Cy"]}, "no robot 'Cy'"),
        ("a goat", {"hours": ["late"]}, "hours: "),
        ("goat " * 100, {}, "at most 300"),
    ],
)
def test_what_is_not_understood_is_refused_with_the_reason(text, limits, why):
    with pytest.raises(InputError, match=why):
        planned(text, **limits)


def test_a_standing_question_is_told_from_a_question():
    standing = """Tell me if a hatch is blocked|let me know when the van arrives
        |Alert me whenever the vent opens|Can you tell me if anyone falls?|Keep an eye out for goats
        |If the pump stops, notify me|I want to know as soon as a goat gets in
        |Tell me if someone has fallen|Tell me if the pump has stopped at night"""
    questions = """Tell me when the van came|Tell me if anyone saw a goat|Is a hatch blocked?
        |Can you tell me if the vent is open?|Tell me if the vent is still open|Tell me who fell
        |Let me know if the vent was open|Did anyone call me when I left?
        |Tell me when the pump stopped|Report when the van came|the call when Bo arrived
        |tell me when the party is|Tell me if the van has been today|Tell me when did it rain"""
    assert [text for text in standing.split("|") if not is_standing(text.strip())] == []
    assert [text for text in questions.split("|") if is_standing(text.strip())] == []


WORDS = """tell me if when a the door is or , not anyone says " falls in lab after 10 pm 25:00
    between and at night on sundays Bo sees no there ( \\ é 它 enters""".split()  # noqa: SIM905


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join) | st.text(max_size=60)
)
def test_any_text_is_planned_or_refused(text):
    for one in (text, f"Tell me if {text}"):
        assert is_standing(one) in (True, False)
        try:
            assert planned(one)[0].understood_as.startswith("Alert when")
        except InputError as error:
            assert str(error)
