"""Real nodes in their own processes and ROS domain, and a probe that talks to them."""

import base64
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import yaml

from egomas_ros.memory.reader import Memory
from egomas_ros.messages import key_values, observation_message
from egomas_ros.nodes.client.asking import Errands
from egomas_ros.nodes.client.team import TeamClient
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.settings.team import load_team

ROOT = Path(__file__).resolve().parents[2]
COLOURS = {"red": (220, 0, 0), "green": (0, 220, 0), "blue": (0, 0, 220)}
THINGS = {"red": "A red mug", "green": "A green ladder", "blue": "A blue suitcase"}


def wait_for(condition, seconds=60):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def storer(team):
    from egomas_ros.nodes.common import names as ros

    client = team.probe.create_client(ros.interface("egomas_ros/srv/StoreObservations"), ros.STORE)

    def store(*observations, agent="", extra=None):
        messages = [observation_message(ros.make, one) for one in observations]
        request = client.srv_type.Request(
            observations=messages, agent=agent, extra=key_values(ros.make, extra or {})
        )
        for _ in range(20):  # A call can be lost while the two ends are finding each other.
            assert client.wait_for_service(60)
            replied = threading.Event()
            call = client.call_async(request)
            call.add_done_callback(lambda _, replied=replied: replied.set())
            if replied.wait(5) or call.done():
                return call.result()
        raise AssertionError("the memory does not reply")

    return store


def diagnosed(team):
    """Give a function that tells whether the memory node's latest status holds a text."""
    heard = team.listen(
        "diagnostic_msgs/msg/DiagnosticArray", "/diagnostics", lambda m: m.status[0]
    )
    return lambda text: text in str([s for s in heard if s.name.endswith("/memory")][-1:])


def plain(colour, width=64, height=48):
    """A frame of one colour."""
    return np.full((height, width, 3), COLOURS[colour], np.uint8)


class ColourServer:
    """An OpenAI-compatible server on loopback that captions an image by its main colour."""

    def __init__(self):
        self.calls, self.delay = 0, 0.0
        self.open = threading.Event()  # Clear it to hold every reply back.
        self.open.set()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"])).decode()
                body = json.dumps(outer.reply(request)).encode()
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reply(self, request):
        self.calls += 1
        self.open.wait()
        time.sleep(self.delay)
        text = "A"
        if "base64," in request:
            data = base64.b64decode(request.split("base64,")[1].split('"')[0])
            bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR).mean(axis=(0, 1))
            text = f"{THINGS[list(COLOURS)[bgr[::-1].argmax()]]} stands on the floor."
        message = {"role": "assistant", "content": text}
        return {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}

    def close(self):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()


class RosTeam:
    """Starts nodes from one team file. `probe` is a spinning node on their domain."""

    def __init__(self, folder, **settings):
        self.folder, self.file = folder, folder / "team.yaml"
        self.domain = int(private_domain()["ROS_DOMAIN_ID"])
        self.vlm = ColourServer()
        models = dict.fromkeys(("embed", "read", "judge", "image_text"))
        models["caption"] = {"name": "colours", "url": self.vlm.url}
        models |= settings.pop("models", {})
        content = {"data_dir": str(folder), "time_zone": "UTC", "models": models}
        content |= {"console": {"port": 0}, **settings}
        self.file.write_text(yaml.safe_dump(content))
        self.settings = load_team(self.file)
        self.client = TeamClient(self.settings, wait=60, domain=self.domain).__enter__()
        self.probe = self.client.node
        self._errands = Errands(self.probe)
        self._processes = []

    def start(self, node, *remaps, module=None, **parameters):
        """Start a node. Its output goes to the file `log` of the process that is returned."""
        arguments = [arg for remap in remaps for arg in ("-r", remap)]
        for key, value in {"team": str(self.file), **parameters}.items():
            arguments += ["-p", f"{key}:={json.dumps(value)}"]
        log = self.folder / f"{node}-{len(self._processes)}.log"
        path = os.pathsep.join(filter(None, [str(ROOT / "test"), os.getenv("PYTHONPATH")]))
        with log.open("w") as output:
            process = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    module or f"egomas_ros.nodes.{node}",
                    "--ros-args",
                    *arguments,
                ],
                env={**os.environ, "ROS_DOMAIN_ID": str(self.domain), "PYTHONPATH": path},
                cwd=ROOT,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._processes.append(process)
        return process

    def reply_to(self, call, seconds=60):
        """Make an action client's call on the probe's spinning thread, and give its reply."""
        return self._errands.send(call).result(seconds)

    def action_client(self):
        """Make a client of `/ask` on the spinning thread, which would trip on a half-made one."""
        from egomas_ros.action import Ask
        from rclpy.action import ActionClient

        def make():
            (made := Future()).set_result(ActionClient(self.probe, Ask, "/ask"))
            return made

        client = self.reply_to(make)
        assert client.wait_for_server(60)
        return client

    def listen(self, typename, topic, read=lambda message: message, qos=1000):
        """Give a list that fills with a topic's messages."""
        from egomas_ros.nodes.common.names import interface

        heard = []
        self.probe.create_subscription(
            interface(typename), topic, lambda m: heard.append(read(m)), qos
        )
        return heard

    def publisher(self, typename, topic, qos=1000):
        """Give a publisher, once someone subscribes to it."""
        from egomas_ros.nodes.common.names import interface

        publisher = self.probe.create_publisher(interface(typename), topic, qos)
        wait_for(publisher.get_subscription_count)
        return publisher

    def stored(self, count):
        """Wait until the memory holds `count` observations or more, and give them all."""

        def read():
            if not self._is_set_up():
                return None
            found = list(Memory(self.settings.memory_file).observations())
            return found if len(found) >= count else None

        return wait_for(read, 120)

    def _is_set_up(self):
        try:
            return bool(Memory(self.settings.memory_file))
        except ValueError:
            return False

    def close(self):
        for process in self._processes:
            process.send_signal(signal.SIGINT)
        for process in self._processes:
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
            print(f"--- {process.log.name}\n{process.log.read_text()}")
        self.client.__exit__()
        self.vlm.close()
