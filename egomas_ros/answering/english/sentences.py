"""Reads one sentence: what it denies, who acts in it, and whether it only talks of something."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.text import words
from egomas_ros.text.words import NEGATIONS, STOPWORDS

_REACH = 4  # How many words that carry meaning a "no" governs.
_TURNS = frozenset(["but", "and", "while", "because", "so", "although", "though", "where", "only"])
_PLACING = frozenset(["in", "on", "at", "by", "near", "beside", "behind", "under", "from"])
_BESIDE = frozenset(["by", "near", "beside", "behind", "past", "opposite"])
_FUNCTIONAL = (STOPWORDS | _BESIDE) - lexicon.DETERMINERS
_LACKING = re.compile(r"\b(?:without|with no)$", re.I)
_JOINT = re.compile(r",? (?:and|but|while|whereas) |; ")
_GONE = re.compile(
    r"\b(?:is|are|was|were|has|have|been|went) (?:now |still |all )?"
    rf"(?:{'|'.join(lexicon.ABSENT)})\b(?! to)"
    r"|\b(?:is|are|was|were)(?: not|n['’]t| no longer) (?:here|there|in|on|at|by|where|visible)\b"
    r"|\b(?:has|have) been (?:removed|taken away)\b"
    r"|\b(?:is|are|was|were|has|have|did|does|do)(?: not|n['’]t)(?=\.?$)",
    re.I,
)


@dataclass(frozen=True)
class Statement:
    """A sentence as parallel lists of words and terms, with the positions that it denies."""

    text: str
    words: tuple[str, ...]
    terms: tuple[str, ...]
    denied: frozenset[int]
    quoted: frozenset[int]

    def positions(self, terms: Collection[str]) -> list[int]:
        """Find where any of some terms stand."""
        return [
            at
            for at, term in enumerate(self.terms)
            if term in terms and self.words[at] not in STOPWORDS
        ]

    def colours_of(self, at: int) -> set[str]:
        """Give the colours of the thing at a position: "a red metal box", or "the box is red"."""
        colours = set()
        for word in reversed(self.words[max(at - 4, 0) : at]):
            if word in STOPWORDS and word != "and":
                break
            colours.add(word)
        after = self.words[at + 1 : at + 4]
        if after[:1] in (("is",), ("are",), ("was",), ("were",)):
            colours.update(after)
        return {words.stem(word) for word in colours if word in COLOURS or word == "gray"}

    def is_talk(self, at: int) -> bool:
        """Tell whether the word at a position is only quoted, spoken of, wished or asked."""
        nearby = range(max(at - 8, 0), at)
        spoken = any(self.terms[before] in lexicon.SPEAKING for before in nearby)
        pictured = any(
            self.words[b] in lexicon.LIKENESSES and self.words[b + 1] == "of" for b in nearby[-4:]
        )
        unreal = not lexicon.UNREAL.isdisjoint(self.words[max(at - 6, 0) : at])
        unreal = unreal or any(self._foresees(before) for before in nearby[-6:])
        return at in self.quoted or spoken or pictured or unreal or self.text.endswith("?")

    def _foresees(self, at: int) -> bool:
        """Tell "going to fix it" from "going to the shed"."""
        word, to, after = [*self.words[at : at + 3], "", ""][:3]
        return word in ("going", "coming") and to == "to" and after not in lexicon.DETERMINERS

    @property
    def switch(self) -> str:
        """Whether it says that something is on or off, or is turned so. Neither is a term."""
        for at, word in enumerate(self.words[1:], 1):
            if word in ("on", "off"):
                following = self.words[at + 1] if at + 1 < len(self.words) else "and"
                before = self.words[at - 1]
                is_turned = before in lexicon.SWITCHING - {"left", "leave", "leaves"}
                ends = following in ("and", "but", "again", "now", "in", "at", "since", "for")
                is_so = not (lexicon.SWITCHING | lexicon.COPULAS).isdisjoint(self.words[:at])
                if is_turned or (ends and is_so and (word == "on" or not lexicon.is_verb(before))):
                    return word
        return ""

    @property
    def direction(self) -> str:
        """Whether something is moved in or out, if it is one of them. Neither is a term."""
        is_plain = "into" in self.words or " out of " in self.text
        if not (is_plain or lexicon.MOVING.intersection(self.terms)):
            return ""
        inward = "into" in self.words or self.words[-1] in ("in", "inside", "indoors")
        outward = not {"out", "outside", "outdoors"}.isdisjoint(self.words)
        return "" if inward == outward else "in" if inward else "out"

    def has_another_doer(self, doer: Collection[str], verb: Collection[str]) -> bool:
        """Tell whether an act is not by the one named: "the cook by the porter drops a tray"."""
        named, acts = self.positions(doer), self.positions(verb)
        after = (w for at in acts for w in self.words[at + 1 :] if w not in lexicon.PARTICLES)
        if not named or next(after, "") not in lexicon.DETERMINERS:
            return False

        def is_subject(at: int) -> bool:
            before = (word for word in self.words[max(at - 4, 0) : at][::-1] if word in _FUNCTIONAL)
            return at < acts[-1] and next(before, "") not in _BESIDE

        return not any(map(is_subject, named))

    @property
    def is_of_a_state(self) -> bool:
        """Whether it says how something is, and tells of no act."""
        has_verb = any(map(lexicon.is_verb, self.words))
        return not has_verb and not lexicon.COPULAS.isdisjoint(self.words)

    @property
    def is_of_a_lack(self) -> bool:
        """Whether it only says that somebody has not got a thing, which may be anywhere else."""
        return "without" in self.words or "with no" in self.text

    def described_by(self, at: int) -> set[str]:
        """Give the terms of the name that a word stands before: "window" in "an open window"."""
        before = self.words[max(at - 2, 0) : at]
        if lexicon.DETERMINERS.isdisjoint(before[-1:]) and not (
            at > 1 and before[-1].endswith("ly")
        ):
            return set()
        name = takewhile(lambda to: self.words[to] not in STOPWORDS, range(at + 1, len(self.words)))
        return {self.terms[to] for to in name}

    def name_around(self, head: Collection[str]) -> frozenset[str]:
        """Give the terms that say which one of a kind it is: "back" and "2" in "back door 2"."""
        if not (found := self.positions(head)):
            return frozenset()
        before = takewhile(lambda at: self.words[at] not in STOPWORDS, range(found[0] - 1, -1, -1))
        number = [term for term in self.terms[found[0] + 1 : found[0] + 2] if term[0].isdigit()]
        named = {self.terms[at] for at in before if not lexicon.is_verb(self.words[at])}
        return frozenset([*(named - lexicon.OPPOSITES.keys()), *number])

    def is_nominal(self, at: int) -> bool:
        """Tell whether a word names a quality or a stuff: "a clean floor", "covered in dust"."""
        word, before = self.words[at], self.words[at - 1] if at else "the"
        describes = at + 1 < len(self.words) and self.words[at + 1] not in STOPWORDS
        if lexicon.is_past(word):  # "The broken window" is what is left afterwards.
            describes = describes or word == "left"
            return describes and at > 0 and (before in lexicon.DETERMINERS or before.endswith("ly"))
        if word.endswith(("ing", "s")):
            return False
        if before in lexicon.DETERMINERS:
            return describes
        return before != "to" and before in lexicon.PREPOSITIONS | {"is", "are", "looks", "look"}

    def is_noun(self, at: int) -> bool:
        """Tell "a music stand" from "a sign stands", "we stand" and "it is standing"."""
        word, before = self.words[at], self.words[max(at - 3, 0) : at]
        if lexicon.is_verb(word) and (word.endswith(("ing", "ed")) or not before):
            return False
        name = list(takewhile(lambda other: other not in STOPWORDS, reversed(before)))
        opening = before[-len(name) - 1] if len(name) < len(before) else ""
        if word.endswith("s"):
            return not name or (opening not in ("a", "an") and len(name) < 2)
        return opening not in ("i", "we", "they", "you", "to", "he", "she", "it")

    def is_modifier(self, at: int) -> bool:
        """Tell whether a noun only says what kind another is: the fire in "the fire exit"."""
        word, head, after = [*self.words[at : at + 3], "", ""][:3]
        functional = STOPWORDS | lexicon.PREPOSITIONS | lexicon.AFTER_NOUNS
        if not head or head in functional or word.endswith("s") or head.endswith(("s", "ly")):
            return False
        compound = f"{word} {head}" in self.text.lower() and not lexicon.is_verb(head)
        ends = not after or after in functional or after[-1] == "s"
        return compound and head.isalpha() and ends

    @property
    def is_plain(self) -> bool:
        """Whether it states a fact, with no order, wish, plan, doubt or hearsay in it."""
        doubt = self.text.endswith("?") or not lexicon.UNREAL.isdisjoint(self.words)
        is_order = self.words[0] in ("do", "don", "never")
        return not (doubt or is_order or lexicon.SPEAKING.intersection(self.terms))

    def is_report(self) -> bool:
        """Tell whether speech tells of the past as a fact."""
        past = any(word in ("was", "were") or lexicon.is_past(word) for word in self.words)
        return past and self.is_plain and not self.denied

    def actor(self, at: int, teller: str, agents: Mapping[str, str], reach: int) -> str:
        """Name the agent who does what stands at a position; nobody if it is only seen.

        At most `reach` words that carry meaning may stand between the two.
        """
        for before in range(at - 1, -1, -1):
            word = self.words[before]
            if before + 1 < at and (reach := reach - (self.words[before + 1] not in STOPWORDS)) < 0:
                return ""
            if self.terms[before] in lexicon.LOOKING or word in ("he", "she", "they", "someone"):
                return ""
            if word in ("i", "we") or (word == "my" and not before):
                return teller
            follows = self.words[before - 1] if before else ""
            owns = self.words[before + 1] == "s"
            if word in agents and not owns and follows not in lexicon.PREPOSITIONS:
                return agents[word]
        return ""


def _ends_a_name(said: tuple[str, ...], at: int) -> bool:
    word, following = [*said[at : at + 2], ""][:2]
    takes_object = following in lexicon.DETERMINERS | lexicon.PREPOSITIONS - {"on", "of"}
    is_verb = lexicon.is_verb(word) or (word.endswith("s") and takes_object)
    return is_verb or word in STOPWORDS - {"or", "of"}


def _denied(text: str, tokens: list[re.Match[str]], said: tuple[str, ...]) -> frozenset[int]:
    denied, left, end, is_lack = set(), 0, 0, False
    for at, (token, word) in enumerate(zip(tokens, said, strict=True)):
        between, end = text[end : token.start()], token.end()
        placed = word in _PLACING and at - 1 in denied
        if is_lack and at - 1 in denied and _ends_a_name(said, at):
            left = 0  # "A man without a helmet climbs the ladder."
        if word in _TURNS or placed or re.search(r"[,;:—]", between):
            left = 0
        seeking = word == "for" and words.stem(said[at - 1]) in ("look", "search", "hunt")
        seeking |= word == "to" and words.stem(said[at - 1]) in ("fail", "unabl")
        if word in NEGATIONS or seeking or (word == "t" and said[at - 1].endswith("n")):
            left = 0 if text[end : end + 1] == "-" else _REACH
            is_lack = bool(_LACKING.search(text[max(end - 8, 0) : end]))
        elif left and word not in STOPWORDS:
            denied.add(at)
            left -= 1
    if "to" in said and re.search(r"\b(?:tr[yi]|attempt)\w* to\b.*\bbut\b", text, re.I):
        denied.add(said.index("to") + 1)
    if gone := _GONE.search(text):
        start = max(text.rfind(mark, 0, gone.start()) for mark in (",", ";", " and ", " but "))
        if re.fullmatch(
            r"\W*(?:\w+ )?(?:it|they|he|she)\W*", text[max(start, 0) : gone.start()], re.I
        ):
            start = -1  # "I came for the key, but it is gone."
        denied.update(at for at, token in enumerate(tokens) if start < token.start() < gone.start())
    return frozenset(denied)


@lru_cache(maxsize=20_000)
def read_statement(text: str) -> Statement:
    """Analyse a sentence."""
    tokens = words.written_words(text)
    said = tuple(token[0].lower() for token in tokens)
    quotes = [found.span() for found in re.finditer(r'["“][^"”]*["”]?', text)]
    quoted = (at for at, t in enumerate(tokens) if any(a < t.start() < b for a, b in quotes))
    return Statement(
        text, said, tuple(map(words.stem, said)), _denied(text, tokens, said), frozenset(quoted)
    )


@lru_cache(maxsize=20_000)
def parts_of(sentence: str) -> tuple[str, ...]:
    """Cut "the hatch is open and the window is shut" where each side has its own subject."""
    parts, start = [], 0
    for joint in _JOINT.finditer(sentence):
        left, right = (
            words.words(sentence[start : joint.start()]),
            words.words(sentence[joint.end() :]),
        )
        has_subject = right[:1] in (["the"], ["a"], ["an"])
        if has_subject and all(lexicon.COPULAS.intersection(side) for side in (left, right[:6])):
            parts.append(sentence[start : joint.start()])
            start = joint.end()
    return (*parts, sentence[start:])


def is_reversible(state: str) -> bool:
    """Tell whether some words end in a state that has an opposite: "the door open"."""
    said = read_statement(f"it is {state}")
    return bool(said.switch) or said.terms[-1] in lexicon.OPPOSITES


def in_third_person(text: str, teller: str) -> str:
    """Put a name in place of "I", so that a model knows who is meant."""
    for pattern, ending in (
        (r"\bI(?:'m| am)\b", " is"),
        (r"\b[Mm]y\b", "'s"),
        (r"\b(?:I|me)\b", ""),
    ):
        text = re.sub(pattern, (teller + ending).replace("\\", r"\\"), text)
    return text
