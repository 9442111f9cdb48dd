"""Shows a frame to the vision model: first whether a thing is there, and only then about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from egomas_ros.looks import ASK, Order
from egomas_ros.models.interfaces import Captioner, Pixels
from egomas_ros.models.prompting import as_data
from egomas_ros.perception.captions.builder import clean_caption
from egomas_ros.settings.team import Team
from egomas_ros.text.words import capital, wordlist

_CHECK = "Is there {subject} in the image?"
_ANSWER = "{question} Answer briefly."
_IN_MIND = "{prompt} Include what can be seen of this, without guessing: {question}"

_MOST_REPLIES = 2000
_YES = re.compile(r"\W*yes\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:yes|no|none|nothing)\b", re.IGNORECASE)
_ASKING_WORDS = wordlist("""
    what which where how many is are was were do does did have the a an s of on in at to by
    with next near under above behind colour color shape pattern kind type brand material made
    written say says wearing holding
""")
_CANNOT_TELL = re.compile(
    r"\b(?:can(?:not|'t)|unable to|not (?:possible|visible|clear|shown|sure)|unclear|unknown"
    r"|unanswerable|do(?:n't| not) know|there (?:is|are) no)\b",
    re.IGNORECASE,
)


class OutOfTimeError(Exception):
    """The time limit came before the model's next turn."""


@dataclass(frozen=True)
class Examined:
    """What a frame showed. `trusted` text owes nothing to an unchecked question."""

    present: bool
    text: str = ""
    answer: str = ""
    trusted: bool = False


class Examiner:
    """Keeps its latest replies, so that no frame is asked the same thing twice."""

    def __init__(self, model: Captioner, team: Team) -> None:
        self.name, self._model, self._settings = model.name, model, team.captioner
        self._least = team.looking.present_above
        self._odds = getattr(model, "chance_of_yes", None)  # A server gives none.
        self._replies: dict[tuple[str, str], str] = {}

    def forget(self) -> None:
        """Drop the kept replies."""
        self._replies = {}  # A call that is under way still writes to the old ones.

    def _say(self, pixels: Pixels, prompt: str, max_tokens: int) -> str:
        said = self._model.caption([pixels], prompt=prompt, max_tokens=max_tokens, full_size=True)
        return said[0]

    def _yes_or_no(self, pixels: Pixels, question: str) -> str:
        # Odds cost no generated token, and a site can set how sure the model must be.
        if self._odds:
            return "Yes." if self._odds(pixels, question) > self._least else "No."
        return self._say(pixels, f"{question} Answer yes or no.", 3)

    def examine(
        self, frame: str, pixels: Pixels, order: Order, may_go_on: Callable[[], bool]
    ) -> Examined:
        """Do an order's task on one frame. `may_go_on` is called before each use of the model."""

        replies = self._replies

        def once(prompt: str, call: Callable[[], str]) -> str:
            if (reply := replies.get((frame, prompt))) is None:
                if not may_go_on():
                    raise OutOfTimeError
                reply = replies[frame, prompt] = call()
                if len(replies) > _MOST_REPLIES:
                    del replies[next(iter(replies))]
            return reply

        def ask(prompt: str, max_tokens: int) -> str:
            return once(prompt, lambda: self._say(pixels, prompt, max_tokens))

        def shows(subject: str, view: Pixels) -> bool:
            check = _CHECK.format(subject=subject)
            said = once(f"{view.shape} {check}", lambda: self._yes_or_no(view, check))
            return bool(_YES.match(said))

        subjects, question = list(map(as_data, order.subjects)), as_data(order.question)
        views = [pixels, _from_further(pixels)] if self._odds else [pixels]
        present = all(shows(subject, view) for view in views for subject in subjects)
        if order.task != ASK:
            prompt = self._settings.prompt
            if led := bool(present and question):
                prompt = _IN_MIND.format(prompt=prompt, question=question)
            text = clean_caption(ask(prompt, self._settings.max_tokens)[:2000])
            return Examined(present, text, trusted=bool(subjects) or not led)
        if not present:
            return Examined(False)
        answer = _first_sentence(ask(_ANSWER.format(question=question), 24)) if question else ""
        if _CANNOT_TELL.search(answer):
            answer = ""
        text = _learnt(subjects, question, answer) if subjects else answer
        return Examined(True, text, answer, trusted=bool(subjects))


def _from_further(pixels: Pixels) -> Pixels:
    """Put a frame in a border. What a small model only imagines seldom survives the shift."""
    rows, columns = (max(side // 16, 1) for side in pixels.shape[:2])
    return np.pad(pixels, ((rows, rows), (columns, columns), (0, 0)))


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


def _first_sentence(reply: str) -> str:
    said = re.split(r"(?<=[.!?])\s", as_data(reply[:400]).removeprefix("Answer:").strip())[0]
    said = said.strip(" .")
    return f"{capital(said)}." if re.search(r"\w", said) else ""
