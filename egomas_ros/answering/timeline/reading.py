"""Reads given evidence with the small models. The baselines use it when no generator is set."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from egomas_ros.answering.english.clauses import read_clause
from egomas_ros.answering.english.normalise import tidy
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.reader.prompt import heading
from egomas_ros.answering.timeline.choices.support import (
    best_option,
    best_sentences,
    sentence_support,
)
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.operations.extraction import closest_sentences, extract
from egomas_ros.answering.timeline.operations.outcome import Outcome, reply_to
from egomas_ros.text import words


def _choose(context: QuestionContext, hits: Sequence[Hit]) -> Outcome:
    request = context.inquiry.request
    asked = set(words.terms(request.question))
    shares = []
    headings = " ".join(heading(hit.observation, context.calendar) for hit in hits[:3])
    for option in request.options:
        own = set(words.terms(option)) - asked
        told = best_sentences(f"{request.question} {option}", hits, 3)
        shares.append(
            len(own.intersection(words.terms(" ".join([*told, headings])))) / (len(own) or 1)
        )
    evidence = [hits] * len(request.options)
    scores = np.array(shares) + sentence_support(
        context, request.question, request.options, evidence
    )
    choice, chance = best_option(scores, request.options)
    return Outcome(request.options[choice] if shares[choice] else "", hits, chance, choice=choice)


def read_plainly(inquiry: Inquiry, resources: Resources, hits: Sequence[Hit]) -> Finding:
    """Answer from these hits alone, with no plan and no further search."""
    context = QuestionContext(Toolkit(resources), inquiry)
    if inquiry.request.options:
        outcome = _choose(context, hits)
    else:
        question = tidy(inquiry.request.question)
        plan = Plan("read", read_clause(question, context.names), inquiry.scope, question=question)
        outcome = extract(context, plan, closest_sentences(plan, hits, 0.5), 0.5)
    context.note(f"The small readers went through {len(hits)} record(s).")
    cited = {hit.observation.id: hit for hit in (*outcome.hits[:1], *hits)}
    return Finding(reply_to(context, outcome), list(cited.values()))
