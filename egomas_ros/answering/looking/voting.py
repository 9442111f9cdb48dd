"""Makes one answer of what several frames showed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egomas_ros.answering.english.lexicon import number_ending
from egomas_ros.answering.english.visual import VisualQuery
from egomas_ros.facts import facts_of
from egomas_ros.looks import COLOUR, COUNT, Look
from egomas_ros.records import Value
from egomas_ros.settings.team import Team
from egomas_ros.text import words
from egomas_ros.text.words import COLOURS, STOPWORDS

Clock = Callable[[int], str]  # Writes a time for people.

_IGNORED = STOPWORDS - {"no", "not", "on", "off", "up", "down"}
_SAYS_WHETHER = re.compile(r"(?:yes|no)(?:[,.!]|$)", re.I)
_LONGEST_NAME = 3  # Words.
_DENIALS = frozenset({"no", "not"})
_COLOURS = frozenset(map(words.stem, COLOURS))


@dataclass(frozen=True)
class Verdict:
    """An answer, or none, and the frames that it rests on."""

    answer: str = ""
    choice: int = -1
    looks: Sequence[Look] = ()
    visual: VisualQuery | None = None  # What the frames were asked, if they voted.

    def value(self, iso: Clock) -> Value:
        """Give the answer for a program. A chosen option is its own value."""
        if not self.visual or self.choice >= 0:
            return None
        look, wants = self.looks[0], self.visual.wants
        seen = look.observation
        if wants == "detail":
            return _detail(self.visual, look)
        where = seen.place or look.answer.strip(" .") or None
        values: dict[str, Value] = {"who": [seen.agent], "when": iso(seen.start), "where": where}
        return values.get(wants, True)


def _detail(visual: VisualQuery, look: Look) -> Value:
    """Read a frame's answer if it is a yes or no, writing, a number or a name, and no sentence."""
    said = words.words(look.answer)
    if _SAYS_WHETHER.match(look.answer):
        return said[0] == "yes"
    if visual.is_of_writing:
        lines = (
            [line.text for line in facts.writing] if (facts := facts_of(look.observation)) else []
        )
        return lines[0] if len(lines) == 1 else lines or None
    if visual.aspect == COUNT:
        numbers = [word for word in said if number_ending([word]) is not None]
        return number_ending(numbers) if len(numbers) == 1 else None
    if visual.aspect == COLOUR:
        return " and ".join(word for word in said if word in COLOURS) or None
    name = said[1:] if said[:1] in (["a"], ["an"], ["the"]) else said
    return " ".join(name) if 0 < len(name) <= _LONGEST_NAME and STOPWORDS.isdisjoint(name) else None


def _plain(word: str) -> str:
    number = number_ending([word])
    return words.stem(word) if number is None else str(number)


def _gist(text: str, question: str) -> set[str]:
    """Give the words of an answer that the question did not already hold."""
    said, asked = (
        {_plain(word) for word in words.words(part) if word not in _IGNORED}
        for part in (text, question)
    )
    return said - asked or said


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def confirming(visual: VisualQuery, looks: Sequence[Look]) -> list[Look]:
    """Keep the frames that show the subjects, and gave an answer where one is needed."""
    return [k for k in looks if k.present and (k.answer or visual.wants != "detail")]


def only_read(visual: VisualQuery, looks: Sequence[Look], team: Team) -> list[Look]:
    """Pass over writing that no reader saw, as an older robot gives it. A server may read."""
    if not visual.is_of_writing or (team.models.caption.url and "writing" not in team.stages):
        return list(looks)
    return [k for k in looks if (facts := facts_of(k.observation)) and facts.writing]


def _agree(one: set[str], other: set[str]) -> bool:
    """Tell whether two answers say the same. One may say more, but not another colour or number."""
    if not (one and other) or one & _DENIALS != other & _DENIALS:
        return False
    if one <= other or other <= one:
        return True
    differ = any(word in _COLOURS or word.isdecimal() for word in one ^ other)
    return not differ and _overlap(one, other) >= 0.5


def _agreeing(visual: VisualQuery, looks: Sequence[Look]) -> list[Look]:
    """Give the frame whose answer most others share, and then those. None if as many differ."""
    ranked = sorted(looks, key=lambda look: -look.score)
    if visual.wants != "detail":
        return ranked
    gists = [_gist(look.answer, visual.question) for look in ranked]
    backing = [[at for at, other in enumerate(gists) if _agree(gist, other)] for gist in gists]
    best = max(range(len(ranked)), key=lambda at: len(backing[at]))
    rivals = (len(its) for at, its in enumerate(backing) if at != best and at not in backing[best])
    if not visual.is_of_writing and len(backing[best]) in rivals:  # Two signs may both be right.
        return []
    return [ranked[best], *(ranked[at] for at in backing[best] if at != best)]


def _sentence(visual: VisualQuery, look: Look, clock: Clock) -> str:
    seen, thing = look.observation, visual.subjects[-1] if visual.subjects else "it"
    when, place = clock(seen.start), f" ({seen.place})" if seen.place else ""
    if visual.wants == "when":
        return f"At {when}{place}, {seen.agent} saw {thing}."
    if visual.wants == "where" and seen.place:
        return f"In {seen.place}, where {seen.agent} saw {thing} at {when}."
    if look.answer and visual.wants not in ("whether", "who"):
        return f"{look.answer.rstrip('.')}, as {seen.agent} saw at {when}{place}."
    saw = f"{seen.agent} saw {thing} at {when}{place}."
    return f"Yes, {saw}" if visual.wants == "whether" else saw


def _option(visual: VisualQuery, look: Look, options: Sequence[str]) -> int:
    seen = look.observation
    said = {"whether": "yes", "who": seen.agent, "where": f"{seen.place} {look.answer}"}
    gist = _gist(said.get(visual.wants, look.answer), visual.question)
    fits = [_overlap(gist, _gist(option, visual.question)) for option in options]
    return fits.index(max(fits)) if max(fits) and fits.count(max(fits)) == 1 else -1


def decide(
    visual: VisualQuery, looks: Sequence[Look], options: Sequence[str], clock: Clock
) -> Verdict:
    """Take what most frames say. With options there is an answer only if it is one of them."""
    confirmed = confirming(visual, looks)
    if not (support := _agreeing(visual, confirmed) if confirmed else []):
        return Verdict()
    choice = _option(visual, support[0], options) if options else -1
    if options and choice < 0:
        return Verdict()
    return Verdict(_sentence(visual, support[0], clock), choice, support, visual)
