"""The reply to a standing question that is put as a question."""

from egomas_ros.answering.english.watching.requests import is_standing
from egomas_ros.answering.standing.planning import plan_watch
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import NOT_UNDERSTOOD, Reply, Request
from egomas_ros.settings.team import Team
from egomas_ros.watches import STANDING_QUESTION, WatchRequest


def offer(request: Request, memory: Memory | None, team: Team) -> Reply | None:
    """Offer to watch for it, and set nothing. None: it is a question."""
    if request.options or not is_standing(request.question):
        return None
    try:
        asked = WatchRequest.read({"text": request.question})
        watch, _ = plan_watch(asked, memory, team)
    except InputError as error:
        why = str(error).removeprefix("This watch was not understood: ")
        answer = f"Not understood: this asks for a watch, but {why}"
        return Reply("not_observed", answer, model="none", reason=NOT_UNDERSTOOD)
    return Reply(
        "not_observed",
        "This is a standing question, and no watch is set yet. To be alerted, add the same "
        "sentence as a watch, in the console or with `egomas watch add`. To know whether it is so "
        "now, ask it as a plain question.",
        model="none",
        reason=STANDING_QUESTION,
        understood_as=watch.understood_as,
    )
