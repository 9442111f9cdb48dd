"""Watches and alerts to and from their messages, and the call. Importing this needs no ROS."""

from dataclasses import fields, replace
from typing import Any

from egomas_ros.errors import error_for
from egomas_ros.messages import evidence_message, read_evidence
from egomas_ros.nodes.client.team import Caller, _call
from egomas_ros.records import encodable
from egomas_ros.watches import Alert, Watch

_WITHIN = 10.0  # Seconds.


def _message(record: Watch | Alert, **converted: Any) -> Any:
    from egomas_ros.nodes.common import names as ros

    values = {field.name: getattr(record, field.name) for field in fields(record)}
    values |= {key: list(value) for key, value in values.items() if isinstance(value, tuple)}
    values |= {key: encodable(value) for key, value in values.items() if isinstance(value, str)}
    return ros.make(f"egomas_ros/msg/{type(record).__name__}", **values | converted)


def watch_message(watch: Watch) -> Any:
    """Make a `Watch` message."""
    return _message(watch)


def alert_message(alert: Alert) -> Any:
    """Make an `Alert` message."""
    from egomas_ros.nodes.common import names as ros

    return _message(alert, evidence=[evidence_message(ros.make, one) for one in alert.evidence])


def _values(kind: Any, message: Any) -> dict[str, Any]:
    values = {field.name: getattr(message, field.name) for field in fields(kind)}
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}


def read_watch(message: Any) -> Watch:
    """Read a `Watch` message."""
    return Watch(**_values(Watch, message))


def read_alert(message: Any) -> Alert:
    """Read an `Alert` message."""
    evidence = tuple(map(read_evidence, message.evidence))
    return replace(Alert(**_values(Alert, message)), evidence=evidence)


def call(team: Caller, action: str, **request: Any) -> Any:
    """Give the memory node's response, or raise what it stands for."""
    from egomas_ros.nodes.common import names as ros

    reply = _call(team, "Watches", ros.WATCHES, {"action": action, **request}, _WITHIN)
    if reply.status != "done":
        raise error_for(reply.status, reply.message)
    return reply
