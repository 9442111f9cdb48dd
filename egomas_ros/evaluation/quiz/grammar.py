"""Reads the few sentence shapes that leave no doubt, and gives up on the rest.

The answering methods have their own grammar. Sharing it would share its mistakes with the labels.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from egomas_ros.text.words import (
    COLOURS,
    FIRST_PERSON,
    NEGATIONS,
    PLAIN_FORM,
    STOPWORDS,
    stem,
    wordlist,
    words,
)

_QUOTED = re.compile(r'["“][^"“”]*["”]')
_DEED = re.compile(
    r"(?:(?:Then|Next|Finally|Now|Meanwhile|Afterwards?|After that),? )?"
    r"I(?P<be> am|['’]m| was)? (?:(?:then|also|now|just|[a-z]{3,}ly) )*"
    r"(?P<verb>[a-z]+) (?P<rest>.+)"
)
_CLAUSE_END = re.compile(
    r"[,;:(—–!?]|\.(?!\d)"
    r"| (?:and|but|or|while|as|before|after|when|which|who|that|because|so|then|where|until) "
)
_LEAD_IN = re.compile(
    r"(?i)(?:In (?:this|the) (?:image|picture),? )?"
    r"(?:(?:The|This) (?:image|picture) (?:shows|depicts) |(?:I|we) can see )?"
)
_VERB = re.compile(r"\b(?:is|are|has|have|was|were|[a-z]{3,}(?:ing|ed|s))\b")
_LEANS = re.compile(r"(?i)\b(?:it|him|her|them|he|she|they|this|these)\b|[(:?!]")
# An intention, a clause that wants its object, or a remark on the recording.
_NO_DEED = re.compile(
    r"^going to\b|\bby (?:\w+ )?\w+ing$|\b(?:say|stat|ask)ing$|\b(?:video|footage|perspective)\b"
)
_PAST = wordlist("strode ground bit wound rose flung clung wrung slung sprang leapt trod wove")
_DOUBTS = NEGATIONS | wordlist("""
    t if whether maybe perhaps possibly probably likely presumably seem seems seemed seemingly
    appear appears appeared might may could would should will something someone missing gone
""")
_POINTERS = wordlist("it its they them their he him his she her this these those we us our you")
_NOT_DOING = frozenset(
    map(
        stem,
        wordlist("""
            see look glance watch observe notice note hear listen say ask tell mention respond reply
            comment suggest agree explain remark add state confirm acknowledge express exclaim think
            wonder feel know realize want need try plan decide prepare consider continue start begin
            find remain turn
        """),
    )
)
_HANDLING = frozenset(
    map(
        stem,
        wordlist("""
            use pick take grab hold carry lift open close shut put place set move push pull press
            load unload fill empty wash rinse wipe clean fold pour cut plug unplug adjust hand pass
            deliver fetch bring retrieve
        """),
    )
)
_OBJECT = re.compile(r"(?:(?:up|down|out|off|away|in) )?(?:the|an?|my|some) (.+)")
_SUBJECT = re.compile(
    r"(?i)(?:there is )?(?:an?|the) (?:pair of |few )?(.+?) "
    r"(?:is|are|has|have|stands|lies|sits|hangs|leans|rests|in|on|with|by|at|near)\b"
)
_PLACING = wordlist("""
    along around across behind beside inside outside near next toward towards back away aside closer
    forward together open shut tight
""")
_NOT_THINGS = wordlist("""
    hand hands arm arms head eye eyes face finger fingers leg legs foot feet hair body mouth nose
    gaze look glance step steps seat moment time turn sip bite break breath photo photos picture
    pictures video image scene view position posture grip attention thing things item items object
    objects one piece pieces part side end top room area space floor wall man woman person people
    group
