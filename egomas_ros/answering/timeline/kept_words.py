"""Keeps the vectors of a memory's words on disk, so that the next process need not embed them."""

import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from egomas_ros.memory.index.generation import current_generation
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import cache_folder, scrub_is_due
from egomas_ros.models.interfaces import Vectors

_LEFT_FREE = 10**9  # Bytes. Storing needs the disk more.


class KeptWords:
    """The files of one model and one generation of the index. Any trouble only costs their use.

    A forget makes a new generation and then deletes the cache, so none is written for an old one.
    """

    def __init__(self, memory: Memory, generation: Path, model: str) -> None:
        """`model` is a digest of its settings."""
        self._memory, self._generation = memory, generation
        self._folder = cache_folder(memory) / f"words-{generation.name}" / model

    def read(self) -> Iterator[tuple[list[str], Vectors]]:
        """Give each file's words and their vectors."""
        for file in sorted(self._folder.glob("*.npz")):
            try:
                with file.open("rb") as opened, np.load(opened) as kept:
                    words, vectors = kept["words"].tobytes().decode().split(), kept["vectors"]
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                with suppress(OSError):
                    file.unlink()
            else:
                yield words, vectors

    def _is_current(self) -> bool:
        memory = self._memory
        return current_generation(memory) == self._generation and not scrub_is_due(memory)

    def _may_write(self) -> bool:
        # The memory's owner must be able to delete it, or a forget would fail.
        is_ours = self._memory.path.stat().st_uid == os.geteuid()
        has_room = shutil.disk_usage(self._memory.path).free > _LEFT_FREE
        return is_ours and has_room and self._is_current()

    def write(self, words: Sequence[str], vectors: Vectors) -> None:
        """Add a file, if that is safe."""
        own, file = self._folder.parent, self._folder / uuid.uuid4().hex
        with suppress(OSError):
            if not self._may_write():
                return
            try:
                for old in set(own.parent.glob("words-*")) - {own}:
                    shutil.rmtree(old)
                self._folder.mkdir(parents=True, exist_ok=True)
                with file.open("wb") as opened:
                    joined = np.frombuffer(" ".join(words).encode(), np.uint8)
                    np.savez(opened, words=joined, vectors=vectors)
                file.rename(file.with_suffix(".npz"))
            finally:
                file.unlink(missing_ok=True)
                if not self._is_current():  # A forget began meanwhile.
                    shutil.rmtree(own)
