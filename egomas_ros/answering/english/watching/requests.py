"""Tells "let me know if a door opens" from a question, and takes the asking off it."""

import re
import unicodedata
from itertools import pairwise

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.lexicon import is_past
from egomas_ros.answering.english.patterns import AUX, search, without
from egomas_ros.text.words import words

_POLITE = r"\b(?:please|pls|plz|thanks|thank you|kindly)\b|^\W*(?:hi|hey|hello|ok|okay)\b"
_AT_ONCE = r"\b(?:(?:straight|right) away|immediately|at once|asap|from now on|in future)\b"
_WISH = (
    r"(?:(?P<can>can|could|would|will) you (?:just )?"
    r"|(?:i|we)(?:'d| would)? (?:like|want|need) you to |(?:always|just) )?"
)
_WHOM = r"(?:me|us|someone|somebody|everyone|staff|security|the \w+(?: \w+)?)"
_TELLING = rf"tell {_WHOM}|let {_WHOM} know|(?:i|we)(?:'d| would)? (?:like|want|need) to know"
_ALERTING = (
    rf"(?:alert|notify|warn|inform|ping|page|text|message|e-?mail|call|ring|buzz|wake)(?: {_WHOM})?"
    r"(?: up)?|(?:send|give) (?:me |us )?an? (?:alert|message|text|warning|notification|shout"
    r"|heads[ -]up)|(?:raise|sound|trigger) (?:an?|the) (?:alert|alarm)|flag(?: it)?(?: up)?|shout"
    r"|(?:i|we)(?:'d| would)? (?:like|want|need) (?:to be (?:told|alerted|notified|warned)"
    r"|an? (?:alert|warning|notification))"
)
_EACH_TIME = r"whenever|(?:any|every|each) ?time|as soon as|the (?:moment|minute)|in case|next time"
_ASKS = rf"{_WISH}(?:(?P<tell>{_TELLING})|{_ALERTING})"
_LEAD = rf"\b{_ASKS},? (?:the )?(?:(?P<each>{_EACH_TIME})|if(?: ever)?|(?P<when>when)|once)\b"
_TRAILING = rf"^(?:(?P<each>{_EACH_TIME})|if|(?P<when>when)) (?P<it>.+?),? (?:then )?{_ASKS}$"
_LOOKING_OUT = (
    rf"^{_WISH}(?:(?:watch(?: out)?|look out|monitor|keep (?:an eye|a look ?out|watch)(?: out)?"
    rf"|be on the look ?out) for|(?:alert|notify|warn) {_WHOM} (?:about|of|to|on)|flag(?= any))\b"
)
_ABOUT = rf"^{_WISH}(?:{_TELLING}) (?:about|of|whether)\b"
# These ask how things stand, or stood.
_OF_NOW_OR_THEN = (
    r"\b(?:was|were|did|had|been|now|still|currently|yet|already"
    r"|ha(?:s|ve) (?:\w+ )?(?:seen|spotted|found|come|arrived|any)"
    r"|at the moment|yesterday|today|earlier|ago|last|first(?! aid| floor)|so far|this \w+)\b"
)
_BEING = lexicon.COPULAS | {
    "get",
    "gets",
    "be",
    "s",
    "becomes",
    "goes",
    "looks",
    "see",
    "has",
    "have",
}


def _spelt_out(message: str) -> str:
    text = re.sub(r"[‘’`]", "'", unicodedata.normalize("NFKC", message))
    text = text.lower() if text.isupper() else text
    return without(_AT_ONCE, without(_POLITE, text)).strip(" ,?!.")


def _is_of_the_past(text: str) -> bool:
    """Tell "anyone fell" from "the door is locked" and "a locked door opens"."""
    said = words(text)
    if search(_OF_NOW_OR_THEN, without(r"\bstill (?=.* (?:after|at night)\b)", text)):
        return True
    for before, word in pairwise(said):
        if before in _BEING or (before.endswith("s") and before != said[0] and not is_past(word)):
            return False  # Its verb has been, and was in the present.
        if is_past(word) and before not in lexicon.DETERMINERS:
            return True
    return False


def is_standing(message: str) -> bool:
    """Tell whether a message asks to be told of what is to come."""
    text = _spelt_out(message)
    if search(_LOOKING_OUT, text):
        return True
    if not (found := search(_TRAILING, text) or search(_LEAD, text)):
        return False
    if "it" not in found.re.groupindex and search(
        rf"^(?:{AUX}|wh\w+|how)\b", text[: found.start()]
    ):
        return False  # "Did anyone call me when I was out?"
    rest = found["it"] if "it" in found.re.groupindex else text[found.end() :].strip()
    if search(rf"^(?:{AUX}|will)\b", rest) or not rest:
        return False
    if found["each"] or not found["tell"]:
        return not search(r"\b(?:was|were|did)\b", rest)
    if _is_of_the_past(rest) or (found["when"] and search(r"\b(?:is|are|due|will .*)$", rest)):
        return False
    # "Can you tell me if the door is open?" is how people ask whether it is.
    is_polite = found["can"] and found["tell"].lower().startswith("tell")
    return not (is_polite and lexicon.COPULAS.intersection(words(rest.replace("'s ", " is "))))


def without_the_asking(message: str) -> str:
    """Give what a watch waits for, with any limits that stood before the asking at its end."""
    text = _spelt_out(message)
    if found := search(_TRAILING, text):
        return found["it"]
    if found := search(_LOOKING_OUT, text) or search(_LEAD, text) or search(_ABOUT, text):
        return f"{text[found.end() :]} {text[: found.start()]}".strip(" ,")
    return without(rf"^(?:{_EACH_TIME}|if|when(?! {AUX}\b))\b", text)
