"""Tells by its words whether a sentence is of something that has gone wrong."""

import re
from functools import lru_cache

from egomas_ros.text import words

NOT = "not "
MISHAPS = frozenset(
    words.terms("""
    leak spill puddle drip burst overflow gush seep block obstruct broken crack smash shatter damage
    crash collide collision topple overturn collapse sag loose exposed
    alarm siren spark scorch smoulder smolder overheat stench contaminated toxic poison
    fault faulty fail failure malfunction unable jam stuck outage blackout
    stolen theft fight threat threaten stranger trespass vandal suspicious unauthorised unauthorized
    tamper unlocked forced unattended escape missing vanish accident urgent unsafe
    pain hurt ache dizzy vomit sick ill unwell fever numb slurred droop clammy wheeze swollen bruise
    fracture slump limp motionless confused distress agitated""")
)
# With a "not" or a "can't" before them.
_FAILINGS = words.terms(
    "wake rouse move respond answer find work stop stand walk speak swallow feel lock return"
)
_TROUBLES = MISHAPS | {NOT + value for value in _FAILINGS}
_HARMLESS = re.compile(r"(?<!paper )\bjam\b|\bstuck (?=to\b)|\balarm clock|\bblock of\b", re.I)


@lru_cache(8192)  # Robots repeat themselves.
def claims(text: str) -> frozenset[str]:
    """Give a text's terms. One that it denies is another term, since it says the opposite."""
    said, found = words.words(text), set()
    for at, word in enumerate(said):
        if word not in words.STOPWORDS:
            is_denied = any(w in words.NEGATIONS or w == "t" for w in said[max(at - 3, 0) : at])
            found.add(f"{NOT if is_denied else ''}{words.stem(word)}")
    return frozenset(found)


def denies(sentence: str) -> bool:
    """Tell whether a sentence says that something is not so."""
    return any(claim.startswith(NOT) for claim in claims(sentence))


def tells_of_trouble(sentence: str) -> bool:
    """Tell whether a sentence is of a mishap."""
    # "Nobody is walking" is an empty room, and no failing.
    is_empty = sentence.lower().startswith(("nobody", "no one", "nothing", "there is no"))
    return not (MISHAPS if is_empty else _TROUBLES).isdisjoint(claims(_HARMLESS.sub("", sentence)))
