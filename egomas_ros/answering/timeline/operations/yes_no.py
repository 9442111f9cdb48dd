"""Answers Yes or No: whether it ever was so, and whether it is so now."""

from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.mentions import find_mentions
from egomas_ros.answering.timeline.matching.verifying import first_upheld, is_refuted
from egomas_ros.answering.timeline.operations.coverage import never_visited
from egomas_ros.answering.timeline.operations.outcome import Outcome, each_agent_first, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE, doers, facts, nothing
from egomas_ros.answering.timeline.operations.states import can_change, state_before
from egomas_ros.text.words import listed, terms
from egomas_ros.times import HOUR

_LATEST = 4  # Sightings of the thing that are looked at for its state.


def _word(plan: Plan, is_so: bool) -> str:
    return "Yes" if is_so != plan.negated else "No"


def _as_denial(mention: Mention) -> Mention:
    """Count a mention against the target, though its words do not deny it outright."""
    return replace(mention, manner="denied", sure=0.8)


def _judged(context: QuestionContext, plan: Plan, mentions: Sequence[Mention]) -> Outcome:
    """Answer by the first mention that the judge upholds."""
    at = first_upheld(context, plan.target, mentions)
    if at is None and is_refuted(context, plan.target, mentions[0]):
        at, mentions = 0, [_as_denial(mentions[0])]
    if at is None:
        return Outcome(
            hits=hits_of(mentions), reason="the records have its words but do not say so"
        )
    best = mentions[at]
    is_so = best.manner in ("there", "reported")
    alike = [m for m in mentions[at:] if (m.manner in ("there", "reported")) == is_so]
    word = _word(plan, is_so)
    answer = f"{word}, {best.source(context.calendar)}."
    return Outcome(answer, hits_of(each_agent_first(alike)), SURE * best.sure, tally={word: 1})


def _of_the_agents(context: QuestionContext, plan: Plan, mentions: Sequence[Mention]) -> Outcome:
    """Answer all, only and none. An agent with no record of it did not see it, or do it."""
    named = plan.target.agents
    everyone = replace(plan, target=replace(plan.target, agents=()))
    if named:
        only = "agent" if plan.target.role == "saw" else ""
        mentions = facts(everyone, find_mentions(context, everyone.target, plan.scope, only=only))
    pairs = dict(doers(everyone, mentions))
    if not pairs or first_upheld(context, plan.target, list(pairs.values())) is None:
        return Outcome(hits=hits_of(reversed(mentions)))
    meant = named or plan.scope.agents or context.names.agents
    lacking = [name for name in meant if name not in pairs]
    is_so = {
        "all": not lacking,
        "only": set(pairs) == set(named),
        "none": len(lacking) == len(meant),
    }[plan.quantifier or "all"]
    word = _word(plan, is_so)
    answer = f"{word}, {listed(sorted(pairs))} did" + (
        f", and {listed(lacking)} did not" if lacking else ""
    )
    best = max(pairs.values(), key=lambda mention: mention.time)
    answer += f": {best.source(context.calendar)}."
    return Outcome(answer, hits_of([best, *pairs.values()]), 0.85 * best.sure, tally={word: 1})


def _as_it_was_left(context: QuestionContext, plan: Plan) -> Outcome | None:
    """Answer "was the door open at noon" by the last record of its state before that."""
    views = state_before(context, plan) if plan.scope.until - plan.scope.since <= HOUR else []
    if not (views and (outcome := _judged(context, plan, views)).answer):
        return None
    return replace(outcome, answer=f"{outcome.answer} That is the last record of it before then.")


def _in_each_place(context: QuestionContext, plan: Plan) -> Outcome:
    """Answer for the first place that was not visited, or else for all."""
    outcomes = []
    for place in plan.target.places:
        one = replace(plan, target=replace(plan.target, places=(place,), all_places=False))
        found = find_mentions(context, one.target, plan.scope, only="last")
        outcomes.append(whether(context, one, found))
        if not found.there:
            return outcomes[-1]
    return replace(outcomes[0], hits=[one.hits[0] for one in outcomes])


