"""Each record comes back the same from real, serialised messages."""

import pytest

from egomas_ros import messages
from egomas_ros.errors import InputError
from egomas_ros.looks import ASK, COUNT, Order, Segment
from egomas_ros.records import (
    Event,
    Evidence,
    Gap,
    Heartbeat,
    Mark,
    Observation,
    Pose,
    Reply,
    Request,
)
from egomas_ros.times import LATEST

pytest.importorskip("egomas_ros.srv")
serialization = pytest.importorskip("rclpy.serialization")
ros = pytest.importorskip("egomas_ros.nodes.common.names")

STAMP = 1_773_151_500_123_456_789
POSE = Pose("map", 1.5, -2.25, 0.5, 0.1, 0.2, 0.3, 0.9)


def sent(message):
    data = serialization.serialize_message(message)
    return serialization.deserialize_message(data, type(message))


@pytest.mark.parametrize("pose", [POSE, None])
def test_an_observation(pose):
    names = {key: key for key in ("speaker", "place", "camera", "id", "run_id", "frame", "model")}
    rest = {"revision": 3, "pose": pose, "thumbnail": b"\xff\0\xd8", "extra": {"a": "b"}}
    seen = Observation("Zoë", STAMP, STAMP + 1, "一个杯子", "speech", **names, **rest)
    assert messages.read_observation(sent(messages.observation_message(ros.make, seen))) == seen


@pytest.mark.parametrize("added", [{}, {"about": "crate", "aspect": COUNT, "searched": "{}"}])
def test_an_order_carries_its_additions_in_extra(added):
    order = Order((Segment(1, 2, "crates"),), ASK, "How many?", ("crates",), **added)
    request = ros.interface(messages.LOOK_AGAIN).Request(**messages.order_fields(ros.make, order))
    assert {pair.key: pair.value for pair in request.extra} == added
    assert messages.read_order(sent(request)) == order


def test_a_heartbeat_and_an_event():
    beat = Heartbeat("a", "run", STAMP, "paused", "why", 1, STAMP - 5, 2, 3, 4, 1.5, 2**40)
    assert messages.read_heartbeat(sent(messages.heartbeat_message(ros.make, beat))) == beat
    event = Event(
        1, 2, "what", "where", ("x",), "how", ("a", "b"), ("i",), "m", "id", "words", 3, 4
    )
    back = messages.read_event(sent(messages.event_message(ros.make, event)))
    assert (back, back.build) == (event, 4)


@pytest.mark.parametrize(
    ("name", "asking", "replying"),
    [("srv/AskTeam", "Request", "Response"), ("action/Ask", "Goal", "Result")],
)
def test_a_request_and_its_reply(name, asking, replying):
    kind = ros.interface(f"egomas_ros/{name}")
    request = Request(question="Who?", options=["a", "b"], agents=["x"], now="2026", time_limit=2)
    ask = getattr(kind, asking)
    for asked in (request, Request(question="And then?", previous=["[Who]?", "在哪?"])):
        message = sent(ask(**messages.request_fields(ros.make, asked)))
        assert (messages.read_request(message), len(message.extra)) == (asked, bool(asked.previous))
    assert messages.read_request(sent(ask(question="Who?"))) == Request(question="Who?")
    seen = Evidence("i", "a", "s", "e", "text", score=0.3, matched=("text",), pose=POSE)
    evidence = (
        seen,
        Evidence("j", "a", "s", "e", "A cup.", marks=(Mark("cup", (0, 0.1, 0.5, 1)),)),
    )
    reply = Reply("answered", "Yes.", 1, 0.7, gaps=(Gap("a", "s", "e", "why"),), evidence=evidence)
    message = sent(getattr(kind, replying)(**messages.reply_fields(ros.make, reply)))
    assert messages.read_reply(message) == reply
    assert messages.read_time(message.evidence[0].pose[0].header.stamp) == 0  # As Nav2 needs.
    assert not message.extra
    reply = Reply("unavailable", "No JSON came.", reason="unparsable")
    message = sent(getattr(kind, replying)(**messages.reply_fields(ros.make, reply)))
    assert messages.read_reply(message) == reply


@pytest.mark.parametrize("value", [False, 0, 1, 2.0, "", "3", "Zoë", [], ["a", "b"], None])
def test_a_value_keeps_its_type(value):
    reply = Reply("answered", "So.", value=value, understood_as="Whether it is so.")
    response = ros.interface("egomas_ros/srv/AskTeam").Response
    back = messages.read_reply(sent(response(**messages.reply_fields(ros.make, reply))))
    assert (back, type(back.value)) == (reply, type(value))


def test_extra_keys_as_another_program_may_write_them():
    kind = ros.interface("egomas_ros/srv/AskTeam")

    def previous(text):
        extra = messages.key_values(ros.make, {"previous": text, "unknown": "x"})
        return messages.read_request(kind.Request(question="Who?", extra=extra)).previous

    assert previous("Where is it?") == previous('[" Where is it?", ""]') == ["Where is it?"]
    for bad in ("[oops", "[1]", "[" * 100_000, "x" * 2001):
        with pytest.raises(InputError, match="previous"):
            previous(bad)
    odd = kind.Response(status="answered", extra=messages.key_values(ros.make, {"value": "{}"}))
    assert messages.read_reply(odd).value is None


@pytest.mark.parametrize(("stamp", "kept"), [(STAMP, STAMP), (-1, 0), (2**63, LATEST)])
def test_a_stamp_is_read_without_the_rest(stamp, kept):
    header = messages.header_message(ros.make, stamp, "camera")
    data = serialization.serialize_message(ros.make("sensor_msgs/msg/Image", header=header))
    assert (messages.stamp_in(data), messages.stamp_in(data[:5])) == (kept, 0)


def test_a_lone_surrogate_travels_as_a_question_mark():
    bad, pose = "x\ud800", Pose("x\udcff", 1, 2)
    seen = Observation(bad, STAMP, STAMP, bad, place=bad, pose=pose, extra={bad: bad})
    came = messages.read_observation(sent(messages.observation_message(ros.make, seen)))
    assert (came.agent, came.pose.frame_id, came.extra) == ("x?", "x?", {"x?": "x?"})
    assert came.checked().id == seen.checked().id
    beat = sent(messages.heartbeat_message(ros.make, Heartbeat(bad, bad, STAMP, "failing", bad)))
    assert beat.detail == "x?"
    cited = Evidence(bad, bad, "", "", bad, pose=pose, marks=(Mark(bad, (0, 0, 1, 1)),))
    reply = Reply("answered", bad, evidence=(cited,), gaps=(Gap(bad, "", "", bad),), value=bad)
    response = ros.interface("egomas_ros/srv/AskTeam").Response
    assert sent(response(**messages.reply_fields(ros.make, reply))).answer == "x?"
