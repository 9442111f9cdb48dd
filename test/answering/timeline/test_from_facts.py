"""Answers that are computed from facts."""

import re
from dataclasses import replace

import pytest
from support.memories import seen, writing
from support.sights import canteen, change, thing, view

from egomas_ros.answering.answerer import Answerer
from egomas_ros.facts import Writing
from egomas_ros.records import Mark, Request
from egomas_ros.settings.team import Team

TEAM = Team(models={"embed": None, "judge": None, "read": None})
RIDER = thing("person", "p", box=(0.4, 0.2, 0.5, 0.6))
BICYCLE = thing("bicycle", "q", box=(0.38, 0.4, 0.52, 0.7))
SIGN = Writing(text="Beware of the TIGER", box=(0.1, 0.1, 0.3, 0.2))
CODE = Writing(text="PALLET-7", kind="qr", box=(0.45, 0.45, 0.5, 0.5))
# A robot on the move, each minute before another scene.
STREET = [
    view(1000 + 60 * n, *things, agent="bo", lasts=59, moved=True, **more)
    for n, (things, more) in enumerate(
        [
            ([thing("bus", "1"), thing("bus", "2", colour="red")], {}),
            ([thing("hot dog", "3"), thing("teddy bear", "4"), thing("fork", "5")], {}),
            ([thing("cup", "6", colour="orange"), thing("sofa", "7", colour="grey")], {}),
            ([thing("bus", "8")], {"caption": "A foggy harbour with a hot dog stall."}),
            ([RIDER, BICYCLE], {}),
            ([thing("pallet", colour="blue"), thing("pallet"), thing("box")], {"writing": (CODE,)}),
            ([], {"writing": (SIGN,), "caption": "A kite."}),
        ]
    )
]


def asker(folder, observations):
    with writing(folder / "m.db") as writer:
        assert writer.add(observations).added == len(observations)
        writer.sync_index()
        answerer = Answerer(writer.memory, TEAM)
        yield lambda question, **more: answerer.ask(Request(question=question, **more))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    yield from asker(tmp_path_factory.mktemp("site"), [*canteen(), *STREET])


CANTEEN = {
    "How many people came to the table?": r"^3 people",
    "How many different people did Ada see?": r"^3 people",
    "How many visits were there?": r"^4 times",
    "How many times did someone come to the canteen?": r"^4 times",
    "What was the largest number of people at once?": r"^1 person",
    "How many people are there now?": r"^0: ",
    "How many bottles were on the table?": r"^3 bottles",
    "How many green bottles did you see?": r"^2 bottles",
    "How many bottles are left?": r"^2 bottles",
    "How many bottles are there?": r"^2 bottles",
    "How many bottles were there at the start?": r"^3 bottles",
    "What was the smallest number of bottles?": r"^2 bottles",
    "What was the fewest people in view?": r"^0: ",
    "Are there any bottles left?": r"^Yes",
    "Is anything missing?": r"^Yes.*blue bottle",
    "When was the first bottle taken away?": r"^2026-03-10 12:01:09",
    "What was the colour of the jacket worn by the second person?": r"^Black",
    "For how long was the person in white at the table?": r"^15 seconds",
    "How many bottles were taken?": r"^1 bottle,",
    "How many people took a bottle?": r"^1 person",
    "How many falls were there?": r"^1 time, at 2026-03-10 12:02:05",
    "How long did the person in the black jacket stay?": r"^45 seconds.* 12:01:00 to 12:01:45",
    "How long was the first visitor there?": r"^20 seconds",
    "How long did the person in red stay?": r"^28 seconds in all",
    "How long was the longest visit?": r"^45 seconds",
    "Who stayed longest?": r"^A person in a black jacket and blue jeans, for 45 seconds",
    "What was the second person wearing?": r"^A black jacket and blue jeans",
    "What colour was the last visitor's shirt?": r"^Red",
    "What colour trousers did the second person wear?": r"^Blue",
    "What was the person who fell wearing?": r"^A white top",
    "What was the person who took the bottle wearing?": r"^A black jacket",
    "What was the person in red holding?": r"^A book",
    "What did the first person do?": r"^Reading",
    "Was anyone reading a book?": r"^Yes",
    "Did anyone wear a jacket?": r"^Yes",
    "Was anyone lying on the floor?": r"^Yes",
    "Did anyone come back?": r"^Yes.* 12:03:20",
    "Who fell?": r"^A person in white: .* 12:02:05",
    "Who was the first person to leave?": r"^A person in a red shirt",
    "Who took the blue bottle?": r"^A person in a black jacket",
    "What was taken from the table?": r"^A blue bottle",
    "Was the bottle on the right removed?": r"^Yes",
    "When did the person in white leave?": r"^2026-03-10 12:02:15",
    "When did the third person arrive?": r"^2026-03-10 12:02:00",
    "Is the blue bottle still there?": r"^No, .*took away",
    "Is there a bottle on the table?": r"^Yes",
    "Is anyone in the canteen now?": r"^No",
    "Where is the blue bottle?": r"^Canteen, .*no longer there at 2026-03-10 12:01",
    "What colour is the table?": r"^Brown",
    "What is on the table now?": r"^A green bottle, ",
    "What is on the table?": r"^A green bottle and a blue bottle",
    "How many bottles were there after the person fell?": r"^2 bottles",
}
ANYWHERE = {
    "How many buses did Bo see?": r"^3 buses in all",
    "How many vehicles were there at once?": r"^2 vehicles",
    "Did you see a couch?": r"^Yes, bo .* 12:18",
    "Did you see a cyclist?": r"^Yes",
    "When did you first see a bus?": r"^2026-03-10 12:16",
    "When was a bus last seen?": r"^2026-03-10 12:19",
    "Which robots saw a person?": r"^ada and bo",
    "Who saw the orange mug?": r"^bo",
    "How many robots saw someone?": r"^2 \(ada and bo\)",
    "What does the sign say?": r"^“Beware of the TIGER”",
    "Can you read the sign?": r"^“Beware",
    "What is on the QR code?": r"^“PALLET-7”",
    "Was anyone cycling?": r"^Yes",
    "Did you pass any buses?": r"^Yes",
    "Which of the robots was the first to see a person?": r"^ada,",
    "What does the QR code on the box contain?": r"^“PALLET-7”",
    "Did you see a sign saying beware?": r"^Yes",
    "Did you see a harbour?": r"^Yes",
    "Did you see a kite?": r"^Yes",
}


