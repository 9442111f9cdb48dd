"""Tells whether this machine can run a model, before anything is fetched or loaded."""

import importlib
import os
from collections.abc import Iterable

from egomas_ros.errors import one_line
from egomas_ros.models.interfaces import UnfitModelError
from egomas_ros.settings.models import ModelSettings

GET_CUDA = (
    "Install a CUDA build of torch (on a Jetson, NVIDIA's: docs/install.md) and check the driver. "
    "With no GPU, use `profile: cpu`, or give the model `device: cpu` if it fits in 32 bits."
)


def is_jetson() -> bool:
    """Tell whether this is one of NVIDIA's boards, or a container on one."""
    return any(map(os.path.exists, ("/etc/nv_tegra_release", "/dev/nvgpu")))


def _import_failure(package: str) -> str:
    try:
        importlib.import_module(package)
    except Exception as error:  # One that was built for another torch raises anything.
        return f"{package} cannot be imported ({one_line(error)[:160]})"
    return ""


def lack_of_cuda() -> str:
    """Say why torch cannot use CUDA. Empty if it can."""
    if failure := _import_failure("torch"):
        return failure
    import torch

    if torch.cuda.is_available():
        return ""
    why = "finds no CUDA device" if torch.version.cuda else "is built without CUDA"
    return f"torch {torch.__version__} {why}"


def packages_for_weights(settings: ModelSettings) -> list[str]:
    """Name the optional packages that a model's weights need on this machine."""
    in_4_bits = settings.weights == "int4" and settings.device not in ("cpu", "mps")
    return ["bitsandbytes", "accelerate"] if in_4_bits and not lack_of_cuda() else []


def lack_of_packages(needed: Iterable[str]) -> tuple[str, str] | None:
    """Say which of these packages do not import, and what to do."""
    if not (failures := {name: why for name in needed if (why := _import_failure(name))}):
        return None
    remedy = f"Run `pip install {' '.join(failures)}`."
    if is_jetson() and set(failures) != {"accelerate"}:
        remedy = "Install NVIDIA's builds as docs/install.md says: PyPI's do not work on a Jetson."
    elif "torchvision" in failures:
        remedy += " torchvision must be the release for your torch, and from the same index."
    return "; ".join(failures.values()), remedy


def require(settings: ModelSettings) -> None:
    """Raise `UnfitModelError`, with the cause and the remedy, if a model cannot run here."""
    if settings.device.startswith("cuda") and (lack := lack_of_cuda()):
        raise UnfitModelError(f"the model {settings.name} needs CUDA, but {lack}. {GET_CUDA}")
    if lacking := lack_of_packages(packages_for_weights(settings)):
        raise UnfitModelError(f"the model {settings.name} cannot run: {'. '.join(lacking)}")
