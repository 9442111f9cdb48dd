"""Checks that this machine's models can be had, and the device that they run on."""

import importlib.util
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from egomas_ros.cli._doctor import stages
from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.models import hub
from egomas_ros.models.interfaces import ModelError
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team

_TIMEOUT = 5.0
_ON_ROBOTS = ("caption", "image_text", "transcribe", *hub.STAGE_JOBS.values())
_NVIDIA = ("/dev/nvidia0", "/dev/nvgpu", "/etc/nv_tegra_release")
_GET_CUDA = (
    "Install a CUDA build of torch (NVIDIA's on a Jetson: docs/install.md) and check the driver. "
    "With no GPU, use `profile: cpu` and `device: auto`."
)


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


def _remote(subject: str, model: ModelSettings) -> Finding:
    import openai

    from egomas_ros.models.remote.client import Server

    server = Server(model)
    try:
        served = [entry.id for entry in server.client.models.list(timeout=_TIMEOUT).data]
    except ModelError as error:
        return Finding("fail", subject, str(error), "Set the variable that key_env names.")
    except openai.APIConnectionError:
        remedy = "Start the server, or correct the model's url."
        return Finding("fail", subject, f"{server.title} cannot be reached", remedy)
    except openai.APIStatusError as error:
        message = f"{server.title} answered {error.status_code} when asked for its models"
        if error.status_code in (401, 403):
            return Finding("fail", subject, message, "Check the key that key_env names.")
        remedy = "Wait if it is loading, and check that the url ends in /v1 or the like."
        return Finding("fail", subject, message, remedy)
    except (AttributeError, TypeError, ValueError):
        message = f"{model.url} does not answer as an OpenAI-compatible server"
        return Finding("fail", subject, message, "Correct the model's url.")
    # Servers add to names: Gemini a `models/`, and Ollama a `:latest`.
    if any(model.name in str(name) for name in served):
        return Finding("ok", subject, f"{server.title} is served")
    message = f"{model.url} does not list {model.name}; it has {', '.join(map(str, served[:5]))}"
    return Finding("warn", subject, message, "Correct the model's name, or load it on the server.")


def _model(job: str, model: ModelSettings) -> Finding:
    if model.url and job in hub.STAGE_JOBS.values():
        message = "a detector cannot run on a server"
        return Finding("fail", f"models.{job}", message, f"Leave out models.{job}.url.")
    if model.url:
        return _remote(f"models.{job}", model)
    other = " Or do without it: `models: {plan: null}`." if job == "plan" else ""
    return _local(f"models.{job}", model.name, other)


def _device(team: Team, local: Sequence[ModelSettings]) -> Iterator[Finding]:
    devices = {model.device.partition(":")[0] for model in local}
    needed = "cuda" in devices or ("auto" in devices and team.profile != "cpu")
    if not needed and not ("auto" in devices and any(Path(sign).exists() for sign in _NVIDIA)):
        yield Finding("ok", "device", "no GPU is asked for, so local models run on the CPU")
        return
    try:
        import torch
    except (ImportError, OSError) as error:
        yield Finding("fail", "CUDA", f"torch cannot be imported: {error}", _GET_CUDA)
        return
    if not torch.cuda.is_available():
        why = "finds no CUDA device" if torch.version.cuda else "is built without CUDA"
        yield Finding(
            "fail" if needed else "warn", "CUDA", f"torch {torch.__version__} {why}", _GET_CUDA
        )
        return
    yield Finding("ok", "CUDA", torch.cuda.get_device_name())
    missing = [
        name for name in ("bitsandbytes", "accelerate") if not importlib.util.find_spec(name)
    ]
    if missing and any(model.weights == "int4" for model in local):
        message = f"`weights: int4` needs {' and '.join(missing)}"
        yield Finding("fail", "CUDA", message, f"Run `pip install {' '.join(missing)}`.")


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
        yield from _device(team, local)
