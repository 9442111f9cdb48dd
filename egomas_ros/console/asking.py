"""Puts the browsers' questions to the team, a few at once, and reports each one's progress."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from egomas_ros.answering.inquiry import CANCELLED, StoppedError
from egomas_ros.answering.queue import Question, QuestionQueue
from egomas_ros.console.source import Source
from egomas_ros.records import Reply, Request

_PULSE = 1.0  # Seconds between reports, which is also how soon a caller's leaving is noticed.
_POLL = 0.1


class Questions:
    """The `QuestionQueue`, for coroutines."""

    def __init__(self, source: Source) -> None:
        def answer(asked: Question) -> Reply:
            return source.backend.ask(asked.request, cancelled=asked.cancelled, on_stage=asked.tell)

        self._queue = QuestionQueue(source.team.answering, answer)

    async def follow(self, request: Request) -> AsyncIterator[str | Reply]:
        """Yield the stage every second and when it changes, then the reply. Closing cancels."""
        loop, news = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(news.set)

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
                if request.time_limit:  # The default is the backend's, which may differ from ours.
                    question.give_up_if_late()
            yield question.reply
        finally:
            question.fail(StoppedError(CANCELLED))
