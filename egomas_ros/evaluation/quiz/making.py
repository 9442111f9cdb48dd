"""Runs a quiz's stages in turn, or goes on with one that was stopped."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.evaluation.quiz import writing
from egomas_ros.evaluation.quiz.corpus import Corpus
from egomas_ros.evaluation.quiz.files import REMEDY, Dropped, Quiz, QuizFiles, Recipe, Stage, State
from egomas_ros.evaluation.quiz.filters import FILTERS
from egomas_ros.evaluation.quiz.items import ENVIRONMENTAL, Item, spread_answers
from egomas_ros.evaluation.quiz.prompting import Crew, Prompter
from egomas_ros.evaluation.quiz.templates import from_templates
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.strays import dating
from egomas_ros.models.interfaces import Generator, UnparsableError
from egomas_ros.models.loading import Models
from egomas_ros.records import FIRST_HAND, Observation, Scope, digest
from egomas_ros.settings.models import ModelsSettings

_MOST_OBSERVATIONS = 200_000
_LAST_DAY = 999  # A window's key has three digits for it.


def _needs(setting: str) -> str:
    return f"not run: it needs a model; set `models.{setting}` in the team file"


def _or_none(write: Callable[[], Item]) -> Item | None:
    try:
        return write()
    except UnparsableError:
        return None


class Maker:
    """The same recipe, memory and replies give the same quiz, so cached replies resume it."""

    def __init__(
        self, memory: Memory, recipe: Recipe, models: Models, checker: Generator | None, crew: Crew
    ) -> None:
        self._memory, self._recipe, self._crew, self._models = memory, recipe, crew, models
        self._calendar = calendar = memory.calendar
        writer = models.generator()
        self._writer = Prompter(writer, calendar) if writer else None
        self._checker = Prompter(checker, calendar) if checker else None
        self._quiz = Quiz()

    def make(self) -> Quiz:
        """Make, filter, and spread the answers over the positions."""
        quiz, observations = self._quiz, self._observations()
        self._from_templates(observations)
        self._from_windows(observations)
        calendar, recipe = self._calendar, self._recipe
        for item in quiz.items:
            item.since, item.now = recipe.since, recipe.until
            item.first_day, item.time_zone = calendar.first_day.isoformat(), calendar.zone.key
        for name in FILTERS:
            self._filter(name)
        spread_answers(quiz.items, self._random("positions"))
        return quiz

    def _random(self, stage: str) -> Random:
        return Random(f"{self._recipe.seed} {stage}")

    def _observations(self) -> list[Observation]:
        calendar, recipe = self._calendar, self._recipe
        since = calendar.parse(recipe.since) if recipe.since else 0
        scope = Scope(since, calendar.parse(recipe.until), kinds=FIRST_HAND)
        found = list(islice(self._memory.observations(scope), _MOST_OBSERVATIONS + 1))
        if not found:
            raise InputError(f"{self._memory.path} has no observations to ask about in that span")
        if len(found) > _MOST_OBSERVATIONS:
            raise InputError(
                f"a quiz takes up to {_MOST_OBSERVATIONS:,} observations; give --since or --until"
            )
        if not all(1 <= calendar.day_number(found[at].start) <= _LAST_DAY for at in (0, -1)):
            raise InputError(
                f"a quiz covers days 1 to {_LAST_DAY}, and day 1 is {calendar.first_day}; "
                "give --since or --until"
            )
        return found

    def _from_templates(self, observations: Sequence[Observation]) -> None:
        if not (count := self._recipe.count):
            return
        with self._crew.progress("Reading the memory") as advance:
            corpus = Corpus(observations, self._calendar, advance)
        with self._crew.progress("Filling templates") as advance:
            items = from_templates(corpus, count, self._random("templates"), advance)
        short = f"the memory has too few clear facts for {count}" if len(items) < count else ""
        self._quiz.items += items
        self._quiz.stages.append(Stage(name="templates", made=len(items), note=short))

    def _from_windows(self, observations: Sequence[Observation]) -> None:
        stages, writer = self._quiz.stages, self._writer
        if not self._recipe.windows:
            return
        if not writer:
            stages += [Stage(name=n, note=_needs("generate")) for n in ("windows", "multi-span")]
            return
        windows = writing.choose_windows(
            observations, self._recipe.windows, self._random("windows")
        )
        jobs = [
            partial(writing.write_single, writer, window, category)
            for window in windows
            for category in writing.TOPICS
        ]
        singles = self._write("windows", jobs)
        if not (embedder := self._models.embedder()):
            stages.append(Stage(name="multi-span", note=_needs("embed")))
            return
        groups = writing.group_alike(singles, embedder)
        self._write("multi-span", [partial(writing.write_multi, writer, g) for g in groups])

    def _write(self, name: str, jobs: Sequence[Callable[[], Item]]) -> list[Item]:
        written = self._crew.map(f"Writing: {name}", _or_none, jobs)
        known = {item.id for item in self._quiz.items}
        items = list({item.id: item for item in written if item and item.id not in known}.values())
        self._quiz.items += items
        unusable = len(jobs) - len(items)
        note = "" if jobs else "nothing to write from"
        self._quiz.stages.append(Stage(name=name, made=len(items), unusable=unusable, note=note))
        return items

    def _filter(self, name: str) -> None:
        quiz, second = self._quiz, name == "second-model"
        prompter = self._checker if second else self._writer
        if name not in self._recipe.filters or not prompter:
            wanted = name in self._recipe.filters
            note = _needs("check" if second else "generate") if wanted else "not run: turned off"
            quiz.stages.append(Stage(name=name, note=note))
            for item in quiz.items:
                item.filters[name] = "not run"
            return

        def judge(item: Item) -> tuple[str, str]:
            # First, last, most and how many rest on what is absent from everyone's records.
            if name == "single-agent" and item.category == ENVIRONMENTAL:
                return "not needed", ""
            try:
                reason = FILTERS[name](prompter, self._memory, item)
            except UnparsableError:
                return "unusable reply", ""
            return "dropped" if reason else "passed", reason

        verdicts = self._crew.map(f"Filter: {name}", judge, quiz.items)
        for item, (verdict, reason) in zip(quiz.items, verdicts, strict=True):
            item.filters[name] = verdict
            if reason:
                quiz.dropped.append(Dropped(by=name, reason=reason, item=item))
        said = [verdict for verdict, _ in verdicts]
        quiz.items = [item for item in quiz.items if item.filters[name] != "dropped"]
        quiz.stages.append(
            Stage(name=name, dropped=said.count("dropped"), unusable=said.count("unusable reply"))
        )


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
        dated, iso = dating(memory), memory.calendar.iso
        since = iso(dated.first) if dated.first > memory.span()[0] else ""
        defaults = {"since": since, "until": iso(dated.last), "filters": list(FILTERS)}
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
