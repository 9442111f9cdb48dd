"""Has a model write questions from five-minute windows, and merge those that are alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from random import Random
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, model_validator

from egomas_ros.answering.reader.prompt import spread
from egomas_ros.answering.reader.schemas import Cited
from egomas_ros.evaluation.quiz.drafts import WRONG
from egomas_ros.evaluation.quiz.items import OPTIONS, Item, Text, all_differ, window_key
from egomas_ros.evaluation.quiz.prompting import Prompter
from egomas_ros.models.interfaces import Embedder
from egomas_ros.models.prompting import cited, data_block
from egomas_ros.records import Observation
from egomas_ros.text.words import terms
from egomas_ros.times import MINUTE

_WINDOW = 5 * MINUTE
_SINGLE, _MULTI, _MIND = "single_span", "multi_span", "theory_of_mind"
TOPICS = {
    "social_interaction": "how those present talked or behaved towards each other",
    "task_coordination": "how work was shared, handed over or decided",
    _MIND: "what someone believed, wanted, misunderstood or could not have known",
}
_LIKENESS = 0.6  # The cosine from which two questions are about the same kind of thing.

_MOST_MERGED = 3
_REPLY_TOKENS = 400
_FORM = (
    '"question": the question, "answer": its right answer in ten words at most, and "wrong": a '
    f"list of {WRONG} different wrong answers, each as plausible and as long as the right one"
)

_Line = Annotated[Text, Field(json_schema_extra={"maxLength": 200})]


class _Question(BaseModel):
    question: _Line
    answer: _Line
    wrong: list[_Line] = Field(min_length=WRONG, max_length=WRONG)

    @model_validator(mode="after")
    def _has_five_options(self) -> _Question:
        if not all_differ([self.answer, *self.wrong]):
            raise ValueError("the five answers must all differ")
        return self

    def item(self, **more: object) -> Item:
        options = Random(self.question).sample([self.answer, *self.wrong], OPTIONS)
        fields = {"question": self.question, "options": options, "answer": self.answer}
        return Item.model_validate(fields | more)


class _Grounded(_Question, Cited):
    @model_validator(mode="after")
    def _rests_on_records(self, info: ValidationInfo) -> _Grounded:
        lines: Sequence[str] = info.context or ()
        told = terms(" ".join(cited(self.evidence, lines)))
        if set(terms(f"{self.question} {self.answer}")).isdisjoint(told):
            raise ValueError("evidence must give the numbers of the records that it is about")
        return self


def choose_windows(
    observations: Iterable[Observation], count: int, random: Random
) -> list[list[Observation]]:
    """Draw windows with several records, first those that several agents recorded."""
    by_start = defaultdict(list)
    for seen in observations:
        by_start[seen.start // _WINDOW].append(seen)
    windows = [window for window in by_start.values() if len(window) > 1]
    random.shuffle(windows)
    return sorted(windows, key=lambda window: len({seen.agent for seen in window}) < 2)[:count]


def in_turn(records: Iterable[Observation]) -> list[Observation]:
    """Order records so that every beginning covers the agents and the time evenly."""
    by_agent = defaultdict(list)
    for seen in records:
        by_agent[seen.agent].append(seen)
    return [seen for row in zip_longest(*map(spread, by_agent.values())) for seen in row if seen]


def write_single(prompter: Prompter, window: Sequence[Observation], category: str) -> Item:
    """Ask for one question of a category about a window."""
    task = (
        f'In a record, "I" is the agent who made it. Write one question about {TOPICS[category]}. '
        "It should take the records of more than one agent to answer, and describe the occasion "
        "so that it is told apart from others, without times or record numbers. Reply with a JSON "
        f'object that has "evidence": a list of the numbers of the records that it needs, {_FORM}.'
    )
    written, shown = prompter.ask(task, _Grounded, reply=_REPLY_TOKENS, records=in_turn(window))
    sources = cited(sorted(written.evidence), shown)
    start = window[0].start - window[0].start % _WINDOW
    key = window_key(start, start + _WINDOW, prompter.calendar)
    return written.item(
        category=category,
        subcategory=_MIND if category == _MIND else _SINGLE,
        contexts={key: sorted({seen.agent for seen in sources})},
        evidence=[seen.id for seen in sources],
        model=prompter.model.name,
    )


def group_alike(items: Sequence[Item], embedder: Embedder) -> list[list[Item]]:
    """Group single-span questions of one category from different windows, each in one group."""
    singles = [item for item in items if item.subcategory == _SINGLE]
    if len(singles) < 2:
        return []
    vectors = embedder.embed([f"{item.question} {item.answer}" for item in singles])
    free, groups = set(range(len(singles))), []
    for at, first in enumerate(singles):
        if at not in free:
            continue
        free.remove(at)
        likeness, group = vectors @ vectors[at], [first]
        for near in map(int, np.argsort(-likeness, kind="stable")):
            if likeness[near] < _LIKENESS or len(group) == _MOST_MERGED:
                break
            other = singles[near]
            elsewhere = all(other.contexts.keys() != one.contexts.keys() for one in group)
            if near in free and other.category == first.category and elsewhere:
                free.remove(near)
                group.append(other)
        if len(group) > 1:
            groups.append(group)
    return groups


def write_multi(prompter: Prompter, group: Sequence[Item]) -> Item:
    """Ask for one question that needs every window of a group."""
    known = data_block("questions", (f"{item.question} Answer: {item.answer}" for item in group))
    task = (
        f"{known}\nEach of these is about another occasion. Merge them into one question that can "
        "be answered only by knowing all of their answers, and add no facts. Reply with a JSON "
        f"object that has {_FORM}."
    )
    written, _ = prompter.ask(task, _Question, reply=_REPLY_TOKENS)
    return written.item(
        category=group[0].category,
        subcategory=_MULTI,
        contexts={key: agents for item in group for key, agents in item.contexts.items()},
        evidence=[key for item in group for key in item.evidence],
        model=prompter.model.name,
    )
