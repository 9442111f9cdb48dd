"""Has the planner's model weigh records that tell a thing in other words, beside the judge.

The judge takes what would merely suit a scene, and knows no slang. The language model is the better
of the two at both, but is ten times as slow, so it reads only a few records.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from egomas_ros.answering.english.claims import as_description
from egomas_ros.answering.english.lesson import NO, TELLING, WEIGHING, YES, as_weighed
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention

_AT_ONCE = 4
_MOST = 16
_JUDGES_SHARE = 0.6  # Of its log-odds, where they are for. Against, it misses too much to count.
_ENOUGH = 1.0
_BEHIND, _PLAIN = 2.5, 3.0
_IN_AN_ACCOUNT = -1.0  # One sentence of a long account seldom has every detail.


def _log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-4) / max(1 - chance, 1e-3))


def _scores(context: QuestionContext, clause: Clause, texts: Sequence[str]) -> list[float] | None:
    if not (model := context.rater):
        return None
    given = [as_weighed(clause.question, text) for text in texts]
    rated = context.use(
        model.name,
        lambda: model.likelihoods(WEIGHING, given, (YES, NO), timeout=context.inquiry.limit.left),
    )
    verdicts = rated and context.judge([(text, as_description(clause.text)) for text in texts])
    if not (rated and verdicts):
        return None
    return [
        yes - no + _JUDGES_SHARE * max(_log_odds(verdict.supports), 0)
        for (yes, no), verdict in zip(rated, verdicts, strict=True)
    ]


def tells(context: QuestionContext, plan: Plan, record: str) -> bool:
    """Tell whether a record holds an open question's answer. With no model to ask, it may."""
    if not (model := context.rater) or not context.is_rater_ready:
        return True
    given, left = [as_weighed(plan.question, record)], context.inquiry.limit.left
    rated = context.use(
        model.name, lambda: model.likelihoods(TELLING, given, (YES, NO), timeout=left)
    )
    return not rated or rated[0][0] > rated[0][1]


def weighed(
    context: QuestionContext,
    clause: Clause,
    mentions: Sequence[Mention],
    premise: Callable[[Mention], str],
) -> list[Mention] | None:
    """Keep what shows the clause, going on while most do. None: there is no such model."""
    told = [(premise(mention), mention) for mention in mentions]
    texts = list(dict(told))[:_MOST]
    least = {
        text: _ENOUGH if len(m.observation.text) <= SHORT else _IN_AN_ACCOUNT for text, m in told
    }
    margins: dict[str, float] = {}
    for at in range(0, len(texts), _AT_ONCE):
        batch = texts[at : at + _AT_ONCE]
        if (scores := _scores(context, clause, batch)) is None:
            return None
        margins |= {text: score - least[text] for text, score in zip(batch, scores, strict=True)}
        if sum(margins[text] > 0 for text in batch) * 2 < len(batch):
            break
    # Beside a record that plainly shows it, a doubtful one is more likely something else.
    bar = max(0, min(max(margins.values(), default=0) - _BEHIND, _PLAIN))
    return [replace(m, sure=0.75) for text, m in told if margins.get(text, 0) > bar]
