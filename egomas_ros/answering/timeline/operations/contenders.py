"""Finds who saw a common thing most, or where, without reading those that cannot have."""

from collections.abc import Callable
from dataclasses import replace

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mentions import are_many, candidates
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.answering.timeline.operations.counting import minutes
from egomas_ros.memory.index.columns import count_periods
from egomas_ros.records import Scope
from egomas_ros.times import MINUTE

_MOST = 500  # Agents or places, each of which takes a search.


def _is_a_plain_race(context: QuestionContext, plan: Plan) -> bool:
    """Tell whether each has at most as many minutes as it has records with the words."""
    target = plan.target
    is_plain = (
        plan.extreme == "most" and plan.detail != "amount" and not context.inquiry.request.options
    )
    is_own = plan.wants == "place" or (plan.wants == "agent" and target.role != "did")
    if not (is_plain and is_own) or target.agents or target.places or target.is_absence:
        return False
    keys = Finder(context, plan.scope).keys(target.sought) if target.sought else []
    return not any(context.facts.holding(keys, plan.scope))


def among_them(
    context: QuestionContext, plan: Plan, find: Callable[[Scope], Found]
) -> Found | None:
    """Find the mentions of those that could lead. None: all have to be gone through."""
    if not (are_many(context, plan.target, plan.scope) and _is_a_plain_race(context, plan)):
        return None
    key, query = f"{plan.wants}s", candidates(context, plan.target)
    if not 1 < len(names := getattr(plan.scope, key) or getattr(context.names, key)) <= _MOST:
        return None

    def own(*some: str) -> Scope:
        return replace(plan.scope, **{key: some})  # type: ignore[arg-type]

    most = {}
    for name in names:
        context.inquiry.check()
        seen = replace(own(name), kinds=("caption", "note"))  # Speech shows only talk.
        most[name] = count_periods(context.search, query, seen, MINUTE)
    favourite = max(most, key=most.__getitem__)
    if not (table := find(own(favourite)).table()):
        return None
    rivals = [name for name in names if name != favourite and most[name] >= minutes(table)]
    context.note(f"By the index, only {1 + len(rivals)} of {len(names)} could have most.")
    table = Table.joined(table, find(own(*rivals)).table()) if rivals else table
    return replace(Found.among(table, table[:0]), is_partial=True)
