"""Puts what a watch waits for as the Yes-or-No questions that the rules can plan."""

import re
from collections.abc import Iterator
from itertools import pairwise

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.lexicon import COLOURS, DETERMINERS, PARTICLES, PREPOSITIONS
from egomas_ros.answering.english.patterns import AUX, search, without
from egomas_ros.answering.english.watching import plainer
from egomas_ros.answering.english.watching.plainer import SEEING, SOMEONE, TEAM
from egomas_ros.answering.plan import Clause
from egomas_ros.text import things
from egomas_ros.text.words import STOPWORDS, capitalised_words, stem, terms, words

_SAYING = (
    r"(?:(?:is|are) )?(?:(?:say|mention|shout|yell|scream|call|cr(?:y|ie)|ask|complain|talk"
    r"|report|need(?=s help))(?:s|ing)?)(?: out)?(?: (?:for|about|of|that))?"
)
_OF_ONESELF = r"^(?:they|s?he)(?:'re|'s| are| is| ha(?:ve|s)| feels?)(?: in)? "
# No camera can be asked to find these.
_UNSEEN = frozenset(terms("""
    power cut outage alarm noise sound help fall accident incident fight argument crash collision
    emergency problem trouble delivery visit damage injury floor ground order service way thing
    smell temperature load intruder person rain snow
"""))  # fmt: skip
_LISTED = {*_UNSEEN, *thesaurus.SPECIFIC, *lexicon.OPPOSITES}.union(
    *(
        terms(" ".join(names))
        for table in (thesaurus.THINGS, thesaurus.ACTS)
        for names in table.values()
    )
)


def _verb_at(said: list[str]) -> int:
    """Find the verb of "a lorry hits the gate". 0: there is none, or it is a plural's."""
    for at, (before, word) in enumerate(pairwise(said), 1):
        is_after_a_name = not (before in STOPWORDS or before in lexicon.NUMERALS)
        has_ending = word.endswith("s") and not word.endswith(("ss", "us"))
        if is_after_a_name and has_ending and word not in STOPWORDS:
            return at
        if word in PREPOSITIONS and said[0] not in DETERMINERS:
            break
    return 0


def _as_question(text: str, *, is_clause: bool) -> str:
    """`is_clause`: it followed "if" or "when", so it has a verb somewhere."""
    if search(rf"^(?:{AUX}|wh\w+|how)\b", text):
        return text
    text = plainer.plainly(text)
    text = text if is_clause else plainer.with_its_verb(text)
    if found := search(r"^(.+?) (is|are|has|have|does|do)\b ?(.*)", text):
        if found[2] in ("has", "have") and search(r"^(?:an?|no)\b", found[3]):
            return f"is there {found[1]} with {found[3]}"
        return f"{found[2]} {found[1]} {found[3]}".strip()
    typed, said = text.split(), text.lower().split()
    if said[:1] == ["anyone"] and said[1:] and (said[1] in PREPOSITIONS or said[1].endswith("ing")):
        return f"is {text}"
    at = _verb_at(said) if is_clause or said[:1] in (["a"], ["an"]) else 0
    at = 1 if said[:1] == ["anyone"] and said[1:] else at
    if at:
        typed[at] = "go" if said[at] == "goes" else things.singular(said[at])
    if at or (is_clause and said[1:]):
        return f"did {' '.join(typed)}"
    return f"is there {text}"


