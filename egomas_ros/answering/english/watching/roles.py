"""Tells whether a record's words play the parts that they do in a watch.

An answer is read beside its evidence. An alert wakes somebody, so it asks more of the words.
"""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.english.lexicon import DETERMINERS, PREPOSITIONS
from egomas_ros.answering.english.sentences import Statement
from egomas_ros.answering.english.watching.conditions import is_everyday
from egomas_ros.answering.plan import Clause
from egomas_ros.text.words import STOPWORDS, stem, terms, wordlist, words

# Before a word, these say that it did not come about, or is only written.
_AVERTED = re.compile(
    r"\b(?:nearly|almost|(?:risk|danger|case|fear|chance|free) of|prevent\w*|avoid\w*|pretend\w*"
    r"|(?:check|test|scan|inspect|patrol)\w*(?: \w+){0,3} for|about to|toy|fake"
    r"|(?:sign|notice|label|poster|sticker|banner)s? (?:\w+ ){0,4}(?:read\w*|about|on how)(?: \w+)*"
    r"|marked|labell?ed)(?: an?| any| the)? $"
)
_IDIOM = re.compile(
    r"\b(?:f[ae]ll(?:s|en|ing)? (?:fast )?(?:asleep|silent|quiet|behind|ill|short|in love)"
    r"|slip(?:s|ped|ping)? (?:away|out|through|into|past|inside))\b",
    re.I,
)
_OVER = re.compile(
    r"(?:is|are|was|were|ha[sd]|have)(?: now| been| all){0,2} (?:stopped|ended|fixed|mended"
    r"|repaired|extinguished|put out|(?:out|over)(?=$| and | now))"
)
_LEAVING = frozenset(terms("leave depart exit remove take drive go tow clean clear"))
_ANYBODY = wordlist("he she they who someone somebody person people mr mrs ms miss dr figure lad")
_PERSON_ENDING = re.compile(r"..(?:er|or|ist|ian|ant|ent|ee|man|men)s?$")
_NO_PERSON = frozenset(
    terms("""water power door floor paper ladder mirror trailer container computer printer poster
    plant tent monitor radiator heater toaster cooker freezer boiler dryer mixer motor tractor
    conveyor escalator elevator generator barrier shutter counter drawer cover tree coffee litter
    banner breaker timber plaster flower tower corridor equipment powder pressure temperature rain
    snow hail night darkness fog dust ash debris smoke steam something nothing assessment""")
)
# What is kept against a thing is named after it: a fire door, a spill kit, a mouse trap.
_PRECAUTIONS = frozenset(
    terms("""kit alarm detector sensor door exit escape extinguisher blanket hose bucket drill test
    warden marshal officer assembly safety risk hazard prevention protection control trap bait
    poison sign notice warning poster policy procedure plan training engine truck brigade crew
    station hydrant point panel curtain barrier tray mat""")
)
_HAZARDS = frozenset(
    terms("fire smoke spill leak flood fall crash mouse rat rodent pest insect wasp intruder theft")
)
_BESIDE = wordlist("near by beside behind past opposite next towards toward")
_DESCRIBING = PREPOSITIONS - {"at", "to", "for", "over", "off", "into", "onto"}


def is_unreal(statement: Statement, sought: Collection[str]) -> bool:
    """Tell whether what is sought only nearly happens, is checked for, or is a turn of phrase."""
    found = statement.positions(sought)
    if any(_AVERTED.search(" ".join([*statement.words[:at], ""])[-80:]) for at in found):
        return True
    if statement.text.count('"') == 1 and statement.text.endswith('"'):  # The end of what is said.
        return True
    # A fire door is no fire, unless it is on fire.
    for hazard in _HAZARDS.intersection(statement.terms[at] for at in found):
        heads = [[*statement.terms, ""][at + 1] for at in statement.positions([hazard])]
        if all(head in _PRECAUTIONS and head not in sought for head in heads):
            return True
    idiom = _IDIOM.search(statement.text)
    if not (idiom and (verb := terms(idiom[0])[0]) in sought):
        return False
    is_wanted = set(terms(idiom[0])[1:]).intersection(sought)
    return not is_wanted and statement.terms.count(verb) == 1


def is_a_smoker(statement: Statement, clause: Clause) -> bool:
    """Tell "a man is smoking" from the smoke that a clause waits for."""
    told = {statement.words[at] for at in statement.positions([stem("smoke")])}
    is_sought = "smoke" in words(clause.text) and not clause.verb
    return is_sought and bool(told) and "smoke" not in told and names_a_person(statement.text)


def is_about_leaving(clause: Clause) -> bool:
    """Tell whether a record that a thing has gone is what a clause waits for."""
    return bool(lexicon.REMOVAL.search(clause.text)) or stem(clause.verb) in _LEAVING


def is_undone(statement: Statement, states: Collection[str]) -> bool:
    """Tell "it was blocked but is clear now" and "I shut the open door" from what still holds."""
    for at in statement.positions(states):
        for other in statement.positions(lexicon.OPPOSITES.get(statement.terms[at], ())):
            between = statement.words[at + 1 : other]
            is_later = "but" in between and DETERMINERS.isdisjoint(between[between.index("but") :])
            is_its_verb = other == at - 2 and statement.words[at - 1] in DETERMINERS
            if other not in statement.denied and (is_later or is_its_verb):
                return True
    return False


