"""A quiz on disk: the question file, and beside it a folder with all that resuming needs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.evaluation.datasets.text import read_entries
from egomas_ros.evaluation.quiz.items import Item
from egomas_ros.records import describe_invalid

REMEDY = "use another --out, or --fresh to replace it"


class Recipe(BaseModel):
    """Everything that the questions depend on. Times are ISO 8601."""

    memory: str
    models: str
    until: str
    since: str = ""
    seed: int = 0
    count: int = 200
    windows: int = 20
    filters: list[str]


class Stage(BaseModel):
    """What a stage did. `unusable` counts model replies that were not in the form asked for."""

    name: str
    made: int | None = None
    dropped: int | None = None
    unusable: int = 0
    note: str = ""


class Dropped(BaseModel):
    """A question that a filter or the review took out."""

    by: str
    reason: str = ""
    item: Item


class Quiz(BaseModel):
    """The questions, and how they came to be these."""

    items: list[Item] = []
    stages: list[Stage] = []
    dropped: list[Dropped] = []


class State(BaseModel):
    """A run, finished once it has `stages`."""

    version: Literal[1] = 1
    recipe: Recipe
    stages: list[Stage] = []


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(text, "utf-8")
    draft.replace(path)


class QuizFiles:
    """`FILE`, and `FILE.work/` with `state.json`, `dropped.jsonl` and `replies.db`."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.with_name(f"{path.name}.work")
        self.replies, self.dropped = self.folder / "replies.db", self.folder / "dropped.jsonl"
        self._state = self.folder / "state.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second command out."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / ".lock", timeout=0):
                yield
        except Timeout as error:
            raise InputError(f"another `egomas quiz` is writing to {self.path}") from error

    def refuse_a_stranger(self) -> None:
        """Raise `InputError` rather than write over a file that no run here made."""
        if self.path.exists() and not self._state.exists():
            raise InputError(f"{self.path} exists, without its {self.folder.name}; {REMEDY}")

    def state(self) -> State | None:
        """Give the earlier run, if there was one."""
        try:
            return State.model_validate_json(self._state.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError as error:
            raise InputError(f"{self._state} cannot be read; {REMEDY}") from error

    def save_state(self, state: State) -> None:
        """Note a run's start or end."""
        _replace(self._state, state.model_dump_json(indent=2) + "\n")

    def finished_state(self) -> State | None:
        """Give the run that made the file as it is now, if that is known."""
        with suppress(InputError):
            if self.path.exists() and (state := self.state()) and state.stages:
                return state
        return None

    def restore_state(self, state: State | None) -> None:
        """Undo the start of a run that made nothing."""
        if state:
            self.save_state(state)
        else:
            self._state.unlink(missing_ok=True)

    def items(self) -> list[Item]:
        """Read the questions, which a person may have changed in an editor."""
        items = []
        for where, entry in read_entries(self.path):
            try:
                items.append(Item.model_validate(entry))
            except ValidationError as error:
                raise InputError(f"{self.path}, {where}: {describe_invalid(error)}") from error
        return items

    def save_items(self, items: list[Item]) -> None:
        """Write the question file all at once."""
        entries = [item.model_dump() for item in items]
        _replace(self.path, json.dumps(entries, indent=2, ensure_ascii=False) + "\n")

    def save_dropped(self, dropped: list[Dropped], mode: Literal["w", "a"]) -> None:
        """Write a line for each question that was taken out."""
        with self.dropped.open(mode, encoding="utf-8") as lines:
            lines.writelines(one.model_dump_json() + "\n" for one in dropped)
