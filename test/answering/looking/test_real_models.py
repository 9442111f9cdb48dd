"""The loop with real models, on three photographs."""

import cv2
import pytest
from skimage import data
from support.recorded import write_video

from egomas_ros.offline import open_video
from egomas_ros.records import Request
from egomas_ros.settings.team import Team


@pytest.mark.model
def test_the_frame_between_the_even_ones_is_found_and_read(tmp_path):
    rocket, astronaut, coffee = (
        cv2.resize(photo(), (256, 256)) for photo in (data.rocket, data.astronaut, data.coffee)
    )
    video = write_video(tmp_path / "walk.mp4", [rocket, rocket, astronaut, coffee, rocket], rate=1)
    caption = {"name": "HuggingFaceTB/SmolVLM-500M-Instruct", "image_side": 256}
    settings = {"first_frames": 2, "rounds": 2, "queries": 1}
    team = Team(models={"caption": caption, "plan": None}, videoagent=settings)

    reply = open_video(video, team)(Request(question="What drink is in the cup?", time_limit=3600))

    assert "coffee" in reply.answer.lower() or "espresso" in reply.answer.lower()
    assert (reply.rounds, reply.frames_examined) == (2, 3)
    assert [seen.start for seen in reply.evidence] == ["1970-01-01T00:00:03+00:00"]
    assert "siglip" in reply.model and "Searched 5 of 5 frames" in reply.explanation
