"""`timeline` when the text leaves the answer open."""

import threading
from dataclasses import replace

import pytest
from support.scenes import film

from egomas_ros.extras import Asked
from egomas_ros.facts import Facts, Thing
from egomas_ros.models.interfaces import ModelError
from egomas_ros.perception.frames.search import FrameSearch
from egomas_ros.records import Observation
from egomas_ros.text.telling import tell
from egomas_ros.text.things import plural

MUG, FIRST = "What colour is the mug?", "When was the ladder first seen?"


@pytest.fixture
def world(make_world):
    return make_world({"Ada": film(30, mug=[4, 5, 6]), "Bo": film(30, ladder=[2, 3, 9, 17, 28])})


def test_a_detail_that_no_caption_holds_is_found_and_then_remembered(world):
    assert world.ask(MUG, look_again="off").status == "not_observed"
    assert not world.orders
    stages = []
    reply = world.ask(MUG, on_stage=stages.append)
    assert reply.answer == "Red, as Ada saw at 2024-01-01 09:00."
    assert (reply.frames_examined, reply.evidence[0].kind) == (1, "look")
    assert (reply.value, reply.reason, "mug" in reply.understood_as) == ("red", "", True)
    assert "Searched 60 of 60 frames" in reply.explanation
    assert "vision" in reply.model and stages[-1].round == 1
    assert set(world.orders[0]) == {"Ada", "Bo"}

    asked = len(world.orders)
    again = world.ask("What color was the mug?")
    assert (again.answer, again.frames_examined, len(world.orders)) == (reply.answer, 0, asked)
    assert again.value == "red"
    assert world.ask(MUG, look_again="on").frames_examined == 1


def test_a_read_only_request_leaves_no_look(world):
    assert world.ask(MUG, read_only=True).status == "answered"
    assert not world.learnt


@pytest.mark.parametrize(
    "question", ["What colour is the giraffe?", "What colour is the mug under the giraffe?"]
)
def test_a_thing_that_is_not_there_is_neither_described_nor_remembered(world, question):
    reply = world.ask(question)
    assert (reply.reason, reply.frames_examined, world.learnt) == ("not_seen", 9, [])
    assert world.ask("Did anyone see a giraffe?", look_again="off").status == "not_observed"


@pytest.mark.parametrize(
    ("question", "answer", "second"),
    [
        ("Did anyone see a ladder?", "Yes, Bo saw a ladder at", None),
        ("Who saw the mug?", "Ada saw a mug at", None),
        ("When was the ladder last seen?", "At 2024-01-01 09:00, Bo saw", "28"),
        ("When was the ladder first seen?", "At 2024-01-01 09:00, Bo saw", "02"),
    ],
)
def test_sightings(world, question, answer, second):
    reply = world.ask(question)
    assert reply.answer.startswith(answer)
    assert second in (None, reply.evidence[0].start[17:19])
    assert reply.value in ([reply.evidence[0].start] if second else [True, ["Ada"]])


def test_a_remembered_sighting_is_the_last_or_first_only_if_that_was_searched_for(world):
    last, first = "When was the ladder last seen?", "When was the ladder first seen?"
    questions = ["Did anyone see a ladder?", last, last, first, first]
    replies = [world.ask(question) for question in questions]
    assert [reply.evidence[0].start[17:19] for reply in replies[1:]] == ["28", "28", "02", "02"]
    assert (replies[1].frames_examined > 0, replies[2].frames_examined) == (True, 0)
    assert "Looked again" in world.ask(last, now="2024-01-01T10:00").explanation


@pytest.fixture
def two_ladders(make_world):
    return make_world({"Ada": film(30, ladder=[3]), "Bo": film(30, ladder=[20])})


def second_of(reply):
    return int(reply.evidence[0].start[17:19])


