"""A memory's watches and alerts from outside, for the terminal, the Python API and the console."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from egomas_ros.changing import change
from egomas_ros.errors import UnavailableError
from egomas_ros.records import MAX_NAME, printable
from egomas_ros.settings.team import Team
from egomas_ros.watches import Alert, AlertPage, Trial, Watch, WatchRequest, check_page

if TYPE_CHECKING:
    from egomas_ros.memory.reader import Memory
    from egomas_ros.memory.writer import MemoryWriter
    from egomas_ros.models.loading import Models
    from egomas_ros.nodes.client.team import Caller

T = TypeVar("T")


def _key(typed: str) -> str:
    return printable(typed)[:MAX_NAME]


class Watches:
    """Those of a memory file, or with none, of the team's. See `change` for the `client`."""

    def __init__(
        self,
        memory: Path | None,
        team: Team,
        client: Caller | None = None,
        models: Models | None = None,
    ) -> None:
        self._memory, self._team, self._client, self._models = memory, team, client, models

    def _file(self) -> closing[Memory]:
        from egomas_ros.memory.reader import Memory

        return closing(Memory(self._memory or self._team.memory_file, self._team.words))

    def _is_elsewhere(self) -> bool:
        return not self._memory and bool(self._client or not self._team.memory_file.exists())

    def _call(self, action: str, **request: Any) -> Any:
        from egomas_ros.nodes.client import watches as ros
        from egomas_ros.nodes.client.team import TeamClient

        if self._client:
            return ros.call(self._client, action, **request)
        with TeamClient(self._team) as client:
            return ros.call(client, action, **request)

    def _change(
        self,
        in_the_file: Callable[[MemoryWriter], T],
        read: Callable[[Any], T],
        action: str,
        **request: Any,
    ) -> T:
        from egomas_ros.nodes.client import watches as ros

        def through_the_node(client: Caller, memory_id: str) -> T:
            return read(ros.call(client, action, memory_id=memory_id, **request))

        return change(
            self._memory, self._team, "watch", in_the_file, through_the_node, self._client
        )

    def add(self, request: WatchRequest) -> Watch:
        """Set a watch, or raise `InputError` with the reason why it is not understood."""
        from egomas_ros.alerts.changes import add
        from egomas_ros.nodes.client.watches import read_watch

        try:
            return self._change(
                lambda writer: add(writer, self._team, request),
                lambda reply: read_watch(reply.watches[0]),
                "add",
                **request.model_dump(),
            )
        except UnavailableError as error:
            if self._client or not self._is_elsewhere():
                raise
            remedy = f"Start the team first, or on its base give --memory {self._team.memory_file}"
            raise UnavailableError(f"{error}. {remedy}") from error

    def remove(self, key: str) -> Watch:
        """Remove a watch. Its alerts stay."""
        from egomas_ros.memory.alerts.writing import remove_watch
        from egomas_ros.nodes.client.watches import read_watch

        return self._change(
            lambda writer: remove_watch(writer, _key(key)),
            lambda reply: read_watch(reply.watches[0]),
            "remove",
            id=_key(key),
        )

    def acknowledge(self, key: str) -> Alert:
        """Note that a person has seen an alert."""
        from egomas_ros.alerts.changes import acknowledge
        from egomas_ros.nodes.client.watches import read_alert

        return self._change(
            lambda writer: acknowledge(writer, self._team, _key(key)),
            lambda reply: read_alert(reply.alerts[0]),
            "acknowledge",
            id=_key(key),
        )

    def all(self) -> list[Watch]:
        """List the watches, oldest first."""
        from egomas_ros.alerts import showing
        from egomas_ros.nodes.client.watches import read_watch

        if self._is_elsewhere():
            return list(map(read_watch, self._call("list").watches))
        with self._file() as memory:
            return showing.watches(memory)

    def alerts(self, most: int, offset: int = 0, *, unacknowledged: bool = False) -> AlertPage:
        """List some alerts, the last one raised first."""
        from egomas_ros.alerts import showing
        from egomas_ros.nodes.client.watches import read_alert

        check_page(most, offset)
        if self._is_elsewhere():
            reply = self._call("alerts", most=most, offset=offset, unacknowledged=unacknowledged)
            return AlertPage(
                reply.total, reply.unacknowledged, tuple(map(read_alert, reply.alerts))
            )
        with self._file() as memory:
            return showing.page(memory, most, offset, only_open=unacknowledged)

    def try_out(self, request: WatchRequest, since: str = "", until: str = "") -> Trial:
        """Give what the past would have raised, and write nothing."""
        from egomas_ros.alerts.trying import try_watch

        if not (self._memory or self._team.memory_file.exists()):
            file = self._team.memory_file
            raise UnavailableError(f"a watch is tried on the base, and {file} is not here")
        with self._file() as memory:
            return try_watch(memory, self._team, request, since, until, self._models)
