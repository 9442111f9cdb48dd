"""Numbers records, asks a model about them within its context, and checks what it cites."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.answering.reader.prompt import LETTERS
from egomas_ros.answering.reader.schemas import Answered, Chosen, answer_shape
from egomas_ros.models.interfaces import Generator, ModelError, Pixels, PromptTooLongError
from egomas_ros.models.prompting import (
    DATA_RULE,
    Shape,
    ask_json,
    cited,
    data_block,
    numbered,
    room_beside,
)
from egomas_ros.text.words import COLOURS, terms, words

Source = TypeVar("Source")

_SYSTEM = f"You answer questions about what a team of agents saw, heard and did. {DATA_RULE}"
_ANSWER_TOKENS = 200
_LINE_TOKENS = 8  # A line's number and break.
_PICTURE_TOKENS = 100  # It varies by model; a prompt that proves too long is halved.


@dataclass(frozen=True)
class Record(Generic[Source]):
    """A line of a prompt, and what citing it means. Lines are shown by `order`, usually a time."""

    source: Source
    text: str
    order: int
    picture: Pixels | None = None


@dataclass(frozen=True)
class Answer(Generic[Source]):
    """A model's sentence, or the option that it chose, with the records that it really cites."""

    text: str
    choice: int
    shown: Sequence[Record[Source]]
    cited: Sequence[Record[Source]]

    def is_borne_out(self, question: str) -> bool:
        """Tell whether the cited records hold each number, the colour, and half the new words."""
        records = " ".join(record.text for record in self.cited)
        numbers = set(re.findall(r"\d+", f"{question} {records}"))
        if not numbers.issuperset(re.findall(r"\d+", self.text)):
            return False
        asked, told = set(terms(f"{question} yes")), set(terms(records))
        opening = words(self.text)[:1]
        if not (terms(self.text) or opening in (["yes"], ["no"])):
            return False
        # "On the bench" adds nothing false, and yet may be about a toolbox of another colour.
        colours = asked.intersection(terms(" ".join(COLOURS)))
        if colours and colours.isdisjoint(told) and opening != ["no"]:
            return False
        added = set(terms(self.text)) - asked
        return 2 * len(added & told) >= len(added) if added else bool(asked & told)


def checked(
    said: Chosen | Answered, shown: Sequence[Record[Source]], options: Sequence[str]
) -> Answer[Source]:
    """Look up the option and the records that a reply names."""
    records = cited(said.evidence, shown)
    if isinstance(said, Chosen):
        choice = LETTERS.index(said.choice)
        return Answer(options[choice], choice, shown, records)
    return Answer(said.answer.strip(), -1, shown, records)


@dataclass(frozen=True)
class Reader:
    """Asks one model for JSON: with an `inquiry`, within its time and on its count of tokens.

    Records are given best first, since the last are left out where there is no room. A reply in
    the wrong form raises `UnparsableError`, and any other failure a `ModelError`.
    """

    model: Generator
    inquiry: Inquiry | None = None
    system: str = _SYSTEM

    def answer(
        self, records: Sequence[Record[Source]], task: str, options: Sequence[str]
    ) -> Answer[Source]:
        """Have the question in `task` answered from the records."""
        said, shown = self.read(records, task, answer_shape(options), _ANSWER_TOKENS, options)
        return checked(said, shown, options)

    def read(
        self,
        records: Sequence[Record[Source]],
        task: str,
        shape: type[Shape],
        max_tokens: int,
        options: Sequence[str] = (),
    ) -> tuple[Shape, list[Record[Source]]]:
        """Number the records that fit, and set a task on them. Gives those that were shown too."""
        fitting = self.fitting(records, task, max_tokens)
        if records and not fitting:
            raise PromptTooLongError(
                f"not one record fits the context of {self.model.name}; raise its `context`"
            )

        def write(lines: Sequence[str]) -> str:
            return f"{data_block('records', numbered(lines))}\n{task}"

        return self.show(fitting, write, shape, max_tokens, options)

    def fitting(
        self, records: Sequence[Record[Source]], task: str, max_tokens: int
    ) -> Sequence[Record[Source]]:
        """Give the first records, as many as leave room for the task and the reply."""
        room = room_beside(self.model, _SYSTEM + task, max_tokens)  # No system prompt is longer.
        for count, record in enumerate(records):
            room -= self.model.count_tokens(record.text) + _LINE_TOKENS
            if record.picture is not None:
                room -= _PICTURE_TOKENS
            if room < 0:
                return records[:count]
        return records

    def show(
        self,
        records: Sequence[Record[Source]],
        write: Callable[[Sequence[str]], str],
        shape: type[Shape],
        max_tokens: int,
        options: Sequence[str] = (),
    ) -> tuple[Shape, list[Record[Source]]]:
        """Ask what `write` makes of the lines, with half of them each time it proves too long.

        The shape's validators are given the `options`, or else the numbered lines.
        """
        while True:
            shown = sorted(records, key=lambda record: record.order)
            lines = [record.text for record in shown]
            images = [record.picture for record in shown if record.picture is not None]
            context = options or numbered(lines)
            try:
                said = self.ask(write(lines), shape, max_tokens, context=context, images=images)
            except PromptTooLongError:
                if len(records) <= 1:
                    raise
                records = records[: len(records) // 2]
            else:
                return said, shown

    def ask(self, prompt: str, shape: type[Shape], max_tokens: int, **more: Any) -> Shape:
        """Ask a prompt as it is. `more` goes to `ask_json`."""
        try:
            return ask_json(
                self._generate, prompt, shape, system=self.system, max_tokens=max_tokens, **more
            )
        except ModelError:
            if self.inquiry:
                self.inquiry.check()  # A model stopped by the time limit is not an outage.
            raise

    def _generate(self, prompt: str, **more: Any) -> str:
        if self.inquiry:
            return self.inquiry.generate(self.model, prompt, **more)
        return self.model.generate(prompt, **more).text
