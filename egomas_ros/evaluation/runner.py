"""Puts questions to a subject, several at once, and keeps each result as it comes."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace

from egomas_ros.answering.inquiry import has_failed
from egomas_ros.errors import EgomasError, UnavailableError, one_line
from egomas_ros.evaluation import scoring
from egomas_ros.evaluation.gold import describe_gold
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.results import Result, RunFile
from egomas_ros.evaluation.subjects import Subject
from egomas_ros.models.interfaces import UnparsableError

logger = logging.getLogger(__name__)

MOST_FAILURES_IN_A_ROW = 20


def evaluate(
    question: Question,
    subject: Subject,
    *,
    retrieval_only: bool = False,
    cancelled: threading.Event | None = None,
) -> Result:
    """Ask and score one question. A failure is a result too, and earns nothing."""
    question = question.asked_with(max_evidence=scoring.TOP)
    result = _blank(question, retrieval_only)
    began = time.perf_counter()
    try:
        if retrieval_only:
            result.retrieved = subject.search(question, None)
            result.seconds = time.perf_counter() - began
        else:
            _answer(question, subject, result, cancelled or threading.Event())
    except Exception as error:  # One question must not end a long run.
        if not isinstance(error, EgomasError):
            logger.exception("Question %s failed.", question.id)
        result.error = one_line(error)
        if result.reply is None:  # An answer stands even if the search for recall then fails.
            result.outcome = "unparsable" if isinstance(error, UnparsableError) else "failed"
            result.seconds = time.perf_counter() - began
    spans = scoring.spans_of(result.retrieved, subject.calendar)
    result.recall = scoring.recall(question, spans)
    result.gold = describe_gold(question, spans, subject.memory, subject.calendar)
    return result


def _blank(question: Question, retrieval_only: bool) -> Result:
    patterns = " or ".join(pattern.pattern for pattern in question.accept)
    return Result(
        id=question.id,
        question=question.request.question,
        previous=question.request.previous,
        options=question.request.options,
        category=question.category,
        span=question.span,
        agent_count=question.agent_count,
        answerable=question.answerable,
        expected=question.answer or patterns or "not_observed",
        floors=None if retrieval_only else scoring.floors(question),
    )


def _answer(
    question: Question, subject: Subject, result: Result, cancelled: threading.Event
) -> None:
    began = time.perf_counter()
    reply = subject.ask(question, cancelled)
    result.seconds = time.perf_counter() - began
    result.outcome = scoring.judge(question, reply, subject.calendar)
    result.reply = replace(reply, evidence=reply.evidence[: scoring.CITED])
    result.retrieved = reply.evidence
    if has_failed(reply):
        result.error = reply.answer
    if result.outcome != "failed" and question.has_recall:
        result.retrieved = subject.search(question, reply)


def _evaluate_all(
    questions: Sequence[Question], subject: Subject, retrieval_only: bool, workers: int
) -> Generator[Result, None, None]:
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(workers)
    try:
        futures = [
            pool.submit(evaluate, q, subject, retrieval_only=retrieval_only, cancelled=cancelled)
            for q in questions
        ]
        yield from (future.result() for future in as_completed(futures))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def _until_hopeless(results: Iterator[Result]) -> Iterator[Result]:
    """Stop when a server is down or a quota is spent, so that the rest can be asked later."""
    in_a_row = 0
    for result in results:
        yield result
        in_a_row = in_a_row + 1 if result.outcome == "failed" else 0
        if in_a_row == MOST_FAILURES_IN_A_ROW:
            raise UnavailableError(
                f"{in_a_row} questions in a row failed ({result.error}); "
                "the same command resumes the run"
            )


def run(
    questions: Sequence[Question],
    subject: Subject,
    file: RunFile,
    *,
    earlier: Sequence[Result] = (),
    retrieval_only: bool = False,
    workers: int = 1,
    on_progress: Callable[[float, float], None] = lambda done, total: None,
) -> list[Result]:
    """Give a result for each question, in order. Of `earlier`, only failures are asked again."""
    done = {result.id: result for result in earlier if result.outcome != "failed"}
    waiting = [question for question in questions if question.id not in done]
    coming = _evaluate_all(waiting, subject, retrieval_only, workers)
    with file.appending(list(done.values())) as lines, closing(coming):
        for result in _until_hopeless(coming):
            lines.write(result.model_dump_json() + "\n")
            done[result.id] = result
            on_progress(len(done), len(questions))
    results = [done[question.id] for question in questions]
    file.replace(results)
    return results
