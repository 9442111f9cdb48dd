"""The general English that questions and captions are read with, numbers included."""

import re
from collections.abc import Sequence

from egomas_ros.text import words
from egomas_ros.text.words import PAST_FORMS, PLAIN_FORM, stem, wordlist

COLOURS = words.COLOURS | wordlist("navy maroon teal turquoise")  # People name more than cameras.

UNREAL = wordlist("""
    will ll would should could might must shall need needs want wants hope hopes plan plans
    planning if whether tomorrow later soon promised asked please maybe due expected scheduled
    may booked postponed cancelled canceled supposed heard think rumour
""")

ABSENT = wordlist("missing gone absent vanished disappeared nowhere")

DETERMINERS = wordlist("a an the this that these those our my your his her their its any some")

AUXILIARIES = wordlist("""
    is are was were am be been being has have had do does did can could will would should
""")

PREPOSITIONS = wordlist("""
    in on at by near under over behind beside inside outside to from with of for into onto off
    next against along across through above below around about without
""")

# The words that questions turn on, whose misspellings are mended first.
QUESTION_WORDS = wordlist("""
    when where what which who many times first last before after yesterday today morning afternoon
    evening night monday tuesday wednesday thursday friday saturday sunday robot robots happened
    colour color between since hours minutes doing seen often anyone there while
""")
PARTICLES = wordlist("off out over down up away back")

# A record may put these otherwise, or leave them out, and mean the same.
NEARNESS = wordlist("near next beside inside outside along across around past close nearby")

_UNCHANGED_VERBS = wordlist("cut put set shut hit hurt burst split spread")

SIMPLE_PASTS = wordlist("""
    began blew broke came drank drove ate fell flew gave grew ran rang sang sank saw shook spoke
    stole swam threw took tore went woke wore wrote
""")

_IRREGULAR = frozenset(PLAIN_FORM[form] for form in PAST_FORMS)

_CONTRASTS = """
    open ajar reopen / close shut; lock padlock / unlock; load / unload; plug / unplug;
    block obstruct / clear unblock; full fill / empty; clean / dirty; wet / dry; hot / cold;
    raise / lower; tidy / untidy messy; broken faulty jam stuck / repair mend fix work;
    start restart / stop;
    occupied / vacant; awake / asleep; connect / disconnect; lit / unlit dark; busy crowded / quiet
"""
SWITCHING = wordlist("""
    turn turns turned turning switch switches switched switching power powered left leave leaves
    shut shuts
""")
SWITCHED_ON = wordlist("run running going")
WEARING = wordlist("wear wears wore wearing")  # "A man in a hat" has it too.
COPULAS = wordlist("is are was were")

# After these, a thing is no longer there.
REMOVAL = re.compile(
    r"\b(?:(?:mop|clean|wip|sweep|swept|clear)\w* (?:\w+ ){0,3}?up|remov\w+"
    r"|(?:t[ao][ko]\w+|driv\w+|drove|carr\w+|tow\w*|haul\w*|rid\w+|rode|wheel\w*)"
    r" (?:\w+ ){0,4}?(?:away|off site)"
    r"|departs?|departed|(?:drives|drove|pulls|pulled) (?:off|out)|"
    r"(?<!of )(?<!the )(?<!en )(?<!dead )(?<!dry )(?<!wet )leaves?"
    r"(?= (?:in|with|for|through|on (?:an?|foot)) )|"
    r"(?:(?:leaves|leaving|ha(?:s|ve) left)(?: the \w+)?|(?:walk|head|sign)\w* out)"
    r"(?= *(?:[.,]|$)))\b",
    re.I,
)

