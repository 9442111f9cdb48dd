"""A sentence of a record that bears on a clause, and how it is quoted."""

import re
from dataclasses import dataclass
from typing import Literal

from egomas_ros.answering.citing import shorten
from egomas_ros.answering.english.lexicon import OWN_ACT, REMOVAL
from egomas_ros.answering.inquiry import Hit
from egomas_ros.records import Mark, Observation
from egomas_ros.times import Calendar

SHORT = 300  # A text up to this length describes one thing, so its sentences are read together.

# `opposed` has the thing with the opposite word: shut for open. `reported` is speech that states
# it as a fact, and `gainsaid` speech that as plainly denies it.
Manner = Literal["there", "denied", "opposed", "reported", "gainsaid", "talk"]

_CARRYING = re.compile(
    r"\b(?:alarm|siren|bell|horn|buzzer|announce|tannoy|crash|bang|explo|noise|sound|hear|loud"
    r"|shout|scream|thunder|lightning|storm|rain\b|snow|hail|fog|tremor|quake|power|blackout"
    r"|outage|lights|dark|evacuat)",
    re.I,
)


@dataclass(frozen=True)
class Mention:
    """A sentence about a clause's thing."""

    observation: Observation
    sentence: str
    manner: Manner = "there"
    actor: str = ""
    sure: float = 1.0
    as_act: bool = True  # False where the clause names an act, and its word stands there as a noun.
    loose: bool = False  # Its words are all there, but too far apart to be sure of.
    marks: tuple[Mark, ...] = ()
    at: int | None = None  # Its moment, where facts give one within or before the observation.
    is_terse: bool = False  # It is an agent's note of one act of its own.
    is_deed: bool = False  # Its actor does the act that the clause names.

    @property
    def time(self) -> int:
        """When it was so."""
        return self.observation.start if self.at is None else self.at

    @property
    def is_removal(self) -> bool:
        """Whether the thing leaves in it, or is taken away."""
        return bool(REMOVAL.search(self.sentence))

    @property
    def carries(self) -> bool:
        """Whether it tells of what is noticed in several places at once."""
        return bool(_CARRYING.search(self.sentence))

    @property
    def is_own_act(self) -> bool:
        """Whether its agent tells of itself."""
        return bool(OWN_ACT.match(self.sentence))

    @property
    def hit(self) -> Hit:
        """The mention as evidence."""
        return Hit(self.observation, self.sure, self.sentence, self.marks)

    def quoted(self, length: int = 160) -> str:
        """Quote its sentence."""
        return f"“{shorten(self.sentence or self.observation.text, length).rstrip('.')}”"

    def setting(self, calendar: Calendar) -> str:
        """Say when and where: "2026-03-10 14:05 (kitchen)"."""
        seen = self.observation
        when = calendar.minute(seen.start) if self.at is None else calendar.second(self.at)
        return when + (f" ({seen.place})" if seen.place else "")

    def source(self, calendar: Calendar) -> str:
        """Say whose record it is: "Ada recorded “…” at 2026-03-10 14:05 (kitchen)"."""
        seen = self.observation
        verb = f"heard {seen.speaker or 'someone'} say" if seen.kind == "speech" else "recorded"
        return f"{seen.agent} {verb} {self.quoted()} at {self.setting(calendar)}"
