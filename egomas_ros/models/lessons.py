"""Writes a lesson out as text, and has any generator follow it."""

from dataclasses import replace

from egomas_ros.models.interfaces import Generation, Generator, Lesson
from egomas_ros.models.prompting import as_data

# Three tokens or so an example, where a chat template's turns take a dozen.
GIVEN, REPLY = "Q:", "A:"
_ONLY_THE_REPLY = f"Write only the one line that follows the last {REPLY!r}."


def turn(given: str) -> str:
    """Write what is given, up to where its reply begins."""
    return f"{GIVEN} {as_data(given)}\n{REPLY}"


def shown(lesson: Lesson) -> str:
    """Write the task and the examples, up to where the next turn begins."""
    examples = "".join(f"{turn(given)} {reply}\n" for given, reply in lesson.examples)
    return f"{lesson.task}\n\n{examples}"


class PromptedPupil:
    """A `Pupil` made of a generator. All but the end of its prompts is the same, for caches."""

    def __init__(self, model: Generator) -> None:
        self.name, self._model = model.name, model

    def warm_up(self, lesson: Lesson) -> None:
        """Do nothing, since a call to a server may cost money."""

    def follow(self, lesson: Lesson, given: str, *, timeout: float | None = None) -> Generation:
        """Give the reply's first line. Nothing holds it to the pattern."""
        reply = self._model.generate(
            shown(lesson) + turn(given),
            system=_ONLY_THE_REPLY,
            max_tokens=lesson.max_tokens,
            timeout=timeout,
        )
        lines = (line.strip().removeprefix(REPLY).strip() for line in reply.text.splitlines())
        said = (line for line in lines if line and not line.startswith((GIVEN, "```")))
        return replace(reply, text=next(said, ""))
