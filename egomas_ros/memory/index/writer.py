"""Keeps the index on disk in step with the memory, and rebuilds it when it is of no use."""

import logging
import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.index.apart import fill_apart
from egomas_ros.memory.index.generation import (
    TABLES,
    Advance,
    Generation,
    current_generation,
    generation_prefix,
    index_folder,
    verify,
)
from egomas_ros.memory.reader import Memory

logger = logging.getLogger(__name__)

_LARGE = 20_000  # Observations that take longer to index than a process takes to start.
_PATIENCE = 2.0  # Seconds that closing waits for another thread's rebuild.


@contextmanager
def _panics_as_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Rust's panic is no `Exception`, and its class cannot be imported.
        if type(error).__name__ == "PanicException":
            raise ValueError(str(error)) from error
        raise


def open_generation(memory: Memory) -> Generation | None:
    """Open the index on disk, unless it is missing, damaged or ahead of a restored memory."""
    if folder := current_generation(memory):
        try:
            with _panics_as_errors():
                generation = Generation(folder)
                for table in TABLES:
                    verify(folder / table)
                generation.vocabulary()
                if all(generation.highest[table] <= memory.last_change(table) for table in TABLES):
                    return generation
        except (ValueError, OSError) as error:
            logger.warning("The search index in %s is damaged: %s", folder, error)
    return None


def _remove_all_but(root: Path, kept: Path | None) -> None:
    for old in root.iterdir():
        if old.is_dir() and old != kept:
            shutil.rmtree(old)


def drop_index(root: Path) -> bool:
    """Remove an index's folder, and tell whether it held anything."""
    had_any = any(root.glob("*/*"))
    shutil.rmtree(root, ignore_errors=True)
    if any(root.glob("*/*")):
        raise UnavailableError(f"{root} cannot be removed")
    return had_any


class Indexer:
    """The writing side of the index. Its owner holds the memory's lock."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._guard = threading.Lock()
        self._generation: Generation | None = None

    def sync(self, *, anew: bool = False, advance: Advance | None = None) -> None:
        """Index what is new, or with `anew` everything, into a new generation."""
        with self._guard:
            try:
                with _panics_as_errors():
                    self._follow(anew, advance)
            except (ValueError, OSError, sqlite.Error) as error:
                self._generation = None  # A tantivy writer that has failed cannot go on.
                raise UnavailableError(f"the search index cannot be written: {error}") from error

    def _follow(self, anew: bool, advance: Advance | None) -> None:
        if self._generation and self._generation.folder != current_generation(self._memory):
            self._generation = None
        self._generation = self._generation or open_generation(self._memory)
        if self._generation and not anew:
            self._generation.follow(self._memory)
        else:
            self._generation = self._rebuild(self._generation, advance)

    def _rebuild(self, old: Generation | None, advance: Advance | None) -> Generation:
        def meanwhile(done: float, total: float) -> None:
            if old:  # Its readers go on seeing the news.
                old.follow(self._memory)
            if advance:
                advance(done, total)

        root = index_folder(self._memory)
        root.mkdir(exist_ok=True)
        _remove_all_but(root, old.folder if old else None)  # Left by rebuilds that were cut short.
        folder = root / (generation_prefix(self._memory) + uuid.uuid4().hex[:8])
        try:
            if is_large := self._memory.count_observations() > _LARGE:
                fill_apart(self._memory, folder, meanwhile)
            generation = Generation(folder, create=not is_large)
            generation.vocabulary()
            generation.follow(self._memory, meanwhile)
            (root / "NEXT").write_text(folder.name)
        except (ValueError, OSError):
            shutil.rmtree(folder, ignore_errors=True)  # The disk may be full.
            raise
        (root / "NEXT").replace(root / "CURRENT")
        if old:
            with suppress(ValueError):
                old.close()
        _remove_all_but(root, folder)
        return generation

    def drop(self) -> bool:
        """Remove it from the disk, and tell whether there was one. The next `sync` builds it."""
        with self._guard:
            self._generation = None
            return drop_index(index_folder(self._memory))

    def close(self) -> None:
        """Index what is left, and stop. A long rebuild in another thread is left to start again."""
        if not self._guard.acquire(timeout=_PATIENCE):
            return
        self._guard.release()
        try:
            self.sync()
        except UnavailableError as error:  # The records are safe, and the next writer tries again.
            logger.warning("%s; `egomas rebuild --missing` writes it", error)
        if self._generation:
            with suppress(ValueError):  # A merge that found no room loses nothing.
                self._generation.close()
        self._generation = None  # Its files are mapped, and would keep their room if removed.