def whether(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Say Yes for a sighting and No for a record of its absence. Silence shows nothing."""
    target, mentions = plan.target, facts(plan, found)
    if target.all_places and target.is_visit:
        return _in_each_place(context, plan)
    if plan.quantifier and target.is_state and not target.agents:  # All the doors, not all robots.
        if found.there or found.of("denied", "opposed"):
            return state(context, plan, found)
    elif plan.quantifier or (target.agents[1:] and not target.any_agent):
        return _of_the_agents(context, plan, mentions)
    if plan.throughout:
        left = [_as_denial(m) for m in mentions if m.is_removal]
        earlier = [m for m in state_before(context, plan) if m.manner != "there"]
        if against := [*earlier, *found.of("denied", "opposed"), *left]:
            return _judged(context, plan, against)
    if plan.throughout and len(mentions) == 1:
        return Outcome(hits=hits_of(mentions), reason="one record does not show the whole span")
    if mentions:
        return _judged(context, plan, sorted(mentions, key=lambda m: (m.sure < 1, -m.time)))
    if target.is_visit:
        return never_visited(context, plan)
    # That Ada shut the door does not show that she never opened it.
    against = found.of("denied", "opposed") if target.is_state else found.of("denied")
    against = against or found.of("gainsaid")
    if not against and (carried := _as_it_was_left(context, plan)):
        return carried
    if not (target.subject or terms(target.text)[1:]):
        against = [m for m in against if not read_statement(m.sentence).is_of_a_lack]
    return _judged(context, plan, against[::-1]) if against else nothing(found)


def _which_one(target: Clause, mention: Mention) -> tuple[str, frozenset[str]]:
    """Tell the back door from the front door, and from the back door of another place."""
    name = read_statement(mention.sentence).name_around(terms(target.subject)[-1:])
    return mention.observation.place, name


def state(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """Say whether something holds now, going by the latest record that bears on it."""
    target = plan.target
    if (plan.quantifier or target.is_any) and (found.all_there or found.all_others):
        each = found.latest_of_each(lambda mention: _which_one(target, mention)[1])
        there = [m for m in each if m.manner == "there" and not target.agents]
        found = Found(
            [*there, *found.there], [*(m for m in each if m.manner != "there"), *found.others]
        )
    is_of_removal = target.is_absence or lexicon.REMOVAL.search(target.text)
    views = [
        _as_denial(m)
        if (m.is_removal and not is_of_removal)
        or (plan.quantifier == "all" and lexicon.ONLY_SOME.search(m.sentence))
        else m
        for m in found.there
    ]
    views += found.of("denied", "opposed")
    views += _later_views(context, plan, max((m.time for m in views), default=0))
    if plan.quantifier and not (target.is_state or target.agents or target.verb):
        return Outcome(hits=hits_of(views), reason="the records do not follow each of them")
    if not views or (plan.quantifier and not target.is_state):
        return whether(context, plan, found)
    # Of two views of one record, the later in the list has looked closer.
    views = sorted(views, key=lambda mention: mention.time)[::-1]
    is_of_one = views[0].manner == "there" and not lexicon.EVERY.search(views[0].sentence)
    if plan.quantifier == "all" and is_of_one and not can_change(target):
        return Outcome(hits=hits_of(views), reason="the records do not follow each of them")
    if plan.quantifier or target.is_any or not (target.subject or target.is_absence):
        # One door that is open is enough, though another was seen shut since.
        latest = list({_which_one(target, m): m for m in reversed(views)}.values())
        deciding = [m for m in latest if (m.manner == "there") != (plan.quantifier == "all")]
        is_gone = not target.is_state and views[0].manner != "there"
        views = views if is_gone else [*sorted(deciding, key=lambda m: -m.time), *views]
    outcome = _judged(context, plan, views[:1])
    alike = [m for m in views if (m.manner == "there") == (views[0].manner == "there")]
    return replace(outcome, hits=hits_of([views[0], *each_agent_first(alike)]))


def _later_views(context: QuestionContext, plan: Plan, since: int) -> list[Mention]:
    """Look at the thing's latest sightings, which may show it elsewhere, or in another state."""
    target = plan.target
    if not (target.is_state and target.subject) or target.is_any or plan.quantifier:
        return []
    thing = target.thing()
    scope = replace(plan.scope, since=max(since, plan.scope.since))
    seen = find_mentions(context, thing, scope, only="last").there
    latest = [m for m in seen if m.time > since and m.sure > 0.8][-_LATEST:]
    rest = set(terms(target.text)) - set(terms(target.subject)) - lexicon.NEARNESS
    if target.places and not thing.places and rest <= set(terms(" ".join(target.places))):
        elsewhere = [m for m in latest if m.observation.place not in ("", *target.places)]
        return [replace(m, manner="opposed", sure=min(m.sure, 0.8)) for m in elsewhere]
    verdicts = context.judge([(m.sentence, target.claim) for m in latest]) or []
    return [
        replace(m, manner="there" if verdict.supports > 0.5 else "opposed", sure=0.8)
        for m, verdict in zip(latest, verdicts, strict=False)
        if verdict.supports > 0.6 or verdict.contradicts > 0.8
    ]
