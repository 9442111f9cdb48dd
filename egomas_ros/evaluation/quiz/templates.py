"""Makes questions with no language model, taking from each template in turn."""

from itertools import islice, zip_longest
from random import Random
from typing import Any

from egomas_ros.evaluation.quiz.corpus import Corpus
from egomas_ros.evaluation.quiz.drafts import balanced
from egomas_ros.evaluation.quiz.environmental import Environmental
from egomas_ros.evaluation.quiz.items import ENVIRONMENTAL, OPTIONS, TEMPORAL, Item, contexts_of
from egomas_ros.evaluation.quiz.temporal import Temporal
from egomas_ros.recordings.report import Advance

_SPARE_TRIES = 200  # A try can come to nothing, or to a rank that has answers enough.


def _kind(template: str, temporal: bool) -> dict[str, Any]:
    if not temporal:
        return {"category": ENVIRONMENTAL, "subcategory": ENVIRONMENTAL}
    subcategory = "concurrency" if template == "meanwhile" else "comparison"
    return {"category": TEMPORAL, "subcategory": subcategory}


def from_templates(corpus: Corpus, count: int, random: Random, advance: Advance) -> list[Item]:
    """Make `count` questions, or as many as the memory has clear facts for."""
    temporal = Temporal(corpus, random).templates(count // 2 + _SPARE_TRIES)
    tries = temporal | Environmental(corpus, random).templates()
    columns = []
    for done, (name, drafts) in enumerate(tries.items()):
        advance(done, len(tries))
        columns.append([(name, draft) for draft in balanced(filter(None, drafts), random)])
    in_turn = (pair for row in zip_longest(*columns) for pair in row if pair)
    return [
        Item(
            **_kind(name, name in temporal),
            question=draft.question,
            options=random.sample([draft.answer, *draft.wrong], OPTIONS),
            answer=draft.answer,
            contexts=contexts_of(draft.evidence, corpus.calendar),
            template=name,
            evidence=[seen.id for seen in draft.evidence],
        )
        for name, draft in islice(in_turn, count)
    ]
