"""Has the memory node correct a record, or list its corrections. Importing this needs no ROS."""

from dataclasses import fields
from typing import Any

from egomas_ros.errors import error_for
from egomas_ros.memory.corrections.changes import Order
from egomas_ros.memory.corrections.table import UNDONE, WRONG
from egomas_ros.nodes.client.team import Caller, _call
from egomas_ros.records import Correction

_WITHIN = 60.0  # Seconds. The reply waits for the index.


def _ask(team: Caller, **request: Any) -> list[Correction]:
    from egomas_ros.nodes.common import names as ros

    reply = _call(team, "Correct", ros.CORRECT, request, _WITHIN)
    if reply.status != "done":
        raise error_for(reply.status, reply.message)
    names = [field.name for field in fields(Correction)]
    return [Correction(*(getattr(one, name) for name in names)) for one in reply.corrections]


def correct(team: Caller, order: Order, memory_id: str = "") -> Correction:
    """Carry out an order."""
    flags = {"wrong": order.state == WRONG, "undo": order.state == UNDONE}
    return _ask(team, id=order.id, text=order.text, memory_id=memory_id, **flags)[0]


def listed(team: Caller, most: int, offset: int) -> list[Correction]:
    """List some of those in force, the last one made first."""
    return _ask(team, most=most, offset=offset)
