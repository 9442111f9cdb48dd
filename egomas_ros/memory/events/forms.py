"""The forms in which a model can write the shared memory. Each is stored as events."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator

from egomas_ros.memory.reader import MODEL
from egomas_ros.models.prompting import cited, read_numbers
from egomas_ros.text import words

Kind = TypeVar("Kind", bound="Entry")


def _text(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    if not isinstance(value, str):
        return "" if value is None else value
    return " ".join(value.replace("\0", " ").encode(errors="replace").decode().split())[:2000]


def _names(value: object) -> object:
    if isinstance(value, str):
        return re.split(r",|\band\b", value)
    return value or []


def _limit(key: str, most: int) -> object:
    """Limit in the schema alone, which keeps a small model from looping and refuses no reply."""
    return Field(json_schema_extra={key: most})


Name = Annotated[str, BeforeValidator(_text), _limit("maxLength", 60)]
Sentence = Annotated[str, BeforeValidator(_text), _limit("maxLength", 240)]
Paragraph = Annotated[str, BeforeValidator(_text), _limit("maxLength", 1500)]
Names = Annotated[list[Name], BeforeValidator(_names), _limit("maxItems", 8)]
Numbers = Annotated[list[int], BeforeValidator(read_numbers), _limit("maxItems", 24)]


@dataclass(frozen=True)
class Draft:
    """An entry as the model wrote it. `sources` are the numbers of lines in its prompt."""

    sources: Sequence[int]
    what: str
    who: Sequence[str] = ()
    where: str = ""
    how: str = ""


class Entry(BaseModel):
    """One element of a reply."""

    records: Numbers

    def draft(self) -> Draft:
        """Give it in the fields of an event."""
        raise NotImplementedError


class _Happening(Entry):
    what: Sentence
    where: Name
    who: Names
    how: Sentence

    def draft(self) -> Draft:
        return Draft(self.records, self.what, self.who, self.where, self.how)


class _Summary(Entry):
    summary: Paragraph

    def draft(self) -> Draft:
        return Draft(self.records, self.summary)


class _Triplet(Entry):
    subject: Name
    relation: Name
    object: Name

    def draft(self) -> Draft:
        return Draft(self.records, f"{self.subject} {self.relation} {self.object}", [self.subject])


class _Edge(BaseModel):
    relation: Name
    to: Name


class _Node(Entry):
    name: Name
    description: Sentence
    edges: Annotated[list[_Edge], _limit("maxItems", 6)]

    def draft(self) -> Draft:
        # `who` holds the node's name, then those of its neighbours.
        names = [self.name, *(edge.to for edge in self.edges)]
        edges = " ".join(f"{self.name} {edge.relation} {edge.to}." for edge in self.edges)
        what = f"{self.name}: {self.description}" if self.name else ""
        return Draft(self.records, what, names, how=edges)


def _grounded(draft: Draft, lines: Sequence[str]) -> bool:
    """Tell whether a draft cites lines that exist, and has a word in common with them."""
    told = " ".join(cited(draft.sources, lines))
    if not told or not draft.what.strip():
        return False
    translated = sum(letter.isalpha() and not letter.isascii() for letter in told) * 5 > len(told)
    return translated or not set(words.terms(draft.what)).isdisjoint(words.terms(told))


class Entries(BaseModel, Generic[Kind]):
    """A reply. The validation's context is the text of the prompt's numbered lines."""

    entries: list[Kind]

    @field_validator("entries")
    @classmethod
    def _rest_on_records(cls, entries: list[Kind], info: ValidationInfo) -> list[Kind]:
        if kept := [entry for entry in entries if _grounded(entry.draft(), info.context or ())]:
            return kept
        raise ValueError("none tells of the records whose numbers it gives")


@dataclass(frozen=True)
class Form:
    """What to ask for. Entries with the same `identity` are one; with none, likeness decides."""

    name: str
    entry: type[Entry]
    task: str
    fields: str
    tokens: int  # Allowed for one entry.
    most: int = 40
    identity: Callable[[str, Sequence[str]], str] | None = None  # From what and who.


EVENTS = Form(
    MODEL,
    _Happening,
    "Merge the records into a few events. Records of one happening make one event, whoever saw it, "
    "and so do records that follow on from each other, so most events rest on several.",
    '"what": one sentence on what happened, "where": the place, "who": a list of those who took '
    'part, and "how": the means, objects and words used. Leave empty what the records do not tell',
    tokens=130,
)
_SUMMARIES = Form(
    "summaries",
    _Summary,
    "Summarise the records of all the agents together.",
    'and "summary": one paragraph',
    tokens=600,
    most=1,
    identity=lambda what, who: "",
)
_TRIPLETS = Form(
    "triplets",
    _Triplet,
    "List the facts in the records as triplets.",
    '"subject", "relation" and "object": a few words each',
    tokens=60,
    identity=lambda what, who: what.casefold(),
)
GRAPH = Form(
    "graph",
    _Node,
    "Make a graph whose nodes are the people, objects and places in the records.",
    '"name": the node\'s name, "description": one sentence, and "edges": a list of objects with '
    '"relation" and "to", the name of another node',
    tokens=150,
    identity=lambda what, who: who[0].casefold(),
)
FORMS = {form.name: form for form in (EVENTS, _SUMMARIES, _TRIPLETS, GRAPH)}
