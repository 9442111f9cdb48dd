"""Makes a quiz, goes on with one that was stopped, or opens one that is finished."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.evaluation.quiz.files import REMEDY, Quiz, QuizFiles, Recipe, State
from egomas_ros.evaluation.quiz.filters import FILTERS
from egomas_ros.evaluation.quiz.making import Maker
from egomas_ros.evaluation.quiz.prompting import Crew
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.records import digest
from egomas_ros.settings.models import ModelsSettings


def _identity(settings: ModelsSettings) -> str:
    """Leave out what changes no reply, such as a server's port or patience."""
    used = (settings.generate, settings.check, settings.embed if settings.generate else None)
    keys = {"name", "context", "thinking", "extra_body"}
    return digest([model and model.model_dump(include=keys) for model in used])


def obtain_quiz(
    files: QuizFiles,
    memory: Memory,
    settings: ModelsSettings,
    asked: Mapping[str, Any],
    crew: Crew,
    *,
    fresh: bool = False,
    reviewing: bool = False,
) -> Quiz:
    """`asked` holds the `Recipe` fields that the user gave; the rest are the earlier run's."""
    state = None if fresh else files.state()
    if state and state.stages and not files.path.exists():
        state = None  # Removing the file is another way to start afresh.
    finished = bool(state and state.stages)
    fields = {**asked, "memory": str(memory.setting("id"))}
    if not (finished and reviewing):  # A review needs no team file.
        fields["models"] = _identity(settings)
    if state is None:
        defaults = {"until": memory.calendar.iso(memory.span()[1]), "filters": list(FILTERS)}
        state = State(recipe=Recipe.model_validate(defaults | fields))
    elif changed := [key for key, value in fields.items() if getattr(state.recipe, key) != value]:
        raise InputError(f"{files.path} was begun with another {' and '.join(changed)}; {REMEDY}")
    if finished:
        return Quiz(items=files.items(), stages=state.stages)
    models = Models(settings, cache=files.replies)
    second = Models(settings.changed(generate=settings.check), cache=files.replies)
    maker = Maker(memory, state.recipe, models, second.generator(), crew)
    standing = files.finished_state()  # Its reviews go on if nothing replaces it.
    files.save_state(State(recipe=state.recipe))
    try:
        quiz = maker.make()
    except InputError:
        files.restore_state(standing)  # The remedy is other options, which must not be refused.
        raise
    files.save_dropped(quiz.dropped, "w")
    if quiz.items:
        files.save_items(quiz.items)
        files.save_state(State(recipe=state.recipe, stages=quiz.stages))
    else:
        files.restore_state(standing)
    return quiz
