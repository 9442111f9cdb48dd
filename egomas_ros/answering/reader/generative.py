"""Has a model answer from what was retrieved, and checks what it cites."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
from PIL import Image

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources, unparsable
from egomas_ros.answering.reader import prompt
from egomas_ros.answering.reader.prompt import heading, observation_line, tokens
from egomas_ros.answering.reader.schemas import Answered, Chosen, chosen_among
from egomas_ros.errors import UnavailableError
from egomas_ros.models.interfaces import Generator, Pixels, PromptTooLongError, UnparsableError
from egomas_ros.models.prompting import data_block
from egomas_ros.records import Observation, Reply

_REPLY_TOKENS = 200
_PICTURE_TOKENS = 100  # It varies by model; a prompt that proves too long is halved.
_LONGEST_PICTURE = 4096
_CITE = '"evidence": a list of the numbers of the records that show the answer, empty if none does'
_CHOOSE = (
    f'Answer the question from the records. Reply with a JSON object that has {_CITE}, and "choice"'
    ": the letter of the right option. If the records do not tell, choose the likeliest."
)
_ANSWER = (
    f"Answer the question from the records alone. Reply with a JSON object that has {_CITE}, and "
    '"answer": one short sentence that begins with the answer, with times as YYYY-MM-DD HH:MM. '
    "If the records do not tell, leave both empty."
)


@dataclass(frozen=True)
class Passage:
    """A numbered line of the prompt, and the observations that citing it means."""

    text: str
    start: int
    hits: Sequence[Hit]
    picture: Pixels | None = None


def interleaved(groups: Iterable[Sequence[Hit]]) -> list[Hit]:
    """Take the first of each group, then the second of each, and so on."""
    return distinct(hit for rank in zip_longest(*groups) for hit in rank if hit)


def hits_in(records: Iterable[Observation], query: str, score: float) -> list[Hit]:
    """Give the records behind one document, those most like the query first."""
    asked = set(tokens(query))
    ranked = sorted(records, key=lambda seen: -len(asked.intersection(tokens(seen.text))))
    return [Hit(seen, score) for seen in ranked]


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """Keep each observation's first hit."""
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.observation.id, hit)
    return list(first.values())


def read(
    inquiry: Inquiry,
    resources: Resources,
    hits: Sequence[Hit],
    *,
    events: Sequence[Passage] = (),
    found: str = "",
) -> Finding:
    """Answer from hits and events, each best first. `found` begins the explanation.

    With no generative model, the small local reader answers from the hits.
    """
    hits = [hit for hit in hits if inquiry.scope.holds(hit.observation)]
    if not (model := resources.models.generator()):
        return _explained(resources.small_reader(inquiry, resources, hits), found)
    calendar = resources.memory.calendar
    own = [
        Passage(observation_line(h.observation, calendar), h.observation.start, [h]) for h in hits
    ]
    passages = [passage for pair in zip_longest(own, events) for passage in pair if passage]
    retrieved = distinct(chain(hits, interleaved(event.hits for event in events)))
    return _explained(_Reading(inquiry, resources, model).of(passages, retrieved), found)


def read_frames(
    inquiry: Inquiry, resources: Resources, hits: Sequence[Hit], *, found: str = ""
) -> Finding:
    """Answer from the hits' thumbnails, without their text."""
    model = resources.models.require_generator("Reading frames")
    calendar, passages = resources.memory.calendar, []
    for hit in hits:
        seen = hit.observation
        if (picture := _picture(resources.memory.thumbnail(seen.id))) is not None:
            text = f"{heading(seen, calendar)}: the picture with this number"
            passages.append(Passage(text, seen.start, [hit], picture))
    if not passages:
        raise UnavailableError(
            "There are no frames to read: only observations captioned from a camera or a video "
            "have thumbnails."
        )
    retrieved = [passage.hits[0] for passage in passages]
    return _explained(_Reading(inquiry, resources, model).of(passages, retrieved), found)


def _picture(jpeg: bytes) -> Pixels | None:
    try:
        image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        return np.asarray(image.convert("RGB")) if max(image.size) <= _LONGEST_PICTURE else None
    except (OSError, Image.DecompressionBombError):
        return None


def _explained(finding: Finding, found: str) -> Finding:
    explanation = f"{found} {finding.reply.explanation}".strip()
    return replace(finding, reply=replace(finding.reply, explanation=explanation))


class _Reading:
    def __init__(self, inquiry: Inquiry, resources: Resources, model: Generator) -> None:
        self._inquiry, self._model = inquiry, model
        self._options = inquiry.request.options
        question = prompt.question_block(inquiry, resources.memory.calendar)
        self._task = f"{question}\n{_CHOOSE if self._options else _ANSWER}"

    def of(self, passages: Sequence[Passage], retrieved: Sequence[Hit]) -> Finding:
        model = self._model
        if not passages and not self._options:
            return Finding(Reply("not_observed", "Not observed."))
        self._inquiry.stage("reading")
        costs = (
            model.count_tokens(p.text) + (0 if p.picture is None else _PICTURE_TOKENS)
            for p in passages
        )
        count = prompt.how_many_fit(model, costs, self._task, _REPLY_TOKENS)
        if passages and not count:
            raise PromptTooLongError(
                f"The question and one record do not fit the context of {model.name}."
            )
        try:
            shown, verdict = prompt.with_fewer(passages[:count], self._ask)
        except UnparsableError as error:
            return unparsable(error, model.name, retrieved)
        cited = [shown[n - 1] for n in dict.fromkeys(verdict.evidence) if 1 <= n <= len(shown)]
        read = f"{len(shown)}" if len(shown) == len(passages) else f"the {len(shown)} that fit"
        reply = replace(
            self._reply(verdict, supported=any(passage.hits for passage in cited)),
            model=model.name,
            explanation=f"Of {len(passages)} records the model read {read} and cited {len(cited)}.",
            frames_examined=sum(passage.picture is not None for passage in shown),
        )
        return Finding(reply, distinct(chain(interleaved(p.hits for p in cited), retrieved)))

    def _ask(self, passages: Sequence[Passage]) -> tuple[list[Passage], Chosen | Answered]:
        shown = sorted(passages, key=lambda passage: passage.start)
        lines = (f"[{number}] {passage.text}" for number, passage in enumerate(shown, 1))
        shape: type[Chosen | Answered] = Answered
        if self._options:
            shape = chosen_among(len(self._options))
        return shown, prompt.ask(
            self._inquiry,
            self._model,
            f"{data_block('records', lines)}\n{self._task}",
            shape,
            context=self._options,
            images=[passage.picture for passage in shown if passage.picture is not None],
            max_tokens=_REPLY_TOKENS,
        )

    def _reply(self, verdict: Chosen | Answered, *, supported: bool) -> Reply:
        if isinstance(verdict, Chosen):
            choice = prompt.LETTERS.index(verdict.choice)
            if supported:
                return Reply("answered", self._options[choice], choice)
            guess = f"Not observed; the best guess is: {self._options[choice]}"
            return Reply("not_observed", guess, choice)
        if supported and verdict.answer.strip():
            return Reply("answered", shorten(verdict.answer, 400))
        return Reply("not_observed", "Not observed.")
