"""States as an answer's confidence how often answers with the same grounds were right."""

from dataclasses import replace

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.captions import has_facts
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.operations.outcome import Outcome

# Fitted with `benchmarks/timeline.py answers`, which prints the share right at each of them.
_RIGHT = {
    ("one record", "words"): 0.94,
    ("one record", "meaning"): 0.74,
    ("all records", "words"): 0.9,
    ("all records", "meaning"): 0.8,
    ("a passage", "words"): 0.91,
    ("a passage", "meaning"): 0.85,
}
_FROM_AN_ACCOUNT = 0.72  # A long account mentions much in passing.
_OVER_ALL = ("count", "count_agents", "most", "list", "duration", "compare", "who", "order")
_QUOTING = ("read", "said", "recap", "meanwhile", "changes")


def fitted(context: QuestionContext, plan: Plan, outcome: Outcome) -> Outcome:
    """Leave alone what has a measure of its own: options, frames, and what is to be looked into."""
    cited = [hit.observation for hit in outcome.hits[:1]]
    if not (outcome.answer and cited) or context.inquiry.request.options:
        return outcome
    if context.read_by_model:  # The shares below say nothing of a generative model.
        return outcome
    if has_facts(cited[0]) or cited[0].kind == "look" or outcome.confidence < context.look_below:
        return outcome
    if len(cited[0].text) > SHORT:
        return replace(outcome, confidence=_FROM_AN_ACCOUNT)
    reach = "all records" if plan.operation in _OVER_ALL else "one record"
    reach = "a passage" if plan.operation in _QUOTING else reach
    is_literal = plan.planner == "rules" and not context.matched_by_meaning
    return replace(outcome, confidence=_RIGHT[reach, "words" if is_literal else "meaning"])
