"""Looking again through real nodes, each robot in its own process."""

import json
import threading

import pytest
from support.fake_server import FakeServer
from support.ros_team import wait_for
from support.scenes import fill, film, scene, served_vision

from egomas_ros.errors import UnavailableError
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.perception.images import to_jpeg
from egomas_ros.records import Request
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros

NINE = 1_704_099_600
MUG = "What colour is the mug?"


def call(team, typename, name, **fields):
    from egomas_ros.nodes.common import names as ros

    client = team.probe.create_client(ros.interface(typename), name)
    assert client.wait_for_service(60)
    reply = client.call_async(client.srv_type.Request(**fields))
    wait_for(reply.done)
    return reply.result()


def show_camera(team, robot, frames):
    """Publish a frame a second of sensor time, and wait until the last is kept."""
    from egomas_ros.messages import header_message
    from egomas_ros.nodes.common import names as ros

    typename = "sensor_msgs/msg/CompressedImage"
    camera = team.publisher(typename, f"/{robot}/camera/image_raw")
    for second, pixels in enumerate(frames):
        header = header_message(ros.make, (NINE + second) * SECOND, "")
        camera.publish(ros.make(typename, header=header, format="jpeg", data=to_jpeg(pixels)))
    last = f"@{(NINE + len(frames) - 1) * SECOND}"
    service = "egomas_ros/srv/GetFrame", f"/{robot}/get_frame"
    wait_for(lambda: call(team, *service, frame=last).found)


def rounds_of(team, **goal):
    """Ask through the action, and give its result and the rounds that it reported."""

    from egomas_ros.nodes.common import names as ros

    action, heard = ros.interface("egomas_ros/action/Ask"), []
    client = team.action_client()
    handle = team.reply_to(
        lambda: client.send_goal_async(action.Goal(**goal), lambda m: heard.append(m.feedback))
    )
    result = team.reply_to(handle.get_result_async, 120).result
    return result, [(f.round, f.frames_examined) for f in heard]


def test_robots_look_again_remember_it_and_one_vanishes(make_team, tmp_path, monkeypatch, capsys):
    from egomas_ros.cli.main import build_app
    from egomas_ros.nodes.client.frames import RobotFrames

    doomed, gone = [], threading.Event()

    def vision(request):
        reply = served_vision(request)
        if doomed and reply == "Yes.":
            doomed.pop().kill()
            gone.set()
        return reply

    # Bo's frames are from an earlier run.
    earlier = FrameStore(tmp_path / "frames" / "bo.db", 10**9)
    fill(earlier, [scene("suitcase", view) for view in range(12)], NINE * SECOND).close()
    with FakeServer(vision) as server:
        team = make_team(
            robots=[{"name": "Ada"}, {"name": "Bo"}],
            models={"caption": {"name": "vision", "url": server.url}},
            looking={"robot_time_limit": 5, "frames": [6]},
        )
        team.start("memory")
        team.start("qa")
        team.start("captioner", robots=["Ada"])
        bo = team.start("captioner", robots=["Bo"])
        show_camera(team, "ada", film(9, mug=[3, 4, 5]))
        caption = team.stored(1)[0]
        access = RobotFrames(team.probe, "")
        assert access.frame("Ada", caption.frame, timeout=60).startswith(b"\xff\xd8")
        with pytest.raises(UnavailableError, match="not kept"):
            access.frame("Ada", "@1", timeout=60)
        look_again = "egomas_ros/srv/LookAgain", "/bo/look_again"
        assert "1 to 64 segments" in call(team, *look_again).problem

        def ask(question, **fields):
            return team.client.ask(Request(question=question, **fields))

        def looks():
            return [seen for seen in team.stored(1) if seen.kind == "look"]

        wait_for(lambda: ask("Any suitcase?", read_only=True).status == "answered")
        monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
        (tmp_path / "batch").write_text(json.dumps({"question": "Did anyone see a suitcase?"}))
        words = ["ask", "--batch", str(tmp_path / "batch"), "--team", str(team.file)]
        build_app()(words, standalone_mode=False)
        assert json.loads(capsys.readouterr().out)["answer"].startswith("Yes, Bo saw a suitcase")
        assert ask("What colour is the giraffe?").status == "not_observed"

        first = ask(MUG)
        assert first.answer.startswith("Red, as Ada saw at 2024-01-01 09:00")
        wait_for(lambda: ask(MUG).frames_examined == 0)
        assert ask(MUG).answer == first.answer
        assert {(seen.agent, seen.text.split(".")[0]) for seen in looks()} == {
            ("Ada", "There is a mug")
        }
        assert {seen.start // SECOND - NINE for seen in looks()} <= {3, 4, 5}

        # Bo is killed while its model looks at the first round's frames.
        doomed.append(bo)
        question = "What colour is the suitcase under the mug?"
        result, rounds = rounds_of(team, question=question, method="videoagent")
        assert gone.is_set()
        assert (result.status, "Bo: it " in result.explanation) == ("not_observed", True)
        assert [number for number, _ in rounds] == list(range(1, result.rounds + 1))
        assert result.rounds > 1 and result.frames_examined > rounds[-1][1] > 0
