"""The three filters. Each gives its reason to drop a question, or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo

from egomas_ros.answering.reader.prompt import LETTERS, question_block
from egomas_ros.answering.reader.schemas import letter_of
from egomas_ros.evaluation.datasets.text import read_question
from egomas_ros.evaluation.gold import records_in
from egomas_ros.evaluation.quiz.items import OPTIONS, Item
from egomas_ros.evaluation.quiz.prompting import Prompter
from egomas_ros.evaluation.quiz.writing import in_turn
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation

_CHOICE = 'Reply with a JSON object that has "choice": the letter of the right option'
_GUESS = f"{_CHOICE}. You have no records, so choose the likeliest."
_PROVE = (
    f'These are the records of one agent of several. {_CHOICE} if they prove it, or else "none". '
    "That an option is the only one mentioned is no proof."
)
_VET = (
    f'{_CHOICE}, or "none" if the records do not show one, and "flaw": one sentence on what makes '
    "the question unclear or gives it a second right answer, or else an empty string."
)


def _spelt(choice: object, info: ValidationInfo) -> str:
    """Read "none", or else the letter of one of the options, which are the context."""
    if str(choice).strip().lower() == "none":
        return "none"
    return letter_of(choice, info.context or ())


def _flaw(text: object) -> str:
    said = str(text or "").strip()
    return "" if said.lower().rstrip(".") in ("none", "no", "n/a") else said


class _Guess(BaseModel):
    choice: Annotated[Literal["A", "B", "C", "D", "E"], BeforeValidator(_spelt)]


class _Proof(BaseModel):
    choice: Annotated[Literal["A", "B", "C", "D", "E", "none"], BeforeValidator(_spelt)]


class _Vetting(_Proof):
    flaw: Annotated[str, BeforeValidator(_flaw)] = Field(json_schema_extra={"maxLength": 200})


def _is_right(
    prompter: Prompter, item: Item, attempt: int, *, records: Sequence[Observation] = ()
) -> bool:
    """A model replies greedily, so each try has the answer at another position."""
    options = Random(item.id).sample(item.options, OPTIONS)
    options = options[attempt:] + options[:attempt]
    task = f"{question_block(item.question, options)}\n{_PROVE if records else _GUESS}"
    shape: type[_Proof | _Guess] = _Proof if records else _Guess
    verdict, _ = prompter.ask(task, shape, reply=40, records=records, options=options)
    return verdict.choice == LETTERS[options.index(item.answer)]


def _recorded_then(item: Item, memory: Memory) -> list[Observation]:
    """Give the cited records, then what anyone else recorded in the gold windows."""
    gold = read_question(item.model_dump(), memory.calendar).gold
    around = [seen for window in gold for seen in records_in(replace(window, agents=()), memory)]
    return list({o.id: o for o in (*memory.get(item.evidence), *in_turn(around))}.values())


def blind(prompter: Prompter, memory: Memory, item: Item) -> str:
    """Drop what a model answers with no context in two of three tries."""
    tried = partial(_is_right, prompter, item)
    first, second = tried(0), tried(1)
    twice = first if first == second else tried(2)
    return "answered with no context in two of three tries" if twice else ""


def single_agent(prompter: Prompter, memory: Memory, item: Item) -> str:
    """Drop what one agent's records prove. It takes two tries, or luck would drop most."""
    records = _recorded_then(item, memory)
    for agent in sorted({seen.agent for seen in records}):
        own = [seen for seen in records if seen.agent == agent]
        if all(_is_right(prompter, item, attempt, records=own) for attempt in range(2)):
            return f"answered from the records of {agent} alone"
    return ""


def second_model(prompter: Prompter, memory: Memory, item: Item) -> str:
    """Drop what a model that is not told the answer gets wrong from the evidence, or faults."""
    task = f"{question_block(item.question, item.options)}\n{_VET}"
    records = memory.get(item.evidence)
    verdict, _ = prompter.ask(task, _Vetting, reply=120, records=records, options=item.options)
    if verdict.choice == "none":
        return "it found no answer in the evidence"
    if verdict.choice != LETTERS[item.position]:
        return f"it chose {item.options[LETTERS.index(verdict.choice)]!r}"
    return verdict.flaw


FILTERS = {"blind": blind, "single-agent": single_agent, "second-model": second_model}
