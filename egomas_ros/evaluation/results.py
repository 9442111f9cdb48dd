"""A run on disk: a JSON line for each question, and beside it what the run was made from."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

from pydantic import BaseModel, Field, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.scoring import Outcome
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Evidence, Reply, describe_invalid, digest
from egomas_ros.settings.team import Team

_ROOMS = ("answering", "evaluation", "memory", "models", "perception", "text")


class Gold(BaseModel):
    """A gold window in ISO times, with what was recorded in it, clipped."""

    start: str
    end: str
    agents: tuple[str, ...] = ()
    found: bool = False
    records: tuple[Evidence, ...] = ()


class Result(BaseModel):
    """What became of one question. A retrieval-only run has an `outcome` only for a failure."""

    version: Literal[1] = 1
    id: str
    question: str
    previous: list[str] = []
    options: list[str] = []
    category: str = ""
    span: str = ""
    agent_count: int = 0
    answerable: bool = True
    expected: str = ""
    outcome: Outcome | None = None
    recall: float | None = Field(default=None, ge=0, le=1)
    floors: tuple[float, float] | None = None
    seconds: float = 0.0
    error: str = ""
    reply: Reply | None = None
    retrieved: tuple[Evidence, ...] = ()
    gold: tuple[Gold, ...] = ()


class Origin(BaseModel):
    """Everything that a run's results depend on. Runs are joined only if these are equal."""

    version: Literal[1] = 1
    method: str
    memory: str
    questions: str
    settings: str
    mode: str
    code: str


def read_results(path: Path) -> list[Result]:
    """Read a run. A last line that a stop cut short is left out."""
    results: dict[str, Result] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    result = Result.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
                    results[result.id] = result
            except ValidationError as error:
                if line.endswith(b"\n") or error.errors()[0]["type"] != "json_invalid":
                    problem = f"not a result of `egomas eval` ({describe_invalid(error)})"
                    raise InputError(f"{path}, line {number}: {problem}") from error
    return list(results.values())


class RunFile:
    """One method's results in an output folder."""

    def __init__(self, folder: Path, origin: Origin) -> None:
        self.origin = origin
        self.path = folder / f"{origin.method}.jsonl"
        self._origin_path = folder / f"{origin.method}.origin.json"

    def earlier(self) -> list[Result]:
        """Give the results to resume from, or raise `InputError` if they are another run's."""
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        remedy = "use another --out, or --fresh to replace it"
        try:
            kept = Origin.model_validate_json(self._origin_path.read_bytes())
        except (FileNotFoundError, ValidationError) as error:
            raise InputError(f"{self.path} is not known to be of this run; {remedy}") from error
        if changed := [key for key, value in self.origin if getattr(kept, key) != value]:
            raise InputError(f"{self.path} differs in its {' and '.join(changed)}; {remedy}")
        return read_results(self.path)

    def replace(self, results: Sequence[Result]) -> None:
        """Write the file anew, all at once."""
        draft = self.path.with_suffix(".part")
        with draft.open("w", encoding="utf-8") as lines:
            lines.writelines(result.model_dump_json() + "\n" for result in results)
        draft.replace(self.path)

    @contextmanager
    def appending(self, kept: Sequence[Result]) -> Iterator[TextIO]:
        """Start from `kept`, and yield the file, which is flushed line by line."""
        self.replace(kept)
        self._origin_path.write_text(self.origin.model_dump_json(indent=2) + "\n", "utf-8")
        with self.path.open("a", encoding="utf-8", buffering=1) as lines:
            yield lines


def origin_of(
    method: str, memory: Memory | None, questions: Sequence[Question], team: Team, mode: str
) -> Origin:
    """Describe a run. The number of workers changes no result, so it is left out."""
    return Origin(
        method=method,
        memory=_memory(memory) if memory else "the running team",
        questions=digest([_question(question) for question in questions]),
        settings=digest(team.model_dump(mode="json", exclude={"answering": {"workers"}})),
        mode=mode,
        code=_code(),
    )


def _memory(memory: Memory) -> str:
    changes = (memory.last_change("observations"), memory.last_change("events"))
    sizes = (memory.count_observations(), memory.count_events())
    return digest(memory.setting("id"), changes, sizes, str(memory.calendar))


def _question(question: Question) -> str:
    # A pattern's repr is cut at 200 characters.
    patterns = [[one.pattern for one in kind] for kind in (question.accept, question.reject)]
    return digest(repr(question), patterns)


def _code() -> str:
    package = Path(__file__).parents[1]
    sources = sorted(path for room in _ROOMS for path in (package / room).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:20]