@pytest.mark.parametrize("how", ["away", "unknown", "not asked", "out of time"])
def test_a_partial_search_does_not_settle_the_first_sighting(two_ladders, monkeypatch, how):
    world = two_ladders
    with monkeypatch.context() as patch:
        if how == "away":
            patch.setitem(world.away, "Ada", 0)
        elif how == "unknown":
            patch.setattr(world, "agents", lambda: ["Bo"])
        elif how == "out of time":
            search = FrameSearch(world.lookers["Ada"].source, world.models.matcher, 1)
            search.cover = lambda *_: None
            patch.setattr(world.lookers["Ada"], "search", lambda _: search)
        assert second_of(world.ask(FIRST, agents=["Bo"] if how == "not asked" else [])) == 20
    assert world.ask(FIRST, agents=["Bo"]).frames_examined == 0
    assert second_of(world.ask(FIRST)) == 3
    assert world.ask(FIRST).frames_examined == 0


def test_a_span_that_does_not_say_who_was_searched_is_not_trusted(two_ladders):
    world = two_ladders
    world.ask("Did Bo see a ladder?")
    (look,) = world.learnt
    released = replace(Asked.of(look), span=(0, 0)).extra()
    world.writer.add([replace(look, id="released", extra=released)])
    world.writer.sync_index()
    assert second_of(world.ask(FIRST)) == 3


def test_a_search_of_one_place_does_not_settle_the_others(make_world):
    visits = ("Ada", 0, 9, "A bench.", "yard"), ("Ada", 20, 29, "A desk.", "office")
    world = make_world({"Ada": film(30, ladder=[3, 24])}, *visits)
    assert second_of(world.ask("When was the ladder first seen in the office?")) == 24
    assert second_of(world.ask(FIRST)) == 3


@pytest.mark.parametrize(
    ("question", "limits"),
    [
        (MUG, {"agents": ["Bo"]}),
        (MUG, {"now": "2024-01-01T09:00:03"}),
        (MUG, {"since": "2024-01-01T09:00:07"}),
        ("What colour was the mug yesterday?", {}),
        ("Did Bo see a mug?", {}),
        ("Did Ada see a mug?", {"agents": ["Bo"]}),
    ],
)
def test_no_frame_or_earlier_look_outside_the_scope_is_used(world, question, limits):
    assert world.ask(MUG).status == "answered"
    assert world.ask(question, **limits).status == "not_observed"


def test_options_are_matched_with_what_was_seen(world):
    assert world.ask(MUG, options=["a green one", "a red one", "white"]).choice == 1
    assert world.ask(MUG, options=["green", "white"]).status == "not_observed"


def test_the_text_points_to_the_robot_and_span(make_world):
    films = {"Ada": film(90, mug=[50, 51]), "Bo": film(90)}
    world = make_world(films, ("Ada", 50, 50, "A mug stands on a desk."))
    assert world.ask(MUG).answer.startswith("Red")
    assert {agent for orders in world.orders for agent in orders} == {"Ada"}
    assert world.models.matcher.images <= 21


def test_a_named_place_limits_the_frames(make_world):
    visits = ("Ada", 0, 9, "A bench.", "yard"), ("Ada", 40, 49, "A desk.", "office")
    world = make_world({"Ada": film(50, mug=[44])}, *visits)
    assert world.ask("Is there a mug in the yard?").status == "not_observed"
    assert world.ask("Where is the mug?", read_only=True).answer.startswith("In office")


def test_what_the_text_answers_or_no_frame_could_costs_nothing(world):
    world.add("Ada", 20, 20, "A yellow kettle stands on the stove.")
    assert "ellow" in world.ask("What colour is the kettle?").answer
    assert world.ask("Why did the nurse leave?").status == "not_observed"
    assert not world.orders


def test_a_robot_that_is_away_is_named_and_asked_once(world):
    world.away["Bo"] = 0
    reply = world.ask("Did anyone see a ladder?")
    assert (reply.status, sum("Bo" in orders for orders in world.orders)) == ("not_observed", 1)
    assert "Bo: it went out of reach." in reply.explanation
    assert reply.reason == "unfinished"
    assert reply.answer == "Could not finish looking: not all the frames of Bo could be looked at."
    world.add("Ada", 100, 100, "A quiet building.")
    assert world.ask("Did anyone see a ladder?", since="2024-01-01T09:01").reason == "not_seen"


