"""Which model plans, and how it loads."""

import threading
from types import SimpleNamespace

import pytest
from huggingface_hub.errors import EntryNotFoundError
from support.fake_server import FakeServer

from egomas_ros.bringup.plan import sample_team
from egomas_ros.cli._demo_team import demo_team
from egomas_ros.models import hub
from egomas_ros.models.interfaces import Lesson, ModelError
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import LocalModel
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.team import Team, load_team

LESSON = Lesson("Say it plainly.", (("wheres the mug", "Where is the mug?"),))
NO_TEXT_MODELS = dict.fromkeys(("embed", "judge", "read"))


@pytest.mark.parametrize(
    ("models", "planner"),
    [
        ({}, "HuggingFaceTB/SmolLM3-3B"),
        ({"embed": None, "judge": None}, "HuggingFaceTB/SmolLM3-3B"),
        ({"plan": None}, None),
        (NO_TEXT_MODELS, None),
        (NO_TEXT_MODELS | {"plan": {"name": "mine"}}, "mine"),
        ({"generate": {"name": "large"}}, "large"),
        (NO_TEXT_MODELS | {"generate": {"name": "large"}}, "large"),
        ({"generate": {"name": "large"}, "plan": None}, None),
    ],
)
def test_the_planner_follows_the_team_file(models, planner):
    for settings in (Team(models=models).models, ModelsSettings(**models)):
        assert getattr(Models(settings).planner(), "name", None) == planner


def test_only_a_team_that_will_use_it_fetches_it():
    assert "plan" in hub.jobs_in_use(Team())
    for team in (Team(profile="server"), load_team(sample_team()), demo_team([], None, None)):
        assert "plan" not in hub.jobs_in_use(team)


@pytest.mark.parametrize("job", ["plan", "generate"])
@pytest.mark.parametrize(
    "said", ["Where is the saw?", "```\nQ: the saw\nA: Where is the saw?\nQ: more\n```"]
)
def test_a_server_is_shown_the_lesson_and_asked_once(tmp_path, job, said):
    with FakeServer(said) as server:
        models = Models(ModelsSettings(**{job: server.settings()}), cache=tmp_path / "replies.db")
        models.planner().warm_up(LESSON)
        replies = [models.planner().follow(LESSON, "the\n<saw>").text for _ in range(2)]
    assert replies == ["Where is the saw?"] * 2
    (request,) = server.requests
    assert "A: Where is the mug?\\nQ: the ‹saw›\\nA:" in str(request)


def test_the_download_is_announced_first_and_never_made_to_warm_up(monkeypatch, caplog):
    said_before = {}

    def download(name, file):
        said_before[file] = caplog.text
        if "safetensors" in file:
            raise EntryNotFoundError("gone")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(
        "huggingface_hub.get_hf_file_metadata", lambda *_, **__: SimpleNamespace(size=6e9)
    )
    pupil = LocalPupil(ModelSettings(name="some/model"))
    pupil.warm_up(LESSON)
    assert not said_before
    with pytest.raises(ModelError, match="cannot be fetched"):
        pupil.follow(LESSON, "the saw")
    assert "some/model, 6.0 GB" in said_before["model.safetensors"]
    assert "plan: null" in said_before["model.safetensors"]


@pytest.mark.model
@pytest.mark.parametrize("stage", ["fetch", "finish"])
def test_another_model_loads_during_the_slow_stages(stage):
    class Empty(LocalModel):
        def load(self):
            pass

    slow, other = Empty(ModelSettings(name="slow")), Empty(ModelSettings(name="other"))
    thread, stuck = threading.Thread(target=other.ensure_loaded), []

    def meanwhile():
        thread.start()
        thread.join(60)
        stuck.append(thread.is_alive())

    setattr(slow, stage, meanwhile)
    slow.ensure_loaded()
    assert stuck == [False]
