"""What `doctor` concludes. test/nodes/test_console.py runs it beside real nodes."""

import json
import re
import shutil
import socket
import sys
from collections import namedtuple
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import pytest
from support.fake_server import FakeServer, completion, failure
from support.labelled import command_line
from support.memories import NOON

from egomas_ros.bringup import service
from egomas_ros.cli._doctor import graph, machine, models
from egomas_ros.messages import IMAGE_TYPES
from egomas_ros.nodes.client.graph import Endpoint, Sample, Survey, domains_in_use
from egomas_ros.nodes.common.diagnostics import NodeReport
from egomas_ros.records import Heartbeat
from egomas_ros.settings.perception import STAGES
from egomas_ros.settings.team import Team
from egomas_ros.times import HOUR

CAMERA = "/ada/camera/image_raw"
FOXGLOVE = "foxglove_msgs/msg/CompressedVideo"
TEAM = Team(robots=[{"name": "Ada"}])
NO_STAGES = dict.fromkeys(STAGES, False)
DRIVER = Endpoint("/driver", IMAGE_TYPES[0], reliable=False, durable=False)
BEAT = Heartbeat("Ada", "run", NOON, "recording", disk_free=10**10)
WELL = Survey(
    domain=7,
    nodes=["/memory", "/qa", "/ada/captioner", "/driver"],
    publishers={CAMERA: [DRIVER]},
    subscribers={CAMERA: [replace(DRIVER, node="/ada/captioner")]},
    samples={CAMERA: Sample("rgb8", NOON, NOON)},
    heartbeats={"Ada": (BEAT, NOON)},
)


def problems(findings):
    found = [finding for finding in findings if finding.level != "ok"]
    assert all(finding.remedy for finding in found)
    return [f"{f.level} {f.subject}: {f.message}. {f.remedy}" for f in found]


def reports(said):
    return {node: NodeReport(node, node.rpartition("/")[2], *one) for node, one in said.items()}


def heard(**changes):
    return {"heartbeats": {"Ada": (replace(BEAT, **changes), NOON)}}


@pytest.mark.parametrize(
    ("change", "conclusion"),
    [
        ({"nodes": []}, "fail ROS: no node is on domain 7"),
        ({"nodes": ["/qa"]}, "fail /memory: is not running"),
        ({"nodes": ["/qa"], "diagnostics": reports({"/b/memory": (0, "")})}, "but /b/memory is"),
        ({"nodes": ["/qa", "/memory", "/memory"]}, "2 nodes have this name"),
        (
            {"publishers": {"/ada/cam/image_raw": [DRIVER]}},
            "There are images on /ada/cam/image_raw",
        ),
        ({"publishers": {CAMERA: [replace(DRIVER, typename="a/msg/B")]}}, "carries a/msg/B"),
        (
            {"publishers": {f"{CAMERA}/foxglove": [replace(DRIVER, typename=FOXGLOVE)]}},
            "Install the ROS package foxglove_msgs",
        ),
        ({"samples": {}}, f"/driver offers {CAMERA}, but no frame arrived"),
        ({"samples": {CAMERA: Sample("rgb8", 0, NOON)}}, "have no stamps"),
        ({"samples": {CAMERA: Sample("rgb8", NOON - HOUR, NOON)}}, "stamped 3,600 s behind"),
        (
            {"subscribers": {CAMERA: [Endpoint("/viewer", "", True, False)]}},
            "warn Ada: QoS mismatch",
        ),
        ({"subscribers": {CAMERA: [Endpoint("/ada/captioner", "", False, True)]}}, "fail Ada: QoS"),
        ({"heartbeats": {}}, "--robot Ada"),
        (heard(stamp=NOON + HOUR), "fail Ada: its clock is 3,600 s ahead"),
        (heard(disk_free=5_000_000), "fail Ada: only 5 MB are free for its outbox"),
        (heard(state="failing", detail="out of memory"), "out of memory"),
        (heard(state="paused"), "--resume"),
        (
            {"diagnostics": reports({"/memory": (2, "cannot be written")})},
            "fail /memory: cannot be written",
        ),
    ],
)
def test_each_fault_gives_one_finding(change, conclusion):
    if "foxglove" in conclusion and find_spec("foxglove_msgs"):
        pytest.skip("needs a ROS without foxglove_msgs")
    [problem] = problems(graph.judge(TEAM, TEAM.robots, replace(WELL, **change)))
    assert conclusion in problem


