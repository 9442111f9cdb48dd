"""Model settings, sharing, and the reply cache."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pydantic import ValidationError
from support.fake_server import FakeServer, failure

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import LocalModel
from egomas_ros.records import describe_invalid
from egomas_ros.settings.models import ModelSettings, ModelsSettings


def test_asking_for_a_model_loads_nothing():
    code = """if True:
        import sys
        from egomas_ros.models.loading import Models, ModelsSettings
        models = Models(ModelsSettings())
        assert models.captioner() is models.captioner() and models.embedder()
        assert models.generator() is None
        assert not {"torch", "transformers", "openai"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_failed_load_is_not_repeated_by_every_caller():
    class Absent(LocalModel):
        tries = 0

        def load(self):
            self.tries += 1
            raise OSError("no\nnetwork")

    model = Absent(ModelSettings(name="some/model"))
    with ThreadPoolExecutor(4) as pool:
        errors = [pool.submit(model.ensure_loaded).exception() for _ in range(4)]
    assert set(map(str, errors)) == {"the model some/model could not be loaded: no network"}
    assert model.tries == 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "localhost:8000"},
        {"url": "http://localhost:port/v1"},
        {"url": "http://me:secret@localhost/v1"},
        {"url": "http://localhost/v1?key=secret"},
        {"key_env": "AIsecret"},
        {"device": "gpu"},
        {"thinking": 8192},
    ],
)
def test_wrong_settings_are_named_without_repeating_a_secret(wrong):
    with pytest.raises(ValidationError) as raised:
        ModelSettings(name="m", **wrong)
    assert next(iter(wrong)) in describe_invalid(raised.value)
    assert "secret" not in describe_invalid(raised.value) + str(raised.value)


def test_the_cache_is_keyed_by_all_that_affects_a_reply(tmp_path):
    def ask(settings, prompt="Hi", **options):
        models = Models(ModelsSettings(generate=settings), cache=tmp_path / "new" / "replies.db")
        return models.generator().generate(prompt, **options)

    with FakeServer(failure(401), lambda _: f"reply {len(server.requests)}") as server:
        usual = server.settings()
        with pytest.raises(ModelError):
            ask(usual)
        first = ask(usual)
        assert first.prompt_tokens
        assert ask(server.settings(retries=1), timeout=50) == first
        others = [
            ask(usual, "Ho"),
            ask(usual, system="Be brief."),
            ask(usual, max_tokens=3),
            ask(usual, schema={"type": "object"}),
            ask(usual, images=[np.zeros((2, 2, 3), np.uint8)]),
            ask(usual, images=[np.ones((2, 2, 3), np.uint8)]),
            ask(server.settings(name="other")),
            ask(server.settings(extra_body={"seed": 1})),
        ]
    assert len({reply.text for reply in [first, *others]}) == 9


def test_another_file_is_not_taken_for_a_cache(tmp_path):
    database, text = tmp_path / "other.db", tmp_path / "notes.txt"
    sqlite3.connect(database).execute("CREATE TABLE mine (a)").connection.close()
    text.write_text("Not a database. " * 20)
    for path in (database, text):
        before = path.read_bytes()
        with pytest.raises(InputError, match="reply cache"):
            Models(ModelsSettings(generate=ModelSettings(name="m")), cache=path).generator()
        assert path.read_bytes() == before
