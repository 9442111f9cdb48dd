"""Questions over many robots and many records: the same answers, from reading few."""

import gc
import random
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.memories import seen, writing
from support.sights import change, thing, view

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline.matching import bounds, census, literal
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.operations import changes
from egomas_ros.memory.index import columns
from egomas_ros.records import Request
from egomas_ros.settings.team import Team

TEAM = Team(models={"embed": None, "judge": None, "read": None}, answering={"planner": "rules"})
ROBOTS = [f"bot{n:02}" for n in range(30)]
ODD = ["".join((a, b, c)) for a in "bdfgklmnprtvz" for b in "aeiou" for c in ("lk", "mp", "nt")]


class Site:
    def __init__(self, writer, observations):
        self.writer, self.answerer = writer, Answerer(writer.memory, TEAM)
        for at in range(0, len(observations), 500):
            assert not writer.add(observations[at : at + 500]).rejected
        writer.sync_index()

    def ask(self, question):
        return self.answerer.ask(Request(question=question, look_again="off"))


@pytest.fixture
def site(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        yield lambda observations: Site(writer, observations)


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(1) or real(*a, **k))
    return calls


@pytest.mark.parametrize("place", ["", "hall", "room {}"])
@pytest.mark.parametrize(
    "text",
    ["I mop a puddle.", "I am mopping up a puddle that has spread under one of the long tables."],
)
def test_thirty_robots_that_each_mop_one_puddle_are_thirty(site, text, place):
    told = site(
        [
            seen(10 * turn + n / 10, text, name, place=place.format(n))
            for turn in range(3)
            for n, name in enumerate(ROBOTS)
        ]
    )
    assert told.ask("How many times was a puddle mopped?").value == 30


@pytest.mark.parametrize(
    ("text", "place", "question", "times"),
    [
        ("There is a spill on the floor.", "room {}", "How many times was a spill seen?", 30),
        ("There is a spill on the floor.", "hall", "How many times was a spill seen?", 1),
        ("I walk past a spill.", "hall", "How many times was a spill seen?", 1),
        ("The alarm goes off.", "room {}", "How many times did the alarm go off?", 1),
    ],
)
def test_what_thirty_robots_notice_at_once(site, text, place, question, times):
    told = site(
        [
            seen(20 * turn + n / 10, text, name, place=place.format(n))
            for turn in range(3)
            for n, name in enumerate(ROBOTS)
        ]
    )
    assert told.ask(question).value == times


def captions():
    draw = random.Random(1)
    wordings = [
        *["A {odd} box stands by the wall.", "I pass a red box near a {odd}."] * 4,
        "There is no box by the {odd}.",
        "A box cutter is on the {odd}.",
        "Two boxes are on the {odd}. Someone says the van is late.",
        "The man will fetch a box.",
        "A porter takes the box away.",
        "A red {odd} is here. A blue box is next to it.",
        "The gate is open.",
        "The gate is closed.",
        "I delivered a parcel to the {odd}.",
        "I delivered 3 parcels.",
        "I see bot01 lifting a box.",
        "I lift the box.",
    ]
    for n in range(1500):
        more = {"kind": "speech", "speaker": "porter"} if n % 23 == 0 else {}
        text = draw.choice(wordings).format(odd=draw.choice(ODD))
        agent, place = draw.choice(ROBOTS[:6]), draw.choice(["dock", "yard", "store", "café"])
        yield seen(n * 97, text, agent, lasts=5, place=place, **more)


