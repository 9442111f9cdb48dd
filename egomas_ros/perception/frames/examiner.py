"""Does an order's task on a frame: first whether a thing is there, and only then about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egomas_ros import looks
from egomas_ros.facts import Facts
from egomas_ros.looks import ASK, Order
from egomas_ros.models.interfaces import Pixels
from egomas_ros.models.loading import Models
from egomas_ros.models.prompting import as_data
from egomas_ros.perception.captions.builder import clean_caption
from egomas_ros.perception.frames import details
from egomas_ros.perception.frames.details import IS_THERE, Detail, close_up, marked
from egomas_ros.perception.frames.view import Found, LookModels, View
from egomas_ros.settings.team import Team
from egomas_ros.text.things import plural, with_article
from egomas_ros.text.words import sentences, wordlist

_IN_MIND = "{prompt} Include what can be seen of this, without guessing: {question}"

# Shares of `looking.present_above`. Odds above the first earn a close-up for a thing that a
# detector finds, and above the second for one that it finds plainly.
_DOUBTFUL, _RULED_OUT = 0.6, 0.2
_YES_OR_NO = re.compile(r"(?:yes|no|none|nothing)\b", re.IGNORECASE)
_ASKING_WORDS = wordlist("""
    what which where how many is are was were do does did have the a an s of on in at to by
    with next near under above behind colour color shape pattern kind type brand material made
    written say says wearing holding
""")
_QUOTES = re.compile(
    r"""["“”]|(?<!\w)['‘]\w|\b(?:says|reads|the words?|labell?ed|titled)\b""", re.I
)
_CHECKS = {
    looks.COLOUR: details.colour,
    looks.COUNT: details.count,
    looks.THING: details.thing,
    looks.CONTENTS: details.contents,
}


@dataclass(frozen=True)
class Examined:
    """What a frame showed. `trusted` text owes nothing to an unchecked question."""

    present: bool
    text: str = ""
    answer: str = ""
    trusted: bool = False
    facts: Facts | None = None


class Examiner:
    """Keeps its latest results, so that no frame is asked the same thing twice."""

    def __init__(self, models: Models, team: Team) -> None:
        self._models, self._settings = LookModels(models, team), team.captioner
        self.name, self._least = self._models.vision.name, team.looking.present_above

    def forget(self) -> None:
        """Drop the kept results."""
        self._models.kept = {}  # A call that is under way still writes to the old ones.

    def view(self, frame: str, pixels: Pixels, may_go_on: Callable[[], bool]) -> View:
        """Take up a frame."""
        return View(self._models, frame, pixels, may_go_on)

    def examine(self, view: View, order: Order) -> Examined:
        """Do an order's task. Raises `OutOfTimeError` if the view may not go on."""
        subjects, question = list(map(as_data, order.subjects)), as_data(order.question)
        if order.task != ASK:
            return self._describe(view, order, subjects, question)
        detail = self._answer(view, order, subjects)
        if detail is None:
            return Examined(False)
        text = _learnt(subjects, question, detail.answer) if subjects else detail.answer
        return Examined(True, text, detail.answer, bool(subjects), detail.facts)

    def _describe(
        self, view: View, order: Order, subjects: Sequence[str], question: str
    ) -> Examined:
        present, prompt = self._shows(view, order, subjects), self._settings.prompt
        if led := bool(present and question):
            prompt = _IN_MIND.format(prompt=prompt, question=question)
        text = clean_caption(view.say(prompt, self._settings.max_tokens)[:2000])
        text = " ".join(said for said in sentences(text) if not self._invents(said))
        return Examined(present, text, trusted=bool(subjects) or not led)

    def _answer(self, view: View, order: Order, subjects: Sequence[str]) -> Detail | None:
        """Give None if the frame does not show what the order takes for granted."""
        by_reader = not self._models.vision_reads
        if by_reader and order.aspect == looks.WORDS:
            facts = details.saying(view, order.about)
            others = [subject for subject in subjects if order.about not in subject.lower()]
            return Detail("", facts) if facts and self._shows(view, order, others) else None
        if by_reader and order.aspect == looks.WRITING:  # The reader is the cheaper, so goes first.
            found = view.find(order.about) if order.about else None
            detail = details.writing(view, order, found)
            return detail if detail.answer and self._shows(view, order, subjects) else None
        if not self._shows(view, order, subjects):
            return None
        found = view.find(order.about) if order.about and order.aspect != looks.WORDS else None
        if found is not None and order.question and order.aspect in _CHECKS:
            detail = _CHECKS[order.aspect](view, order, found)
        else:
            answer = details.plain(view, order) if order.question else ""
            detail = Detail(answer, marked(order.about, found.likely[:1] if found else ()))
        return Detail() if self._invents(detail.answer) else detail

    def _invents(self, said: str) -> bool:
        """Tell whether the vision model quotes writing, which is for the reader to do."""
        return not self._models.vision_reads and bool(_QUOTES.search(said))

    def _shows(self, view: View, order: Order, subjects: Sequence[str]) -> bool:
        """Tell whether the model sees each subject, and a detector or a second view agrees."""
        named = {with_article(order.about), plural(order.about), order.about}
        doubted = []
        for subject in subjects:
            is_it = subject in named
            is_counted = is_it and order.aspect == looks.COUNT and bool(self._models.odds)
            question = IS_THERE.format(with_article(order.about) if is_counted else subject)
            chance = view.chance(question)
            is_doubtful = chance > self._least * _DOUBTFUL
            found = view.find(order.about) if is_it and chance > self._least * _RULED_OUT else None
            if chance <= self._least:
                earns_it = found and (is_doubtful or found.is_clear)
                if not (earns_it and self._shows_close_up(view, question, found)):
                    return False
            if found and found.is_class and not found.possible and not order.question:
                return False
            if chance > self._least and not (found and found.is_clear):
                # What a detector also finds needs the odds only on average.
                needed = 2 * self._least - chance if found and found.likely else self._least
                doubted.append((question, max(needed, self._least * _DOUBTFUL)))
        return not self._models.odds or all(
            view.chance(question, from_further=True) > needed for question, needed in doubted
        )

    def _shows_close_up(self, view: View, question: str, found: Found | None) -> bool:
        if not (found and found.likely):
            return False
        return view.chance(question, close_up(found.likely[:1])) > (1 + self._least) / 2


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _learnt(subjects: Sequence[str], question: str, answer: str) -> str:
    """Write what was seen, with no word of the question that was not checked in the frame.

    A search would take "Is the door open? No." for an open door, so such answers are left out.
    """
    told = [f"There is {subject}." for subject in subjects]
    unchecked = _words(question) - _words(" ".join(subjects)) - _ASKING_WORDS
    if answer and not _YES_OR_NO.match(answer) and not unchecked & _words(answer):
        told += [answer] if unchecked else [question, answer]
    return " ".join(told)
