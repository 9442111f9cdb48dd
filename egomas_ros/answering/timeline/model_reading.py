"""Has a generative model read the evidence, and checks its answer against what it cites."""

from __future__ import annotations

import re
from collections.abc import Sequence

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.reader import prompt
from egomas_ros.answering.reader.schemas import Answered, Chosen, chosen_among
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.models.interfaces import Generator, PromptTooLongError
from egomas_ros.models.prompting import data_block
from egomas_ros.text import words

_REPLY_TOKENS = 200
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


def _is_borne_out(answer: str, question: str, cited: str) -> bool:
    """Every number, and at least half of what the answer adds, must be in the cited records."""
    known = f"{question} {cited}"
    if not set(re.findall(r"\d+", answer)) <= set(re.findall(r"\d+", known)):
        return False
    asked, told = set(words.terms(f"{question} yes")), set(words.terms(cited))
    added = set(words.terms(answer)) - asked
    return 2 * len(added & told) >= len(added) if added else bool(asked & told)


def read_with(model: Generator, context: QuestionContext, hits: Sequence[Hit]) -> Outcome:
    """Answer from as many hits as fit the model's context, best first. May raise `ModelError`."""
    inquiry, options = context.inquiry, context.inquiry.request.options
    inquiry.stage("reading")
    question = prompt.question_block(inquiry, context.calendar)
    task = f"{question}\n{_TASK}{_CHOOSE if options else _ANSWER}"
    records = [(hit, _line(context, hit)) for hit in hits]
    costs = (model.count_tokens(line) for _, line in records)
    if not (count := prompt.how_many_fit(model, costs, task, _REPLY_TOKENS)):
        raise PromptTooLongError(f"no record fits the context of {model.name}")

    def ask(some: Sequence[tuple[Hit, str]]) -> tuple[list[tuple[Hit, str]], Chosen | Answered]:
        shown = sorted(some, key=lambda record: record[0].observation.start)
        lines = data_block("records", (f"[{n}] {line}" for n, (_, line) in enumerate(shown, 1)))
        shape: type[Chosen | Answered] = chosen_among(len(options)) if options else Answered
        return shown, prompt.ask(
            inquiry, model, f"{lines}\n{task}", shape, context=options, max_tokens=_REPLY_TOKENS
        )

    shown, verdict = prompt.with_fewer(records[:count], ask)
    cited = [shown[n - 1] for n in dict.fromkeys(verdict.evidence) if 1 <= n <= len(shown)]
    context.note(f"The model read {len(shown)} record(s) and cited {len(cited)}.")
    evidence = [hit for hit, _ in cited] or hits
    if isinstance(verdict, Chosen):
        choice = prompt.LETTERS.index(verdict.choice)
        return Outcome(options[choice] if cited else "", evidence, _SURE, choice=choice)
    answer, told = shorten(verdict.answer, 400), " ".join(line for _, line in cited)
    if answer and not (cited and _is_borne_out(answer, inquiry.request.question, told)):
        context.note(
            "Its answer was dropped, because the records that it cites do not bear it out."
        )
        answer = ""
    return Outcome(answer, evidence, _SURE)