@pytest.mark.parametrize("question", [*CANTEEN, *ANYWHERE])
def test_an_answer(ask, question):
    reply = ask(question, agents=["ada"] if question in CANTEEN else [])
    assert reply.status == "answered", reply
    assert re.search((CANTEEN | ANYWHERE)[question], reply.answer), reply.answer
    assert reply.evidence


@pytest.mark.parametrize(
    "question",
    [
        *(f"Did you see {one}?" for one in ("a dog", "a bear", "an orange", "a knife", "a tiger")),
        "Did Bo see a pedestrian?",
        "Did Ada see a bus?",
        "Did you see a yellow bus?",
        "Did you see a woman?",
        "Did anyone wear a hat?",
        "Was anyone eating?",
        "Was the bottle broken?",
        "Was the bus on?",
        "Are all the bottles still there?",
        "Did anyone give the man a book?",
        "Did the person in red fall?",
        "Did the person in red take a bottle?",
        "Was the bottle on the left removed?",
        "How many dogs did you see?",
        "How many kites did you see?",
        "How many people did Bo see at the start?",
        "How many empty bottles were there?",
        "What colour was the first person's hat?",
        "What was the seventh person wearing?",
        "What does the bar code say?",
        "Who put down a bottle?",
    ],
)
def test_what_the_facts_do_not_hold_is_not_observed(ask, question):
    reply = ask(question)
    assert reply.status == "not_observed", reply.answer


def test_nothing_after_the_time_of_asking_is_used(ask):
    assert ask("How many people came?", now="2026-03-10T12:01:30").answer.startswith("2 people")
    assert ask("Did anyone wear a jacket?", now="2026-03-10T12:01:05").status == "not_observed"
    assert ask("Is the blue bottle still there?", now="2026-03-10T12:01:05").answer[:3] == "Yes"


def test_what_is_not_followed_is_left_to_be_looked_at_again(ask):
    for question in ("How many pallets did you see?", "What colour is the pallet?"):
        reply = ask(question)
        assert (reply.status, reply.confidence < TEAM.looking.below) == ("answered", True)
    assert ask("How many bottles did you see?").confidence > TEAM.looking.below


def test_options_are_matched_to_a_count(ask):
    assert ask("How many people did Ada see?", options=["1", "3", "4"]).choice == 1


def test_evidence_marks_the_things_and_keeps_its_whole_text(ask):
    marks = ask("How many green bottles did you see?").evidence[0].marks
    assert marks == tuple(
        Mark("green bottle", (x, 0.35, r, 0.6)) for x, r in [(0.2, 0.3), (0.45, 0.55)]
    )
    assert ask("Did you see a harbour?").evidence[0].text == STREET[3].text


def test_a_look_marks_all_that_it_holds(tmp_path):
    look = replace(view(0, thing("gurney")), kind="look", text="It has a strap.")
    for ask in asker(tmp_path, [look]):
        assert ask("Did you see a strap?").evidence[0].marks[0].label == "gurney"


def test_a_table_that_visitors_hide_is_there_until_the_camera_moves(tmp_path):
    people = [view(n, thing("person", f"p{n}", n), moved=n == 30) for n in (10, 20, 30)]
    for ask in asker(tmp_path, [view(0, caption="A table.", moved=True), *people]):
        assert ask("How many people came to the table?").answer.startswith("2 people")


