"""Reads a question about things, people, acts or writing. It places every word, or gives up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from egomas_ros.answering.english.scenes.phrases import Named, UnplacedError, noun_for, noun_phrases
from egomas_ros.answering.english.scenes.roles import Roles
from egomas_ros.answering.english.scenes.words import Phrase, Vocabulary
from egomas_ros.answering.scene import APPEARED, SceneQuestion, Sought
from egomas_ros.facts import PERSON
from egomas_ros.text.words import STOPWORDS, stem, words

_QUOTED = re.compile(r"[\"“]([^\"“”]{1,300})[\"”]?|(?<!\w)'([^']{1,300})(?:'(?!\w)|$)")
_SAYING = re.compile(
    r"\b(?:saying|(?:that|which) (?:says|said|reads?)|labell?ed|marked|(?:with )?the words?"
    r"|(?<=sign )reading|(?<=sign )say|(?<=label )say) (?!(?:on|in|at|of|is|are|was|were)\b)(.+)",
    re.I,
)
_HEADS = ("ask", "who", "what")
_OF_NO_WEIGHT = ("different", "distinct", "separate", "unique", "individual", "main", "same")
_DETAILS = ("which", "colour", "wears", "holds", "does", "says")
# The questions whose answers heed each moment.
_HEEDING: dict[str, tuple[str, ...]] = {
    "start": ("count", "whether", "state", *_DETAILS),
    "now": ("count", "whether", "state", "where", *_DETAILS),
    "peak": ("count",),
    "fewest": ("count",),
}
_HELPING = ("be", "have", "do")


def _without_quotation(text: str) -> tuple[str, tuple[str, ...]]:
    """Take out the writing that a question quotes: it names no thing."""
    if found := _QUOTED.search(text):
        rest = f"{text[: found.start()]} {text[found.end() :]}"
        return re.sub(r"\b(?:reading|reads)\b", "saying", rest), tuple(words(found[1] or found[2]))
    if (found := _SAYING.search(text)) and not re.match(r"what\b", text, re.I):
        return text[: found.start(1)].replace("reading", "saying"), tuple(words(found[1]))
    return text, ()


@dataclass
class _Frame:
    """Reads what is asked, of whom, where and when, and leaves the rest to `Roles`."""

    vocabulary: Vocabulary
    asks: str = ""
    head: str = ""  # "who" or "what", where that opens the question.
    fields: dict[str, Any] = field(default_factory=dict)
    agents: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    rest: list[Phrase] = field(default_factory=list)

    def read(self, phrases: Sequence[Phrase]) -> None:
        sees = [at for at, phrase in enumerate(phrases) if phrase.tag == "see"]
        for at, phrase in enumerate(phrases):
            if phrase.tag in ("agent", "observer") or self._observes(phrases, at):
                self._observer(phrases, at, sees)
            elif phrase.tag in ("place", "view"):
                self._setting(phrase)
            elif phrase.tag in _HEADS:
                self._head(phrase)
            elif phrase.tag in ("order", "length"):
                self.fields[phrase.tag] = int(phrase.value)
            elif phrase.tag == "moment":
                self.fields["moment"] = phrase.value
            elif phrase.tag == "stay":
                self.fields["whole_stay"] = True
                if self.asks == "count" and phrase.text.startswith("remain"):
                    self.fields["moment"] = "now"
            elif phrase.tag == "or" and at and phrases[at - 1].tag == "agent":
                self.fields["each_agent"] = False
            elif phrase.tag == "see":
                self._drop("to")  # "The first to see it".
            elif phrase.tag != "filler":
                if phrase.tag in _HELPING:
                    is_now = phrase.value == "now" or phrase.text in ("does", "do")
                    self.fields.setdefault("present", is_now)
                self.rest.append(phrase)

    def _observes(self, phrases: Sequence[Phrase], at: int) -> bool:
        """Tell "has anyone seen a cup" from "was anyone seen"."""
        if phrases[at].tag != "who" and phrases[at].value != "anyone":
            return False
        later = (p for p in phrases[at + 1 :] if p.tag not in ("filler", "order", "have", "to"))
        is_passive = at > 0 and phrases[at - 1].tag in ("be", "filler")
        return next(later, Phrase("")).tag == "see" and not is_passive

    def _observer(self, phrases: Sequence[Phrase], at: int, sees: Sequence[int]) -> None:
        phrase = phrases[at]
        before = [p for p in phrases[:at] if p.tag not in ("the", "agent", "or", "and")][-1:]
        introduced = any(
            p.tag in ("by", "to", "observer") or p.text in ("on", "in front of", "of", "s")
            for p in before
        )
        # In "did Ada fall" and "who saw a robot", the robot is no observer.
        watching = bool(sees) and at < sees[-1]
        of_camera = "camera" in " ".join(p.text for p in phrases[at : at + 3])
        passive = introduced and (bool(sees) or of_camera or before[0].text == "according to")
        if not (watching or passive or of_camera or phrase.text == "according to"):
            raise UnplacedError
        if phrase.tag == "agent":
            self.agents.append(phrase.value)
        elif phrase.tag == "who" or (self.head == "what" and before and before[0].tag == "what"):
            self.asks, self.head = "observers", ""
        elif self.asks == "count" and before and before[0].tag == "ask":
            self.asks = "count_observers"
        self._drop("the", "a", "of", "and", *(("by", "to", "position") if introduced else ()))

    def _drop(self, *tags: str) -> None:
        while self.rest and self.rest[-1].tag in tags:
            self.rest.pop()

    def _setting(self, phrase: Phrase) -> None:
        """Take "in the kitchen" or "on the video", with the words that lead up to it."""
        if self.rest and self.rest[-1].tag in ("a", "colour"):
            raise UnplacedError
        self._drop("the", "of")
        if self.rest and self.rest[-1].value in ("above", "under", "left of", "right of"):
            raise UnplacedError
        if self.rest and self.rest[-1].tag in ("position", "to"):
            self.rest.pop()
        if phrase.tag == "place":
            self.places.append(phrase.value)
        self.rest.append(Phrase("setting"))

    def _head(self, phrase: Phrase) -> None:
        if phrase.tag == "ask":
            # "What is the colour of", "what was she doing", "how many times".
            if self.asks and (self.asks, phrase.value) != ("count", "count"):
                raise UnplacedError
            self.asks = phrase.value
            self.fields["names_day"] = phrase.text.endswith(" day")
            if self.head == "what" or phrase.value != "does":
                self.head = ""
            else:
                raise UnplacedError
        elif not (self.head or self.asks or any(p.tag == "named" for p in self.rest)):
            self.head = phrase.tag
            self._drop("position")
        elif phrase.text in ("who", "which"):
            self.rest.append(Phrase("that"))
        else:
            raise UnplacedError


def _opened(frame: _Frame) -> list[Phrase]:
    """Put a noun in the place of "who" or "what", unless one follows it."""
    rest = [p for p in frame.rest if p.tag != "setting"]
    nouns = [p for p in rest if isinstance(p, Named)]
    if frame.asks == "times" and all(p.tag in _HELPING for p in rest):  # "How many visits".
        return [Named("named", sought=noun_for(PERSON, frame.vocabulary))]
    if frame.asks == "duration" and frame.fields.get("length") and not frame.head and not nouns:
        return [Named("named", sought=noun_for(PERSON, frame.vocabulary)), *frame.rest]
    if frame.head == "who":
        tags = [p.tag for p in rest if p.tag not in ("be", "the")]
        if tags[:1] == ["named"] and nouns[0].sought.called == PERSON and rest[0].tag == "be":
            return frame.rest  # "Who was the first person".
        return [Named("named", sought=noun_for(PERSON, frame.vocabulary)), *frame.rest]
    if frame.head == "what" and not (rest and rest[0].tag == "named"):
        is_said = [p.tag for p in rest[:2]] == ["be", "named"] and not nouns[0].sought.called
        if not is_said:  # "What is the object on the bed" has its own.
            return [Named("named", sought=Sought()), *frame.rest]
    return frame.rest


def _plainly(phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """Replace the phrases that stand for others."""
    is_past = any(phrase.text in ("did", "had") for phrase in phrases)
    for before, phrase in pairwise([Phrase(""), *phrases]):
        # "How many visitors did we have" asks what was seen.
        is_host = is_past and before.text in ("we", "you") and phrase.text in ("have", "had", "get")
        if is_host or (before.tag in ("observer", "agent") and phrase.text.startswith("pass")):
            yield Phrase("see")
        elif phrase.tag == "cycling":
            yield from (Phrase("act", stem("ride")), Phrase("a"), Phrase("noun", "bicycle"))
        elif not before.tag and phrase.text == "read":  # "Read the sign".
            yield from (Phrase("what"), Phrase("say"))
        elif phrase.text not in _OF_NO_WEIGHT:
            yield phrase


def _checked(question: SceneQuestion) -> SceneQuestion:
    """Refuse what its answer would pass over: the "first" in "did the man leave first"."""
    asks, moment, sought = question.asks, question.moment, question.sought
    heeded = _HEEDING.get(moment, (asks,))
    is_at_once = moment == "peak" and sought.least > 1 and asks in ("whether", "state", "when")
    if (
        not (asks in heeded or is_at_once)
        or (moment not in ("", "now") and sought.verbs not in ((), (APPEARED,)))
        or (question.order and asks in ("whether", "state", "count", "count_observers", "times"))
        or (question.length and asks != "duration")
        or (question.of_doer and asks == "duration")
    ):
        raise UnplacedError
    return question


def _read(text: str, vocabulary: Vocabulary, names: dict[tuple[str, ...], Phrase]) -> SceneQuestion:
    text, quoted = _without_quotation(text)
    phrases = list(_plainly(vocabulary.cut(words(text), names)))
    frame = _Frame(vocabulary)
    frame.read(noun_phrases(phrases, vocabulary))
    fields = frame.fields
    if frame.head == "what" and not frame.asks:
        if fields.get("moment") in ("peak", "fewest"):  # "What was the most people at once".
            frame.asks, frame.head = "count", ""
        elif [phrase.text for phrase in frame.rest[-1:]] == ["do"]:
            frame.asks, frame.head = "does", ""
        elif fields.get("length") and not any(isinstance(p, Named) for p in frame.rest):
            frame.asks, frame.head = "duration", ""  # "What was the longest visit".
    asks = frame.asks or ("which" if frame.head else "whether")
    roles = Roles(vocabulary, asks, quoted, present=fields.get("present", False))
    roles.read(_opened(frame))
    question = roles.question()
    if question.sought == Sought() and (question.asks != "which" or not roles.names_anything):
        raise UnplacedError  # "What did you see" and "did anything happen" ask for a recap.
    if fields.get("length") and question.asks == "which":
        question = replace(question, asks="duration", names_who=True)
    moment = fields.pop("moment", question.moment)
    if question.asks == "whether" and (moment == "now" or fields.get("present")):
        is_state = question.sought.verbs in ((), ("left", "taken away")) and not any(
            p.tag == "see" for p in phrases
        )
        question = replace(question, asks="state" if is_state or moment == "now" else "whether")
    fields.setdefault("each_agent", len(frame.agents) > 1)
    fields.setdefault("order", question.order)
    agents, places = tuple(frame.agents), tuple(frame.places)
    return _checked(replace(question, moment=moment, agents=agents, places=places, **fields))


@lru_cache(8)  # A large team has many, and they seldom change.
def _names(agents: tuple[str, ...], places: tuple[str, ...]) -> dict[tuple[str, ...], Phrase]:
    names = {}
    for tag, known in (("place", places), ("agent", agents)):
        for name in known:
            if not STOPWORDS.issuperset(said := words(name)):
                for form in (said, ["".join(said)], re.findall(r"\d+|\D+", "".join(said))):
                    names[tuple(form)] = Phrase(tag, name)
    return names


def read_scene(
    text: str, vocabulary: Vocabulary, agents: Sequence[str] = (), places: Sequence[str] = ()
) -> SceneQuestion | None:
    """Read a tidied question without its time words. None: some word of it has no place."""
    try:
        return _read(text, vocabulary, _names(tuple(agents), tuple(places)))
    except UnplacedError:
        return None
