"""Carries a state, such as open or off, into a span from the last record before it."""

from dataclasses import replace

from egomas_ros.answering.english.sentences import is_reversible
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.mentions import find_mentions
from egomas_ros.times import HOUR

_STAYS_SO = 12 * HOUR


def can_change(clause: Clause) -> bool:
    """Tell whether a record would show its end, by the opposite word."""
    return clause.is_state and (clause.is_absence or is_reversible(clause.text))


def _views(context: QuestionContext, plan: Plan, since: int, until: int) -> list[Mention]:
    allowed = context.inquiry.scope
    scope = replace(plan.scope, since=max(since, allowed.since), until=min(until, allowed.until))
    if not (can_change(plan.target) and plan.is_timed) or scope.since > scope.until:
        return []
    found = find_mentions(context, plan.target, scope)
    return sorted([*found.there, *found.of("denied", "opposed")], key=lambda m: m.time)


def state_before(context: QuestionContext, plan: Plan) -> list[Mention]:
    """Give the last record for or against the target shortly before the plan's span, if any."""
    return _views(context, plan, plan.scope.since - _STAYS_SO, plan.scope.since - 1)[-1:]


def state_after(context: QuestionContext, plan: Plan) -> list[Mention]:
    """Give the first such record after the span, if any."""
    return _views(context, plan, plan.scope.until + 1, plan.scope.until + _STAYS_SO)[:1]
