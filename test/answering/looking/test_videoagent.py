"""VideoAgent's loop and its ablations."""

import pytest
from support.fake_server import FakeServer, failure
from support.scenes import film

from egomas_ros.times import SECOND

MUG = "What colour is the mug?"
FILM = {"Ada": film(41, mug=[14, 33])}


def reader(ratings, segment=2):
    """A model that answers once a caption names the mug, and asks for it in one segment."""
    ratings = iter(ratings)

    def reply(request):
        if "`confidence`" in request.prompt:
            return {"confidence": next(ratings)}
        if "`segment`" in request.prompt:
            return {
                "frames": [{"segment": segment, "query": "a mug"}, {"segment": 99, "query": "x"}]
            }
        lines = [line for line in request.prompt.splitlines() if "red mug" in line]
        cited = [int(line.split(".")[0]) for line in lines]
        return {"evidence": cited or [1], "answer": "It is red.", "choice": "B" if cited else "A"}

    return reply


@pytest.fixture
def run(make_world):
    def ask(script, question=MUG, options=("green", "red"), **settings):
        with FakeServer(script) as server:
            models = {"generate": {"name": "reader", "url": server.url, "retries": 0}}
            world = make_world(FILM, videoagent=settings, models=models)
            stages = []
            reply = world.ask(question, stages.append, method="videoagent", options=options)
        examined = [
            [int(s.frame[1:]) // SECOND % 60 for s in orders["Ada"].segments]
            for orders in world.orders
            if orders["Ada"].task != "find"
        ]
        return reply, examined, stages

    return ask


def test_five_even_frames_and_then_the_best_of_the_segment_asked_for(run):
    reply, examined, stages = run(reader([1, 3]))
    assert examined == [[0, 10, 20, 30, 40], [14]]
    assert (reply.choice, reply.rounds, reply.frames_examined) == (1, 2, 6)
    assert [(stage.round, stage.frames_examined) for stage in stages] == [(1, 0), (2, 5)]
    assert [seen.text for seen in reply.evidence] == ["A red mug."]
    assert "1, 3" in reply.explanation


@pytest.mark.parametrize(
    ("ratings", "settings", "frames"),
    [
        ([3], {}, [5]),
        ([2, 2, 2], {}, [5, 1, 1]),
        ([2, 2], {"rounds": 2, "first_frames": 3}, [3, 1]),
        ([], {"self_rating": False, "rounds": 4}, [5, 1, 1, 1]),
    ],
)
def test_when_it_stops(run, ratings, settings, frames):
    reply, examined, _ = run(reader(ratings), **settings)
    assert (list(map(len, examined)), reply.rounds) == (frames, len(frames))
    assert len({second for seconds in examined for second in seconds}) == sum(frames)


@pytest.mark.parametrize(("segments", "found"), [(True, False), (False, True)])
def test_without_segments_the_whole_video_is_searched(run, segments, found):
    _, examined, _ = run(reader([1, 3], segment=1), segments=segments)
    assert bool({14, 33}.intersection(examined[1])) == found


def test_a_model_cannot_describe_a_thing_that_no_frame_shows(run):
    reply, examined, _ = run(reader([3] * 3), "What colour is the giraffe?", ())
    assert (reply.status, reply.reason, len(examined)) == ("not_observed", "not_seen", 3)


def test_a_model_that_cannot_rate_or_wish_still_answers(run):
    answers = reader([])
    reply, _, _ = run(lambda request: answers(request) if "`choice`" in request.prompt else "Hm.")
    assert (reply.status, reply.choice) == ("answered", 1)
    assert "no rating" in reply.explanation and "no segment" in reply.explanation


def test_captions_that_overflow_the_context_are_thinned(run):
    def cramped(request):
        if "\n4. " in request.prompt:
            return failure(400, "This exceeds the context length")
        return reader([3])(request)

    reply, _, _ = run(cramped)
    assert reply.status == "answered" and "Not all of the captions fit" in reply.explanation


def test_an_answer_that_cannot_be_read_has_that_reason(run):
    reply, _, _ = run("Hm.")
    assert (reply.status, reply.reason, reply.choice) == ("unavailable", "unparsable", -1)


def test_with_no_text_model_the_frames_vote(make_world):
    reply = make_world(FILM).ask(MUG, method="videoagent")
    assert reply.answer.startswith("Red, as Ada saw at 2024-01-01 09:00:")
    assert (reply.rounds, reply.frames_examined, reply.value) == (2, 8, "red")


def test_a_robot_vanishes_between_rounds(make_world):
    world = make_world({**FILM, "Bo": film(41)})
    world.away["Bo"] = 2
    reply = world.ask(MUG, method="videoagent")
    assert sorted(len(order.segments) for order in world.orders[1].values()) == [2, 3]
    assert reply.answer.startswith("Red") and "Bo: it went out of reach" in reply.explanation


@pytest.mark.parametrize(
    ("question", "fields", "status"),
    [
        (MUG, {"look_again": "off"}, "bad_request"),
        ("Did Bo see a mug?", {}, "not_observed"),
        ("Did Ada see a mug?", {}, "answered"),
        ("Was there a mug yesterday?", {}, "not_observed"),
        (MUG, {"now": "2024-01-01T09:00:13"}, "not_observed"),
        (MUG, {"agents": ["Cy"]}, "unavailable"),
    ],
)
def test_the_scope_holds(make_world, question, fields, status):
    world = make_world({**FILM, "Bo": film(41)}, ("Cy", 0, 1, "A note."))
    assert world.ask(question, method="videoagent", **fields).status == status


def test_it_says_why_there_is_no_answer(make_world):
    world = make_world({**FILM, "Bo": film(41)})
    world.away["Bo"] = 0
    asked = ("Was there a mug yesterday?", "Was there a mug on 03/04?", "Was there a ladder?")
    reasons = [
        world.ask(question, method="videoagent", agents=agents).reason
        for question, agents in zip(asked, (["Ada"], [], []), strict=True)
    ]
    assert reasons == ["nobody_looked", "not_understood", "unfinished"]
