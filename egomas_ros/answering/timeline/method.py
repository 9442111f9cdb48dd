"""The `timeline` method: plan, search, compute or read, and say how."""

from contextlib import nullcontext
from dataclasses import replace

from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.choices.choosing import computed_choice, read_choice
from egomas_ros.answering.timeline.confidence import fitted
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.ends import end_hits
from egomas_ros.answering.timeline.likeness import with_likeness
from egomas_ros.answering.timeline.matching.captions import readable_hits, whole
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.operations.executor import execute, read_accounts
from egomas_ros.answering.timeline.operations.outcome import (
    Outcome,
    not_understood,
    reply_to,
)
from egomas_ros.answering.timeline.planner import NotUnderstoodError, Planner, plan_by_rules
from egomas_ros.answering.timeline.reading import read_by_model
from egomas_ros.answering.timeline.skewed import by_true_time
from egomas_ros.records import Reply, Scope


def _choose(context: QuestionContext, plan: Plan) -> Outcome:
    computed = computed_choice(context, plan)
    if computed and computed.answer and plan.operation != "meanwhile":
        return computed
    by_model = read_by_model(context, context.best(plan)) if context.generator else None
    return by_model or computed or read_choice(context, plan)


def _answer(context: QuestionContext, plan: Plan) -> Outcome:
    outcome = execute(context, plan)
    if outcome.is_computed or (outcome.answer and plan.operation != "read"):
        return outcome
    # What the operations have found absent or only talked about is not left to a model.
    if context.generator and (plan.operation == "read" or not outcome.reason):
        hits = [*outcome.hits[:10], *context.best(plan)]
        by_model = read_by_model(context, readable_hits(context, hits) if plan.scene else hits)
        if by_model and (by_model.answer or not outcome.answer):
            return by_model
    if outcome.answer:
        return outcome
    second = read_accounts(context, plan)
    return second if second.answer else outcome


def _about(plan: Plan) -> Scope:
    """Give the span, places and witnesses that would have had to record the answer."""
    target = plan.target
    watchers = target.narrow(plan.scope) if target.role == "saw" or not target.text else None
    return replace(watchers or plan.scope, places=target.places)


def _with_words_left(reply: Reply, left: int | None) -> Reply:
    """Say so if like words were sought in only a part of the vocabulary."""
    if not left:
        return reply
    told = f"Like words could not all be searched yet: {left:,} of the memory's words are to come."
    if reply.status == "not_observed":
        return replace(reply, answer=f"{reply.answer} {told}")
    return replace(reply, explanation=f"{reply.explanation} {told}")


class Timeline:
    """The default method."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._toolkit = resources, Toolkit(resources)

    def warm_up(self) -> None:
        """Do the slow work that the first question would otherwise wait for."""
        self._toolkit.warm_up()

    def learn_words(self) -> None:
        """Embed the whole vocabulary, so that no answer depends on the questions before it."""
        self._toolkit.learn_words()

    def search(self, inquiry: Inquiry, top: int) -> list[Hit]:
        """Find evidence by words alone, best first."""
        context = QuestionContext(self._toolkit, inquiry, with_models=False)
        plan = plan_by_rules(context)
        hits = context.best(plan, top)
        # Among short captions, the first or last mentions are what an answer would cite.
        short = all(len(hit.observation.text) <= SHORT for hit in hits)
        if short and plan.target.text and not (plan.anchors or inquiry.request.options):
            hits = [*end_hits(context, plan, top // 2 + 1), *hits]
        return whole(context, list({hit.observation.id: hit for hit in hits}.values())[:top])

    def answer(self, inquiry: Inquiry) -> Finding:
        """Answer from evidence, or say that it was not observed."""
        meaning = self._toolkit.meaning
        with meaning.first() if meaning else nullcontext():
            return self._from_text(inquiry)

    def _from_text(self, inquiry: Inquiry) -> Finding:
        inquiry.stage("planning")
        context = QuestionContext(self._toolkit, inquiry)
        planner = Planner(context, self._toolkit.planner)
        try:
            plan = planner.first()
        except NotUnderstoodError as error:
            return Finding(not_understood(context, str(error)))
        outcome = (_choose if inquiry.request.options else _answer)(context, plan)
        if not outcome.answer and (again := planner.second(plan, outcome)):
            context.rounds += 1
            if (other := _answer(context, again)).answer:
                plan, outcome = again, other
        if not inquiry.request.options:
            outcome = by_true_time(self._toolkit, context, plan, outcome)
        if not outcome.answer and not outcome.hits:
            outcome = replace(outcome, hits=context.best(plan)[:3])
        outcome = fitted(context, plan, with_likeness(context, plan, outcome))
        reply = _with_words_left(reply_to(context, outcome, plan), context.words_left)
        return Finding(reply, whole(context, outcome.hits), plan.scope, _about(plan), plan)
