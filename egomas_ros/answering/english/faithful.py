"""Checks that a model's plan asks what the message asks."""

import re
from collections.abc import Sequence
from itertools import pairwise

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.clauses import find_names, match_name
from egomas_ros.answering.english.lexicon import COLOURS
from egomas_ros.answering.english.messages import main_question, sentences_of
from egomas_ros.answering.english.placing import is_chat, is_content
from egomas_ros.answering.english.reading import QuestionReader
from egomas_ros.answering.english.spelling import is_english
from egomas_ros.errors import InputError
from egomas_ros.text.words import (
    NEGATIONS,
    capitalised_words,
    stem,
    terms,
    wordlist,
    words,
)

_DENIALS = NEGATIONS - {"cannot", "nor"} | {"unvisited", "unchecked"}
# These deny nothing that is asked about.
_NO_DENIAL = re.compile(
    r"\bor (?:not|no)\b|\bno (?:of|idea|clue|rush)\b|\bno\.|\bnot sure\b|,\s*no\W*$"
    r"|\b(?:i|we)(?: \w+)? (?:not|never)\b|\b(?:is|was|did|has) not (?:it|he|she|there)\W*$",
    re.I,
)
_MAY_DENY = re.compile(r"\b(?:miss|skip|lack|fail|forg[eo]t|sans|yet|zero|n't)|n'?t\b|less\b", re.I)
_NARROWING = wordlist("only except ignore ignoring excluding mean meant")
# In a remark, these are the asker's own affairs: "he billed us for 2 hours".
_A_LENGTH = re.compile(r"\b\w+ ?(?:hrs?|hours?|mins?|minutes?|quid|pounds|dollars|bucks)\b", re.I)
_FRAGMENT = 3  # Words.
_FOREIGN = 0.4  # With this share of words that are not English, a message is in another language.


def _numbers(text: str) -> set[int]:
    said = re.findall(r"\d+|[a-z]+", text.lower())
    counted = (
        lexicon.number_ending(said[: at + 1]) for at, word in enumerate(said) if word != "one"
    )
    return {number for number in counted if number is not None}


def _denies(text: str) -> bool:
    return not _DENIALS.isdisjoint(words(_NO_DENIAL.sub(" ", text)))


def is_foreign(message: str) -> bool:
    """Tell whether a message is in another language, whose words cannot be held to a plan's."""
    said = [word for word in words(message) if not word.isdigit()]
    strange = [word for word in said if not (word.isascii() and is_english(word))]
    return len(strange) >= max(_FOREIGN * len(said), 2)


def binds(reader: QuestionReader, remark: str) -> bool:
    """Tell whether a piece of a message narrows the question: "Ada", "only the red ones"."""
    said = words(remark)
    names = find_names(remark, [*reader.names.agents, *reader.names.places])
    is_telling = names or not COLOURS.isdisjoint(said) or any(map(str.isdigit, said))
    is_narrowing = len(said) <= _FRAGMENT or not _NARROWING.isdisjoint(said)
    return reader.is_time(remark) or bool(is_telling and is_narrowing)


