"""Makes one answer of what several frames showed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egomas_ros.answering.english.visual import VisualQuery
from egomas_ros.looks import Look
from egomas_ros.text import words
from egomas_ros.text.words import STOPWORDS

Clock = Callable[[int], str]  # Writes a time for people.

_IGNORED = STOPWORDS - {"no", "not", "on", "off", "up", "down"}


@dataclass(frozen=True)
class Verdict:
    """An answer, or none, and the frames that it rests on."""

    answer: str = ""
    choice: int = -1
    looks: Sequence[Look] = ()


def _gist(text: str, question: str) -> set[str]:
    """Give the words of an answer that the question did not already hold."""
    said, asked = (
        {words.stem(word) for word in words.words(part) if word not in _IGNORED}
        for part in (text, question)
    )
    return said - asked or said


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def confirming(visual: VisualQuery, looks: Sequence[Look]) -> list[Look]:
    """Keep the frames that show the subjects, and gave an answer where one is needed."""
    return [k for k in looks if k.present and (k.answer or visual.wants != "detail")]


def _agreeing(visual: VisualQuery, looks: Sequence[Look]) -> list[Look]:
    """Give the frame whose answer is most like the others', and then those that agree with it."""
    ranked = sorted(looks, key=lambda look: -look.score)
    if visual.wants != "detail":
        return ranked
    gists = [_gist(look.answer, visual.question) for look in ranked]
    best = max(range(len(ranked)), key=lambda at: sum(_overlap(gists[at], g) for g in gists))
    others = (k for at, k in enumerate(ranked) if at != best and gists[at] & gists[best])
    return [ranked[best], *others]


def _sentence(visual: VisualQuery, look: Look, clock: Clock) -> str:
    seen, thing = look.observation, visual.subjects[-1] if visual.subjects else "it"
    when, place = clock(seen.start), f" ({seen.place})" if seen.place else ""
    if visual.wants == "when":
        return f"At {when}{place}, {seen.agent} saw {thing}."
    if visual.wants == "where" and seen.place:
        return f"In {seen.place}, where {seen.agent} saw {thing} at {when}."
    if look.answer:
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
    if not (confirmed := confirming(visual, looks)):
        return Verdict()
    support = _agreeing(visual, confirmed)
    choice = _option(visual, support[0], options) if options else -1
    if options and choice < 0:
        return Verdict()
    return Verdict(_sentence(visual, support[0], clock), choice, support)
