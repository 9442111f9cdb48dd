"""Operations over all mentions: how many times, how many agents, and who, where or when most."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from egomas_ros.answering.english.amounts import adds_up, amount, is_a_measure
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.captions import has_facts
from egomas_ros.answering.timeline.matching.incidents import incidents, visits
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.mentions import Found
from egomas_ros.answering.timeline.matching.synonyms import with_other_names
from egomas_ros.answering.timeline.operations.facts.wording import unsure
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE, doers, nothing
from egomas_ros.text import words
from egomas_ros.text.words import capital, listed
from egomas_ros.times import HOUR, MINUTE, SECOND

_SAME_CHANGE = 10 * SECOND


def stated_number(plan: Plan, mention: Mention) -> int | None:
    """Give how many a mention tells of: 1 for one thing or happening, None for "some"."""
    statement = read_statement(mention.sentence)
    counted = words.terms(f"{'person' if plan.detail == 'people' else ''} {plan.target.text}")[:2]
    number = amount(statement, statement.positions([*with_other_names(counted[:1]), *counted]))
    is_unmeasured = is_a_measure(plan.target.text) and not statement.positions(counted[:1])
    return None if number == 1 and is_unmeasured else number


def _told_apart(plan: Plan, mentions: Sequence[Mention]) -> Outcome:
    """Count things that were only seen one at a time. Nothing but colour tells them apart."""
    latest = {}
    for mention in mentions:
        statement = read_statement(mention.sentence)
        for at in statement.positions(words.terms(plan.target.text))[-1:]:
            latest[frozenset(statement.colours_of(at))] = mention
    told = [m for colours, m in latest.items() if colours] or [mentions[-1]]
    answer = f"{len(told)} at least: no record shows more that can be told apart."
    return Outcome(answer, hits_of(told), 0.6, number=len(told))


def _count_things(
    context: QuestionContext, plan: Plan, mentions: Sequence[Mention]
) -> Outcome | None:
    """Answer "how many boxes" from a number in the text. None: they come one at a time."""
    numbers = [(stated_number(plan, m), m) for m in reversed(mentions)]
    is_summed = adds_up(plan.target.text)
    if all(number == 1 for number, _ in numbers):
        are_there = plan.detail == "people" and not is_summed
        return _told_apart(plan, mentions) if are_there or plan.detail == "present" else None
    if is_summed:
        stated = ([(n, m) for n, m in numbers if n and m in group] for group in incidents(mentions))
        if len(parts := [some[0] for some in stated if some]) > 1:
            total = sum(n for n, _ in parts)
            answer = f"{total} in all, from {len(parts)} records."
            return Outcome(answer, hits_of(m for _, m in parts), 0.7, number=total)
    if several := [(n, m) for n, m in numbers if n not in (None, 1)]:
        number, best = several[0]
        cited = each_agent_first([m for n, m in several if n == number])
        answer = f"{number}, as {best.source(context.calendar)}."
        return Outcome(answer, hits_of(cited), 0.7, number=number)
    if sum(number is None for number, _ in numbers) * 2 < len(numbers):
        return None
    return Outcome(hits=hits_of(reversed(mentions)), reason="no record gives a number")


def happenings(plan: Plan, found: Found) -> list[list[Mention]]:
    """Group what was found into visits, if arrivals are asked about, and else into incidents."""
    if plan.target.arrives:
        return visits(found.there)
    return incidents(found.there, found.of("opposed"))


def count(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Count incidents, so that one seen by three robots counts once."""
    if not found.there:
        return nothing(found)
    # A caption that names what the detector did not find counts no things.
    captioned = any(has_facts(mention.observation) for mention in found.there)
    if plan.wants == "thing" and (things := _count_things(context, plan, found.there)):
        return replace(things, confidence=unsure(context)) if captioned else things
    are_accounts = all(len(mention.observation.text) > SHORT for mention in found.there)
    if plan.wants == "thing" and (
        captioned or (are_accounts and not context.inquiry.request.options)
    ):
        return Outcome(hits=hits_of(reversed(found.there)), reason="no record gives a number")
    firsts = [group[0] for group in reversed(happenings(plan, found))]
    context.note(f"{len(hits_of(found.there))} record(s) make {len(firsts)} incident(s).")
    times = "1 time, at" if len(firsts) == 1 else f"{len(firsts)} times, the last at"
    answer = f"{times} {firsts[0].setting(context.calendar)}."
    sure = 0.85 * min(m.sure for m in firsts)
    return Outcome(answer, hits_of([*firsts, *found.there]), sure, number=len(firsts))


