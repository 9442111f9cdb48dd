"""Answers Yes or No: whether it ever was so, and whether it is so now."""

import re
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.literal import ClauseMatcher, Mention
from egomas_ros.answering.timeline.matching.mentions import Found, find_mentions
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE, facts, nothing
from egomas_ros.text.words import capital, listed, terms, words


def _yes_no(context: QuestionContext, word: str, mentions: Sequence[Mention]) -> Outcome:
    answer = f"{word}, {mentions[0].source(context.calendar)}."
    hits = hits_of(each_agent_first(mentions))
    return Outcome(answer, hits, SURE * mentions[0].sure, tally={word: 1})


def whether(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Say Yes for a sighting and No for a record of its absence. Silence shows nothing."""
    if mentions := facts(plan, found):
        involved = {name for m in mentions for name in (m.actor, m.observation.agent)}
        missing = [name for name in plan.target.agents if name not in involved]
        if missing and "or" not in words(plan.question):
            return Outcome(hits=hits_of(mentions), reason=f"nothing shows it of {listed(missing)}")
        surest_first = sorted(mentions, key=lambda m: (m.sure < 1, -m.observation.start))
        return _yes_no(context, "Yes", surest_first)
    if denied := found.of("denied"):
        return _yes_no(context, "No", denied[::-1])
    return nothing(found)


def state(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Say whether something holds now, going by the latest record that bears on it."""
    gone = not lexicon.REMOVAL.search(plan.question)
    views = [
        ("No" if gone and lexicon.REMOVAL.search(m.sentence) else "Yes", m) for m in found.there
    ]
    views += [("No", m) for m in found.of("denied")]
    said = re.sub(rf"\b(?:{lexicon.PRESENCE_PHRASES}|currently)\b", "", plan.question).split()
    said = said[said[:1] != ["any"] :]
    if said[:1] not in (["there"], ["anyone"], ["anybody"], ["someone"], ["a"], ["an"], ["any"]):
        said = [word for word in said if word not in ("still", "now", "yet")]
        views += _later_views(context, plan, said)
    if not views:
        return whether(context, plan, found)
    # Of two views of one record, the later in the list has looked closer.
    word, latest = max(reversed(views), key=lambda view: view[1].observation.start)
    return _yes_no(context, word, [latest, *(m for view, m in reversed(views) if view == word)])


def _later_views(
    context: QuestionContext, plan: Plan, said: list[str]
) -> list[tuple[str, Mention]]:
    """Look at the thing's latest sightings, which may show it elsewhere, or shut and not open."""
    turns = (at for at, word in enumerate(said) if at and word in lexicon.PREPOSITIONS)
    turn = next(turns, len(said) - 1)
    subject, rest = " ".join(said[:turn]), " ".join(said[turn:])
    if not terms(subject):
        return []
    places = plan.target.places
    in_subject = tuple(place for place in places if place.lower() in subject.lower())
    thing = replace(plan.target, text=subject, places=in_subject)
    latest = list(find_mentions(context, thing, plan.scope, only="last").there)[-4:]
    if places and not in_subject and len(terms(rest)) <= len(terms(" ".join(places))):
        return [("No", m) for m in latest if m.observation.place not in ("", *places)]
    asked = ClauseMatcher(plan.target, {})
    opposed = [m for m in latest if asked.is_opposed(read_statement(m.sentence))]
    latest = [m for m in latest if m not in opposed]
    verdicts = context.judge([(m.sentence, f"{capital(subject)} is {rest}.") for m in latest]) or []
    return [("No", m) for m in opposed] + [
        ("Yes" if verdict.supports > 0.5 else "No", replace(m, sure=0.9))
        for m, verdict in zip(latest, verdicts, strict=False)
        if verdict.supports > 0.6 or verdict.contradicts > 0.8
    ]
