"""The last step of the paper's methods: a model answers from what was retrieved."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np
from PIL import Image

from egomas_ros.answering.citing import distinct, shorten
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources, unparsable
from egomas_ros.answering.paper.ranking import tokens
from egomas_ros.answering.reader.prompt import dated_question, heading, observation_line
from egomas_ros.answering.reader.reading import Answer, Reader, Record
from egomas_ros.answering.timeline.reading import read_with_small_models
from egomas_ros.errors import UnavailableError
from egomas_ros.models.interfaces import Pixels, UnparsableError
from egomas_ros.records import Observation, Reply

Passage = Record[Sequence[Hit]]  # Citing an event means the observations behind it.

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


def interleaved(groups: Iterable[Sequence[Hit]]) -> list[Hit]:
    """Take the first of each group, then the second of each, and so on."""
    return distinct(hit for rank in zip_longest(*groups) for hit in rank if hit)


def hits_in(records: Iterable[Observation], query: str, score: float) -> list[Hit]:
    """Give the records behind one document, those most like the query first."""
    asked = set(tokens(query))
    ranked = sorted(records, key=lambda seen: -len(asked.intersection(tokens(seen.text))))
    return [Hit(seen, score) for seen in ranked]


def read(
    inquiry: Inquiry, resources: Resources, hits: Sequence[Hit], events: Sequence[Passage] = ()
) -> Finding:
    """Answer from hits and events, each best first.

    With no generative model, the small local reader answers from the hits.
    """
    hits = [hit for hit in hits if inquiry.scope.holds(hit.observation)]
    if not resources.models.generator():
        return read_with_small_models(inquiry, resources, hits)
    calendar = resources.memory.calendar
    own = [
        Passage([h], observation_line(h.observation, calendar), h.observation.start) for h in hits
    ]
    passages = [passage for pair in zip_longest(own, events) for passage in pair if passage]
    retrieved = distinct(chain(hits, interleaved(event.source for event in events)))
    return _read(inquiry, resources, passages, retrieved)


def read_frames(inquiry: Inquiry, resources: Resources, hits: Sequence[Hit]) -> Finding:
    """Answer from the hits' thumbnails, without their text."""
    calendar, passages = resources.memory.calendar, []
    for hit in hits:
        seen = hit.observation
        if (picture := _picture(resources.memory.thumbnail(seen.id))) is not None:
            text = f"{heading(seen, calendar)}: the picture with this number"
            passages.append(Passage([hit], text, seen.start, picture))
    if not passages:
        raise UnavailableError(
            "There are no frames to read: only observations captioned from a camera or a video "
            "have thumbnails."
        )
    retrieved = [passage.source[0] for passage in passages]
    return _read(inquiry, resources, passages, retrieved)


def _picture(jpeg: bytes) -> Pixels | None:
    try:
        image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        return np.asarray(image.convert("RGB")) if max(image.size) <= _LONGEST_PICTURE else None
    except (OSError, Image.DecompressionBombError):
        return None


def _read(
    inquiry: Inquiry, resources: Resources, passages: Sequence[Passage], retrieved: Sequence[Hit]
) -> Finding:
    model = resources.models.require_generator("Reading")
    options, calendar = inquiry.request.options, resources.memory.calendar
    if not passages and not options:
        return Finding(Reply("not_observed", "Not observed."))
    inquiry.stage("reading")
    task = f"{dated_question(inquiry, calendar)}\n{_CHOOSE if options else _ANSWER}"
    try:
        answer = Reader(model, inquiry).answer(passages, task, options)
    except UnparsableError as error:
        return unparsable(error, model.name, retrieved)
    shown, cited = answer.shown, answer.cited
    read = f"{len(shown)}" if len(shown) == len(passages) else f"the {len(shown)} that fit"
    reply = replace(
        _reply(answer),
        model=model.name,
        explanation=f"Of {len(passages)} records the model read {read} and cited {len(cited)}.",
        frames_examined=sum(passage.picture is not None for passage in shown),
    )
    return Finding(reply, distinct(chain(interleaved(p.source for p in cited), retrieved)))


def _reply(answer: Answer[Sequence[Hit]]) -> Reply:
    supported = any(passage.source for passage in answer.cited)
    if answer.choice >= 0 and supported:
        return Reply("answered", answer.text, answer.choice)
    if answer.choice >= 0:
        guess = f"Not observed; the best guess is: {answer.text}"
        return Reply("not_observed", guess, answer.choice)
    if supported and answer.text:
        return Reply("answered", shorten(answer.text, 400))
    return Reply("not_observed", "Not observed.")
