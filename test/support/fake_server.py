"""A scripted OpenAI-compatible server on loopback.

    with FakeServer("first reply", failure(503), {"a": "JSON reply"}) as server:
        models = Models(ModelsSettings(generate=server.settings()))
        ...
        assert "kettle" in server.requests[0].prompt

Each request takes the next step of the script, and the last step is repeated. A step is a text,
a dict or list (sent as JSON text), a `Response`, or a function from a `Received` to any of those.
"""

import contextlib
import json
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from egomas_ros.settings.models import ModelSettings


@dataclass
class Received:
    """A request. Header names are in lower case."""

    path: str
    headers: dict
    body: dict

    def _parts(self):
        for message in self.body.get("messages", []):
            content = message["content"]
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        return "\n".join(part["text"] for part in self._parts() if part["type"] == "text")

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self._parts() if part["type"] == "image_url"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Response:
    """Exactly what to send. `delay` comes before it, and `trickle` before each byte."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: float = 0
    hang_up: bool = False


def completion(content, *, finish="stop", prompt_tokens=None, delay=0, **message):
    """A chat reply. Further keywords, such as `reasoning`, go into its message."""
    choice = {"message": {"role": "assistant", "content": content, **message}}
    body = {"choices": [{**choice, "index": 0, "finish_reason": finish}]}
    if prompt_tokens is not None:
        written = len((content or "").split())
        body["usage"] = {"prompt_tokens": prompt_tokens, "completion_tokens": written}
    return Response(body, delay=delay)


def failure(status, message="failed", **headers):
    """An error in OpenAI's form. `retry_after="1"` gives that header."""
    named = {key.replace("_", "-"): value for key, value in headers.items()}
    return Response({"error": {"message": message, "code": status}}, status, named)


def word_vectors(request):
    """Embeddings in which texts that share words are alike."""
    data = []
    for index, text in enumerate(request.body["input"]):
        vector = [0.0] * 256
        for word in text.lower().split():
            vector[zlib.crc32(word.strip(".,?!").encode()) % 256] += 1
        data.append({"index": index, "embedding": vector})
    return Response({"data": data})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {key.lower(): value for key, value in self.headers.items()}
        self._send(fake.respond(Received(self.path, headers, body)))

    def do_GET(self):
        listed = self.server.fake.listed
        is_list = listed and self.path == "/v1/models"
        self._send(Response({"data": [{"id": n} for n in listed]}) if is_list else failure(404))

    def _send(self, response):
        fake = self.server.fake
        if response.hang_up or fake.stopped.wait(response.delay):
            return
        data = response.body
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        sent = {"content-type": "application/json", "content-length": len(data)}
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for key, value in (sent | response.headers).items():
                self.send_header(key, str(value))
            self.end_headers()
            step = 1 if response.trickle else len(data) or 1
            for at in range(0, len(data), step):
                fake.stopped.wait(response.trickle)
                self.wfile.write(data[at : at + step])

    def log_message(self, *_):
        pass


class FakeServer:
    """Serves while it is entered. `script` may be replaced meanwhile."""

    def __init__(self, *script):
        self.script = list(script) or ["ok"]
        self.embeddings = word_vectors
        self.requests = []
        self.listed = []  # The names under /models.
        self.stopped = threading.Event()
        self._guard = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, **more):
        return ModelSettings(**{"name": "fake", "url": self.url, **more})

    def respond(self, request):
        with self._guard:
            self.requests.append(request)
            if request.path.endswith("/embeddings"):
                step = self.embeddings
            else:
                step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        step = step(request) if callable(step) else step
        if isinstance(step, Response):
            return step
        text = step if isinstance(step, str) else json.dumps(step)
        return completion(text, prompt_tokens=len(request.prompt) // 2 + 1)
