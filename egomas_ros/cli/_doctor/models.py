"""Checks that this machine's models can be had, and the device that they run on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from egomas_ros.bringup import service
from egomas_ros.cli._doctor import servers, stages
from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.models import hub
from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.local import fitness
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team

_TIMEOUT = 5.0
_ON_ROBOTS = ("caption", "image_text", "transcribe", *hub.STAGE_JOBS.values())
_NVIDIA = ("/dev/nvidia0", "/dev/nvgpu", "/etc/nv_tegra_release")
# Their processors take video too, which transformers does only with torchvision.
_NEEDS_TORCHVISION = re.compile(r"qwen[\d._]*[-_]vl|^smolvlm$|/smolvlm2", re.IGNORECASE)


def _local(subject: str, name: str, other_remedy: str) -> Finding:
    if hub.is_here(name):
        return Finding("ok", subject, f"{name} is on this machine")
    if hub.is_folder(name):
        message = f"{name} is not a folder with config.json and safetensors weights"
        return Finding("fail", subject, message, "Correct the model's name in the team file.")
    try:
        hub.check_reachable(name, _TIMEOUT)
    except ModelError as error:
        remedy = "Check the name. If offline, run `egomas download` elsewhere and copy the cache."
        return Finding(
            "fail", subject, f"it is not on this machine, and {error}", remedy + other_remedy
        )
    message = f"{name} will be downloaded at its first use, which looks like a stall"
    return Finding(
        "warn", subject, message, f"Run `egomas download` with this team file.{other_remedy}"
    )


def _model(job: str, model: ModelSettings) -> Finding:
    if model.url and job in hub.STAGE_JOBS.values():
        message = "a detector cannot run on a server"
        return Finding("fail", f"models.{job}", message, f"Leave out models.{job}.url.")
    if model.url:
        return servers.check(job, model)
    other = " Or do without it: `models: {plan: null}`." if job == "plan" else ""
    return _local(f"models.{job}", model.name, other)


def _device(team: Team, local: Sequence[ModelSettings]) -> Finding:
    devices = {model.device.partition(":")[0] for model in local}
    has_gpu = team.profile != "cpu" or any(Path(sign).exists() for sign in _NVIDIA)
    if "cuda" not in devices and not ("auto" in devices and has_gpu):
        return Finding("ok", "device", "no GPU is asked for, so local models run on the CPU")
    if lack := fitness.lack_of_cuda():
        if "cuda" in devices:
            return Finding("fail", "CUDA", lack, fitness.GET_CUDA)
        return Finding("warn", "CUDA", f"{lack}, so models run on the CPU", fitness.GET_CUDA)
    import torch

    return Finding("ok", "CUDA", torch.cuda.get_device_name())


def _packages(local: Sequence[ModelSettings]) -> Iterator[Finding]:
    needed = {name for model in local for name in fitness.packages_for_weights(model)}
    if any(_NEEDS_TORCHVISION.search(hub.model_type(m.name) or m.name) for m in local):
        needed.add("torchvision")
    if lacking := fitness.lack_of_packages(sorted(needed)):
        yield Finding("fail", "packages", *lacking)
    elif needed:
        yield Finding("ok", "packages", f"{', '.join(sorted(needed))} can be imported")


def _service(used: Mapping[str, ModelSettings]) -> Iterator[Finding]:
    """The robot's service has a cache of its own, whatever this user has downloaded."""
    if not (cache := service.other_cache()):
        return
    names = {m.name for job, m in used.items() if job in _ON_ROBOTS and not m.url}
    if missing := sorted(name for name in names if not hub.is_here(name, cache)):
        message = f"it reads its models from {cache}, where these are not: {', '.join(missing)}"
        yield Finding("warn", service.UNIT, message, service.TO_FILL)
    elif names:
        yield Finding("ok", service.UNIT, f"its models are in {cache}")


def check(team: Team, *, base: bool, robots: Sequence[RobotSettings] | None) -> Iterator[Finding]:
    """Check the base's models, and the robots' unless `robots` is None."""
    used = {
        job: model
        for job, model in hub.jobs_in_use(team).items()
        if (robots is not None if job in _ON_ROBOTS else base)
    }
    if not any(robot.microphone for robot in robots or ()):
        used.pop("transcribe", None)
    with ThreadPoolExecutor(8) as pool:  # Each may wait for a network that is not there.
        found = dict(zip(used, pool.map(_model, used, used.values()), strict=True))
    yield from (finding for job, finding in found.items() if job not in hub.STAGE_JOBS.values())
    if robots is not None:
        yield from stages.check(team, found)
    if local := [model for model in used.values() if not model.url]:
        yield _device(team, local)
        yield from _packages(local)
        yield from _service(used)
