"""Chooses among options."""

from dataclasses import replace

import numpy as np

from egomas_ros.answering.english.clauses import read_clause
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.choices.options import are_values, is_result, match_options
from egomas_ros.answering.timeline.choices.support import (
    best_option,
    is_told,
    sentence_support,
    word_support,
)
from egomas_ros.answering.timeline.choices.timing import order_scores, related_scores
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.operations.executor import execute
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.answering.timeline.operations.relations import unplaced
from egomas_ros.answering.timeline.retrieval.ranking import Scores
from egomas_ros.answering.timeline.retrieval.search import clause_query, varied


def _in_time(context: QuestionContext, plan: Plan, scores: Scores) -> Outcome:
    """Choose by scores that rest on where in time the plan's anchors lie."""
    options = context.inquiry.request.options
    choice, chance = best_option(scores, options)
    stats = context.stats(plan.scope)
    chosen = [] if plan.labels else [read_clause(options[choice], context.names)]
    for clause in (*plan.anchors, *chosen):
        query = clause_query(stats, clause)
        clips = stats.clips([query])
        if not is_told([clause.text], varied(stats, clips, [stats.coverage(query, clips)], 3)):
            return replace(unplaced(clause), choice=choice)
    return Outcome(options[choice], context.best(plan), chance, choice=choice)


def _none_of_them(outcome: Outcome, guess: int) -> Outcome:
    reason = f"no option fits the records, which give {outcome.answer.rstrip('.')}"
    return Outcome(hits=outcome.hits, reason=reason, choice=guess)


def computed_choice(context: QuestionContext, plan: Plan) -> Outcome | None:
    """Choose by computing, where the question's form allows."""
    options, stats = context.inquiry.request.options, context.stats(plan.scope)
    if plan.operation == "order" and (scores := order_scores(stats, plan, options)) is not None:
        return _in_time(context, plan, scores)
    if are_values(options) and plan.operation not in ("read", "recap"):
        outcome = execute(context, plan)
        if outcome.answer and (matched := match_options(plan, outcome, options, context.calendar)):
            choice, _ = best_option(np.array(matched), options)
            if not is_result(plan, outcome, options[choice], context.calendar):
                return _none_of_them(outcome, choice)
            # Long accounts mention much in passing, and miss much.
            short = all(len(hit.observation.text) <= SHORT for hit in outcome.hits)
            sure = outcome.confidence * (1 if short else 0.7)
            return replace(outcome, answer=options[choice], choice=choice, confidence=sure)
        if outcome.answer and outcome.tally and plan.wants == "place":
            return _none_of_them(outcome, read_choice(context, plan).choice)
        if matched := match_options(plan, _guess(context, plan), options, context.calendar):
            return Outcome(hits=outcome.hits, choice=best_option(np.array(matched), options)[0])
    elif plan.operation == "meanwhile":
        clauses = [read_clause(option, context.names) for option in options]
        if (scores := related_scores(stats, plan, clauses, context.names)) is not None:
            return _in_time(context, plan, scores)
    return None


def _guess(context: QuestionContext, plan: Plan) -> Outcome:
    """Guess a count or a time for something unseen: few, and while records were being made."""
    if plan.wants not in ("time", "day") or plan.operation == "count":
        return Outcome(number=0 if plan.operation.startswith("count") else None)
    starts = [seen.start for seen in context.memory.observations(plan.scope, limit=2_000)]
    return Outcome(moments=starts[:: max(len(starts) // 50, 1)])


def read_choice(context: QuestionContext, plan: Plan) -> Outcome:
    """Choose by the support in the records' words, and in the meaning of the best sentences."""
    options = context.inquiry.request.options
    scores, evidence = word_support(context.stats(plan.scope), plan, options)
    context.inquiry.stage("reading")
    read = sentence_support(context, plan.message, options, evidence)
    choice, chance = best_option(scores + read, options)
    hits = {hit.observation.id: hit for found in (evidence[choice], *evidence) for hit in found}
    told = is_told([plan.target.text, options[choice]], evidence[choice])
    return Outcome(options[choice] if told else "", list(hits.values()), chance, choice=choice)
