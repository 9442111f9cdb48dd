"""Models on a machine that lacks CUDA, or whose hub is silent."""

import socket
from contextlib import suppress

import pytest

from egomas_ros.errors import UnfitMachineError, exit_code
from egomas_ros.models import hub
from egomas_ros.models.interfaces import Lesson, ModelError
from egomas_ros.models.loading import Models
from egomas_ros.models.local.chat import LocalChat
from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team


@pytest.mark.parametrize("profile", ["jetson", "server"])
def test_a_gpu_profiles_model_is_refused_before_it_is_fetched(profile, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr(LocalChat, "load", lambda _: pytest.fail("it was loaded"))
    model = Models(Team(profile=profile).models).captioner()  # Having it at hand stops nobody.
    with pytest.raises(UnfitMachineError, match=r"needs CUDA, but torch .*`device: cpu`") as raised:
        model.warm_up()
    assert exit_code(raised.value) == 2


@pytest.mark.parametrize(
    ("profile", "caption", "device"),
    [
        ("jetson", {"device": "auto"}, "cuda"),
        ("jetson", {"name": "mine", "weights": "int4"}, "cuda"),
        ("jetson", {"device": "cpu"}, "cpu"),
        ("jetson", {"name": "mine"}, "auto"),
        ("server", {"url": "http://127.0.0.1:1/v1"}, "auto"),
        ("cpu", {"weights": "int4"}, "auto"),
    ],
)
def test_which_models_must_have_cuda(profile, caption, device):
    assert Team(profile=profile, models={"caption": caption}).models.caption.device == device


@pytest.fixture
def silent_hub(monkeypatch):
    """It takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        address = f"http://127.0.0.1:{listening.getsockname()[1]}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr(hub, "PATIENCE", 0.2)
        yield listening


def test_a_silent_hub_is_waited_for_once(silent_hub):
    pytest.importorskip("transformers")
    for fetch in (
        LocalChat(ModelSettings(name="ours/absent")).ensure_loaded,
        lambda: hub.weight_files("ours/absent"),
        lambda: hub.download("ours/other"),
    ):
        with pytest.raises(ModelError, match=r"the hub at 127\.0\.0\.1 did not answer"):
            fetch()
    silent_hub.setblocking(False)
    requests = []
    with suppress(BlockingIOError):
        while True:
            with silent_hub.accept()[0] as connection:
                requests.append(connection.recv(100))
    assert sum(b"/ours/" in request for request in requests) == 1


@pytest.mark.model
def test_the_jetson_planner_takes_8_bits_on_a_base_without_cuda(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr(LocalPupil, "load_weights", lambda *_: pytest.fail("it took 32 bits"))
    small = Team(profile="jetson").models.plan.changed(name="HuggingFaceTB/SmolLM2-135M-Instruct")
    lesson = Lesson("Give the opposite.", (("hot", "cold"), ("up", "down")), "yes|no")
    assert LocalPupil(small).follow(lesson, "yes").text in ("yes", "no")