def count_agents(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Count the agents that saw it, or did it. Where it was none of them, count incidents."""
    if not (pairs := doers(plan, found.there)):
        return count(context, replace(plan, wants="thing" if plan.detail else "time"), found)
    names = sorted({name for name, _ in pairs})
    cited = list(dict(pairs).values())
    answer = f"{len(names)} ({listed(names)})."
    return Outcome(answer, hits_of([*cited, *found.there]), 0.85, number=len(names))


def _grouped(
    context: QuestionContext, plan: Plan, mentions: Sequence[Mention]
) -> dict[str, list[Mention]]:
    groups = defaultdict(list)
    if plan.wants == "agent":
        for name, mention in doers(plan, mentions) or [(m.observation.agent, m) for m in mentions]:
            groups[name].append(mention)
        return groups
    for mention in mentions:
        start = mention.observation.start
        local = context.calendar.local(start)
        hour = f"{local:%H}:00 to {context.calendar.local(start + HOUR):%H}:00"
        keys = {"place": mention.observation.place, "day": f"{local:%A, %Y-%m-%d}"}
        groups[keys.get(plan.wants, hour)].append(mention)
    groups.pop("", None)
    return groups


def _changes(mentions: Sequence[Mention]) -> int:
    """Count the changes that cameras timed. One that two robots saw at once is one."""
    return 1 + sum(
        one.observation.agent == last.observation.agent
        or one.observation.place != last.observation.place
        or abs(one.time - last.time) > _SAME_CHANGE
        for last, one in pairwise(mentions)
    )


def most(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Find the agent, place, day or hour with the most incidents, or the fewest."""
    if not (groups := _grouped(context, plan, found.there)):
        return nothing(found)
    # Where records are continuous, one long incident must outweigh two brief ones.
    minutes = {key: len({m.observation.start // MINUTE for m in ms}) for key, ms in groups.items()}
    if are_changes := all(m.at is not None and has_facts(m.observation) for m in found.there):
        minutes = {key: _changes(ms) for key, ms in groups.items()}
    if plan.detail == "amount":
        minutes = {
            key: sum(stated_number(plan, group[0]) or 1 for group in incidents(ms))
            for key, ms in groups.items()
        }
    tally = Counter({key: minutes[key] + len(ms) / 100 for key, ms in groups.items()})
    wanted = max(minutes.values())
    if plan.extreme != "most":
        meant = plan.target.agents or plan.scope.agents or context.names.agents
        known = meant if plan.wants == "agent" else ()
        if idle := [name for name in known if name not in groups]:
            answer = f"{listed(idle)}, with no record of it."
            return Outcome(
                answer, hits_of(found.there), 0.8, tally=dict.fromkeys(idle, 1), value=idle
            )
        if plan.extreme == "never":
            hits = hits_of(each_agent_first(found.there))
            return Outcome("None: each has a record of it.", hits, 0.8, value=[])
        wanted, tally = min(minutes.values()), Counter({key: -n for key, n in tally.items()})
    leaders = sorted(key for key in groups if minutes[key] == wanted)
    times = wanted if are_changes else len(incidents(groups[leaders[0]]))
    each = " each" if len(leaders) > 1 else ""
    how_often = "1 time" if times == 1 else f"{times} times"
    how_often = str(wanted) if plan.detail == "amount" else how_often
    answer = f"{capital(listed(leaders))}, {how_often}{each}."
    cited = [m for key in leaders for m in reversed(groups[key])]
    acted = [m for m in found.there if m.actor] or found.there
    moments = [m.observation.start for m in acted]
    sure, value = SURE / len(leaders) ** 0.5, leaders if leaders[1:] else leaders[0]
    return Outcome(answer, hits_of(cited), sure, tally=tally, moments=moments, value=value)