def test_a_model_that_fails_leaves_the_look_unfinished_unless_it_recovers(world, monkeypatch):
    caption, failures = world.models.vision.caption, [1, 1, 1, 1]

    def flaky(*args, **options):
        if failures and failures.pop():
            raise ModelError("it is out of memory")
        return caption(*args, **options)

    monkeypatch.setattr(world.models.vision, "caption", flaky)
    replies = [world.ask("Did Ada see a giraffe?") for _ in range(2)]
    assert [(r.reason, r.frames_examined > 0) for r in replies] == [
        ("unfinished", False),
        ("not_seen", True),
    ]


def test_no_frames_and_no_understanding_are_not_unfinished_looks(world):
    assert (
        world.ask("What colour was the mug on 03/04?", look_again="on").reason == "not_understood"
    )
    assert not world.orders
    assert world.ask("What colour was the mug yesterday?").reason == "nobody_looked"
    world.lookers.clear()
    assert world.ask(MUG).reason == "not_seen"


def test_the_questions_own_limit_gives_timed_out(world):
    assert world.ask(MUG, time_limit=1.4).status == "timed_out"  # Too little for one step.


def test_auto_gives_up_on_a_slow_model_and_leaves_the_answer_of_the_text(make_world):
    world = make_world({"Ada": film(9, mug=[4])}, looking={"auto_time_limit": 1.8})
    world.models.vision.delay = 2
    reply = world.ask(MUG, time_limit=600)
    assert (reply.status, "time" in reply.explanation) == ("not_observed", True)
    assert reply.answer == "Could not finish looking: the time for it ran out."


def test_cancelling_ends_the_looking(world):
    cancelled = threading.Event()
    reply = world.ask(MUG, cancelled=cancelled, on_stage=lambda s: s.round and cancelled.set())
    assert (reply.status, world.models.vision.prompts) == ("timed_out", [])


def with_facts(world, *views):
    """Store what Ada's stages made of each of the first seconds."""
    for second, things in enumerate(views):
        facts, start = (
            Facts(things=things, moved=bool(second)),
            world.lookers["Ada"].source.frames()[second].stamp,
        )
        world.writer.add([Observation("Ada", start, start, tell(facts), extra=facts.extra())])
    world.writer.sync_index()
    return world


def test_an_unsure_fact_that_the_frame_does_not_bear_out_is_withdrawn(make_world):
    bucket = Thing(name="bucket", box=(0.1, 0.1, 0.5, 0.5), colour="red")
    world = with_facts(make_world({"Ada": film(1)}), [bucket])
    assert world.ask("What colour is the bucket?", look_again="off").answer.startswith("Red")
    assert world.ask("What colour is the bucket?").status == "not_observed"


@pytest.mark.parametrize(
    ("name", "views", "looks"), [("cup", 1, 1), ("cup", 2, 0), ("person", 1, 0)]
)
def test_only_one_views_count_of_things_is_checked(make_world, name, views, looks):
    seen = [[Thing(name=name, box=(n / 2, 0, n / 2 + 0.4, 1), track=f"t{n}")] for n in range(views)]
    world = with_facts(make_world({"Ada": film(views)}), *seen)
    reply = world.ask(f"How many {plural(name)} were there?")
    assert (reply.status, reply.frames_examined) == ("answered", looks)


def test_what_only_a_caption_puts_on_a_thing_is_checked(make_world):
    world = make_world({"Ada": film(1)}, looking={"below": 0.01})
    facts, start = (
        Facts(caption="A vase is on the desk."),
        world.lookers["Ada"].source.frames()[0].stamp,
    )
    world.writer.add([Observation("Ada", start, start, tell(facts), extra=facts.extra())])
    world.writer.sync_index()
    assert "vase" in world.ask("What is on the desk?", look_again="off").answer
    assert world.ask("What is on the desk?").frames_examined == 1