class _Check:
    def __init__(self, reader: QuestionReader, message: str, previous: Sequence[str], plan: str):
        self._reader, self._plan = reader, plan
        self._message, self._all = message, " ".join([*previous, message])
        self._is_foreign, self._previous = is_foreign(message), previous
        # A remark that the plan takes nothing from may be dropped whole.
        wanted = {stem(word) for word in words(self._without_time(plan)) if is_content(word)}
        pieces = [
            p
            for sentence in sentences_of(message)
            for p in re.split(", | and (?=i |need |can)", sentence, flags=re.I)
        ]
        used = [p for p in pieces if wanted.intersection(terms(p)) or binds(reader, p)]
        self._used = used or pieces
        self._asked = ", ".join(self._used)

    def _without_time(self, text: str) -> str:
        return self._reader.period(text).rest

    def _span(self, text: str) -> tuple[int | None, int | None] | None:
        period = self._reader.period(text)
        return (period.since, period.until) if period.said else None

    def time(self) -> str:
        planned, asked = self._span(self._plan), self._span(self._asked)
        pieces = [*self._used, *sentences_of(self._message), self._message, *self._previous]
        if planned == asked or (planned and planned in map(self._span, pieces)):
            return ""
        question = main_question(self._message, self._reader.is_time)[0]
        if not (planned or self._span(question)) and re.match(
            "where (?:is|are) ", self._plan, re.I
        ):
            return ""  # It is when the thing is needed.
        if planned and not asked and not all(map(is_english, words(self._message))):
            return ""  # It has a word for the time that the rules do not know.
        if planned and self._previous and not self._without_time(self._message).strip("and ?"):
            return "" if self._span(f"{self._message} {self._previous[-1]}") else "a time"
        return "a time"

    def names(self) -> str:
        known = self._reader.names
        names = [*known.agents, *known.places]
        planned = {name for name, _, _ in find_names(self._plan, names)}
        offered = {name for name, _, _ in find_names(self._all, names)}
        offered |= {name for word in words(self._all) if (name := match_name(word, known.agents))}
        # "The loo" may become the toilets, but no robot may be brought in.
        added = [
            name for name in planned - offered if name in known.agents or self._is_made_up(name)
        ]
        said = set(terms(self._all))
        strangers = [w for w in capitalised_words(self._without_time(self._plan)) if w != "I"]
        added += [
            w for w in strangers if stem(w.lower()) not in said and w not in " ".join(offered)
        ]
        return next((f"the name {name}" for name in (*added, *self.lost_names())), "")

    def lost_names(self) -> list[str]:
        known = self._reader.names
        asked = find_names(self._asked, [*known.agents, *known.places])
        if re.match(r"(?:who|where|which) ", self._plan, re.I):  # "Ada or Bo" only offers answers.
            offers = (p for p in pairwise(asked) if self._asked[p[0][2] : p[1][1]] == " or ")
            asked = sorted(set(asked) - {name for pair in offers for name in pair})
        return [name for name, _, _ in asked if not find_names(self._plan, [name])]

    def _is_made_up(self, place: str) -> bool:
        said = words(self._all)
        is_plain = all(self._reader.names.knows([stem(w)]) or not is_content(w) for w in said)
        return is_plain and not set(terms(place)) & set(terms(self._all))

    def numbers(self) -> str:
        planned = _numbers(self._without_time(self._plan))
        asked = _numbers(_A_LENGTH.sub(" ", self._without_time(self._asked)))
        asked |= _numbers(self._without_time(main_question(self._message, self._reader.is_time)[0]))
        added = set() if self._is_foreign else planned - _numbers(self._all)
        asked &= _numbers(re.sub(r"\D", " ", self._all)) if self._is_foreign else asked
        return next((f"the number {n}" for n in sorted(added | (asked - _numbers(self._plan)))), "")

    def colours(self) -> str:
        planned, asked, offered = (
            {stem(word) for word in words(text)} & set(map(stem, COLOURS))
            for text in (self._plan, self._asked, self._all)
        )
        added = set() if self._is_foreign else planned - offered
        if re.match(r"what colou?r", self._plan, re.I):  # "Red or blue" only offers answers.
            asked -= {stem(w) for pair in re.findall(r"(\w+) or (\w+)", self._asked) for w in pair}
        return "a colour" if added or asked - planned else ""

    def negation(self) -> str:
        if self._is_foreign or _denies(self._plan) == _denies(self._asked):
            return ""
        tail = re.search(r"\bwhere (?:is|are|has|have|did) (?:it|they)\b.*", self._message, re.I)
        if tail and not (_denies(tail[0]) or _denies(self._plan)):
            return ""  # It was in the reason for asking.
        may_add = _denies(self._all) or _MAY_DENY.search(self._all)
        return "" if _denies(self._plan) and may_add else "a negation"


def what_differs(reader: QuestionReader, message: str, previous: Sequence[str], plan: str) -> str:
    """Name a time, name, number, colour or negation that a plan adds or loses, if there is one."""
    try:
        check = _Check(reader, message, previous, plan)
        tests = (check.time, check.names, check.numbers, check.colours, check.negation)
        return next(filter(None, (test() for test in tests)), "")
    except InputError:
        return "a time"


def lost_name(reader: QuestionReader, message: str, plan: str) -> str:
    """Give an agent or a place that a plan leaves out, if there is one."""
    try:
        return next(iter(_Check(reader, message, (), plan).lost_names()), "")
    except InputError:
        return ""


def draws_on(
    reader: QuestionReader, plan: str, question: str, remarks: Sequence[str], *, anything: bool
) -> bool:
    """Tell whether a plan takes a name, number, colour or time from the remarks, or `anything`."""
    taken = (set(terms(plan)) - set(terms(question))) & set(terms(" ".join(remarks)))
    known = terms(" ".join([*reader.names.agents, *reader.names.places, *COLOURS]))
    is_timed = reader.period(plan).said and not reader.period(question).said
    is_telling = any(term in known or term.isdigit() for term in taken)
    return bool(is_timed or is_telling or (anything and taken))


def new_words(message: str, plan: str) -> list[str]:
    """List the words that a plan looks for, though the message does not have them."""
    said = set(terms(message))
    return [w for w in words(plan) if is_content(w) and not is_chat(w) and stem(w) not in said]