def test_robots_in_one_place_count_each_thing_once(tmp_path):
    elsewhere = [replace(one, place="foyer", id="") for one in canteen("cy")]
    for ask in asker(tmp_path, [*canteen(), *canteen("bo", late=2), *elsewhere]):
        for question, answer in {
            "How many people were in the canteen?": "3 people",
            "How many times did someone enter the canteen?": "4 times",
            "How many bottles were in the canteen?": "3 bottles",
            "How many bottles did you see?": "6 bottles",
            "How many times did someone fall?": "2 times",
        }.items():
            assert ask(question).answer.startswith(answer), question


def test_records_without_facts_are_used_too(tmp_path):
    others = [
        seen(3000, "Five bottles are on a shelf.", "cy", place="store", kind="note"),
        seen(4000, "A man falls on the stairs.", "cy", place="foyer"),
    ]
    for ask in asker(tmp_path, [*canteen(), *others]):
        assert ask("Which robots saw a bottle?").answer.startswith("ada and cy")
        assert ask("Where is the bottle?").answer.startswith("Store")
        assert ask("How many bottles did you see?").answer.startswith("8 bottles")
        assert ask("How many times did someone fall?").answer.startswith("2 times")
        assert re.match(r"A person in white.*A man falls", ask("Who fell?").answer)
        assert ask("How many bottles were there at once?").answer.startswith("3 bottles")
        assert ask("How many times was a bottle gone?").answer.startswith("1 time")
        assert ask("Did you see a shelf?").answer.startswith("Yes, cy")


CLOSELY = {
    "Was anyone there at 12:00:20?": r"^Yes.*red shirt",
    "Was anyone there at 12:00:45?": r"^Not observed",
    "Who was at the table at 12:01:20?": r"^A person in a black jacket and blue jeans, seen",
    "How many bottles were left at 12:00:45?": r"^3 bottles",
    "How many people were there at 12:02?": r"^1 person",
    "Did anyone fall at 12:03?": r"^Not observed",
    "Did anyone fall at 12:10?": r"^Yes",  # Nothing was recorded in that minute.
    "Did anyone fall around 12:03?": r"^Yes",
    "Did anyone leave at 12:00:30?": r"^Yes",  # It was noticed a second later.
    "How long did the person at 12:01:20 stay?": r"^45 seconds",
    "Did the first person wear black in the canteen?": r"^Not observed",
    "Was the first person in black in the canteen?": r"^Not observed",
    "Was the first person wearing a black jacket and blue jeans in the canteen?": r"^Not observed",
    "Did the second person wear black in the canteen?": r"^Yes",
    "Did the first person in black leave?": r"^Yes",
    "What was the first man wearing?": r"^Not observed: .*men, women",
    "Who was the first woman to leave?": r"^Not observed: .*men, women",
    "How long was the bottle missing?": r"^Not observed",
    "Which bottle was taken first?": r"^A blue bottle on the right",
    "How many visitors did Ada see?": r"^3 people",
    "How many visitors did we have in the canteen?": r"^3 people",
    "What was the longest visit in the canteen?": r"^45 seconds",
    "Who came before the person in white?": r"^A person in a red shirt and a person in a black",
}


@pytest.mark.parametrize("question", CLOSELY)
def test_moments_turns_and_absences_are_read_closely(ask, question):
    assert re.search(CLOSELY[question], ask(question).answer)


@pytest.fixture(scope="module")
def ask_hall(tmp_path_factory):
    def visitor(n, *wears):
        return thing("person", f"v{n}", 100 * n, colour="black", wears=wears)

    def fall(n, agent):
        one = thing("person", f"{agent}{n}", n)
        return view(n, one, agent=agent, changes=(change("fell", one, n),))

    things = thing("tv", "tv"), thing("kite", score=0.3), thing("cat", "cat", score=0.4)
    yield from asker(
        tmp_path_factory.mktemp("hall"),
        [
            view(0, *things, caption="On the table there is a paper."),
            view(100, visitor(1, "black jacket"), lasts=10),
            view(200, visitor(2, "black shirt"), lasts=20),
            view(300, visitor(3), lasts=30),
            *(fall(n, "bo") for n in (400, 415, 430)),
            *(fall(n, "cy") for n in (500, 700)),
        ],
    )


def test_a_table_with_no_box_does_not_bear_all_that_is_in_view(ask_hall):
    assert "tv" not in ask_hall("What is on the table?").answer


def test_a_named_garment_is_not_any_top_of_its_colour(ask_hall):
    stayed = "How long did the person in the black {} stay?"
    assert ask_hall(stayed.format("jacket")).answer.startswith("10 seconds")
    assert ask_hall(stayed.format("sweater")).answer.startswith("30 seconds")


def test_the_most_changes_are_counted_one_by_one(ask_hall):
    assert ask_hall("Which robot saw the most falls?").answer == "Bo, 3 times."


@pytest.mark.parametrize("question", ["Did you see a {}?", "How many {}s did you see?"])
def test_confidence_follows_the_score(ask_hall, question):
    tv, kite, cat = (ask_hall(question.format(n)).confidence for n in ("tv", "kite", "cat"))
    assert 0 < min(kite, cat) <= max(kite, cat) < TEAM.looking.below < tv