def visitors():
    draw = random.Random(2)
    for stop in range(240):
        start, agent = stop * 300, f"cam{stop % 3}"
        more = {
            "agent": agent,
            "place": "gate" if agent == "cam0" else draw.choice("ABC") + " wing",
        }
        chairs = [thing("chair", f"c{stop}-{n}", since=start) for n in range(draw.randint(1, 4))]
        colour = draw.choice(["red", "blue", "black"])
        person = thing("person", f"p{stop}", since=start + 20, colour=colour)
        yield view(start, *chairs, moved=agent != "cam0", **more)
        yield view(
            start + 20, *chairs, person, changes=[change("arrived", person, start + 20)], **more
        )
        left = change("left", person, start + 25 + stop % 97)
        yield view(start + 130, *chairs, changes=[left], **more)


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    with writing(tmp_path_factory.mktemp("busy") / "m.db") as writer:
        yield Site(writer, [*captions(), *visitors()])


@pytest.mark.parametrize(
    "question",
    [
        "How many times was a box seen?",
        "How many times was a red box seen?",
        "How many times did bot01 lift a box?",
        "How many parcels were delivered?",
        "How many boxes were there?",
        "How many times was the gate opened?",
        "How many robots saw a box?",
        "Who saw a box?",
        "Who lifted a box?",
        "Who saw a box the most?",
        "Who saw a box the least?",
        "Who lifted a box the most?",
        "Where was a box seen most often?",
        "On which day was a box seen most?",
        "Did all robots see a box?",
        "Are all the gates open?",
        "How long was the gate open?",
        "How long was the gate open in March?",
        "How long was the box there?",
        "List all the times that a parcel was delivered.",
        "When was the third time a parcel was delivered?",
        "Did the box come before or after the parcel?",
        "What happened when a parcel was delivered?",
        "What did the porter say about the box?",
        "Who saw a chair?",
        "Who saw a chair the most?",
        "How many chairs are there?",
        "How many people came?",
        "How many people were there?",
        "How many people wore red?",
        "How many people left?",
        "How many visits were there?",
        "How many times did someone arrive?",
        "Where did people arrive most often?",
        "Who stayed longest?",
        "How long did people stay?",
        "How long did the last person stay?",
        "When did the third person arrive?",
        "What colour did the first person wear?",
    ],
)
def test_the_ways_round_reading_every_record_give_the_same_answer(busy, monkeypatch, question):
    monkeypatch.setattr(bounds, "MANY", 10**6)
    read = busy.ask(question)
    monkeypatch.setattr(bounds, "MANY", 20)
    monkeypatch.setattr(columns, "_BATCH", 128)
    monkeypatch.setattr(columns, "_PAGE", 200)
    counted = busy.ask(question)
    assert read.status == "answered"
    assert (counted.value, counted.answer[:12]) == (read.value, read.answer[:12])
    assert counted.evidence


def test_an_absence_is_timed_among_many(site, monkeypatch):
    texts = ["A box is here.", "There is no box.", "There is no box.", "A box is here."]
    told = site([seen(n * 600, texts[n % 4], place="dock") for n in range(400)])
    monkeypatch.setattr(bounds, "MANY", 20)
    assert told.ask("How long was the box gone in March?").value == 100 * 1200


def test_one_open_door_is_not_lost_among_many_records_of_another(site, monkeypatch):
    shut = [seen(n * 60, "The front door is closed.") for n in range(1, 200)]
    told = site([seen(0, "The back door is open."), *shut])
    monkeypatch.setattr(bounds, "MANY", 20)
    assert told.ask("Is any door open?").value is True


def test_what_was_done_at_a_moment_is_found_among_thousands_around_it(site):
    busy = [seen(n / 5, f"A {ODD[n % 190]} is here.", ROBOTS[n % 30]) for n in range(3000)]
    reply = site([*busy, seen(300.01, "A shelf collapses.")]).ask(
        "What happened when the shelf collapsed?"
    )
    assert "12:05" in reply.answer[:80]


def test_thousands_of_deliveries_are_counted_from_reading_few(site, monkeypatch):
    told = site(
        [
            seen(
                n * 7, f"I delivered parcel {n} to the {ODD[n % 190]}.", ROBOTS[n % 30], kind="note"
            )
            for n in range(4000)
        ]
    )
    reads = counting(monkeypatch, literal.ClauseMatcher, "match")
    reply = told.ask("How many parcels were delivered?")
    assert (reply.value, len(reply.evidence)) == (4000, 5)
    assert len(reads) < 100


