"""The CUDA path's decisions, with torch's CUDA calls stood in for, and small weights on a CPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from egomas_ros.models.interfaces import Generation, ModelError
from egomas_ros.models.local import base, fitness, tuning
from egomas_ros.models.local.chat import LocalChat
from egomas_ros.perception.sources import Source
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.team import Team


@pytest.fixture
def gpu(monkeypatch):
    """An 8 GB device, and a loader that notes what it is asked."""
    seen = SimpleNamespace(capability=(8, 7), cap=None, options=None, moved_to=None)
    for name, stand_in in {
        "is_available": lambda: True,
        "get_device_capability": lambda _: seen.capability,
        "get_device_properties": lambda _: SimpleNamespace(total_memory=8e9),
        "set_per_process_memory_fraction": lambda *cap: setattr(seen, "cap", cap),
    }.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    seen.from_pretrained = lambda name, **options: setattr(seen, "options", options) or seen
    seen.to = lambda device: setattr(seen, "moved_to", device) or seen
    seen.eval = lambda: seen
    return seen


@pytest.mark.parametrize(("capability", "dtype"), [((8, 7), "bfloat16"), ((7, 2), "float16")])
def test_cuda_gets_half_precision_and_the_memory_cap(gpu, capability, dtype):
    gpu.capability = capability
    settings = ModelsSettings().caption.model_copy(update={"gpu_memory": 2, "device": "cuda:1"})
    base.LocalModel(settings).load_weights(gpu)
    assert gpu.options["dtype"] == getattr(torch, dtype)
    assert (gpu.cap, gpu.moved_to) == ((0.25, 1), "cuda:1")


def test_int4_is_loaded_straight_onto_the_gpu_or_names_what_it_needs(gpu, monkeypatch):
    model = base.LocalModel(Team(profile="jetson").models.caption)
    monkeypatch.setattr(fitness, "_import_failure", lambda name: name * (name == "bitsandbytes"))
    with pytest.raises(ModelError, match=r"Run `pip install bitsandbytes`"):
        model.ensure_loaded()
    monkeypatch.setattr(fitness, "is_jetson", lambda: True)
    with pytest.raises(ModelError, match="PyPI's do not work on a Jetson"):
        model.ensure_loaded()
    model.load_weights(gpu)
    assert gpu.options["quantization_config"].load_in_4bit
    assert (gpu.options["device_map"], gpu.moved_to) == ({"": "cuda"}, None)


class Cramped(LocalChat):
    """Has room for so many frames at once."""

    def __init__(self, room, error=None):
        super().__init__(ModelSettings(name="cramped"))
        self.room, self.tried, self._batch = room, [], tuning.BatchLimit(8)
        self.error = error or torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        self._loaded = True

    def _chat(self, prompt, system, images):
        return prompt

    def _complete(self, chats, images, most, deadline, full_size):
        self.tried.append(sum(map(len, images)))
        if self.tried[-1] > self.room:
            raise self.error
        return [Generation(f"{chat}{frames}") for chat, frames in zip(chats, images, strict=True)]


def test_running_out_of_memory_halves_the_batch_and_loses_nothing():
    model = Cramped(room=3)
    assert model.caption(range(8), prompt="", max_tokens=8) == [f"[{n}]" for n in range(8)]
    assert model.tried == [8, 4, 2, 2, 2, 2]
    model.room = 8
    model.caption(range(1000), prompt="", max_tokens=8)
    assert model.tried[-2] == 8


def test_a_clip_that_does_not_fit_loses_frames_and_other_errors_are_not_retried():
    assert Cramped(room=2).caption_clips([([1, 2, 3, 4], "")], max_tokens=8) == ["[2, 4]"]
    with pytest.raises(ModelError, match="out of memory"):
        Cramped(room=0).caption([1, 2], prompt="", max_tokens=8)
    model = Cramped(room=0, error=RuntimeError("wrong shape"))
    with pytest.raises(ModelError, match="wrong shape"):
        model.caption([1, 2], prompt="", max_tokens=8)
    assert model.tried == [2]


@pytest.mark.parametrize(("int8", "error"), [(False, 1e-3), (True, 0.1)])
def test_small_weights_give_nearly_the_same_numbers(int8, error):
    if not tuning.has_int8():
        pytest.skip("needs an x86 CPU")
    torch.manual_seed(0)
    model, given = torch.nn.Sequential(torch.nn.Linear(64, 64)), torch.randn(3, 64)
    expected = model(given)
    tuning.pack_for_cpu(model, int8=int8)
    assert 0 < (model(given) - expected).abs().max() < error


def test_an_arm_build_that_names_the_x86_engine_keeps_full_weights(monkeypatch):
    monkeypatch.setattr(torch.backends, "quantized", SimpleNamespace(engine="x86"))
    monkeypatch.setattr("platform.machine", lambda: "AMD64")
    assert tuning.has_int8()
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    model = torch.nn.Sequential(torch.nn.Linear(64, 64))
    tuning.pack_for_cpu(model, int8=False)
    assert type(model[0]) is torch.nn.Linear


def test_a_profile_gives_defaults_that_the_file_can_change():
    team = Team(profile="jetson", captioner={"period": 2}, models={"caption": {"batch": 2}})
    assert (team.captioner.period, team.captioner.frames) == (2, 3)
    assert (team.models.caption.weights, team.models.caption.batch) == ("int4", 2)
    other = Team(profile="jetson", models={"caption": {"name": "mine"}, "embed": None}).models
    assert (other.caption, other.embed) == (ModelSettings(name="mine"), None)
    server = Team(profile="server").models
    assert server.caption == server.generate  # So that one process loads it once.
    assert Team(profile="cpu").models == ModelsSettings()


@pytest.mark.model
def test_a_tuned_model_captions_single_frames_and_clips_in_one_batch():
    settings = ModelSettings(name="HuggingFaceTB/SmolVLM-256M-Instruct", image_side=256)
    model = LocalChat(settings.model_copy(update={"weights": "half"}))
    cat, coffee = Source("sample:cat")._slides()
    clips = [([coffee], "What is this?"), ([cat, np.fliplr(cat).copy()], "Which animal is here?")]
    first, second = model.caption_clips(clips, max_tokens=12)
    assert ("coffee" in first.lower() or "cup" in first.lower()) and "cat" in second.lower()


@pytest.mark.model
def test_each_call_has_its_own_image_size():
    model = LocalChat(ModelSettings(name="HuggingFaceTB/SmolVLM-256M-Instruct", image_side=256))
    sides, image, encode = [], np.zeros((480, 640, 3), np.uint8), model._encode

    def noting(*given, **named):
        inputs = encode(*given, **named)
        sides.append(inputs["pixel_values"].shape[-1])
        return inputs

    model._encode = noting
    for full_size in (False, True, False):
        model.caption([image], prompt="What is it?", max_tokens=1, full_size=full_size)
    model.chance_of_yes(image, "Is it dark?")
    assert sides == [256, 512]  # The image is read once at each size.
