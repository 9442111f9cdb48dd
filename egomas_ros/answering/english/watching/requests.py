"""Tells "let me know if a door opens" from a question, and takes the asking off it."""

import re
import unicodedata
from itertools import pairwise

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.lexicon import is_past
from egomas_ros.answering.english.patterns import AUX, search, without
from egomas_ros.text.words import words

_POLITE = (
    r"\b(?:please|pls|plz|thanks|thank you|thx|cheers|kindly)\b"
    r"|^\W*(?:hi|hey|hello|ok|okay|also|and|(?:urgent|important|robots|team)(?=[:,!]))\b[:,!]?"
    r"|\bit(?:'d| would) be \w+ if you could\b|^(?:be sure|remember|don'?t forget) to\b"
    r"|^make sure (?:to|you)\b"
)
_AT_ONCE = r"\b(?:(?:straight|right) away|immediately|at once|asap|from now on|in future)\b"
_WISH = (
    r"(?:(?P<can>can|could|would|will) (?:you|u) (?:just |mind )?"
    r"|(?:i|we)(?:'?d| would)? (?:like|want|need) you to |(?:always|just) )?"
)
_WANT = r"(?:(?:i|we)(?:'?d| would)? )?(?:like|want|need|appreciate)"
_WHOM = r"(?:me|us|someone|somebody|everyone|staff|security|maintenance|the \w+(?: \w+)?)"
_NEWS = r"(?:alert|message|text|e-?mail|warning|notification|shout|call|ping|heads[ -]?up)"
_TELLING = (
    rf"tel+(?:ing)? {_WHOM}|let(?:ting)? {_WHOM} (?:know|kno|no)|lmk|{_WANT} to know"
    r"|report(?: it| back)?"
)
_WARN = r"(?:al(?:er|re)t|notif[yi]|warn|inform)"
_ALERTING = (
    rf"(?:{_WARN}|ping|page|text|message|e-?mail|call|ring|buzz|wake)"
    rf"(?: {_WHOM})?(?: up)?|(?:send|give|drop) (?:{_WHOM} )?an? {_NEWS}|heads[ -]?up"
    r"|(?:raise|sound|trigger) (?:an?|the) (?:alert|alarm)|flag(?: it)?(?: up)?"
    rf"|shout|holler|keep {_WHOM} (?:posted|informed|updated)|make sure (?:i|we) know"
    rf"|{_WANT} (?:to be (?:told|alerted|notified|warned|informed)|an? {_NEWS})"
)
_EACH_TIME = (
    r"when ?ever|(?:any|every|each) ?time|as soon as|the (?:moment|minute)|next time"
    r"|in (?:case|the event)(?: of| that)?|should(?= (?:any|some|an? |the |there )\w*)"
)
_ASKS = rf"{_WISH}(?:(?P<tell>{_TELLING})|{_ALERTING})"
_IF = rf"(?:(?P<each>{_EACH_TIME})|if(?: ever)?|(?P<when>wh?en)|once)"
_LEAD = rf"\b(?<!the ){_ASKS},? (?:the )?{_IF}\b"
_TRAILING = rf"^{_IF} (?P<it>.+?),? (?:then )?{_ASKS}$"
_WATCHING = r"watch(?: out)?|look out|monitor|keep (?:an eye|a look ?out|watch)(?: out)?"
_LOOKING_OUT = (
    rf"^{_WISH}(?:(?:{_WATCHING}|be on the look ?out) for|flag(?= any)"
    rf"|(?:{_WARN} {_WHOM}|keep {_WHOM} \w+ed|{_WANT} to be \w+ed) (?:about|of|to|on|for))\b"
)
# These set a watch too. But put as questions, they are answered.
_ABOUT = (
    rf"^{_WISH}(?:(?:{_TELLING}|{_WARN}|\w+ (?:me|us))(?: (?:about|of|on|for|whether)\b|:)"
    r"|(?:(?:check|look|scan) for|report|flag|detect|track(?= any))\b(?! (?:is|on|in)\b))"
)
_AFTER_A_PHRASE = rf"^(?P<it>.+?)(?:[,?:;.]| ?[-=]+>?| ?[–—]) {_ASKS}$"
# No list has every way to ask. Whatever speaks of the asker, before its "if", is one.
_ANY_ASKING = rf"^(?:[\w']+ ){{0,4}}(?:i|we|me|us)\b[\w' -]{{0,30}}? (?:{_IF}|(?<=know )about)\b"
_OF_A_THING = (
    rf"^{_WISH}(?:{_WATCHING})(?: on)? (?!for )(?P<thing>.+?)(?:,? and|[,.]) "
    rf"(?={_TELLING}|{_WARN})"
)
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
    text = without(_AT_ONCE, without(_POLITE, text)).strip(" ,?!.")
    if found := search(_OF_A_THING, text):  # "Watch the gate, and tell me if it opens."
        thing, rest = found["thing"], text[found.end() :]
        text = re.sub(r"\b(?:it|they|one)\b", lambda _: thing, rest, count=1)
        text += "" if thing in text else f" at {thing}"
    return text


def _is_of_the_past(text: str) -> bool:
    """Tell "anyone fell" from "the door is locked" and "a locked door opens"."""
    said = words(re.sub(r"\b(is|are)n'?t\b", r"\1 not", text))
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
    is_polite = found["can"] and found["tell"].lower().startswith(("tell", "report"))
    return not (is_polite and lexicon.COPULAS.intersection(words(rest.replace("'s ", " is "))))


def has_an_asking(message: str) -> bool:
    """Tell "report smoke" from "smoke"."""
    return without_the_asking(message) != _spelt_out(message)


def has_a_clause(message: str) -> bool:
    """Tell "if it leaks", which has a verb, from "leaks"."""
    found = search(rf"\b{_IF}\b|\bwhether\b", message)
    return found is not None and not found[0].endswith(" of")


def without_the_asking(message: str) -> str:
    """Give what a watch waits for, with any limits that stood before the asking at its end."""
    text = _spelt_out(message)
    if found := search(_TRAILING, text):
        return found["it"]
    if found := search(_LOOKING_OUT, text) or search(_LEAD, text) or search(_ABOUT, text):
        return f"{text[found.end() :].lstrip(':')} {text[: found.start()]}".strip(" ,")
    if not search(rf"^(?:{AUX}|wh\w+|how|if)\b", text) and (found := search(_ANY_ASKING, text)):
        return text[found.end() :].strip()
    if found := search(_AFTER_A_PHRASE, text):
        return found["it"]
    return without(rf"^(?:{_EACH_TIME}|if|when(?! {AUX}\b))\b", text)