""")
_DETERMINERS = wordlist("a an the one some several two three four five there")


@dataclass(frozen=True, slots=True)
class Deed:
    """What an agent says that it did: `I am | filling | the kettle`."""

    be: str
    verb: str
    rest: str

    def told_of(self, agent: str) -> str:
        """Put it in the third person; empty if it would not stand by itself."""
        said = words(self.rest)
        if stem(self.verb) in _NOT_DOING or _POINTERS.intersection(said) or said[-1] in STOPWORDS:
            return ""
        # The last three begin a pair, whose second half was cut off with the clause.
        if {"i", "me", "myself", "both", "between", "either"}.intersection(said):
            return ""
        if _NO_DEED.search(f"{self.verb} {self.rest}"):
            return ""
        be = {"": "", " was": "was "}.get(self.be, "is ")
        verb = self.verb if be else _third_person(self.verb)
        return f"{agent} {be}{verb} " + re.sub(r"\bmy\b", "their", self.rest)

    def handled(self) -> str:
        """Name the thing that it handles, if any."""
        found = _OBJECT.fullmatch(self.rest)
        if not found or stem(self.verb) not in _HANDLING:
            return ""
        return _leading_thing(found[1])


def _third_person(verb: str) -> str:
    if verb in PLAIN_FORM or verb in _PAST or re.search(r"[^e]ed$", verb):
        return verb
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(s|sh|ch|x|z|o)$", verb) else "s")


def _ends_a_name(word: str) -> bool:
    return word in STOPWORDS or word in _PLACING or word.endswith("ly")


def _thing(name: list[str]) -> str:
    plain = all(re.fullmatch(r"[a-z][a-z-]+", word) and not _ends_a_name(word) for word in name)
    # Either ending may be a participle that follows the name.
    if not (plain and 1 <= len(name) <= 3) or re.search(r"(ing|..ed)$", name[-1]):
        return ""
    return "" if name[-1] in _NOT_THINGS else " ".join(name)


def _leading_thing(phrase: str) -> str:
    """In "a row of cups" the first noun is no thing."""
    said = phrase.split()
    name = list(takewhile(lambda word: not _ends_a_name(word), said))
    return "" if said[len(name) :][:1] == ["of"] else _thing(name)


def _is_cut_short(clause: str, after: str) -> bool:
    """Tell whether a clause may end among adjectives: "the dark, wet floor", "a red and blue"."""
    if after.startswith(" and "):
        return not COLOURS.isdisjoint(words(clause)[-1:])
    following = re.match(r", ([a-z-]+)", after)
    return bool(following and not (_ends_a_name(following[1]) or following[1].endswith("ing")))


def without_quotes(text: str) -> str:
    """Drop quoted speech, in which "I" is someone else."""
    return _QUOTED.sub("(quote).", text)


def is_doubtful(sentence: str) -> bool:
    """Tell whether a sentence denies or hedges anything."""
    return not _DOUBTS.isdisjoint(words(sentence))


def deed_in(sentence: str) -> Deed | None:
    """Read the first clause of a sentence that begins with "I"."""
    if not (found := _DEED.fullmatch(sentence)):
        return None
    be, verb = found["be"] or "", found["verb"]
    rest = _CLAUSE_END.split(" " + found["rest"], maxsplit=1)[0].strip()
    if _is_cut_short(rest, found["rest"].lstrip()[len(rest) :]):
        return None
    if verb in STOPWORDS or verb == "can" or (be and not verb.endswith("ing")):
        return None
    return Deed(be, verb, rest) if words(rest) and not is_doubtful(f"{verb} {rest}") else None


def scene_in(sentence: str) -> str:
    """Give a short, plain sentence about what is in view as a clause; otherwise nothing."""
    clause = _LEAD_IN.sub("", sentence, count=1).rstrip(". ")
    said = words(clause)
    if not 4 <= len(said) <= 20 or said[0] in _POINTERS or FIRST_PERSON.intersection(said):
        return ""
    if is_doubtful(clause) or _LEANS.search(clause) or not _VERB.search(clause):
        return ""
    return clause[0].lower() + clause[1:] if said[0] in _DETERMINERS else clause


def subject_of(scene: str) -> str:
    """Name the thing that a scene is about, if any."""
    found = _SUBJECT.match(scene)
    return _leading_thing(found[1]) if found else ""
