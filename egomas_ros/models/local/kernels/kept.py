"""Keeps tensors that take long to compute in files, which a later process maps at no cost."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from filelock import FileLock
from huggingface_hub import constants
from torch import Tensor

logger = logging.getLogger(__name__)


def folder_for(model: str) -> Path:
    """Give the folder of what is computed from a model, beside Hugging Face's own cache."""
    return Path(
        constants.HF_ASSETS_CACHE, "egomas", "--".join(filter(None, model.split("/")))[-200:]
    )


def kept(
    folder: Path, kind: str, key: object, size: int, make: Callable[[], Tensor], *, most: int
) -> Tensor:
    """Give `size` bytes from a file, or else from `make`. The `most` newest of a kind are kept.

    `key` is all that the bytes depend on. A disk that is full or read-only only costs time.
    """
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.{kind}"
    with suppress(OSError, RuntimeError):
        if path.stat().st_size == size:
            return torch.from_file(str(path), size=size, dtype=torch.uint8)
    made = make()
    try:
        _write(path, made, most)
    except OSError as error:
        logger.warning("Each start will be slow, since %s cannot be written: %s", folder, error)
    return made


def _write(path: Path, content: Tensor, most: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name("part")  # One name, so that a killed process leaves no pile.
    with FileLock(path.with_name("lock")):
        others = sorted(path.parent.glob(f"*{path.suffix}"), key=os.path.getmtime, reverse=True)
        for old in others[most - 1 :]:
            old.unlink()
        try:
            with part.open("wb") as file:
                file.write(content.numpy().data)
                file.flush()
                os.fsync(file.fileno())
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