def is_over(statement: Statement, clause: Clause) -> bool:
    """Tell "the leak has stopped" from the leak that a clause waits for."""
    if clause.verb or clause.subject or (head := head_of(clause)) not in _HAZARDS:
        return False
    rests = (" ".join(statement.words[at + 1 :]) for at in statement.positions([head]))
    return any(map(_OVER.match, rests))


def _is_person(word: str, written: str) -> bool:
    if word in _ANYBODY or stem(word) in thesaurus.PEOPLE:
        return True
    has_ending = _PERSON_ENDING.search(word) and word not in STOPWORDS
    is_named = re.search(rf"\w {re.escape(word.title())}\b", written)
    return bool(has_ending or is_named) and stem(word) not in _NO_PERSON


def _opens_with_a_name(said: Sequence[str]) -> bool:
    """Tell "Edna has fallen" from "snow has fallen" and "bricks fall", as far as one can."""
    first, second, third = [*said, "", "", ""][:3]
    if second.endswith("s") and third in ("have", "are", "were", "fall", "fell"):
        return False  # "Heavy boxes have fallen."
    is_plural = first.endswith("s") and not second.endswith("s")
    is_a_word = first in STOPWORDS or first in lexicon.NUMERALS or stem(first) in _NO_PERSON
    has_verb = second.endswith("s") or lexicon.is_past(second)
    return has_verb and not (is_plural or is_a_word or is_everyday(first))


def names_a_person(sentence: str) -> bool:
    """Tell whether anybody is in a sentence."""
    said = words(sentence)
    return _opens_with_a_name(said) or any(_is_person(word, sentence) for word in said)


def _subject_of(statement: Statement, at: int) -> Sequence[str]:
    """Give the words among which a verb's subject is: "a box" in "a man sees a box fall"."""
    before = list(statement.words[:at])
    while before and before[-1] in lexicon.AUXILIARIES | {"that", "which", "just"}:
        before.pop()
    name = list(takewhile(lambda word: word not in STOPWORDS, reversed(before)))
    earlier, opening = ["", "", *before[: len(before) - len(name)]][-2:]
    is_relative = not {"that", "which"}.isdisjoint(statement.words[len(before) : at])
    describes = earlier in _DESCRIBING or earlier.endswith("ing")
    is_listed = f", {statement.words[at]}" in statement.text.lower()
    is_own = name and opening in DETERMINERS and not is_listed and (is_relative or not describes)
    return name if is_own else before


def has_no_person(statement: Statement, acts: Collection[str]) -> bool:
    """Tell "snow is falling" and "a man clears a fallen tree" from a person's fall."""

    def is_a_persons(at: int) -> bool:
        said, text = statement.words, statement.text
        following = [*said, "and"][at + 1]
        describes = following not in STOPWORDS | PREPOSITIONS and not lexicon.is_past(following)
        if at and said[at - 1] in DETERMINERS:
            is_mishap = said[at] != "trip" and (at == 1 or names_a_person(text))
            return _is_person(following, text) if describes else is_mishap
        if not at:  # "Fall in room 4."
            return not describes or _is_person(following, text)
        subject = _subject_of(statement, at)
        is_named = said[0] in subject and _opens_with_a_name(said)
        return is_named or any(_is_person(word, text) for word in subject)

    found = statement.positions(acts)
    return bool(found) and not any(map(is_a_persons, found))


def is_only_near(statement: Statement, names: Collection[str], clause: Clause) -> bool:
    """Tell whether a thing is only where something else is so: "the drain by the exit"."""
    is_passive = not clause.is_state and any(map(lexicon.is_past, statement.words))
    beside = _BESIDE - {"by"} if is_passive else _BESIDE  # "It was hit by a car."

    def is_beside(at: int) -> bool:
        before = [w for w in statement.words[max(at - 4, 0) : at] if w not in DETERMINERS | {"to"}]
        nearest = next((w for w in reversed(before) if w in _BESIDE or w in STOPWORDS), "")
        return nearest in beside and {"it", "who", "that", "which"}.isdisjoint(statement.words[at:])

    found = statement.positions(names)
    return bool(found) and all(map(is_beside, found))


def only_describes(statement: Statement, names: Collection[str], sought: Collection[str]) -> bool:
    """Tell whether a thing's name may only say what kind another is: "the dog bowls"."""

    def describes(at: int) -> bool:
        word, head, after = [*statement.words[at : at + 3], "", ""][:3]
        is_verb = lexicon.is_past(word) or word.endswith("ing")
        if is_verb or stem(head) in sought or head.title() in statement.text.split():
            return False
        # After a subject or a preposition, or before "are", a word in -s is no verb.
        is_object = not (PREPOSITIONS | {"i"}).isdisjoint(statement.words[:at]) and not after
        is_plural = head.endswith("s") and head not in STOPWORDS and not word.endswith("s")
        is_noun = is_plural and (is_object or after in ("are", "were", "have"))
        return statement.is_modifier(at) or (is_noun and f"{word} {head}" in statement.text.lower())

    found = statement.positions(names)
    return bool(found) and all(map(describes, found))


def head_of(clause: Clause) -> str:
    """Give the term for the thing that a clause is about, if it is about one."""
    if clause.verb and not clause.subject:
        return ""
    said = words(clause.subject or clause.text)
    name = takewhile(lambda word: word not in PREPOSITIONS and not lexicon.is_past(word), said[1:])
    return "".join(terms(" ".join([*said[:1], *name]))[-1:])
