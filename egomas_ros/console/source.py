"""What the console shows and whom it asks: a memory file alone, or a running team."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from egomas_ros.api import Backend
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.strays import Dating, dating
from egomas_ros.nodes.client.asking import TeamLink
from egomas_ros.settings.team import Team


class Source:
    """Opens the memory at first use, since a team that is just starting has none yet."""

    def __init__(
        self, file: Path, team: Team, backend: Backend, clock: Callable[[], int] | None = None
    ) -> None:
        """`clock` is a running team's. Without one, now is the end of the last observation."""
        self.file, self.team, self.backend = file, team, backend
        self.live, self._clock = clock is not None, clock
        self.link = backend if isinstance(backend, TeamLink) else None
        self._memory: Memory | None = None
        self._search: Search | None = None
        self._indexing = threading.Lock()

    @property
    def memory(self) -> Memory:
        """The memory. Raises `UnavailableError` while there is none."""
        if self._memory is None:
            if not self.file.exists():
                raise UnavailableError(f"the team has no memory at {self.file} yet")
            try:
                self._memory = Memory(self.file, self.team.words)
            except InputError as error:
                raise UnavailableError(str(error)) from error
        return self._memory

    def search(self) -> Search:
        """Give the keyword index, up to date."""
        with self._indexing:
            self._search = self._search or Search(self.memory)
        self._search.refresh()
        return self._search

    def dating(self) -> Dating:
        """Give the team's time, and the span of the records that can be believed."""
        return dating(self.memory, self._clock() if self._clock else 0)

    def now(self) -> int:
        """Give the team's time."""
        return self.dating().now

    def builder(self) -> str:
        """Name the events to show: a model's if it has written any, else the memory's own."""
        return self.memory.shown_builder()


def _source(call: Request) -> Source:
    source: Source = call.app.state.source
    return source


Opened = Annotated[Source, Depends(_source)]  # For a route's parameter.
