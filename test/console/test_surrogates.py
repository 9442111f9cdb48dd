"""JSON can hold a lone surrogate, and so can a record's pose, `extra` and heartbeat."""

import json

from support.console_site import served
from support.memories import at, merge, writing

from egomas_ros.records import Heartbeat, Observation, Pose

BAD = "x\ud800"


def test_every_view_is_served(tmp_path):
    more = {"place": BAD, "camera": BAD, "pose": Pose(BAD, 1, 2), "extra": {BAD: BAD}}
    with writing(tmp_path / "m.db") as writer:
        assert writer.add([Observation(BAD, at(0), at(5), f"{BAD} A mug.", **more)]).added == 1
        writer.hear([Heartbeat("bo", BAD, at(5), BAD, BAD)])
        merge(writer)
    with served(tmp_path / "m.db") as console:
        for view in ("team", "timeline", "observations", "map", "recap"):
            assert console.get(view).status == 200, view
        for question in ("Where is the mug?", "Take me to the mug"):
            assert console.ask(question).json["status"] == "answered"
        for fields in ({"agents": [BAD]}, {"options": [BAD]}, {"previous": [BAD]}, {"now": BAD}):
            assert console.ask("Who saw a mug?", **fields).status == 400
        assert console.send("POST", "/api/ask", json.dumps({"question": BAD})).status == 400
