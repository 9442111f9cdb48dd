"""The JSON that a model answers in. Spelling is forgiven; a missing choice is not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, create_model

from egomas_ros.answering.reader.prompt import LETTERS

_LETTER = re.compile(r"(?:option )?\(?([a-z])(?:\)|[.:]|$)\s*(.*)", re.IGNORECASE)


def _numbers(cited: object) -> list[int]:
    """Read 3, "3" and "[3]" alike."""
    return [int(number) for number in re.findall(r"(?<![\d.:-])\d{1,9}(?![\d.:])", str(cited))]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _letter(choice: object, info: ValidationInfo) -> str:
    """Read "B", "(b)", "B. its text" and the option's text alike."""
    options: Sequence[str] = info.context or ()
    plain, said = [_plain(option) for option in options], str(choice).strip()
    match = _LETTER.fullmatch(said)
    at = LETTERS.find(match[1].upper()) if match else -1
    if match and 0 <= at < len(options) and _plain(match[2]) in ("", plain[at]):
        return LETTERS[at]
    if _plain(said) in plain:
        return LETTERS[plain.index(_plain(said))]
    raise ValueError(f"is not a letter from A to {LETTERS[len(options) - 1]}")


def _text(answer: object) -> object:
    if isinstance(answer, bool):
        return "Yes." if answer else "No."
    return str(answer) if isinstance(answer, int | float) else answer or ""


class Cited(BaseModel):
    """The numbers of the records that an answer rests on."""

    # Limits in the schema alone keep a small model from looping, and refuse no longer reply.
    evidence: Annotated[list[int], BeforeValidator(_numbers)] = Field(
        json_schema_extra={"maxItems": 8}
    )


class Answered(Cited):
    """The reply to an open question."""

    answer: Annotated[str, BeforeValidator(_text)] = Field(json_schema_extra={"maxLength": 300})


class Chosen(Cited):
    """The reply to a question with options, which are the validation's context."""

    choice: str


@lru_cache
def chosen_among(count: int) -> type[Chosen]:
    """Give `Chosen` with the letters of `count` options in its schema."""
    letter = Annotated[str, BeforeValidator(_letter)]
    field = Field(json_schema_extra={"enum": [*LETTERS[:count]]})
    return create_model("Chosen", __base__=Chosen, choice=(letter, field))
