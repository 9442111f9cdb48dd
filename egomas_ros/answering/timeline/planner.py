"""From a request to a plan: by the rules where they place every word, and else by a model."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from egomas_ros.answering.english.faithful import binds, draws_on, lost_name, what_differs
from egomas_ros.answering.english.lesson import LESSON, NO_PLAN, REMEMBERED, as_given
from egomas_ros.answering.english.lexicon import PARTICLES
from egomas_ros.answering.english.messages import (
    is_fragment,
    main_question,
    opens_with_a_question_word,
)
from egomas_ros.answering.english.normalise import tidy
from egomas_ros.answering.english.placing import is_content
from egomas_ros.answering.english.reading import QuestionReader
from egomas_ros.answering.english.spelling import mend_spelling
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.synonyms import has_other_names
from egomas_ros.answering.timeline.moments import at_its_moment
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pupil
from egomas_ros.text.words import listed, stem, terms, words

_MOST_NAMED = 4


class NotUnderstoodError(Exception):
    """No plan accounts for the whole question. The message says why, to the asker."""


def _reader(context: QuestionContext) -> QuestionReader:
    inquiry = context.inquiry
    return QuestionReader(
        context.names, context.calendar, inquiry.now, inquiry.scope, inquiry.request.options
    )


def _spelt_right(context: QuestionContext, text: str) -> tuple[str, list[str]]:
    names = set(context.names.words())

    def was_seen(word: str) -> bool:
        return word in names or context.knows([stem(word)])

    text, notes = mend_spelling(
        tidy(text), lambda: [*context.search.vocabulary(), *names], was_seen
    )
    return tidy(text), notes


def plan_by_rules(context: QuestionContext, text: str = "") -> Plan:
    """Plan a text, or the request's question, with no language model. Words may be left over."""
    message, notes = _spelt_right(context, text or context.inquiry.request.question)
    plan, period = _reader(context).read(message)
    plan = at_its_moment(context, plan, period) or plan
    return replace(plan, notes=(*notes, *plan.notes))


def _quoted(said: tuple[str, ...]) -> str:
    named = [f"“{word}”" for word in dict.fromkeys(said) if words(word)]
    return listed(named[:_MOST_NAMED]) or "every part of it"


class Planner:
    """Plans one question."""

    def __init__(self, context: QuestionContext, model: Pupil | None) -> None:
        self._context, self._model = context, model
        self._request = context.inquiry.request
        self._replies: dict[str, str] = {}

    def first(self) -> Plan:
        """Give the plan to run, or raise `NotUnderstoodError`."""
        plan = plan_by_rules(self._context)
        if plan.doubt:
            raise NotUnderstoodError(plan.doubt)
        if self._request.previous and not plan.left_over and is_fragment(self._message):
            plan = replace(plan, left_over=tuple(words(self._message)))
        # Options are weighed by all of the message's words, so none is passed over.
        if self._request.options or not (plan.unplaced or plan.doubtful):
            return plan
        try:
            return self._without_remarks() or self._by_model()
        except NotUnderstoodError as error:
            words_left = _quoted(plan.unplaced or plan.doubtful)
            raise NotUnderstoodError(
                f"I could not place {words_left}, and {error}. Please ask it as one plain question."
            ) from error

    def second(self, plan: Plan, outcome: Outcome) -> Plan | None:
        """Give the model's plan, if the rules found nothing and may have looked for slang."""
        if plan.planner != "rules" or self._request.options or outcome.is_computed or plan.scene:
            return None
        said = [word for clause in plan.clauses for word in words(clause.text)]
        if not (self._replies or any(w in PARTICLES or self._is_strange(w) for w in said)):
            return None
        try:
            other = self._by_model()
        except NotUnderstoodError:
            return None
        is_same = (other.operation, other.clauses) == (plan.operation, plan.clauses)
        return None if is_same else other

    def _is_strange(self, word: str) -> bool:
        known = self._context.knows([stem(word)]) or has_other_names(word)
        return is_content(word) and not known

    @cached_property
    def _message(self) -> str:
        return _spelt_right(self._context, self._request.question)[0]

    @cached_property
    def _previous(self) -> list[str]:
        """The earlier questions, from the last that stands alone. A model would mix in the rest."""
        kept: list[str] = []
        for question in self._request.previous[: -REMEMBERED - 1 : -1]:
            kept.insert(0, question)
            with suppress(InputError):
                if not (is_fragment(question) or plan_by_rules(self._context, question).unplaced):
                    break
        return kept

    def _without_remarks(self) -> Plan | None:
        """Keep a question's own words if it stands alone, and the model finds its remarks idle."""
        reader = _reader(self._context)
        question, remarks = main_question(self._message, reader.is_time)
        if not remarks or any(binds(reader, remark) for remark in remarks):
            return None
        alone = plan_by_rules(self._context, question)
        if alone.unplaced or alone.doubtful or alone.doubt:
            return None
        written = tidy(self._written())
        is_lost = not set(terms(alone.target.text)) <= set(terms(written))
        if draws_on(reader, written, question, remarks, anything=not is_lost):
            return None
        return replace(alone, notes=(*alone.notes, "The planner took the rest for a remark."))

    def _by_model(self) -> Plan:
        context, reader = self._context, _reader(self._context)
        previous = [tidy(question) for question in self._previous]
        written = self._written()
        if lost := lost_name(reader, self._message, tidy(written)):
            written = self._written(lost)
        if differs := what_differs(reader, self._message, previous, tidy(written)):
            context.note(f"The plan “{written}” was refused: it adds or loses {differs}.")
            raise NotUnderstoodError(f"the planner's reading added or lost {differs}")
        plan = plan_by_rules(context, written)
        if plan.unplaced or plan.doubt:
            context.note(f"The plan “{written}” was refused: it cannot be run.")
            raise NotUnderstoodError("the planner could not put it more plainly")
        if plan.sort == "yes_no" and opens_with_a_question_word(self._message):
            context.note(f"The plan “{written}” was refused: it asks for another sort of answer.")
            raise NotUnderstoodError("the planner's reading asked something else")
        assert self._model
        return replace(plan, planner=self._model.name, notes=(f"It wrote “{written}”", *plan.notes))

    def _written(self, lost: str = "") -> str:
        if lost not in self._replies:
            self._replies[lost] = self._ask(lost)
        if not re.fullmatch(LESSON.pattern, written := self._replies[lost]) or written == NO_PLAN:
            raise NotUnderstoodError("the planner found no question in it")
        return written

    def _ask(self, lost: str) -> str:
        model, inquiry = self._model, self._context.inquiry
        if model is None:
            raise NotUnderstoodError("the planner model is off")
        inquiry.stage("planning with a model")
        given = as_given(self._request.question, self._previous, lost)
        reply = self._context.use(
            model.name, lambda: model.follow(LESSON, given, timeout=inquiry.limit.left)
        )
        inquiry.check()
        if reply is None:
            raise NotUnderstoodError("the planner model could not be used")
        inquiry.prompt_tokens += reply.prompt_tokens
        inquiry.completion_tokens += reply.completion_tokens
        return reply.text.strip()
