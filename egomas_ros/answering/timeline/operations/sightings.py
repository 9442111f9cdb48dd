"""Operations on single sightings: first, last, where it is now, and who."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.acts import read_act, words_at
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.incidents import group, incident_meant
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.text.words import capital, listed, terms

SURE = 0.92  # For an answer from matching words, where `confidence` has fitted no figure.


def nothing(found: Found) -> Outcome:
    """Say that it was not seen, and what came close."""
    if not (near := sorted(found.others, key=lambda m: (m.manner == "opposed", -m.time))):
        return Outcome()
    reasons = {"denied": "it was recorded as absent", "there": "it was not that agent's doing"}
    reasons["opposed"] = "the records have only the opposite"
    reason = reasons.get(near[0].manner, "it was only talked about")
    return Outcome(hits=hits_of(near), reason=reason)


def done(plan: Plan, mentions: Sequence[Mention]) -> Sequence[Mention]:
    """Where somebody's act is asked about, what it leaves behind does not show who did it."""
    target = plan.target
    has_doer = plan.wants == "agent" or (plan.wants == "yes_no" and target.subject)
    is_act = target.verb and not target.is_state and has_doer
    if target.verb and not target.subject:  # A long account has any two words somewhere.
        mentions = [m for m in mentions if len(m.observation.text) <= SHORT or m.as_act]
    return [m for m in mentions if m.as_act] if is_act else mentions


def facts(plan: Plan, found: Found) -> Sequence[Mention]:
    """Give what shows that it was so. Failing a sighting, a plain report of an event will do."""
    reportable = len(terms(plan.target.text)) > 1 and not plan.target.agents
    reportable = reportable and not (plan.wants == "agent" and plan.target.role == "saw")
    return done(plan, found.there) or (
        found.of("reported") if reportable and plan.wants != "place" else []
    )


def doers(plan: Plan, mentions: Sequence[Mention]) -> list[tuple[str, Mention]]:
    """Pair mentions with the agent that the question means: who saw it, or who did it."""
    if plan.target.role == "did":
        return [(m.actor, m) for m in mentions if m.actor]
    return [(m.observation.agent, m) for m in mentions]


def _named_doer(context: QuestionContext, plan: Plan, mentions: Sequence[Mention]) -> Outcome:
    """Answer "who did it" where it was none of the agents."""
    if not (plan.detail == "people" or plan.target.text[:1].isupper()):
        # Asked for a robot, and no robot did it: those that saw it are meant.
        if len(terms(plan.target.text)) == 1:
            seeing = replace(plan, target=replace(plan.target, role="saw"))
            return who(context, seeing, Found(mentions[::-1]))
        return Outcome(hits=hits_of(mentions), reason="no agent's record says that it did so")
    texts = [m.sentence or m.observation.text for m in mentions[:4]]
    spans = context.extract(f"{plan.question}?", texts) or [("", 1.0)]
    named = [(name, m) for (name, chance), m in zip(spans, mentions, strict=False) if chance >= 0.3]
    if not named:
        return Outcome(hits=hits_of(mentions), reason="no record says who it was")
    name, mention = named[0]
    answer = f"{mention.source(context.calendar)}."
    if name:
        answer = f"{capital(name)}: {answer}"
    return Outcome(answer, [mention.hit], 0.75 * mention.sure, tally={name: 1} if name else {})


