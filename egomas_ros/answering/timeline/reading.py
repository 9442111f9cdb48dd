"""Answers from given evidence: with a generative model, or with the small ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.english.normalise import tidy
from egomas_ros.answering.english.questions import plan_to_read
from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources
from egomas_ros.answering.reader.prompt import dated_question, heading
from egomas_ros.answering.reader.reading import Reader, Record
from egomas_ros.answering.timeline.choices.support import (
    best_option,
    best_sentences,
    sentence_support,
)
from egomas_ros.answering.timeline.context import QuestionContext, Toolkit
from egomas_ros.answering.timeline.operations.extraction import closest_sentences, extract
from egomas_ros.answering.timeline.operations.outcome import Outcome, reply_to
from egomas_ros.models.interfaces import Generator
from egomas_ros.text import words

_SENTENCES = 6  # Of a long account, so that more accounts fit.
_SURE = 0.7  # Not calibrated: it depends on the model.
_TASK = (
    'Answer from the records alone. "I" in a record is its agent. Being talked about is not being '
    'seen. Reply with a JSON object that has "evidence": the numbers of the records that show the '
    "answer, empty if none does, and "
)
_CHOOSE = '"choice": the letter of the right option, or of the likeliest.'
_ANSWER = (
    '"answer": one short sentence in the records\' words that begins with the answer, with times '
    "as YYYY-MM-DD HH:MM, or empty if the records do not tell."
)


def _line(context: QuestionContext, hit: Hit) -> str:
    seen, request = hit.observation, context.inquiry.request
    wanted = set(words.terms(" ".join([request.question, *request.options])))
    sentences = words.sentences(seen.text)
    kept = sorted(sentences, key=lambda s: -len(wanted.intersection(words.terms(s))))[:_SENTENCES]
    where = f" at {seen.place}" if seen.place else ""
    how = f" heard {seen.speaker or 'someone'} say" if seen.kind == "speech" else ""
    text = " ".join(sentence for sentence in sentences if sentence in kept)
    return f"{context.calendar.minute(seen.start)} {seen.agent}{where}{how}: {text}"


def _read(context: QuestionContext, model: Generator, hits: Sequence[Hit]) -> Outcome:
    inquiry, options = context.inquiry, context.inquiry.request.options
    inquiry.stage("reading")
    task = f"{dated_question(inquiry, context.calendar)}\n{_TASK}{_CHOOSE if options else _ANSWER}"
    records = [Record(hit, _line(context, hit), hit.observation.start) for hit in hits]
    answer = Reader(model, inquiry).answer(records, task, options)
    context.note(f"The model read {len(answer.shown)} record(s) and cited {len(answer.cited)}.")
    evidence = [record.source for record in answer.cited] or hits
    if options:
        return Outcome(answer.text if answer.cited else "", evidence, _SURE, choice=answer.choice)
    answer = replace(answer, text=shorten(answer.text, 400))
    if answer.text and not (answer.cited and answer.is_borne_out(inquiry.request.question)):
        context.note(
            "Its answer was dropped, because the records that it cites do not bear it out."
        )
        return Outcome("", evidence, _SURE)
    context.read_by_model = bool(answer.text)
    return Outcome(answer.text, evidence, _SURE)


def read_by_model(context: QuestionContext, hits: Sequence[Hit]) -> Outcome | None:
    """Answer from the hits that fit, best first. None: there is no such model, or it failed."""
    if not (hits and (model := context.generator)):
        return None
    distinct = list({hit.observation.id: hit for hit in hits}.values())
    return context.use(model.name, lambda: _read(context, model, distinct))


def _choose(context: QuestionContext, hits: Sequence[Hit]) -> Outcome:
    request = context.inquiry.request
    asked = set(words.terms(request.question))
    shares = []
    headings = " ".join(heading(hit.observation, context.calendar) for hit in hits[:3])
    for option in request.options:
        own = set(words.terms(option)) - asked
        told = best_sentences(f"{request.question} {option}", hits, 3)
        held = own.intersection(words.terms(" ".join([*told, headings])))
        shares.append(len(held) / (len(own) or 1))
    evidence = [hits] * len(request.options)
    meaning = sentence_support(context, request.question, request.options, evidence)
    choice, chance = best_option(np.array(shares) + meaning, request.options)
    return Outcome(request.options[choice] if shares[choice] else "", hits, chance, choice=choice)


def read_with_small_models(inquiry: Inquiry, resources: Resources, hits: Sequence[Hit]) -> Finding:
    """Answer from these hits alone, with no plan and no further search."""
    context = QuestionContext(Toolkit(resources), inquiry)
    if inquiry.request.options:
        outcome = _choose(context, hits)
    else:
        plan = plan_to_read(tidy(inquiry.request.question), context.names, inquiry.scope)
        outcome = extract(context, plan, closest_sentences(plan, hits, 0.5), 0.5)
    context.note(f"The small readers went through {len(hits)} record(s).")
    cited = {hit.observation.id: hit for hit in (*outcome.hits[:1], *hits)}
    return Finding(reply_to(context, outcome), list(cited.values()))
