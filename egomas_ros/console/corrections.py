"""The routes of corrections."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict

from egomas_ros.console.source import Opened
from egomas_ros.correcting import Corrections
from egomas_ros.memory.corrections import table
from egomas_ros.records import MAX_EVIDENCE, Correction

routes = APIRouter(prefix="/api/corrections")


class Order(BaseModel):
    """A record's id, and one of the three things to do with it."""

    model_config = ConfigDict(extra="forbid", strict=True)

    id: str
    text: str | None = None
    wrong: bool = False
    undo: bool = False


@dataclass(frozen=True)
class Listed:
    """A page of corrections, and whether there are `more`."""

    corrections: list[Correction]
    more: bool


@routes.get("")
def corrections(
    source: Opened,
    id: Annotated[list[str] | None, Query(max_length=MAX_EVIDENCE)] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_EVIDENCE)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Listed:
    """List the corrections in force, the last one made first; or those of the records in `id`."""
    memory = source.memory
    if id:
        calendar = memory.calendar
        return Listed([entry.shown(calendar) for entry in table.of(memory, id).values()], False)
    found = table.latest(memory, limit + 1, offset)
    return Listed(found[:limit], len(found) > limit)


@routes.post("")
def correct(source: Opened, order: Order) -> Correction:
    """Rewrite a record, mark it wrong, or undo either."""
    make = Corrections(source.memory.path, source.team, source.link).make
    return make(order.id, text=order.text, wrong=order.wrong, undo=order.undo)
