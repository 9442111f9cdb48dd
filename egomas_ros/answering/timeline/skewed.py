"""Finds the first or the latest record where robots' clocks disagree, so that stamps mislead."""

from collections import defaultdict
from dataclasses import replace

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.operations.executor import execute
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.memory.skews import TOLERATED
from egomas_ros.memory.strays import Dating
from egomas_ros.records import Scope
from egomas_ros.times import LATEST

_MOST_CLOCKS = 5  # Each costs another run of the plan. With more, the stamps are taken as they are.


def _is_about_an_end(plan: Plan) -> bool:
    is_plain = not (plan.anchors or plan.quantifier or plan.negated or plan.goal == "nearest")
    return is_plain and plan.operation in ("first", "last", "state") and abs(plan.target.nth) <= 1


def _by_clock(context: QuestionContext, scope: Scope, dated: Dating) -> list[tuple[int, list[str]]]:
    """Group the agents whose clocks agree, each with how far ahead they are."""
    groups: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for name in filter(scope.has_agent, context.names.agents):
        ahead = dated.skews[name].ahead if name in dated.skews else 0
        groups[round(ahead / TOLERATED)].append((ahead, name))
    return [(own[0][0], [name for _, name in own]) for own in groups.values()]


def _moved(scope: Scope, by: int, agents: list[str]) -> Scope:
    since, until = (min(max(end + by, 0), LATEST) for end in (scope.since, scope.until))
    return replace(scope, since=since if scope.since else 0, until=until, agents=tuple(agents))


def by_true_time(
    toolkit: Toolkit, context: QuestionContext, plan: Plan, outcome: Outcome
) -> Outcome:
    """Run a plan for each clock by itself, and keep the outcome that is truly first or last."""
    inquiry, request = context.inquiry, context.inquiry.request
    if not ((dated := inquiry.dating) and dated.skews and _is_about_an_end(plan)):
        return outcome
    groups = _by_clock(context, plan.scope, dated)
    if len(groups) > _MOST_CLOCKS or not any(ahead for ahead, _ in groups):
        return outcome

    def rank(one: Outcome) -> int:
        seen = one.hits[0].observation
        true_time = seen.start - dated.error(seen.agent, seen.start)
        return -true_time if plan.operation == "first" else true_time

    best = outcome
    for ahead, agents in groups:
        # The times in a request are those of the stamps.
        by = ahead if dated.is_live and not (request.now or request.since or request.until) else 0
        own = replace(inquiry, scope=_moved(inquiry.scope, by, agents))
        scope = _moved(plan.scope, by, agents)
        other = execute(QuestionContext(toolkit, own), replace(plan, scope=scope))
        is_as_sure = other.answer and other.hits and other.confidence >= outcome.confidence - 0.1
        if is_as_sure and not (best.answer and (not best.hits or rank(best) >= rank(other))):
            best = other
    if best is not outcome:
        context.note("The records were ordered by the base's clock, and not by their stamps.")
    return best
