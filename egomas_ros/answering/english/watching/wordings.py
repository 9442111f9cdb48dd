"""The other words in which a record shows what a watch names, and those that part incidents."""

import re
from collections.abc import Iterator
from dataclasses import replace

from egomas_ros.answering.plan import Clause
from egomas_ros.text.words import stem, terms, words

GOES_ON = re.compile(r"\b(?:is|are) still\b|\bremains?\b", re.I)
HAPPENS_ANEW = re.compile(r"\bagain\b|^(?:another|a (?:second|third|new|different))\b", re.I)
_TITLED = re.compile(r"(?:Mrs?|Ms|Miss|Dr)\.? ([A-Z]\w+)")
# As nouns, these are told by their verbs as well: "a spill", and "milk is spilled".
_HAPPENINGS = frozenset(terms("spill leak flood crash fight fall collapse"))
# Those whom a site serves. A camera sees only a man or a woman.
_PUBLIC = frozenset(terms("resident patient customer shopper passenger guest visitor worker"))
_BY_LOOKS = frozenset(terms("man woman lady gentleman person pensioner boy girl child teenager"))
_BREAKING = "broken cracked smashed shattered snapped"
# What a watch names, and what shows it. A question would not take these for the same.
_SHOWN_BY = {
    "injured hurt injury wounded": "bleeding bloody injured injury hurt sprained",
    "damaged": f"{_BREAKING} torn dented bent buckled",
    "broken": _BREAKING,
    "block": "obstruct barricade",
    "obstruct": "block barricade",
    "open": "ajar",
    "leak": "drip gush seep",
    "spill": "splash",
    "crash collide collision": "crash collide collision ram",
    "fire": "flames ablaze campfire bonfire",
    "sound": "ring wail shriek blare beep",
    "delivery": "deliver",
    "unattended abandoned": "unattended abandoned unclaimed ownerless",
    "steal theft": "steal stolen theft shoplift",
    "intruder": "burglar prowler trespass",
    "icy ice": "ice icy frost",
    "bbq barbecue": "bbq barbecue",
    "unwell ill sick": "unwell ill sick vomit dizzy",
    "full": "overflowing",
    "stuck jammed": "stuck jammed trapped",
    "floor": "ground carpet tiles",
    "ground": "floor",
    "roof ceiling": "roof ceiling skylight",
    "person": """carer gardener receptionist chef cook waiter porter clerk baker mechanic courier
        teacher shopper swimmer lifeguard operator technician contractor caretaker figure adult""",
    "fuel": "diesel petrol",
    "boat": "yacht cruiser dinghy powerboat ship vessel",
    "luggage baggage": "suitcase bag holdall",
}
_SAME_STATES = {
    r"out of (?:order|service)|not working": (
        "out of order",
        "out of service",
        "not working",
        "broken",
    ),
    r"power (?:cut|outage|failure|fail|go out|go off)": ("power cut", "power fails", "loses power"),
    r"(?<=alarm )go off": ("sound",),
}


def who_is_named(sentence: str) -> str:
    """Give the name of the person that a sentence opens with, if it has a title."""
    found = _TITLED.match(sentence)
    return found[1] if found else ""


def reworded(clause: Clause) -> Iterator[Clause]:
    """Give a clause again in the other ways in which a record tells of it."""
    own, said = terms(clause.text), words(clause.text)
    if own and own[0] in _HAPPENINGS and not (clause.verb or clause.subject):
        yield replace(clause, verb=next(word for word in said if stem(word) == own[0]))
    for pattern, others in _SAME_STATES.items():
        if found := re.search(rf"\b(?:{pattern})\b", text := " ".join(said)):
            for other in (other for other in others if other != found[0]):
                yield replace(clause, text=text.replace(found[0], other), verb="")


def other_terms(clause: Clause) -> dict[str, str]:
    """Map a record's terms to those of a clause that they show."""
    own, found = terms(clause.text), dict[str, str]()
    for named, shown in _SHOWN_BY.items():
        for term in set(own).intersection(terms(named)):
            found |= dict.fromkeys(terms(shown), term)
    is_told = set(own) - set(terms(" ".join([clause.subject, *clause.places])))
    for term in _PUBLIC.intersection(terms(clause.subject)) if is_told else ():
        found |= dict.fromkeys(_BY_LOOKS, term)
    return found
