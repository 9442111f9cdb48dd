"""Tells the team file's receivers of alerts, through Apprise."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from egomas_ros.alerts import showing
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.alerts import reading, writing
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import digest
from egomas_ros.settings.team import Team
from egomas_ros.text.terminal import plain
from egomas_ros.watches import NO_SAFETY_ALARM, Alert

FIRST_RETRY, LAST_RETRY = 1.0, 60.0  # Seconds.
_MOST_TOLD = 10  # In one message. It counts the rest.
_MOST_DUE = 10_000


def receivers_of(team: Team) -> dict[str, str]:
    """Give each URL under a key that may be stored."""
    urls = (secret.get_secret_value().strip() for secret in team.alerts.notify)
    return {digest(url): url for url in urls}


def _lines(alert: Alert) -> list[str]:
    return [f"“{alert.text}”", showing.headline(alert), f"Alert {alert.id}"]


def message_for(alerts: Sequence[Alert], more: int = 0) -> tuple[str, str]:
    """Give a title and a body. Only the body has a record's words."""
    if alerts[1:] or more:
        title = f"{len(alerts) + more} alerts"
        parts = [[alert.watch, *_lines(alert)] for alert in alerts]
        parts += [[f"And {more:,} more, in the console."]] if more else []
    else:
        state = "Withdrawn" if alerts[0].withdrawn else "Late alert" if alerts[0].late else "Alert"
        title, parts = f"{state}: {alerts[0].watch}", [_lines(alerts[0])]
    return plain(title), "\n\n".join("\n".join(map(plain, p)) for p in [*parts, [NO_SAFETY_ALARM]])


def _open(url: str) -> Any:
    import apprise

    log = logging.getLogger("apprise")  # Its lines hold URLs, and what servers say of them.
    log.propagate, log.handlers = False, [logging.NullHandler()]
    return apprise.Apprise(
        url, asset=apprise.AppriseAsset(async_mode=False, interpret_emojis=False)
    )


class Notifier:
    """Serves one receiver, from one thread. What is due stays in the memory until it is sent."""

    def __init__(self, writer: MemoryWriter, memory: Memory, team: Team, key: str) -> None:
        self._writer, self._memory, self._key = writer, memory, key
        urls = [secret.get_secret_value().strip() for secret in team.alerts.notify]
        self._url = receivers_of(team)[key]
        self.name = f"alerts.notify[{urls.index(self._url)}]"
        self.problem = ""
        self._apprise: Any = None
        self._most, self._sent_at = team.alerts.per_minute, deque[float]()
        self._retry_at, self._retry_after = 0.0, FIRST_RETRY
        self._told: dict[str, int] = {}  # Sent, and not noted yet.

    def _send(self, title: str, body: str) -> bool:
        if any(service.notify_format == "markdown" for service in self._apprise):
            body = body.replace("@", "@\u200b")  # Or a sign that says "@everyone" would ring them.
        try:
            return bool(self._apprise.notify(body, title, body_format="text"))
        except Exception:  # Its message may hold the URL.
            return False

    def _note(self) -> None:
        if self._told:
            writing.note_told(self._writer, self._key, self._told)
            self._told = {}

    def step(self) -> bool:
        """Send a message if one is due and allowed, and tell whether one went."""
        self._note()
        self._apprise = _open(self._url) if self._apprise is None else self._apprise
        if not len(self._apprise):
            raise UnavailableError(f"{self.name} is not a URL that Apprise knows")
        now = time.monotonic()
        while self._sent_at and now - self._sent_at[0] >= 60:
            self._sent_at.popleft()
        allowed = self._most - len(self._sent_at) if now >= self._retry_at else 0
        due = reading.due(self._memory, self._key, _MOST_DUE) if allowed else {}
        due = due if len(due) > allowed else dict(list(due.items())[:1])
        # The latest are the ones to act on.
        if not (alerts := showing.by_id(self._memory, list(due)[-_MOST_TOLD:])):
            return False
        if not self._send(*message_for(alerts, max(len(due) - _MOST_TOLD, 0))):
            self._retry_at = time.monotonic() + self._retry_after
            self._retry_after = min(2 * self._retry_after, LAST_RETRY)
            self.problem = f"{self.name} did not take an alert, which is kept for it"
            return False
        self._sent_at.append(time.monotonic())
        self._told, self._retry_after, self.problem = due, FIRST_RETRY, ""
        self._note()
        return True


def notify_now(writer: MemoryWriter, team: Team) -> list[str]:
    """Give each receiver one try at what is due, and say what went wrong."""
    problems = []
    for key in receivers_of(team):
        notifier = Notifier(writer, writer.memory, team, key)
        try:
            while notifier.step():
                pass
        except UnavailableError as error:
            problems.append(str(error))
        problems += filter(None, [notifier.problem])
    return problems
