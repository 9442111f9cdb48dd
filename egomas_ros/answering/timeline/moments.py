"""Reads "at 14:30" closely where facts answer, since they are timed to the second."""

from dataclasses import replace

from egomas_ros.answering.english.time_words import Period
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.memory.fact_search import ANY_FACTS
from egomas_ros.times import SECOND


def at_its_moment(context: QuestionContext, plan: Plan, period: Period) -> Plan | None:
    """Cut a plan to the second or the minute that is named. None: the wider reading stands."""
    if not (period.exact and plan.scene) or plan.anchors:
        return None
    (start, length), wide = period.exact, plan.scope
    scope = replace(wide, since=max(start, wide.since), until=min(start + length - 1, wide.until))
    # People round to the minute, but whoever names a second means it.
    recorded = replace(
        wide if length == SECOND else scope,
        agents=plan.scene.agents or wide.agents,
        places=plan.scene.places or wide.places,
    )
    if not any(context.facts.holding(ANY_FACTS, recorded)):
        return None
    unit = "second" if length == SECOND else "minute"
    note = (
        f"“{' '.join(period.said)}” was read as the {unit} from {context.calendar.second(start)}."
    )
    return replace(plan, scope=scope, scene=replace(plan.scene, is_timed=True), notes=(note,))
