"""Keeps the sentences that tell facts from being matched as a bag of words.

Read so, a hot dog would be a dog and a word on a sign a sighting. Only the caption is read.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from egomas_ros.answering.inquiry import Hit
from egomas_ros.answering.scene import Sought
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.facts import PERSON, facts_of
from egomas_ros.records import MAX_EVIDENCE, Observation
from egomas_ros.text.telling import prose
from egomas_ros.text.things import PEOPLE, is_a


def has_facts(seen: Observation) -> bool:
    """Tell whether the stages went over its frame. A look was for one thing only."""
    return seen.kind != "look" and facts_of(seen) is not None


def _names_it(context: QuestionContext, caption: str, sought: Sought | None) -> bool:
    """Tell whether a caption may be about the thing: a fork is no knife, however like one."""
    if not (sought and sought.called and context.vocabulary):
        return True
    named = context.vocabulary.things_in(caption)
    if sought.called == PERSON:
        return not (sought.on_foot and "rid" in caption.lower()) and not PEOPLE.isdisjoint(named)
    return any(is_a(name, sought.called) for name in named)


def readable(
    context: QuestionContext, observations: Iterable[Observation], sought: Sought | None = None
) -> Iterator[Observation]:
    """Cut each text that tells facts down to its caption, and drop those of no use."""
    for seen in observations:
        if not has_facts(seen):
            yield seen
        elif (caption := prose(seen)) and _names_it(context, caption, sought):
            yield replace(seen, text=caption)


def readable_hits(context: QuestionContext, hits: Sequence[Hit]) -> list[Hit]:
    """Do the same for the hits of a search."""
    return [
        replace(hit, observation=seen)
        for hit in hits
        for seen in readable(context, [hit.observation])
    ]


def whole(context: QuestionContext, hits: Sequence[Hit]) -> list[Hit]:
    """Give hits their stored text back, for citing."""
    cut = [hit.observation.id for hit in hits[:MAX_EVIDENCE] if has_facts(hit.observation)]
    if not cut:
        return list(hits)
    stored = {seen.id: seen for seen in context.memory.get(cut)}
    return [replace(h, observation=stored.get(h.observation.id, h.observation)) for h in hits]
