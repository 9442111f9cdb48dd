"""Operations over all mentions: how many times, how many agents, and who, where or when most."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from egomas_ros.answering.english.amounts import adds_up, amount, is_a_measure
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.captions import has_facts
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.incidents import group, visits
from egomas_ros.answering.timeline.matching.mention import SHORT, Mention
from egomas_ros.answering.timeline.matching.synonyms import with_other_names
from egomas_ros.answering.timeline.matching.table import Codes, Column, Table, last_of_each, parted
from egomas_ros.answering.timeline.operations.facts.wording import unsure
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE, doers, nothing
from egomas_ros.records import MAX_EVIDENCE
from egomas_ros.text import words
from egomas_ros.text.words import capital, listed
from egomas_ros.times import HOUR, MINUTE, SECOND

_SAME_CHANGE = 10 * SECOND
_QUARTER = 15 * MINUTE
_SOME = -1
_CITED = 20
_MOST_MOMENTS = 10_000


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


def _numbers(plan: Plan, table: Table) -> Column:
    """Give each row's stated number, or `_SOME`."""
    numbers = (stated_number(plan, form.mention) for form in table.forms)
    return np.array([_SOME if n is None else n for n in numbers], np.int64)[table.column("form")]


def _is_summed(plan: Plan) -> bool:
    """In "how many boxes did Ada deliver", it is "did" that puts the act in the past."""
    asked = words.words(plan.question)
    is_done = plan.target.role == "did" and "did" in asked and "have" not in asked
    return is_done or adds_up(plan.target.text)


def _count_things(
    context: QuestionContext, plan: Plan, found: Found, table: Table
) -> Outcome | None:
    """Answer "how many boxes" from a number in the text. None: they come one at a time."""
    numbers, is_summed = _numbers(plan, table), _is_summed(plan)
    if (numbers == 1).all():
        are_there = plan.detail == "people" and not is_summed
        return _told_apart(plan, found.there) if are_there or plan.detail == "present" else None
    if is_summed:
        stated = np.flatnonzero(numbers > 0)
        if len(parts := stated[last_of_each(group(table).numbers[stated])]) > 1:
            total = int(numbers[parts].sum())
            answer = f"{total} in all, from {len(parts)} records."
            return Outcome(answer, hits_of(latest_cited(context, table[parts])), 0.7, number=total)
    if len(several := np.flatnonzero((numbers != _SOME) & (numbers != 1))):
        number = int(numbers[several[-1]])
        cited = each_agent_first(latest_cited(context, table[numbers == number]))
        answer = f"{number}, as {cited[0].source(context.calendar)}."
        return Outcome(answer, hits_of(cited), 0.7, number=number)
    if (numbers == _SOME).sum() * 2 < len(numbers):
        return None
    return Outcome(hits=hits_of(reversed(found.there)), reason="no record gives a number")


def latest_cited(context: QuestionContext, table: Table) -> list[Mention]:
    """Read as many of the latest as a reply can cite."""
    return table.latest(max(context.inquiry.request.max_evidence, _CITED))


def happenings(plan: Plan, found: Found) -> Table:
    """Give the first mention of each visit, if arrivals are asked about, or of each incident."""
    if plan.target.arrives:
        return visits(found.table()).firsts
    return group(found.table(), found.table_of("opposed")).firsts


def least_sure(table: Table) -> float:
    """Give the certainty of the most doubtful mention."""
    return float(table.each(lambda mention: mention.sure, float).min())


