"""Joins a question's phrases into noun phrases: "the second red cup" is one thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.answering.english.scenes.words import Phrase, Vocabulary
from egomas_ros.answering.scene import FLOOR, Sought, Written
from egomas_ros.facts import PERSON
from egomas_ros.text import things
from egomas_ros.text.words import stem

_BEFORE_A_NOUN = ("the", "a", "order", "colour", "side", "posture", "number", "several")
_WRITING = {
    "text": Written(),
    "number": Written(digits=True),
    "qr": Written(("qr",)),
    "barcode": Written(("barcode",)),
    "code": Written(("qr", "barcode")),
}


class UnplacedError(Exception):
    """A word of the question has no place in its plan."""


@dataclass(frozen=True)
class Named(Phrase):
    """A noun with the words before it."""

    sought: Sought = Sought()  # noqa: RUF009  # It is frozen.


def noun_for(noun: str, vocabulary: Vocabulary) -> Sought:
    """Say what is sought by a noun."""
    if noun not in things.PEOPLE and things.usual_name(noun) != PERSON:
        return Sought(noun, vocabulary.counting_as(noun))
    person = Sought(PERSON, (PERSON,), on_foot=noun in things.ON_FOOT)
    if mount := things.RIDERS.get(noun):
        return replace(person, does=((stem("ride"), noun_for(mount, vocabulary)),))
    alike = next((group for group in things.TOLD_BY_LOOKS if noun in group), ())
    others = [word for group in things.TOLD_BY_LOOKS if alike and group != alike for word in group]
    return replace(person, captioned=alike, not_captioned=tuple(others))


def _head(phrase: Phrase, vocabulary: Vocabulary) -> Sought | None:
    if phrase.tag == "noun":
        return noun_for(phrase.value, vocabulary)
    if phrase.tag == "anyone":
        return noun_for(PERSON, vocabulary)
    if phrase.tag == "writing":
        return Sought(written=_WRITING[phrase.value])
    return {"anything": Sought(), "floor": Sought(FLOOR, vocabulary.counting_as(FLOOR))}.get(
        phrase.tag
    )


def _with(sought: Sought, word: Phrase) -> Sought:
    if word.tag == "colour":
        # "Dark blue" is blue, but "red and white" is more than one colour can tell.
        if sought.colours and word.text != "dark":
            raise UnplacedError
        return replace(sought, colours=sought.colours or tuple(word.value.split()))
    if word.tag in ("number", "several"):
        return replace(sought, least=int(word.value or 2))
    if word.tag == "order":
        return replace(sought, nth=int(word.value))
    if word.tag == "side":
        return replace(sought, side=word.value)
    if word.tag == "posture":
        if sought.called != PERSON:
            raise UnplacedError
        return replace(sought, posture=word.value)
    return replace(sought, definite=word.tag == "the")


def _describes(phrases: Sequence[Phrase]) -> bool:
    """Tell whether the last phrase belongs to the noun after it."""
    *_, before, last = (Phrase(""), *phrases)
    if last.tag in ("order", "side", "posture"):  # "The first cup", but "who first saw cups".
        return before.tag in ("the", "a", "ask") or (last.tag == "order" and not before.tag)
    return last.tag in _BEFORE_A_NOUN


def noun_phrases(phrases: Sequence[Phrase], vocabulary: Vocabulary) -> list[Phrase]:
    """Replace each noun and the words before it by one phrase with the tag `named`."""
    joined: list[Phrase] = []
    for at, phrase in enumerate(phrases):
        following = phrases[at + 1].tag if phrases[at + 1 :] else ""
        after_the = bool(joined) and joined[-1].tag == "the"
        if phrase.text in ("left", "right") and after_the and following in ("noun", "colour"):
            joined.append(Phrase("side", phrase.text))
        elif phrase.tag == "one" and following == "noun":
            joined.append(Phrase("a"))
        elif (sought := _head(phrase, vocabulary)) is None:
            joined.append(phrase)
        else:
            if at and phrases[at - 1].tag == "noun" and phrase.tag == "noun":
                raise UnplacedError  # A table mat is neither a table nor a mat.
            while joined and _describes(joined):
                word = joined.pop()
                sought = _with(sought, word)
                if word.tag in ("the", "a"):
                    break
            joined.append(Named("named", phrase.tag, phrase.text, sought))
    return joined