def test_who_saw_a_box_the_most_holds_few_records(site, monkeypatch):
    agents = [*ROBOTS[:6], "bot03"]
    told = site(
        [seen(n * 60, f"A {ODD[n % 190]} box is here.", agents[n % 7]) for n in range(3000)]
    )
    reads = counting(monkeypatch, literal.ClauseMatcher, "match")
    monkeypatch.setattr(bounds, "MANY", 100)
    assert told.ask("Who saw a box the most?").value == "bot03"
    assert len(reads) < 150


def test_a_crowd_is_counted_from_reading_few(busy, monkeypatch):
    monkeypatch.setattr(bounds, "MANY", 20)
    reads = counting(monkeypatch, Finder, "within")
    assert busy.ask("How many visits were there?").value == 240
    assert len(reads) < 40


def test_cameras_that_stamp_in_step_are_counted_apart(site, monkeypatch):
    def shown(minute, n):
        one = thing("person" if n % 2 else "chair", f"{minute}-{n}", since=minute * 60)
        return view(minute * 60, one, agent=ROBOTS[n], place=f"room {n}")

    told = site([shown(minute, n) for minute in range(10) for n in range(30)])
    monkeypatch.setattr(bounds, "MANY", 20)
    assert told.ask("How many visits were there?").value == 150
    assert told.ask("How many robots saw a chair?").value == 15


def test_counting_stops_at_the_time_limit(busy, monkeypatch):
    monkeypatch.setattr(bounds, "MANY", 20)
    monkeypatch.setattr(columns, "_BATCH", 64)
    taken, limit = [], SimpleNamespace(left=60)
    monkeypatch.setattr(census.Census, "_take", lambda *_: taken.append(setattr(limit, "left", -1)))
    request = Request(question="How many times was a box seen?", look_again="off")
    reply = busy.answerer.answer(request, limit, threading.Event(), lambda _: None)
    assert (reply.status, len(taken)) == ("timed_out", 1)


@pytest.mark.parametrize(
    ("owner", "cap", "question"),
    [
        (census, "_MOST_WORDINGS", "How many times was a box seen?"),
        (census, "_MOST_ROWS", "How many times was a box seen?"),
        (bounds, "MOST_HELD", "How many times was a chair seen?"),
        (changes, "_MOST_READ", "What changed?"),
    ],
)
def test_an_answer_that_a_cap_cut_short_says_so_and_has_no_value(
    busy, monkeypatch, owner, cap, question
):
    monkeypatch.setattr(bounds, "MANY", 20)
    monkeypatch.setattr(columns, "_BATCH", 64)
    assert busy.ask(question).value
    monkeypatch.setattr(owner, cap, 10)
    reply = busy.ask(question)
    assert (reply.status, reply.answer[:15], reply.value) == ("answered", "Cut short: only", None)


def test_nothing_found_in_a_part_is_not_taken_for_not_seen(site, monkeypatch):
    told = site([seen(0, "A box."), *(seen(n, "There is no box.") for n in range(1, 200))])
    monkeypatch.setattr(bounds, "MANY", 20)
    monkeypatch.setattr(columns, "_BATCH", 64)
    assert told.ask("How many times was a box seen?").value == 1
    monkeypatch.setattr(census, "_MOST_ROWS", 10)
    reply = told.ask("How many times was a box seen?")
    assert (reply.reason, reply.answer[:24]) == ("unfinished", "Could not finish looking")


