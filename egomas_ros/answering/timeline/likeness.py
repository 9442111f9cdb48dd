"""Makes an answer say so when it rests on other words than were asked."""

from dataclasses import replace

from egomas_ros.answering.english.faithful import new_words
from egomas_ros.answering.english.messages import asks_twice
from egomas_ros.answering.english.placing import is_content
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.text.words import listed, stem, terms, words

_NOT_MATCHED = ("read", "said", "recap", "meanwhile")  # These quote what they rest on.


def with_likeness(context: QuestionContext, plan: Plan, outcome: Outcome) -> Outcome:
    """Name the words that no record has, and those that the planner put in."""
    request = context.inquiry.request
    if not (outcome.answer and outcome.hits) or outcome.is_computed or request.options:
        return outcome
    answer, sought = outcome.answer, " ".join(c.text for c in (plan.target, *plan.anchors))
    if asks_twice(request.question):
        answer += f" One question is answered at a time, and this was “{plan.question}?”"
    elif plan.planner != "rules" and new_words(
        " ".join([*request.previous, request.question]), sought
    ):
        answer += f" It was taken as “{plan.question}?”"
    first = outcome.hits[0]
    shown = set(terms(first.focus))  # Facts are told in words that their record's text may lack.
    unknown = [
        w
        for w in dict.fromkeys(words(sought))
        if is_content(w) and stem(w) not in shown and not context.knows([stem(w)])
    ]
    if unknown and plan.operation not in _NOT_MATCHED:
        quoted = Mention(first.observation, first.focus).quoted()
        likeness = "this is a likeness" if quoted in answer else f"its likeness is {quoted}"
        answer += f" The records never say {listed([f'“{word}”' for word in unknown])}; {likeness}."
    elif context.matched_by_meaning and len(cited := outcome.hits[0].observation.text) > SHORT:
        held = set(terms(cited))
        said = (w for w in dict.fromkeys(words(plan.target.text)) if is_content(w))
        if lacking := [f"“{word}”" for word in said if stem(word) not in held]:
            answer += f" That record does not say {listed(lacking)}."
    return replace(outcome, answer=answer)
