"""Local models whose loading takes an hour of pretended time. As a program, a node with them."""

import importlib
import json
import os
import threading
import time
from pathlib import Path

import pytest
from support.ros_team import wait_for
from support.scenes import Matcher, Vision

from egomas_ros.models import loading
from egomas_ros.models.interfaces import Generation
from egomas_ros.models.local import base

HOUR = 3600


class Loading:
    """Replaces the local models. Loading waits until `may_end()`, and then the hour has passed."""

    def __init__(self, monkeypatch):
        self.free, self.loaded = threading.Event(), []
        self.may_end = self.free.is_set
        self.free.set()
        outer, steady = self, time.monotonic

        class Slow(base.LocalModel):
            def load(self):
                wait_for(outer.may_end, 300)
                outer.loaded.append(self.name)
                time.sleep(0.2)  # So that whoever watches the clock looks at it meanwhile.

        class Chat(Slow):
            context = 8000

            def count_tokens(self, text):
                return len(text) // 4

            def generate(self, prompt, **_):
                self.ensure_loaded()
                return Generation(json.dumps({"answer": "Red.", "evidence": [1], "choice": "A"}))

            def caption(self, images, *, prompt, max_tokens, **_):
                self.ensure_loaded()
                return Vision().caption(images, prompt=prompt, max_tokens=max_tokens)

        class Vectors(Slow):
            def embed(self, texts):
                self.ensure_loaded()
                return Matcher().embed(texts)

            def embed_images(self, images):
                self.ensure_loaded()
                return Matcher().embed_images(images)

        monkeypatch.setattr(time, "monotonic", lambda: steady() + HOUR * len(self.loaded))
        monkeypatch.setattr(base, "_quieten", lambda: None)
        monkeypatch.setattr(loading, "LocalChat", Chat)
        monkeypatch.setattr(loading, "LocalEmbedder", Vectors)
        monkeypatch.setattr(loading, "LocalImageText", Vectors)


if __name__ == "__main__":
    Loading(pytest.MonkeyPatch()).may_end = Path(os.environ["LOADED_FILE"]).exists
    importlib.import_module(f"egomas_ros.nodes.{os.environ['SLOW_NODE']}").main()
