"""The routes of the log of questions."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from egomas_ros.console.source import Opened
from egomas_ros.errors import InputError
from egomas_ros.memory.history.entries import Asked, KeptAnswer
from egomas_ros.memory.history.reading import MOST_LISTED, history, kept_answer

routes = APIRouter(prefix="/api/answers")


@dataclass(frozen=True)
class History:
    """A page of the log. `is_on` tells whether new questions are added to it."""

    is_on: bool
    more: bool
    answers: list[Asked]


@routes.get("")
def answers(
    source: Opened,
    limit: Annotated[int, Query(ge=1, le=MOST_LISTED)] = 50,
    before: str = "",
    unanswered: bool = False,
) -> History:
    """List what was asked, newest first. `before` is the id at which the last page ended."""
    found = history(source.memory, limit + 1, before=before, unanswered=unanswered)
    return History(source.team.answering.log, len(found) > limit, found[:limit])


@routes.get("/{id}")
def answer(source: Opened, id: str) -> KeptAnswer:
    """Give a question with its reply, as it was then."""
    try:
        return kept_answer(source.memory, id)
    except InputError as error:
        raise HTTPException(404, str(error)) from error