def test_a_record_that_grows_while_it_is_counted_is_still_cited(site, monkeypatch):
    told, take = site([seen(n * 700, "A box.") for n in range(100)]), census.Census.take
    monkeypatch.setattr(bounds, "MANY", 20)

    def then_revised(*given):
        table = take(*given)
        assert told.writer.add([seen(99 * 700, "A box.", lasts=9, revision=1)]).revised
        return table

    monkeypatch.setattr(census.Census, "take", then_revised)
    reply = told.ask("How many times was a box seen?")
    assert (reply.value, reply.evidence[0].id) == (100, seen(99 * 700, "A box.").id)


@pytest.mark.parametrize(
    "happening", ["There is a fire.", "A llama has wandered into the boiler room."]
)
def test_a_months_recap_tells_what_happened_at_its_start(site, happening):
    routine = ["A fire extinguisher is by the {}.", "No fire or smoke is seen.", "A {} is parked."]
    days = [seen(n * 500, routine[n % 3].format(ODD[n % 190] + ODD[n % 7])) for n in range(3000)]
    reply = site([*days, seen(777, happening, "bo")]).ask("What happened this month?")
    assert happening.rstrip(".") in reply.answer


def test_changes_are_not_sought_by_comparing_all_with_all(site, monkeypatch):
    notes = [seen(n, f"A {ODD[n % 190]} {ODD[n // 190]} is here.") for n in range(1, 1500)]
    told = site([seen(0, "The gate is open."), *notes, seen(1600, "The gate is shut.")])
    compared = counting(monkeypatch, changes, "_contrasts")
    assert told.ask("What changed?").answer.startswith("“The gate is shut”")
    assert len(compared) < 10


@pytest.mark.parametrize("name", ["person", "car"])
def test_a_crowd_whose_colours_flicker_is_described_as_a_few_are(site, monkeypatch, name):
    def views(n):
        colours = ["red", "blue", "blue", "blue"] if n % 3 else ["red", "red", "red", "blue"]
        for at, colour in enumerate(colours):
            yield view(n * 300 + at, thing(name, f"t{n}", since=n * 300, colour=colour))

    told = site([one for n in range(30) for one in views(n)])
    question = "How many people wore red?" if name == "person" else "How many red cars were there?"
    few = told.ask(question).value
    monkeypatch.setattr(bounds, "MANY", 20)
    assert told.ask(question).value == few == (10 if name == "person" else 30)


def test_what_one_robot_delivered_is_added_up(site):
    told = site([seen(n * 900, f"I delivered {n + 2} parcels.", ROBOTS[n % 2]) for n in range(6)])
    assert told.ask("How many parcels did bot00 deliver?").value == 2 + 4 + 6


def test_a_thing_that_only_facts_name_is_no_likeness(site):
    shown = [view(n * 900, thing("bicycle", f"b{n}", since=n * 900)) for n in range(3)]
    reply = site([replace(one, text="A street.") for one in shown]).ask("Who saw a bicycle most?")
    assert (reply.status, "never say" in reply.answer) == ("answered", False)


def test_notes_are_counted_beside_facts_that_are_not_read_twice(site, monkeypatch):
    shown = [view(n * 900, thing("chair", f"c{n}", since=n * 900)) for n in range(40)]
    noted = [seen(n * 900 + 450, "A chair is here.", "bo", kind="note") for n in range(50)]
    told, asked, real = site([*shown, *noted]), [], columns._changes
    monkeypatch.setattr(bounds, "MANY", 20)
    monkeypatch.setattr(columns, "_PAGE", 16)
    monkeypatch.setattr(columns, "_changes", lambda *a: (asked.extend(c) or c for c in real(*a)))
    assert told.ask("Who saw a chair the most?").answer == "Bo, 50 times."
    assert len(set(asked)) == 50


@pytest.mark.parametrize("was_on", [True, False])
def test_the_collector_is_left_as_it_was_after_a_failure(was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(KeyError), bounds.uncollected(), bounds.uncollected():
            raise KeyError
        assert gc.isenabled() == was_on
    finally:
        gc.enable()
