"""The three judgements in VideoAgent's loop, made with a generative model or without one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from egomas_ros.answering.english.visual import VisualQuery, read_visual
from egomas_ros.answering.inquiry import Inquiry
from egomas_ros.answering.looking.voting import Clock, Verdict, decide, only_read
from egomas_ros.answering.reader.prompt import question_block, spread
from egomas_ros.answering.reader.reading import Reader, Record, checked
from egomas_ros.answering.reader.schemas import answer_shape
from egomas_ros.looks import DESCRIBE, Look, Order
from egomas_ros.models.interfaces import Embedder, Generator, UnparsableError
from egomas_ros.models.prompting import Shape, data_block
from egomas_ros.settings.team import Team

Want = tuple[int, str]  # The index of a segment, and a query.

_CLEAR, _LEANING = 0.15, 0.05  # Leads of the best option, in likeness.
_BEST_CAPTIONS = 3
_LONGEST_QUERY = 200
_CAPTIONS = "These are captions of frames, in the order of time."
_CHOOSE = (
    "Choose the best option. Reply in JSON with `evidence`, the numbers of the frames that "
    "support it, and `choice`, its letter."
)
_ANSWER = (
    "Reply in JSON with `evidence`, the numbers of the frames that show the answer, and `answer`, "
    "one short sentence. If no frame shows it, leave both empty."
)
_RATE = (
    "Do these frames tell enough for that answer? Reply in JSON with `confidence`: 1 if they tell "
    "too little, 2 if they tell part of it, 3 if they tell enough."
)
_WANT = (
    "More frames can be fetched from those segments. Reply in JSON with `frames`, a list of at "
    "most {most} objects. Each has `segment`, a segment's number, and `query`, a few words that "
    "describe the frame that would help most."
)


class Reasoner(ABC):
    """Serves one question. `seen` is always in time order."""

    name = ""
    task: Order  # What the vision model does with each frame.
    query: str  # What is looked for, failing a better idea.
    notes: Collection[str] = ()

    @abstractmethod
    def answer(self, seen: Sequence[Look]) -> Verdict:
        """Answer from the frames so far."""

    @abstractmethod
    def rate(self, seen: Sequence[Look], verdict: Verdict) -> int:
        """Give 1 for too little information, 2 for some, and 3 for enough."""

    def wants(self, seen: Sequence[Look], segments: Sequence[tuple[int, int]]) -> list[Want]:
        """Say what is missing, and where. Of too many pairs, the best matches are taken."""
        return [(at, self.query) for at in range(len(segments))]


class Voting(Reasoner):
    """Puts the question to the vision model at each frame, and is sure once two frames agree."""

    def __init__(self, inquiry: Inquiry, visual: VisualQuery, clock: Clock, team: Team) -> None:
        self.task, self.query, self._team = visual.task, visual.query, team
        self._options, self._visual, self._clock = inquiry.request.options, visual, clock

    def answer(self, seen: Sequence[Look]) -> Verdict:
        """Take what most frames say."""
        looks = only_read(self._visual, seen, self._team)
        return decide(self._visual, looks, self._options, self._clock)

    def rate(self, seen: Sequence[Look], verdict: Verdict) -> int:
        """Count the frames that agree."""
        return min(1 + len(verdict.looks), 3)


class Likeness(Reasoner):
    """Chooses the option that is most like the captions, and is sure of a clear lead."""

    def __init__(self, inquiry: Inquiry, embedder: Embedder, clock: Clock) -> None:
        self.name, self._embedder, self._clock = embedder.name, embedder, clock
        self.query = inquiry.request.question  # A search for an option would favour it.
        self.task = Order((), DESCRIBE, self.query)
        self._options = inquiry.request.options
        self._vectors = embedder.embed(self._options)
        self._scores = np.zeros(len(self._options))

    def answer(self, seen: Sequence[Look]) -> Verdict:
        """Score each option by the captions that are most like it."""
        if not (captioned := [look for look in seen if look.observation.text]):
            return Verdict()
        likeness = self._vectors @ self._embedder.embed([k.observation.text for k in captioned]).T
        self._scores = np.sort(likeness, axis=1)[:, -_BEST_CAPTIONS:].mean(axis=1)
        choice = int(self._scores.argmax())
        best = [captioned[at] for at in np.argsort(-likeness[choice])[:_BEST_CAPTIONS]]
        return Verdict(self._options[choice], choice, best)

    def rate(self, seen: Sequence[Look], verdict: Verdict) -> int:
        """Go by the lead over the next option."""
        second, first = np.sort([0, *self._scores])[-2:]
        return 1 + int(first - second >= _LEANING) + int(first - second >= _CLEAR)


def _number(value: object) -> object:
    found = re.search(r"\d{1,4}", str(value))
    return int(found[0]) if found else value


class Rated(BaseModel):
    """A self-rated confidence."""

    confidence: Annotated[int, BeforeValidator(_number)] = Field(ge=1, le=3)


class Pair(BaseModel):
    """A frame that is wanted."""

    segment: Annotated[int, BeforeValidator(_number)]
    query: str = Field(json_schema_extra={"maxLength": _LONGEST_QUERY})


class Wanted(BaseModel):
    """What is missing."""

    frames: list[Pair] = Field(json_schema_extra={"maxItems": 16})


class ModelReasoner(Reasoner):
    """A rating or a wish that cannot be read is done without, and `notes` says so."""

    def __init__(
        self, inquiry: Inquiry, model: Generator, question: str, clock: Clock, most: int
    ) -> None:
        self.name, self.query = model.name, question
        self.notes: dict[str, None] = {}
        self._reader, self._clock, self._most = Reader(model, inquiry), clock, most
        self._options = inquiry.request.options
        self._question = question_block(inquiry.request.question, self._options)
        visual = None if self._options else read_visual(question)
        self.task = Order((), DESCRIBE, question, visual.subjects if visual else ())

    def _ask(
        self, seen: Sequence[Look], rest: str, shape: type[Shape], max_tokens: int
    ) -> tuple[Shape, list[Record[Look]]]:
        several = len({look.observation.agent for look in seen}) > 1
        records = []
        for at, look in enumerate(seen):
            frame = look.observation
            whose = f", {frame.agent}" if several else ""
            records.append(Record(look, f"{self._clock(frame.start)}{whose}: {frame.text}", at))

        def write(lines: Sequence[str]) -> str:
            frames = data_block("frames", (f"{n}. {line}" for n, line in enumerate(lines, 1)))
            return "\n".join([_CAPTIONS, frames, self._question, rest])

        best_first = sorted(spread(records), key=lambda record: not record.source.present)
        said, shown = self._reader.show(best_first, write, shape, max_tokens, self._options)
        if len(shown) < len(seen):
            self.notes["Not all of the captions fit the model's context."] = None
        return said, shown

    def answer(self, seen: Sequence[Look]) -> Verdict:
        """Answer, citing frames. Nothing is said of a thing that no frame was found to show."""
        if not any(look.present for look in seen):
            return Verdict()
        task, max_tokens = (_CHOOSE, 64) if self._options else (_ANSWER, 128)
        said, shown = self._ask(seen, task, answer_shape(self._options), max_tokens)
        answer = checked(said, shown, self._options)
        cited = (record.source for record in answer.cited)
        looks = [look for look in cited if look.present and look.observation.text]
        return Verdict(answer.text if looks else "", answer.choice, looks)

    def rate(self, seen: Sequence[Look], verdict: Verdict) -> int:
        """Ask the model how sure it is."""
        said = self._options[verdict.choice] if verdict.choice >= 0 else verdict.answer
        if not said:
            return 1
        try:
            rest = f"{data_block('answer', [said])}\n{_RATE}"
            return self._ask(seen, rest, Rated, max_tokens=16)[0].confidence
        except UnparsableError:
            self.notes["The model gave no rating, so 2 was taken."] = None
            return 2

    def wants(self, seen: Sequence[Look], segments: Sequence[tuple[int, int]]) -> list[Want]:
        """Ask the model what is missing, and where."""
        spans = (
            f"{number}. {self._clock(since)} to {self._clock(until)}"
            for number, (since, until) in enumerate(segments, 1)
        )
        rest = f"{data_block('segments', spans)}\n{_WANT.format(most=self._most)}"
        try:
            pairs = self._ask(seen, rest, Wanted, max_tokens=24 + 40 * self._most)[0].frames
        except UnparsableError:
            pairs = []
        wants = [
            (pair.segment - 1, pair.query.strip()[:_LONGEST_QUERY])
            for pair in pairs
            if 1 <= pair.segment <= len(segments) and pair.query.strip()
        ]
        if wants:
            return wants[: self._most]
        self.notes["The model named no segment, so the question was searched for."] = None
        return super().wants(seen, segments)
