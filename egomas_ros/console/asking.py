"""Puts the browsers' questions to the team, a few at once, and reports each one's progress."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.inquiry import CANCELLED, StoppedError
from egomas_ros.answering.queue import Question, QuestionQueue
from egomas_ros.console.source import Source
from egomas_ros.memory.history.keeping import QuestionLog
from egomas_ros.records import Reply, Request

_PULSE = 1.0  # Seconds between reports, which is also how soon a caller's leaving is noticed.
_POLL = 0.1


class Questions:
    """The `QuestionQueue`, for coroutines."""

    def __init__(self, source: Source) -> None:
        backend, settings = source.backend, source.team.answering
        self._is_file = isinstance(backend, Answerer)

        def answer(asked: Question) -> Reply:
            if isinstance(backend, Answerer):
                return backend.answer(asked.request, asked.limit, asked.cancelled, asked.tell)
            return backend.ask(asked.request, cancelled=asked.cancelled, on_stage=asked.tell)

        if not self._is_file:  # They wait at the QA node, where that counts against its limit.
            settings = settings.changed(workers=settings.workers + settings.queue, queue=0)
        self._queue = QuestionQueue(settings, answer)
        self._log = QuestionLog(source.file, source.team)

    async def follow(self, request: Request) -> AsyncIterator[str | Reply]:
        """Yield the stage every second and when it changes, then the reply. Closing cancels."""
        loop, news = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(news.set)

        # A team's QA node keeps the log itself.
        keep = self._log.begin(request) if self._is_file else None
        question, stage, due = self._queue.take(request, wake), "waiting", time.monotonic() + _PULSE
        try:
            yield stage
            while question.reply is None or question.stages:
                if question.stages or time.monotonic() >= due:
                    stage = question.stages.popleft() if question.stages else stage
                    due = time.monotonic() + _PULSE
                    yield stage
                    continue
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(news.wait(), _POLL)
                news.clear()
                if request.time_limit or self._is_file:  # A team's default may differ from ours.
                    question.give_up_if_late()
            keeping, keep = keep, None
            yield await asyncio.to_thread(keeping, question.reply) if keeping else question.reply
        finally:
            question.fail(StoppedError(CANCELLED))
            if keep and question.reply:  # It was asked, though nobody waited for the answer.
                loop.run_in_executor(None, keep, question.reply)
