"""A captioner's side of looking again."""

from types import SimpleNamespace

import pytest
from support.scenes import fill, scene

from egomas_ros.looks import Order, Segment
from egomas_ros.models.loading import Models
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.perception.frames.worker import Job
from egomas_ros.records import Scope
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros


def test_only_a_tombstone_that_takes_frames_calls_off_a_look(make_team, tmp_path):
    from egomas_ros.nodes.robot.services import FrameServices

    fill(FrameStore(tmp_path / "frames" / "bo.db", 10**9), [scene("mug", 0)], 100 * SECOND).close()
    team = Team(data_dir=tmp_path, models={"image_text": None})
    node, robot = SimpleNamespace(team=team), RobotSettings(name="bo")
    frame_services = FrameServices(
        node, robot, Models(team.models), busy=bool, run_id="r", learn=print
    )
    frame_services._looker._jobs.add(job := Job(Order((Segment(),)), deadline=0))
    frame_services._open.append((job, None))
    frame_services.forget(Scope(until=50 * SECOND))
    assert not job.void
    frame_services.forget(Scope(until=200 * SECOND))
    assert job.void
    frame_services.close()