def test_a_healthy_team_and_simulated_time_give_none():
    assert problems(graph.judge(TEAM, TEAM.robots, WELL)) == []
    replayed = replace(WELL, publishers={**WELL.publishers, "/clock": [DRIVER]}, **heard(stamp=1))
    assert problems(graph.judge(TEAM, TEAM.robots, replayed)) == []


def test_the_troubles_of_another_team_on_the_domain_are_not_ours():
    theirs = {"/b/memory": (0, ""), "/b/qa": (2, "no model"), "/b/bo/captioner": (1, "no frames")}
    seen = replace(WELL, diagnostics=reports({**theirs, "/memory": (0, ""), "/qa": (1, "ours")}))
    [problem] = problems(graph.judge(TEAM, TEAM.robots, seen))
    assert problem.startswith("warn /qa: ours")


def test_robots_are_checked_with_no_team_file():
    [problem] = problems(graph.judge(Team(), [], replace(WELL, **heard(stamp=NOON - HOUR))))
    assert "Ada: its clock is 3,600 s behind" in problem


def test_other_domains_are_read_from_the_open_ports(tmp_path, monkeypatch):
    ports = [53, 7400, 8160, 8161, 17_910, 17_911, 9000, 40_160, 40_161]
    lines = [f"{n}: 00000000:{port:04X} 00000000:0000 07" for n, port in enumerate(ports)]
    (table := tmp_path / "udp").write_text("\n".join(["sl local_address", *lines]))
    assert domains_in_use(table) == [3, 42]
    monkeypatch.setattr(graph, "domains_in_use", partial(domains_in_use, table))
    assert "`export ROS_DOMAIN_ID=42`" in graph.domain_advice(3)


def test_a_full_disk_and_a_damaged_memory_fail(tmp_path, monkeypatch):
    team = Team(data_dir=tmp_path / "new")
    assert problems(machine.check(team, base=True)) == []
    team.data_dir.mkdir()
    team.memory_file.write_text("not a database, but long enough to have a header" * 9)
    usage = namedtuple("usage", "free")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage(3_000_000))
    disk, memory = problems(machine.check(team, base=True))
    assert disk.startswith("fail disk: only 3 MB")
    assert memory.startswith("fail memory file:")


def caption_problems(**caption):
    team = Team(models={"caption": caption, "image_text": None}, perception=NO_STAGES)
    return problems(models.check(team, base=False, robots=[]))


def test_a_server_must_be_in_reach_and_have_the_model():
    with FakeServer() as server:
        assert caption_problems(name="small", url=server.url) == []  # Not all have a list.
        server.listed = ["small:latest"]
        assert caption_problems(name="small", url=server.url) == []
        assert "it has small:latest" in caption_problems(name="large", url=server.url)[0]
        [keyless] = caption_problems(name="small", url=server.url, key_env="NO_KEY")
        assert "$NO_KEY is not set" in keyless
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        assert "cannot be reached" in caption_problems(name="small", url=url)[0]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (failure(404, "no longer available to new users"), "404: no longer available to new"),
        (failure(500, "image input is not supported"), "image input is not supported"),
        (failure(429, "insufficient_quota"), "used up its quota"),
        (failure(400, "Could not finish the message because max_tokens was reached"), None),
        (completion(None, finish="length"), None),
    ],
)
def test_a_listed_model_is_asked_for_one_token(reply, said):
    with FakeServer(reply) as server:
        server.listed = ["models/flash"]
        found = caption_problems(name="flash", url=server.url)
    [request] = server.requests
    assert (request.body["max_tokens"], len(request.images)) == (1, 1)
    assert [line.startswith("fail") and said in line for line in found] == [True] * bool(said)


