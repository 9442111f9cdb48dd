"""Puts a request that uses the site's own words into the words of the records."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from egomas_ros.errors import UnavailableError
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Request, Scope
from egomas_ros.text.site_words import Use
from egomas_ros.text.words import listed, terms


class Renaming:
    """Serves any number of threads."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._words = memory, memory.words

    @cached_property
    def _search(self) -> Search:
        return Search(self._memory)

    def _recorded(self, name: str) -> list[str]:
        """List those of a thing's names that some record has. Models know a plain noun best."""
        with suppress(UnavailableError):  # A method that needs the index says so itself.
            self._search.refresh()
            names = sorted(self._words.names_of(name), key=lambda one: not one.islower())
            return [one for one in names if terms(one) and self._search.has(terms(one), Scope())]
        return []

    def text(self, text: str, *, with_all: bool = False) -> tuple[str, list[str]]:
        """Give a text in the records' words, and what was taken for what.

        `with_all` adds a thing's other recorded names in brackets, for a plain search.
        """
        if not self._words:
            return text, []
        agents, places = [agent.name for agent in self._memory.agents()], self._memory.places()
        notes: list[str] = []
        for use in reversed(self._words.uses(text, [*agents, *places])):
            stored = self._words.among(use.name, [*agents, *places])
            name, *others = stored[:1] or self._recorded(use.name) or [self._words.meant(use.name)]
            notes[:0] = self._note(use, name, others, is_stored=bool(stored))
            if with_all and others:
                text = f"{text[: use.end]} ({', '.join(others)}){text[use.end :]}"
            if not self._words.is_spelling_of(use.name, name):
                text = use.replaced(text, name, is_proper=name in agents)
        return text, notes

    def _note(self, use: Use, name: str, others: Sequence[str], *, is_stored: bool) -> list[str]:
        also = self._memory.spellings().stored_as(name) if is_stored else others
        names = [one for one in (name, *also) if not self._words.is_spelling_of(one, use.name)]
        return (
            [f"“{use.name}” is {listed([f'“{n}”' for n in dict.fromkeys(names)])}"] if names else []
        )

    def request(self, request: Request, *, with_all: bool) -> tuple[Request, tuple[str, ...]]:
        """Do the same for a question, its options and those before it, and name its agents."""
        if not self._words:
            return request, ()
        question, notes = self.text(request.question, with_all=with_all)
        options = [self.text(option, with_all=with_all) for option in request.options]
        notes += [note for _, some in options for note in some]
        known, agents = [agent.name for agent in self._memory.agents()], []
        for typed in request.agents:
            agents.append(name := (self._words.among(typed, known) or [typed])[0])
            notes += self._note(Use(typed, 0, 0), name, (), is_stored=name in known)
        changes = {
            "question": question,
            "options": [option for option, _ in options],
            "previous": [self.text(earlier)[0] for earlier in request.previous],
            "agents": list(dict.fromkeys(agents)),
        }
        return request.model_copy(update=changes), tuple(dict.fromkeys(notes))


def with_notes(understood_as: str, notes: Sequence[str]) -> str:
    """Add to a plan's sentence what was taken for what."""
    if not notes:
        return understood_as
    told = "; ".join(notes)
    return f"{understood_as.removesuffix('.')}, where {told}." if understood_as else f"{told}."
