"""Turns hits into the evidence of a reply, with the poses that can still be driven to."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from egomas_ros.answering.inquiry import Hit
from egomas_ros.extras import FROM_ODOMETRY, Corrected
from egomas_ros.facts import facts_of
from egomas_ros.memory.reader import Memory
from egomas_ros.records import MAX_MARKS, Evidence, Mark, Observation, is_odometry
from egomas_ros.text import words
from egomas_ros.text.telling import marks
from egomas_ros.text.words import STOPWORDS
from egomas_ros.times import MINUTE, Calendar

_LONGEST_TEXT = 300


def shorten(text: str, length: int) -> str:
    """Put text on one line, and cut it at a word."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """Keep each observation's first hit."""
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.observation.id, hit)
    return list(first.values())


def closest_sentence(text: str, terms: Collection[str]) -> str:
    """Give the sentence that holds most of some terms."""
    return max(words.sentences(text), key=lambda s: len(set(words.terms(s)).intersection(terms)))


def _clip(hit: Hit, terms: Collection[str]) -> str:
    text = hit.observation.text
    if len(text) <= _LONGEST_TEXT:
        return text
    start = max(text.find(hit.focus or closest_sentence(text, terms)), 0)
    return ("…" if start else "") + shorten(text[start:], _LONGEST_TEXT - 1)


def _marks(seen: Observation, terms: Collection[str]) -> tuple[Mark, ...]:
    """Mark what the question names. A look holds nothing but what it was asked about."""
    if not (facts := facts_of(seen)):
        return ()
    if seen.kind == "look":
        return tuple(marks(facts.things, facts.changes, facts.writing))
    things = [one for one in facts.things if set(words.terms(one.name)) <= set(terms)]
    writing = [one for one in facts.writing if not set(words.terms(one.text)).isdisjoint(terms)]
    return tuple(marks(things, writing=writing))


def cite(hit: Hit, terms: Collection[str], calendar: Calendar) -> Evidence:
    """Clip an observation around the question's terms, and name the words that match."""
    seen, text = hit.observation, _clip(hit, terms)
    matched = (w for w in words.words(text) if w not in STOPWORDS and words.stem(w) in terms)
    mark = Corrected.of(seen)
    return Evidence(
        id=seen.id,
        agent=seen.agent,
        start=calendar.iso(seen.start),
        end=calendar.iso(seen.end),
        text=text,
        place=seen.place,
        kind=seen.kind,
        speaker=seen.speaker,
        camera=seen.camera,
        frame=seen.frame,
        score=round(float(hit.score), 4),
        matched=tuple(dict.fromkeys(matched)),
        pose=seen.pose,
        marks=(hit.marks or _marks(seen, terms))[:MAX_MARKS],
        corrected=calendar.iso(mark.at) if mark else "",
        original=shorten(mark.original, _LONGEST_TEXT) if mark else "",
    )


def _lasts_one_run(seen: Observation) -> bool:
    # A look is made from a stored frame, which does not say where its pose came from.
    marked = FROM_ODOMETRY.items() <= seen.extra.items() or seen.kind == "look"
    return seen.pose is not None and is_odometry(seen.pose.frame_id, if_unsure=marked)


def with_goals(hits: Sequence[Hit], memory: Memory, now: int) -> list[Hit]:
    """Take the pose from each hit whose odometry frame may have started again since.

    `now` is the wall clock. A robot that has not been heard from lately may be in a new run.
    """
    if not any(_lasts_one_run(hit.observation) for hit in hits):
        return list(hits)
    running = {
        (agent.name, agent.heartbeat.run_id)
        for agent in memory.agents()
        if agent.heartbeat
        and agent.heartbeat.state != "ended"
        and now - (agent.heard or 0) < MINUTE
    }

    def checked(seen: Observation) -> Observation:
        stale = _lasts_one_run(seen) and not (seen.run_id and (seen.agent, seen.run_id) in running)
        return replace(seen, pose=None) if stale else seen

    return [replace(hit, observation=checked(hit.observation)) for hit in hits]
