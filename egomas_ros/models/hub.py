"""Fetches models' files from the Hugging Face hub, and tells which are here, without torch."""

import json
import logging
import math
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.errors import EntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

from egomas_ros.errors import one_line
from egomas_ros.models.interfaces import ModelError
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.perception import Stage
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

# The stages of perception that have a job of their own.
STAGE_JOBS: dict[Stage, str] = {"things": "detect", "vocabulary": "find"}
# What transformers reads. Code, pickles and the other formats in a repository stay there.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
PATIENCE = 15.0  # Seconds for the hub's first answer.
_ASK_AGAIN_AFTER = 30.0
_silent: dict[str, float] = {}  # When a hub last failed to answer, by its address.


def jobs(models: ModelsSettings) -> Iterator[tuple[str, ModelSettings]]:
    """List each job that has a model."""
    return ((job, model) for job, model in models if isinstance(model, ModelSettings))


def jobs_in_use(team: Team) -> dict[str, ModelSettings]:
    """Give each job that has a model, but for stages that are off and a replaced planner."""
    idle = {job for stage, job in STAGE_JOBS.items() if stage not in team.stages}
    if team.models.generate:
        idle.add("plan")
    return {job: model for job, model in jobs(team.models) if job not in idle}


def is_folder(name: str) -> bool:
    """Tell whether a model's name is a path, and not a hub's id."""
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def _find(name: str, file: str, cache: Path | None) -> Path | None:
    if is_folder(name):
        return path if (path := Path(name, file).expanduser()).is_file() else None
    try:
        found = hub.try_to_load_from_cache(name, file, cache_dir=cache)
    except (ValueError, PermissionError):  # No id at all, or another user's cache.
        return None
    return Path(found) if isinstance(found, str) else None


def model_type(name: str) -> str:
    """Give transformers' name for a model's kind, or nothing if its configuration is not here."""
    with suppress(OSError, ValueError, AttributeError):  # Loading it will say what is wrong.
        if config := _find(name, "config.json", None):
            return str(json.loads(config.read_bytes()).get("model_type", ""))
    return ""


def size(name: str) -> int:
    """Give the bytes of those of a model's weights that are here."""
    files = (_find(name, file, None) for file in _weight_names(name, None))
    return sum(file.stat().st_size for file in files if file)


def _weight_names(name: str, cache: Path | None) -> list[str]:
    if not _find(name, _WEIGHTS, cache) and (index := _find(name, _SHARDS, cache)):
        return sorted(set(json.loads(index.read_text())["weight_map"].values()))
    return [_WEIGHTS]


def is_here(name: str, cache: Path | None = None) -> bool:
    """Tell whether a model's configuration and all its weights are on this machine."""
    return all(_find(name, file, cache) for file in ("config.json", *_weight_names(name, cache)))


def _failure(name: str, error: Exception) -> ModelError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return ModelError(f"the hub has no model {name} that you may read (it answered {status})")
    return ModelError(f"{name} cannot be fetched: {one_line(error)[:160]}")


def check_reachable(name: str, timeout: float) -> None:
    """Raise `ModelError` if the hub would not serve this model."""
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=timeout)
    except Exception as error:  # The hub's own kinds, and those of its HTTP library.
        raise _failure(name, error) from error


def check_answers(name: str) -> None:
    """Call this before fetching: the hub's own client waits minutes or for ever on a silent hub.

    After one such wait, the models that follow fail at once.
    """
    address, began = constants.ENDPOINT, time.monotonic()
    if began - _silent.get(address, -math.inf) >= _ASK_AGAIN_AFTER:
        try:
            return check_reachable(name, PATIENCE)
        except ModelError:
            if time.monotonic() - began < PATIENCE:
                raise
        _silent[address] = time.monotonic()
    raise ModelError(
        f"the hub at {urlsplit(address).hostname} did not answer in {PATIENCE:g} s. "
        "Check the network, or run `egomas download` elsewhere and copy the cache"
    )


def weight_files(name: str, note: str = "") -> list[Path]:
    """Give a model's safetensors. Before any is fetched, its size is logged with the note."""
    if not is_here(name) and not is_folder(name):
        check_answers(name)
        if not sys.stderr.isatty():
            disable_progress_bars()
        try:
            _fetch_weights(name, note)
        except Exception as error:
            raise _failure(name, error) from error
    if not is_here(name):
        raise ModelError(f"{name} has no config.json with safetensors weights")
    return [path for file in _weight_names(name, None) if (path := _find(name, file, None))]


def _fetch_weights(name: str, note: str) -> None:
    hub.hf_hub_download(name, "config.json")
    with suppress(EntryNotFoundError):  # A small model is one file.
        hub.hf_hub_download(name, _SHARDS)
    missing = [file for file in _weight_names(name, None) if not _find(name, file, None)]
    total = sum(hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size or 0 for file in missing)
    if missing:
        logger.warning("%s", f"Downloading {name}, {total / 1e9:.1f} GB, once. {note}".strip())
    for file in missing:
        hub.hf_hub_download(name, file)


def download(name: str, cache: Path | None = None) -> int:
    """Fetch what is missing of a model, and give its size in bytes."""
    if not sys.stderr.isatty():
        disable_progress_bars()
    offline = False
    try:
        check_answers(name)
    except ModelError:
        if not (offline := is_here(name, cache)):
            raise
    try:
        folder = hub.snapshot_download(
            name,
            cache_dir=cache,
            allow_patterns=_FILES,
            ignore_patterns=["*/*"],
            local_files_only=offline,
        )
    except Exception as error:
        raise _failure(name, error) from error
    if not is_here(name, cache):
        raise ModelError(f"{name} has no safetensors weights, or they could not be fetched")
    return sum(file.stat().st_size for file in Path(str(folder)).iterdir())
