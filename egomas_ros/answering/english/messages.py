"""Finds the question in a message, and says which of its words are outside that."""

import re
from collections.abc import Callable

from egomas_ros.answering.english.normalise import COMMANDS, OPENS, SETS_THE_TIME, fronted, tidy
from egomas_ros.answering.english.patterns import AUX, RECAP, WH, search, without
from egomas_ros.answering.english.placing import has_content
from egomas_ros.text.words import words

_END = re.compile(r"[?!]+|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)(?<![.\s]\w)\.+(?!\w)| -+ |[—–;]")
_WANTING = (
    r"^(?:(?:i|we)(?: am| are| have|'m|'re|'ve)? )?"
    r"(?:need|want|lost|left|mislaid|looking for|cannot find) ((?:the|my|our|an?) .+)"
)
_BARE = rf"^(?:{WH}|how many times|how many|how long|(?:which|what) \w+)(?: now| last| first)?$"


def sentences_of(message: str) -> list[str]:
    """Cut a message into sentences, leaving out those that are only polite."""
    return [piece for part in _END.split(message) if words(piece := tidy(part))]


def _asks(piece: str) -> int:
    """Rank a piece of a message by how much it looks like the question."""
    if search(rf"^(?:{WH}|(?:an? )?(?:\w+ )?{RECAP}|the (?:first |last )?time)\b", piece):
        return 2 if search(rf"^when\b(?! {AUX}\b|$)", piece) else 3
    return int(bool(search(OPENS, piece)))


def _without_lead_in(sentence: str) -> list[str]:
    """Part "for the report, who saw it" in two. A happening that sets the time is no lead-in."""
    if search(OPENS, sentence) or search(SETS_THE_TIME, sentence):
        return [sentence]
    pieces = sentence.split(", ")
    for at in range(1, len(pieces)):
        if _asks(rest := tidy(", ".join(pieces[at:]))):
            return [", ".join(pieces[:at]), rest]
    return [sentence]


def is_fragment(message: str) -> bool:
    """Tell whether a message has no question of its own, as "in the kitchen?" has none."""
    asks = (_asks(fronted(one)) or search(COMMANDS, one) for one in sentences_of(message))
    return not any(asks)


def asks_twice(message: str) -> bool:
    """Tell whether a message has two questions that each name something."""
    pieces = (without("^(?:and|also) ", one) for one in sentences_of(message))
    return sum(_asks(piece) == 3 and has_content(piece) for piece in pieces) > 1


def opens_with_a_question_word(message: str) -> bool:
    """Tell whether a message is one question that Yes or No cannot answer."""
    opening = search(rf"^(?:who|which|how many|(?:where|when) {AUX})\b", message)
    return bool(opening) and len(sentences_of(message)) == 1


def main_question(message: str, is_time: Callable[[str], bool]) -> tuple[str, list[str]]:
    """Give the question, and the remarks around it. `is_time` tells a piece that is only that."""
    pieces = [piece for one in sentences_of(message) for piece in _without_lead_in(one)]
    times = [piece for piece in pieces if is_time(piece)] if len(pieces) > 1 else []
    if not (pieces := [piece for piece in pieces if piece not in times]):
        return " ".join(times), []
    question = max(pieces, key=_asks)
    remarks = [piece for piece in pieces if piece is not question]
    if len(remarks) == 1:
        wanted = search(_WANTING, remarks[0])
        if wanted and (it := search(r"^where (?:is|are|has|have) (?:it|they)\b", question)):
            question, remarks = f"where is {wanted[1]}{question[it.end() :]}", []
        elif search(_BARE, question) and not _asks(remarks[0]):  # "Pallet jack. Where?"
            question, remarks = f"{question} {wanted[1] if wanted else remarks[0]}", []
    return " ".join([question, *times]), remarks
