"""The JSON that a model answers in. Spelling is forgiven; a missing choice is not."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, create_model

from egomas_ros.answering.reader.prompt import LETTERS
from egomas_ros.models.prompting import read_numbers

_LETTER = re.compile(r"(?:option )?\(?([a-z])(?:\)|[.:]|$)\s*(.*)", re.IGNORECASE)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def letter_of(choice: object, options: Sequence[str]) -> str:
    """Read "B", "(b)", "B. its text" and the option's text alike. Anything else gives nothing."""
    plain, said = [_plain(option) for option in options], str(choice).strip()
    match = _LETTER.fullmatch(said)
    at = LETTERS.find(match[1].upper()) if match else -1
    if match and 0 <= at < len(options) and _plain(match[2]) in ("", plain[at]):
        return LETTERS[at]
    return LETTERS[plain.index(_plain(said))] if _plain(said) in plain else ""


def _letter(choice: object, info: ValidationInfo) -> str:
    options: Sequence[str] = info.context or ()
    if letter := letter_of(choice, options):
        return letter
    raise ValueError(f"is not a letter from A to {LETTERS[len(options) - 1]}")


def _text(answer: object) -> object:
    if isinstance(answer, bool):
        return "Yes." if answer else "No."
    return str(answer) if isinstance(answer, int | float) else answer or ""


class Cited(BaseModel):
    """The numbers of the records that an answer rests on."""

    # Limits in the schema alone keep a small model from looping, and refuse no longer reply.
    evidence: Annotated[list[int], BeforeValidator(read_numbers)] = Field(
        json_schema_extra={"maxItems": 8}
    )


class Answered(Cited):
    """The reply to an open question."""

    answer: Annotated[str, BeforeValidator(_text)] = Field(json_schema_extra={"maxLength": 300})


class Chosen(Cited):
    """The reply to a question with options, which are the validation's context."""

    choice: str


def answer_shape(options: Sequence[str]) -> type[Chosen | Answered]:
    """Give the form of the reply to a question that has these options, or none."""
    return _chosen_among(len(options)) if options else Answered


@lru_cache
def _chosen_among(count: int) -> type[Chosen]:
    letter = Annotated[str, BeforeValidator(_letter)]
    field = Field(json_schema_extra={"enum": [*LETTERS[:count]]})
    return create_model("Chosen", __base__=Chosen, choice=(letter, field))