def _choices(text: str) -> list[str]:
    """Give each of "a door is open or unlocked" and of "there is smoke or fire" in full."""
    first, *others = re.split(r",? or (?:if |when )?|, ", text, flags=re.I)
    if not others:
        return [text]
    last = others[-1]
    where = search(r"^(.+ )((?:in|on|at) )(?:the )?\w+(?: \w+)?$", first)
    if where and all(search(r"^(?:in |on |at |the |\w+$|\w+ \d+$)(?!.* is )", o) for o in others):
        places = (one if search("^(?:in|on|at) ", one) else where[2] + one for one in others)
        return [first, *(where[1] + place for place in places)]
    tail = search(r" (?:in|on|at|near|by) .+", last)
    shared = tail[0] if tail and not search(r" (?:in|on|at|near|by) ", first) else ""
    if not (
        head := search(rf"^(?:{TEAM} {SEEING}|.*?(?:\b(?:is|are|gets?)|'s)|{SOMEONE}) ", first)
    ):
        # "A door or a window is open."
        verb = search(r" (?:is|are|gets?) .+", last)
        at = _verb_at(last.lower().split())
        if own := _verb_at(first.lower().split()):
            head = search(rf"^(?:\S+ ){{{own}}}", first)
        else:
            shared = verb[0] if verb else f" {' '.join(last.split()[at:])}" if at else shared

    def whole(other: str) -> str:
        has_subject = search(rf"\b(?:is|are)\b|^{SOMEONE}", other) or (
            search(r"^(?:an?|the) ", other) and _verb_at(other.lower().split())
        )
        return other if has_subject or not head else head[0] + other

    return [first + shared, *(whole(one) + shared for one in others[:-1]), whole(last)]


def as_questions(text: str, *, is_clause: bool) -> list[str]:
    """Give one question for each thing that would do."""
    return [_as_question(one, is_clause=is_clause) for one in _choices(text) if words(one)]


def listened_for(text: str) -> str:
    """Give the "help" of "anyone calls for help", or nothing if it is not about what is said."""
    found = search(rf"^(?:{SOMEONE}|(?:an?|the) (?!sign|label|notice)\w+) {_SAYING} (.+)", text)
    said = (
        without(rf"[\"“”]|(?<!\w)'|'(?!\w)|^the words? |{_OF_ONESELF}", found[1]) if found else ""
    )
    return "" if search(r"^(?:in|on|at|near)\b", said) else said


def is_of_a_person(question: str) -> bool:
    """Tell whether a question's subject is just anyone."""
    return bool(search(rf"^{AUX} {SOMEONE}\b", question))


def _names_in(said: list[str], clause: Clause, *, opens_with_one: bool) -> Iterator[list[str]]:
    """Give each run of nouns, except those that only say where."""
    name: list[str] = []
    is_name, is_setting, own = opens_with_one, False, len(words(clause.subject))
    for at, word in enumerate([*said, "and"]):
        is_told = 0 < own == at or word == clause.verb or word in lexicon.WEARING
        is_told |= word.endswith("ing") and bool(name) and at == len(said) - 1
        if word in STOPWORDS | PREPOSITIONS | PARTICLES or is_told or lexicon.is_past(word):
            yield name
            is_setting |= word in PREPOSITIONS - {"with", "without", "of"}
            follows = word in DETERMINERS | PREPOSITIONS or (lexicon.is_past(word) and not is_told)
            name, is_name = [], follows and not is_setting
        elif is_name and word.isalpha() and word not in COLOURS and word not in lexicon.NUMERALS:
            name.append(word)


def things_in(clause: Clause, *, of_a_person: bool) -> list[str]:
    """Name the things of a clause that a camera could be asked to find."""
    opens_with_one = bool(clause.subject) or not (clause.verb or of_a_person)
    taken = {" ".join(words(name)) for name in clause.places}
    proper = {word.lower() for word in capitalised_words(clause.text)}
    found = (
        " ".join(name)
        for name in _names_in(words(clause.text), clause, opens_with_one=opens_with_one)
        if name and proper.isdisjoint(name) and stem(name[-1]) not in _UNSEEN | thesaurus.PEOPLE
    )
    return [things.singular(name) for name in found if name not in taken and len(name) <= 60]


def is_everyday(word: str) -> bool:
    """Tell whether any of the lists of general English has a word."""
    key = thesaurus.phrase_of(word)
    is_listed = key in thesaurus.THINGS or key in thesaurus.ACTS or key[0] in _LISTED
    return is_listed or lexicon.is_verb(word)