# How a record tells of a further arrival, of a time, of a cause and of writing.
ARRIVES_AGAIN = re.compile(r"\b(?:arriv\w+|returns?|again|another|(?:pull|back|come|walk)\w* in)\b")
A_TIME = re.compile(
    r"\d|day|morrow|night|morning|noon|evening|week|month|hour|minute|clock|th\b|\bat \w+$"
    r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|after|before|soon)\b",
    re.I,
)
A_DAY_OR_HOUR = re.compile(r"\b(?:(?!to)\w+day|last (?:night|week)|\w+ ago|o'clock)\b", re.I)
A_LENGTH = re.compile(r"\b(?:second|minute|min|hour|day|week|month|year)s?\b", re.I)
A_CAUSE = re.compile(r"\b(?:because|since|due|after|so|why|caus\w+|from|by|to|and|with)\b", re.I)
RESTORED = re.compile(r"\b(?:again|back (?:in|on|up))\b", re.I)
OWN_ACT = re.compile("I ")
EVERY = re.compile(r"\b(?:all|both|every|each)\b", re.I)
ONLY_SOME = re.compile(r"\b(?:only|except|(?:but|just) one|(?:one|two|some) of|apart from)\b", re.I)
OWNING = re.compile(r"\w['’]s\b|\b(?:belong\w+|own\w*|his|her|their|my)\b", re.I)
WRITING = re.compile(r"\b(?:read(?:s|ing)|say(?:s|ing)|said|written|marked|labell?ed)\b|[\"“]")
POINTS_BACK = re.compile(r"\b(?:he|she|it|they|him|her|that|this)\b", re.I)

# "A poster of a tiger" is no tiger. A photo or picture is how caption models speak of any frame.
LIKENESSES = wordlist("poster painting drawing statue mural sticker")

# Words that follow a noun without making another thing of it.
AFTER_NOUNS = wordlist("""
    today tomorrow tonight yesterday later soon nearby upstairs downstairs ahead overhead away back
    indoors outdoors asleep awake ajar open upright full empty close alone visible present
""")

ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5}

ABSENT_TERMS = frozenset(map(stem, ABSENT))

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# Seeing, as opposed to doing.
SEEING = _stems("""
    see spot notice observe witness find sight detect encounter discover glimpse glance watch look
    record report
""")

SPEAKING = _stems("""
    say tell mention announce ask talk discuss speak suggest explain warn remark comment complain
    promise request hear overhear
""")

# Words of the question itself, which the records have no reason to hold.
QUESTIONING = _stems("""
    happen following time last first usually often event correct sequence around group during
    based likely robot
""")

# Verbs that mean nothing until their particle or adjective: go off, get stuck.
LIGHT_VERBS = _stems("go get come")

# After these, the teller is a bystander.
LOOKING = _stems("see notice observe witness glimpse glance watch look spot")

OPPOSITES = {
    term: _stems(other)
    for pair in _CONTRASTS.split(";")
    for one, other in (pair.split("/"), pair.split("/")[::-1])
    for term in _stems(one)
}
# As nouns these name things that have nothing to do with the verbs, unlike a spill or a fall.
HOMONYMS = _stems("""
    stand rest lie run walk pass line show face hold look watch saw can set drive lead park step
    ring lift bear tie block train store sink
""")
# What is done to one of these is not done to the whole.
PARTS = _stems("lid cap handle cover bag box packet wrapper label peel skin holder rack")
# These work on a surface by what they take off it: to scrub mud off the ramp is to scrub the ramp.
CLEANING = _stems("scrub wipe wash rinse sweep mop clean clear hose brush scrape vacuum dust")
FILLING = _stems("refill restock replenish fill top")
# After these, "in" and "out" say which way.
MOVING = _stems("carry bring take wheel move let walk sign check drive push pull lead book clock")
ARRIVING = _stems("arrive come enter deliver unload bring pull appear")


def is_past(word: str) -> bool:
    """Tell whether a word looks like a verb's past form."""
    regular = word.endswith("ed") and len(word) > 4 and not word.endswith("eed")
    return regular or word in _UNCHANGED_VERBS or word in PAST_FORMS


def is_verb(word: str) -> bool:
    """Tell whether a word is plainly a verb. Most regular verbs cannot be told from nouns."""
    return is_past(word) or word in _IRREGULAR or (word.endswith("ing") and len(word) > 5)


NUMERALS = {word: n for n, word in enumerate(_SMALL.split())}
NUMERALS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}


def number_ending(said: Sequence[str]) -> int | None:
    """Read the number that some words end in: "12", "forty two", "a dozen"."""
    *before, word = said or [""]
    if word.isdecimal():
        return int(word) if len(word) < 10 else None
    if word in _SCALES:
        return _SCALES[word] * (number_ending(before) or 1)
    if word not in NUMERALS:
        return None
    tens = NUMERALS.get(before[-1], 0) if before and NUMERALS[word] < 10 else 0
    return NUMERALS[word] + (tens if tens >= 20 else 0)