def end(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Give the first or the last mention: its time, place or agent."""
    mentions = list(facts(plan, found))
    if plan.operation != "first":
        mentions.reverse()
    if not mentions:
        return nothing(found)
    if plan.wants == "agent":
        if not (pairs := doers(plan, mentions)):
            return _named_doer(context, plan, mentions)
        tally = {name: -float(at) for at, (name, _) in reversed(list(enumerate(pairs)))}
        name, best = pairs[0]
        answer = f"{name}, at {best.setting(context.calendar)}."
        return Outcome(
            answer, hits_of(m for _, m in pairs), SURE * best.sure, tally=tally, value=name
        )
    best = mentions[0]
    if plan.wants == "place":
        return _where(context, plan, mentions, found)
    if plan.wants == "thing":
        return Outcome(f"{best.source(context.calendar)}.", hits_of(mentions), SURE * best.sure)
    acted = [m for m in mentions if m.actor] or mentions
    if plan.operation == "last" and plan.target.role != "saw" and plan.target.text:
        # A happening is dated by its start.
        last = plan.target.nth < 0
        table = found.all_there or Table.of(reversed(mentions))
        incident = incident_meant(plan.target, group(table, found.table_of("opposed")))
        if not incident:
            return Outcome(hits=hits_of(mentions), reason="it was not seen that often")
        at = -1 if last and (best.is_terse or len(best.observation.text) > SHORT) else 0
        (best,) = incident[[at]].mentions()
    seen = best.observation
    if seen.kind == "speech" and lexicon.A_DAY_OR_HOUR.search(best.sentence):
        # It tells of another time than its own.
        return Outcome(f"{best.source(context.calendar)}.", hits_of([best, *mentions]), SURE)
    day = f"{context.calendar.local(seen.start):%A}, " if plan.wants == "day" else ""
    how = "heard" if seen.kind == "speech" else "recorded"
    answer = f"{day}{best.setting(context.calendar)}, {how} by {seen.agent}."
    moments, value = [m.observation.start for m in acted], context.calendar.iso(seen.start)
    hits = hits_of([best, *mentions])
    return Outcome(answer, hits, SURE * best.sure, moments=moments, value=value)


def _whither(mention: Mention) -> str:
    statement = read_statement(mention.sentence)
    act = read_act(statement)
    return words_at(statement, act.setting) if act else ""


def _where(context: QuestionContext, plan: Plan, mentions: list[Mention], found: Found) -> Outcome:
    if plan.goal == "nearest":
        if found.all_there and not found.all_there.column("place").all():
            context.cut_short("of the sightings that name no place, only the latest were weighed")
        ends = [*found.of("denied"), *(m for m in mentions if m.is_removal)]
        cleared = {m.observation.place: m.time for m in sorted(ends, key=lambda m: m.time)}
        mentions = [m for m in mentions if m.time > cleared.get(m.observation.place, 0)] or mentions
    best, seen, hits = mentions[0], mentions[0].observation, hits_of(mentions)
    place, sure = seen.place, SURE * best.sure
    if not place and best.is_terse:
        place = _whither(best) or f"Where {seen.agent} was"
    elif not place:
        spans = context.extract(f"{plan.question}?", [best.sentence or seen.text])
        place, chance = spans[0] if spans else ("", 0.0)
        place = place if chance >= 0.8 else f"Where {seen.agent} was"
        sure *= 0.75
    minute = context.calendar.minute
    answer = f"{capital(place)}, at {minute(seen.start)}: {seen.agent} recorded {best.quoted()}"
    later = [m for m in found.of("denied") if m.observation.start > seen.start]
    is_gone = plan.operation == "last" and best.is_removal
    gone = [m for m in later if m.observation.place == seen.place]
    if gone and plan.operation == "last":
        answer += f", but it was no longer there at {minute(gone[0].observation.start)}"
        hits.insert(1, gone[0].hit)
        is_gone = True
    return Outcome(f"{answer}.", hits, sure, tally={place: 1}, is_gone=is_gone)


def who(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Name every agent that saw it, or did it."""
    mentions = list(facts(plan, found))[::-1]
    if not mentions:
        return nothing(found)
    if not (pairs := doers(plan, mentions)):
        return _named_doer(context, plan, mentions)
    tally = Counter(name for name, _ in pairs)
    cited = each_agent_first([m for _, m in pairs])
    once = not found.is_partial and len(group(Table.of(m for _, m in reversed(pairs)))) == 1
    if table := found.all_there:
        counts = np.bincount(table.actors() if plan.target.role == "did" else table.column("agent"))
        tally = Counter({name: int(counts[table.names.index(name)]) for name in tally})
    when = pairs[0][1].setting(context.calendar)
    answer = f"{listed(sorted(tally))}, {'' if once else 'last '}at {when}."
    return Outcome(answer, hits_of(cited), SURE * max(m.sure for m in cited), tally=dict(tally))