def model_folder(folder, kind="llama"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"model_type": kind}))
    (folder / "model.safetensors").touch()
    return str(folder)


def test_a_video_model_needs_a_torchvision_that_imports(tmp_path, monkeypatch):
    (tmp_path / "torchvision.py").write_text("raise RuntimeError('torchvision::nms is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torchvision", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert caption_problems(name=model_folder(tmp_path / "a", "idefics3"), device="cpu") == []
    for name in (model_folder(tmp_path / "b", "qwen2_5_vl"), "Qwen/Qwen3-VL-2B-Instruct"):
        problem = caption_problems(name=name, device="cpu")[-1]
        assert problem.startswith("fail packages: torchvision cannot be imported (torchvision::nms")


def test_the_cache_of_an_installed_service_is_checked_too(tmp_path, monkeypatch):
    def cached(cache):
        repository = cache / "models--ours--eye"
        model_folder(repository / "snapshots" / ("a" * 40))
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text("a" * 40)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "mine"))
    monkeypatch.setattr(service, "_UNITS", tmp_path)
    cached(tmp_path / "mine")
    assert caption_problems(name="ours/eye", device="cpu") == []
    (tmp_path / service.UNIT).write_text(f"[Service]\nEnvironment=A=b HF_HOME={tmp_path}/its\n")
    [problem] = caption_problems(name="ours/eye", device="cpu")
    assert f"{tmp_path}/its/hub, where these are not: ours/eye" in problem
    cached(tmp_path / "its/hub")
    assert caption_problems(name="ours/eye", device="cpu") == []


def test_copies_of_the_servers_model_are_told_of():
    team = Team(profile="server", robots=[{"name": "Ada"}])
    [problem] = problems(machine.check_gpus(team, base=True, robots=team.robots))
    assert "3 processes would each load a copy" in problem
    assert problems(machine.check_gpus(team, base=False, robots=team.robots)) == []


def test_a_local_model_needs_its_files_and_its_device(tmp_path, monkeypatch):
    assert "is not a folder with" in caption_problems(name=str(tmp_path))[0]
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).touch()
    assert caption_problems(name=str(tmp_path), device="cpu") == []
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert caption_problems(name=str(tmp_path), device="cuda:0")[0].startswith("fail CUDA: torch")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "it is not on this machine" in caption_problems(name="ours/absent", device="cpu")[0]


def test_a_planner_that_is_not_here_can_be_done_without(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    chosen = dict.fromkeys(("embed", "judge", "read")) | {"plan": {"name": "ours/absent"}}
    found = next(models.check(Team(models=chosen), base=True, robots=None))
    assert found.subject == "models.plan" and "plan: null" in found.remedy


def test_each_stage_is_on_or_off_or_cannot_load(tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).touch()
    here, absent = {"name": str(tmp_path)}, {"name": str(tmp_path / "absent")}

    def stages(perception=None, **given):
        chosen = {"caption": here, "detect": here, "find": here, "image_text": None} | given
        team = Team(models=chosen, perception=perception or {})
        found = list(models.check(team, base=False, robots=[]))
        assert not any(line.startswith("fail") for line in problems(found))
        said = [f.message for f in found if f.subject.startswith("perception.")]
        return [re.split("[:,]", message)[0] for message in said]

    assert stages() == ["on"] * 5
    assert stages({"tracks": False}, find=None) == ["on", "off", "off", "off", "on"]
    assert stages({"writing": False}, detect=absent) == [
        "cannot load", "on", "cannot load", "cannot load", "off",
    ]  # fmt: skip
    served = {"name": "mine", "url": "http://127.0.0.1:1/v1"}
    assert stages({"text_models": str(tmp_path)}, find=served)[1::3] == ["cannot load"] * 2


def test_an_unknown_robot_is_bad_input(monkeypatch, capsys):
    ran = command_line(monkeypatch, capsys)("doctor", "--robot", "Zed")
    assert (ran.code, ran.err) == (2, "egomas: the team has no robot named 'Zed'; it has: none\n")
