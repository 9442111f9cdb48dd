"""Works out who did what to what, from a question's noun phrases and the words between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from egomas_ros.answering.english.scenes.phrases import Named, UnplacedError, noun_for
from egomas_ros.answering.english.scenes.words import Phrase, Vocabulary
from egomas_ros.answering.scene import (
    APPEARED,
    FLOOR,
    RETURNED,
    Asks,
    Moment,
    SceneQuestion,
    Sought,
    Written,
)
from egomas_ros.facts import PERSON
from egomas_ros.text import things
from egomas_ros.text.words import stem

_TO_A_THING = ("taken away", "put down", "handed over")
_MOVING = ("arrived", APPEARED, RETURNED, "left")
_PASSED_OVER = ("be", "do", "that", "the", "one", "and")
_LINKS = ("wear", "hold", "with", "have", "by", "to", "position", "of")
_NO_LINK = Phrase("")


@dataclass(eq=False)
class _Noun:
    sought: Sought

    @property
    def is_person(self) -> bool:
        return self.sought.called == PERSON

    def set(self, **fields: Any) -> None:
        self.sought = replace(self.sought, **fields)

    def add(self, key: str, value: object) -> None:
        self.set(**{key: (*getattr(self.sought, key), value)})


def _is_ridden(noun: str) -> bool:
    return things.usual_name(noun) in things.RIDDEN


def _is_on_a_sign(sought: Sought) -> bool:
    """Tell whether "what is on it" asks for writing."""
    if sought.called or [position for position, _ in sought.positions] not in (["on"], ["in"]):
        return False
    bearer = sought.positions[0][1]
    return bool(bearer.written) or bearer.called in things.BEARERS


class Roles:
    """Goes through the phrases once. A verb or preposition is a link that waits for its noun."""

    def __init__(
        self, vocabulary: Vocabulary, asks: str, quoted: tuple[str, ...], *, present: bool
    ) -> None:
        self._present = present
        self._vocabulary, self._asks, self._quoted = vocabulary, asks, quoted
        self._subject: _Noun | None = None
        self._fronted: _Noun | None = None  # "What" in "what did the man take".
        self._object: _Noun | None = None
        self._by: _Noun | None = None
        self._to: _Noun | None = None
        self._latest: _Noun | None = None  # What a colour or a position would describe.
        self._item: Sought | None = None
        self._link, self._verb = _NO_LINK, ""
        self._says = self._of_doer = self.names_anything = False
        self._order = 0
        self._as_named: Sought | None = None  # The subject, before anything is said of it.
        self._before_wearing: tuple[str, Sought] | None = None  # The verb, and the subject by then.
        self._moment: Moment = ""

    def read(self, phrases: Sequence[Phrase]) -> None:
        """Place each phrase, or raise `UnplacedError`."""
        for phrase in phrases:
            if isinstance(phrase, Named):
                self.names_anything |= phrase.value == "anything"
                self._noun(_Noun(phrase.sought))
            elif phrase.tag in _LINKS and (phrase.text, self._verb) != ("over", "handed over"):
                self._linking(phrase)
            elif phrase.tag in ("verb", "act", "posture", "twice"):
                self._predicate(phrase)
            elif phrase.tag in ("say", "show"):
                self._says = True
            elif phrase.tag in ("colour", "side"):
                self._describing(phrase)
            elif phrase.tag == "hand":
                self._link = Phrase("hold") if self._link.tag == "have" else self._link
            elif phrase.tag == "setting":
                self._link = _NO_LINK if self._link.value in _MOVING else self._link
            elif phrase.tag == "on_foot":
                self._person().set(on_foot=True)
            elif phrase.tag == "each" and self._asks not in ("whether", "when", "where"):
                pass  # Those answers cover them all anyway.
            elif phrase.tag == "particle" or (phrase.text, self._verb) == ("over", "handed over"):
                self._particle(phrase)
            elif phrase.tag not in _PASSED_OVER and phrase.text != "a":
                raise UnplacedError

    def _particle(self, phrase: Phrase) -> None:
        lying = self._subject and self._subject.sought.posture in ("lying", "sitting")
        if not (self._verb or (lying and phrase.text == "down")):
            raise UnplacedError
        if self._verb == "put down" and phrase.text in ("up", "away", "out"):
            raise UnplacedError

    def _person(self) -> _Noun:
        """Give the person who was named last."""
        for noun in (self._to, self._by, self._subject):
            if noun and noun.is_person:
                return noun
        raise UnplacedError

    def _linking(self, phrase: Phrase) -> None:
        link = self._link
        if phrase.tag in ("wear", "have") and self._subject and not self._before_wearing:
            self._before_wearing = phrase.text, self._subject.sought
        if phrase.tag == "have" and not (self._subject and self._subject.is_person):
            return  # It only helps another verb.
        if link.tag == "act" and phrase.text in ("from", "on", "with", "out of"):
            return  # "Drinking from a cup".
        if (link.tag, phrase.tag) == ("wear", "by"):  # "The coat worn by the man".
            phrase = Phrase("of")
        elif link.tag == "have" and phrase.text == "on":
            phrase = Phrase("wear")
        elif (link.tag == "verb" and self._verb in _TO_A_THING) or link.tag in ("wear", "hold"):
            self._fill_from_front()
        elif link.tag == "position" and phrase.tag != "of":
            raise UnplacedError
        self._link = link if (link.tag, phrase.tag) == ("position", "of") else phrase

    def _predicate(self, phrase: Phrase) -> None:
        if self._link.tag in ("wear", "hold"):
            self._fill_from_front()
        elif self._link.tag in ("position", "with", "by"):
            raise UnplacedError
        is_infinitive, self._link = self._link.tag == "to", _NO_LINK
        if not self._subject:  # "Were there any falls".
            if phrase.tag != "verb" or self._fronted:
                raise UnplacedError
            of_people = phrase.value not in _TO_A_THING
            sought = noun_for(PERSON, self._vocabulary) if of_people else Sought()
            self._subject = self._latest = _Noun(sought)
            self._asks = "times" if self._asks == "count" else self._asks
        # "The first person to leave". Facts cannot tell which man was the first.
        if is_infinitive and self._subject.sought.nth and not self._subject.sought.captioned:
            self._order = self._subject.sought.nth
            self._subject.set(nth=0)
        if phrase.tag == "twice" and self._verb in ("", *_MOVING):
            self._verb = RETURNED
        elif phrase.tag == "verb" and self._verb in ("", phrase.value):
            self._verb, self._link = phrase.value, phrase
        elif phrase.tag == "act" and phrase.value == stem("read") and not self._subject.is_person:
            self._says = True
        elif phrase.tag == "act":
            self._person().add("does", (phrase.value, None))
            self._link = phrase
        elif phrase.tag == "posture" and self._subject.is_person:
            self._subject.set(posture=phrase.value)
        elif phrase.tag != "posture" or self._subject.sought.called in things.MOVERS:
            raise UnplacedError  # A cup that stands on a table is just on it.

    def _describing(self, phrase: Phrase) -> None:
        if phrase.tag == "colour" and (self._link.tag == "wear" or self._link.value == "in"):
            self._person().set(colours=tuple(phrase.value.split()))
            self._link = _NO_LINK
        elif not self._latest or (phrase.tag == "colour" and self._latest.is_person):
            raise UnplacedError
        elif phrase.tag == "side":
            self._latest.set(side=phrase.value)
        elif self._latest.sought.colours:
            raise UnplacedError
        else:
            self._latest.set(colours=tuple(phrase.value.split()))

    def _noun(self, noun: _Noun) -> None:
        link, self._link = self._link, _NO_LINK
        subject, is_worn = self._subject, things.is_garment(noun.sought.called)
        if not subject:
            if link.tag not in ("", "of"):
                raise UnplacedError
            self._subject = self._latest = noun
            self._as_named = noun.sought
        elif noun.sought.written and not subject.is_person and subject.sought.called:
            self._link = link if link.tag == "verb" else _NO_LINK
            subject.set(written=noun.sought.written)  # "A box with a bar code".
        elif link.tag in ("", "of") and not self._verb:
            self._beside(subject, noun, link)
        elif link.tag == "wear" or (
            is_worn and subject.is_person and (link.tag in ("with", "have") or link.value == "in")
        ):
            self._person().add("wears", noun.sought)
            self._link = _NO_LINK
        elif link.tag in ("hold", "with", "have") and not noun.is_person:
            self._person().add("holds", noun.sought)
        elif link.tag == "act":
            *others, (verb, _) = self._person().sought.does
            self._person().set(does=(*others, (verb, noun.sought)))
        elif link.tag == "verb":
            self._after_verb(subject, noun)
        elif link.tag == "by" and noun.is_person and self._verb:
            self._by = noun
        elif link.tag == "to" and noun.is_person and self._verb == "handed over":
            self._to = noun
        elif link.value == "on" and subject.is_person and things.is_a(noun.sought.called, "phone"):
            subject.add("does", (stem("use"), noun.sought))
        elif link.value == "on" and subject.is_person and _is_ridden(noun.sought.called):
            subject.add("does", (stem("ride"), noun.sought))
        elif is_worn and link.value == "in":
            self._person().add("wears", noun.sought)
        elif link.tag in ("position", "by", "to") and self._latest:
            position = link.value or ("near" if link.tag == "by" else "at")
            self._latest.add("positions", (position, noun.sought))
        else:
            raise UnplacedError

    def _beside(self, subject: _Noun, noun: _Noun, link: Phrase) -> None:
        """Place a noun that follows another with no verb between them."""
        if subject.is_person and things.is_garment(noun.sought.called):
            if link.tag == "of" and self._asks == "colour" and not noun.sought.colours:
                self._item = noun.sought  # "The colour of the man's shirt".
            elif link.tag == "of" or subject.sought.wears:  # "In a hat and a coat".
                subject.add("wears", noun.sought)
            else:
                raise UnplacedError
        elif link.tag == "of" and noun.is_person and things.is_garment(subject.sought.called):
            self._item, self._subject, self._latest = subject.sought, noun, noun
        elif link.tag == "of" and subject.sought.written and not subject.sought.called:
            subject.add("positions", ("on", noun.sought))  # "The number of the bus".
        elif link.tag == "" and not self._fronted and self._asks != "whether":
            self._fronted, self._subject, self._latest = subject, noun, noun
        else:
            raise UnplacedError

    def _after_verb(self, subject: _Noun, noun: _Noun) -> None:
        is_fixed = things.is_a(noun.sought.called, "furniture") and noun.sought.definite
        if self._verb == "left" and not is_fixed and not noun.is_person:
            self._verb = "put down"  # "Left a bag".
        if self._verb in _MOVING and not noun.is_person:
            subject.add("positions", ("at", noun.sought))  # "Visited the table".
        elif self._verb == "handed over" and subject.is_person and noun.is_person:
            self._to, self._link = noun, Phrase("verb", self._verb)  # "Gave the man a book".
        elif self._verb in _TO_A_THING and subject.is_person and not noun.is_person:
            self._object = self._latest = noun
            self._of_doer = True
        else:
            raise UnplacedError

    def _fill_from_front(self) -> None:
        """Give a link that no noun follows the one that opened the question, if one did."""
        link, self._link, fronted = self._link, _NO_LINK, self._fronted
        if link.tag == "verb":
            if fronted and not self._object and self._subject and self._subject.is_person:
                self._object, self._latest, self._fronted = fronted, fronted, None
        elif self._asks == "colour" and link.tag == "wear":
            self._item, self._fronted = fronted.sought if fronted else self._item, None
        elif fronted and self._asks == "which" and not fronted.is_person:
            self._asks = "wears" if link.tag == "wear" else "holds"
            self._item, self._fronted = fronted.sought if fronted.sought.called else None, None
        else:
            raise UnplacedError

    def _finish(self) -> _Noun:
        link = self._link
        if link.tag in ("wear", "hold") or link.value in (*_TO_A_THING, "left"):
            self._fill_from_front()
        elif link.tag == "by" and self._fronted and self._fronted.is_person:
            self._by, self._fronted, self._of_doer = self._fronted, None, True
        elif link.tag == "have" and self._fronted:
            self._link = Phrase("hold")
            self._fill_from_front()
        elif link.text == "on" and self._subject and self._subject.sought.wears:
            pass  # "Had a hat on".
        elif link.tag not in ("", "verb", "act") and link.text != "around":
            raise UnplacedError  # "Was the oven on".
        if not self._subject:
            raise UnplacedError
        return self._subject

    def _writing(self, subject: _Noun) -> None:
        """Make "the text on the box" and "what is written on the box" a box with writing."""
        fronted, sought = self._fronted, subject.sought
        if subject.is_person or self._verb:
            raise UnplacedError
        written = sought.written or (fronted and fronted.sought.written) or Written()
        if not sought.called and [p for p, _ in sought.positions] in (["on"], ["in"], ["at"]):
            sought = sought.positions[0][1]
            written = sought.written or written
        subject.sought = replace(sought, written=replace(written, words=self._quoted))
        if fronted and fronted.sought.called:
            raise UnplacedError
        self._fronted = None
        if self._asks == "which" and not self._quoted:
            self._asks = "says"
        elif self._says and not self._quoted and self._asks != "whether":
            raise UnplacedError

    def _verbs(self, subject: _Noun) -> tuple[str, ...]:
        verb = self._verb
        if verb == "gone":
            return ("left", "taken away")
        if subject.is_person or subject.sought.called in things.MOVERS or not verb:
            return (verb,) if verb else ()
        if verb == "left" and (self._asks == "count" or (self._present and not self._by)):
            self._moment = "now"  # "How many cups are left".
            return ()
        if verb in ("arrived", APPEARED):
            return ("arrived", "put down")
        return ("put down",) if verb in ("left", RETURNED) else (verb,)

    def _counted_among(self, subject: Sought) -> Sought | None:
        """In "did the first person wear black", the colour is asked, and picks nobody out."""
        if not subject.nth or self._asks != "whether":
            return None
        says_more = bool(self._verb or subject.posture or subject.holds or subject.does)
        if self._before_wearing:
            verb, before = self._before_wearing
            return None if says_more and verb.startswith(("wearing", "dressed")) else before
        return None if says_more else self._as_named

    def question(self) -> SceneQuestion:
        """Put the roles together, or raise `UnplacedError`."""
        subject = self._finish()
        subject.set(among=self._counted_among(subject.sought))
        if self._says or self._quoted or subject.sought.written or _is_on_a_sign(subject.sought):
            self._writing(subject)
        if self._verb in _TO_A_THING or self._object:
            if subject.is_person and not self._object:
                raise UnplacedError
            self._by = subject if self._object else self._by
            subject = self._object or subject
        if self._fronted or subject.sought.called == FLOOR:
            raise UnplacedError
        if self._asks == "does" or self._item or self._asks in ("wears", "holds"):
            self._person()
        of_doer = self._of_doer or (self._by is not None and self._asks in ("wears", "holds"))
        if self._verb and not subject.is_person and subject.sought.nth:
            self._order = subject.sought.nth  # "When was the first cup taken".
            subject.set(nth=0)
        is_down = any(place.called == FLOOR for _, place in subject.sought.positions)
        if is_down and subject.is_person and not (subject.sought.posture or self._verb):
            subject.set(posture="lying")  # Whoever stands is on the floor too.
        by, to = (noun.sought if noun else None for noun in (self._by, self._to))
        sought = replace(subject.sought, verbs=self._verbs(subject), by=by, to=to)
        asks = cast("Asks", self._asks)
        return SceneQuestion(asks, sought, of_doer, self._item, self._order, moment=self._moment)