def count(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Count incidents, so that one seen by three robots counts once."""
    if not (table := found.table()):
        return nothing(found)
    if plan.wants == "thing":
        # A caption that names what the detector did not find counts no things.
        captioned = table.each(lambda mention: has_facts(mention.observation)).any()
        if things := _count_things(context, plan, found, table):
            return replace(things, confidence=unsure(context)) if captioned else things
        are_accounts = table.each(lambda mention: len(mention.observation.text) > SHORT).all()
        if captioned or (are_accounts and not context.inquiry.request.options):
            return Outcome(hits=hits_of(reversed(found.there)), reason="no record gives a number")
    firsts = happenings(plan, found)
    context.note(f"{found.records()} record(s) make {len(firsts)} incident(s).")
    times = "1 time, at" if len(firsts) == 1 else f"{len(firsts)} times, the last at"
    cited = latest_cited(context, firsts)
    answer = f"{times} {cited[0].setting(context.calendar)}."
    sure = 0.85 * least_sure(firsts)
    return Outcome(
        answer,
        hits_of([*cited, *(() if found.all_there else found.there)]),
        sure,
        number=len(firsts),
    )


def count_agents(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Count the agents that saw it, or did it. Where it was none of them, count incidents."""
    if not (pairs := doers(plan, found.there)):
        return count(context, replace(plan, wants="thing" if plan.detail else "time"), found)
    names = sorted({name for name, _ in pairs})
    cited = list(dict(pairs).values())
    answer = f"{len(names)} ({listed(names)})."
    return Outcome(answer, hits_of([*cited, *found.there]), 0.85, number=len(names))


def by_clock(table: Table, name: Callable[[int], str]) -> dict[str, Table]:
    """Part a table by a name for its times. Each zone's hours begin at a quarter of UTC's."""
    quarters, codes = table.column("start") // _QUARTER, Codes()
    firsts = np.flatnonzero(np.diff(quarters, prepend=-1))
    named = [codes[name(quarter * _QUARTER)] for quarter in quarters[firsts].tolist()]
    keys = np.repeat(np.array(named, np.int32), np.diff(firsts, append=len(table)))
    return {str(key): table[at] for key, at in zip(codes, parted(keys).values(), strict=True)}


def _grouped(context: QuestionContext, plan: Plan, table: Table) -> dict[str, Table]:
    local = context.calendar.local
    if plan.wants == "day":
        return by_clock(table, lambda start: f"{local(start):%A, %Y-%m-%d}")
    if plan.wants not in ("agent", "place"):
        return by_clock(table, lambda at: f"{local(at):%H}:00 to {local(at + HOUR):%H}:00")
    keys = table.column(plan.wants)
    if plan.wants == "agent" and plan.target.role == "did" and (actors := table.actors()).any():
        keys = actors
    return {table.names[key]: table[at] for key, at in parted(keys).items() if key}


def _changes(table: Table) -> int:
    """Count the changes that cameras timed. One that two robots saw at once is one."""
    agents, places, pauses = (np.diff(table.column(key)) for key in ("agent", "place", "start"))
    return 1 + int(((agents == 0) | (places != 0) | (pauses > _SAME_CHANGE)).sum())


def minutes(table: Table) -> int:
    """Where records are continuous, one long incident must outweigh two brief ones."""
    return 1 + int(np.count_nonzero(np.diff(table.column("start") // MINUTE)))


def _amount(plan: Plan, table: Table) -> int:
    return int(group(table).firsts.each(lambda m: stated_number(plan, m) or 1, np.int64).sum())


def _moments(table: Table) -> list[int]:
    """Give the times that options are weighed by: of very many, an even share."""
    acted = table[table.each(lambda mention: bool(mention.actor))] or table
    moments: list[int] = acted[:: len(acted) // _MOST_MOMENTS + 1].column("start").tolist()
    return moments


def stated_numbers(plan: Plan, table: Table) -> list[tuple[int, Mention]]:
    """Give by time the mentions that state a number: of many, each place's greatest and latest."""
    numbers = _numbers(plan, table)
    stating = np.flatnonzero(numbers > 0)
    if len(stating) > bounds.MANY:
        places = (stating[at] for at in parted(table[stating].column("place")).values())
        stating = np.unique([(at[numbers[at].argmax()], at[-1]) for at in places])
    return list(zip(numbers[stating].tolist(), table[stating].mentions(), strict=True))


def most(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Find the agent, place, day or hour with the most incidents, or the fewest."""
    if not (groups := _grouped(context, plan, table := found.table())):
        return nothing(found)
    are_changes = table.each(lambda m: m.at is not None and has_facts(m.observation)).all()
    measure = _changes if are_changes else minutes
    sizes = {
        key: _amount(plan, own) if plan.detail == "amount" else measure(own)
        for key, own in groups.items()
    }
    tally = Counter({key: sizes[key] + len(own) / 100 for key, own in groups.items()})
    wanted = max(sizes.values())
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
        wanted, tally = min(sizes.values()), Counter({key: -n for key, n in tally.items()})
    leaders = sorted(key for key in groups if sizes[key] == wanted)
    times = wanted if are_changes else len(group(groups[leaders[0]]))
    each = " each" if len(leaders) > 1 else ""
    how_often = "1 time" if times == 1 else f"{times} times"
    how_often = str(wanted) if plan.detail == "amount" else how_often
    answer = f"{capital(listed(leaders))}, {how_often}{each}."
    latest = (m for key in leaders for m in latest_cited(context, groups[key]))
    hits = hits_of(islice(latest, MAX_EVIDENCE))
    sure, value = SURE / len(leaders) ** 0.5, leaders if leaders[1:] else leaders[0]
    return Outcome(answer, hits, sure, tally=tally, moments=_moments(table), value=value)
