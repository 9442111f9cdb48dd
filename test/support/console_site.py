"""An invented site's memory, and a console that serves it on loopback."""

import http.client
import json
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import cv2
import numpy as np
from support.memories import at, merge, seen, writing

from egomas_ros.console.server import serving
from egomas_ros.console.source import Source
from egomas_ros.offline import Archive
from egomas_ros.records import Heartbeat, Pose, Reply
from egomas_ros.settings.team import Team

MARKUP = '<img src=x onerror="window.ran=1"> <b>Sale</b> </style><script>window.ran=1</script>'
NO_MODELS = dict.fromkeys(("embed", "read", "judge", "image_text"))
AREAS = [
    {"name": "dock", "corners": [[0, 0], [10, 8]]},
    {"name": "yard", "corners": [[10, 0], [24, 8]]},
]
HOUR = 3600
# In Paris, noon UTC is 13:00.
AFTERNOON = {"since": "2026-03-10T13:00", "until": "2026-03-10T17:00"}


def jpeg(width):
    return cv2.imencode(".jpg", np.full((width // 2, width, 3), 90, np.uint8))[1].tobytes()


def make_site(path):
    """Ada and Bo see one ladder, Bo is paused for an hour, and Cy comes the day before."""

    def sighting(seconds, text, agent, place, x, **more):
        pose = Pose("map", x, 4.0, qz=0.6, qw=0.8)
        return seen(seconds, text, agent, 20, place=place, pose=pose, **more)

    ladder = "A red ladder leans on the wall."
    with writing(path, time_zone="Europe/Paris") as writer:
        writer.add(
            [
                *(
                    sighting(n * 600, "The floor is clear.", "Ada", "yard", 12 + n)
                    for n in range(9)
                ),
                sighting(310, ladder, "Ada", "dock", 2, id="a/1", frame="f1", thumbnail=jpeg(64)),
                sighting(320, ladder, "Bo", "dock", 3, id="b1", frame="gone", thumbnail=jpeg(64)),
                sighting(2.5 * HOUR, f"A sign reads {MARKUP}", "Bo", "yard", 20, id="sign"),
                seen(3 * HOUR, "A forklift carries two pallets.", "Ada", 540, id="long"),
                seen(-20 * HOUR, "A fox crosses the road.", "Cy", pose=Pose("odom", 1, 1)),
            ]
        )
        merge(writer)
        last = at(3 * HOUR + 540)
        writer.hear(
            [
                Heartbeat("Bo", "run", at(HOUR), "paused"),
                Heartbeat("Bo", "run", at(2 * HOUR), "recording"),
                Heartbeat("Bo", "run", last, "ended", complete_until=last),
                Heartbeat("Ada", "run", last, "ended", "", 41, last, 0, 0, 0, 5.5, 250_000_000),
            ]
        )
    return path


class Site(Archive):
    """Real answering, but a "slow" question waits to be cancelled, and Ada has a frame.

    "What did I ask?" gives the earlier questions back.
    """

    def __init__(self, file, team):
        super().__init__(file, team)
        self.is_slow, self.was_cancelled = threading.Event(), threading.Event()

    def answer(self, request, limit, cancelled, on_stage):
        if "slow" in request.question:
            on_stage("looking again")
            self.is_slow.set()
            if cancelled.wait(60):
                self.was_cancelled.set()
        if request.question == "What did I ask?":
            asked = {"reason": "not_understood", "understood_as": " ".join(request.previous)}
            return Reply("not_observed", "Not understood: it is not about the site.", **asked)
        return super().answer(request, limit, cancelled, on_stage)

    def frame(self, agent, frame):
        return jpeg(640) if (agent, frame) == ("Ada", "f1") else super().frame(agent, frame)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Served:
    url: str
    site: Site | None = None

    def connect(self):
        return closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60))

    def send(self, method, path, body=None, **headers):
        with self.connect() as connection:
            named = {key.replace("_", "-"): value for key, value in headers.items()}
            connection.request(method, path, body, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, name, **query):
        return self.send("GET", f"/api/{name}?{urlencode(query, doseq=True)}")

    def ask(self, question, path="/api/ask", **more):
        return self.send("POST", path, json.dumps({"question": question, **more}))


@contextmanager
def served(memory, console=(), *, clock=None, areas=AREAS, **settings):
    """With a `clock`, it is shown as a running team."""
    team = Team(models=NO_MODELS, areas=areas, console={"port": 0, **dict(console)}, **settings)
    with closing(Site(memory, team)) as site, serving(Source(memory, team, site, clock)) as url:
        yield Served(url, site)
