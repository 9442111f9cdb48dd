"""Splits a question that sets two things against each other into two questions."""

import re
from dataclasses import dataclass

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.clauses import Names, find_names
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.answering.english.patterns import AGENT, AUX, BE, SEE, search, without

_CLASSES = (lexicon.PREPOSITIONS - {"on", "off"}, lexicon.DETERMINERS, frozenset(["on"]))


@dataclass(frozen=True)
class Alternatives:
    """The text of `head`, then of one label, then of `tail` is a question."""

    head: str
    labels: tuple[str, str]
    tail: str = ""

    @property
    def questions(self) -> list[str]:
        """One for each label."""
        return [f"{self.head} {label} {self.tail}".strip() for label in self.labels]


def _length_of_label(left: list[str], right: list[str], names: Names) -> int:
    """Count the words after "or" that are the second alternative, given the first."""
    text = " ".join(right)
    named = find_names(text, [*names.places, *names.agents])
    if named and len(text[: named[0][1]].split()) <= 2:
        return len(text[: named[0][2]].split())
    return len(left) if len(left) == 1 or left[-1].lower() in COLOURS else len(right)


def either_or(question: str, names: Names) -> Alternatives | None:
    """Split "is the door open or closed", and "who swept, Ada or Bo"."""
    if found := search(r"^was it (.+?) or (.+?) (?:who|that) (.+)", question):
        return Alternatives("did", (found[1], found[2]), found[3])
    if found := search(rf"^((?:who|which {AGENT}) {SEE}) (the .+) or (the .+|its .+)", question):
        # "The crash or the mess that it made", but a place must not be lost.
        is_same = search(r"\bits?\b", found[3]) and not find_names(found[3], names.places)
        return Alternatives(found[1], (found[2], found[2] if is_same else found[3]))
    before, _, after = without(r"\beither\b", question).partition(" or ")
    if not (after and search(rf"^{AUX} ", before)) or search(r"^(?:not|after|before)\b", after):
        return None
    left, right = before.rstrip(",").split(), after.split()
    is_agent = any(end == len(before) for _, _, end in find_names(before, names.agents))
    if is_agent or search(r"\b(?:first|last|earlier|later)$", after):
        return None
    alike = next((group for group in _CLASSES if right[0].lower() in group), frozenset())
    starts = [at for at, word in enumerate(left) if at and word.lower() in alike]
    start = starts[-1] if starts and len(right) > 1 else len(left) - 1
    if not start:
        return None
    length = _length_of_label(left[start:], right, names)
    if start == 1 and length == len(right) > len(left) - 1:  # They are its subjects.
        length = len(left) - 1
    length += right[length : length + 1] in (["on"], ["off"]) and len(right) == length + 1
    labels = " ".join(left[start:]), " ".join(right[:length])
    return Alternatives(" ".join(left[:start]), labels, " ".join(right[length:]))


@dataclass(frozen=True)
class Comparison:
    """A count, and the words that say what it is set against."""

    counted: str
    other: str
    is_fewer: bool
    is_open: bool = False  # "More or fewer".
    is_choice: bool = False  # "More vans or more trucks".


def comparison(question: str) -> Comparison | None:
    """Split "were there more falls today than yesterday", and "did Ada sweep more than Bo"."""
    left, _, other = question.partition(" than ")
    if is_choice := not other and not search(r"more or (?:fewer|less)", question):
        left, _, other = question.replace(", or ", " or ").partition(" or ")
    left, is_open = re.subn(r"\b(?:more or (?:fewer|less)|(?:fewer|less) or more)\b", "more", left)
    found = search(r"\b(more|fewer|less)\b(?: (?:often|times|frequently)\b)?", left)
    if not (other and found and search(rf"^(?:{AUX} |more |fewer )", left)):
        return None
    if re.match(r"\d", other) or lexicon.number_ending(other.split()[:1]) is not None:
        return None
    before, after = left[: found.start()].strip(), left[found.end() :].strip()
    other = without(rf"^(?:more|fewer)\b|^(?:there|it|we) {AUX}\b|\b{AUX}$", other)
    if not before or search(
        rf"^(?:{AUX}|{BE} there|ha(?:ve|s) there been|did we (?:have|get))$", before
    ):
        counted = f"how many {after}"
    else:
        counted = f"how many times {before} {after}"
    return Comparison(counted.strip(), other, found[1].lower() != "more", bool(is_open), is_choice)
