"""From a sentence to a watch's plan, by the rules. What they cannot place in full is refused."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from pydantic import TypeAdapter

from egomas_ros.answering.english.clauses import Names, match_name
from egomas_ros.answering.english.normalise import tidy
from egomas_ros.answering.english.patterns import AUX, search, without
from egomas_ros.answering.english.questions import RulePlanner
from egomas_ros.answering.english.scenes.words import Vocabulary
from egomas_ros.answering.english.spelling import is_english
from egomas_ros.answering.english.time_words import read_period
from egomas_ros.answering.english.watching import conditions, plainer
from egomas_ros.answering.english.watching.hours import read_hours
from egomas_ros.answering.english.watching.requests import (
    has_a_clause,
    has_an_asking,
    without_the_asking,
)
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.standing.typos import is_on_record, spelt_right
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope, digest
from egomas_ros.settings.privacy import check_hours
from egomas_ros.settings.team import Team
from egomas_ros.text.things import plural
from egomas_ros.text.words import capital, listed, terms, words
from egomas_ros.times import DAY, Calendar, find_zone
from egomas_ros.watches import Watch, WatchRequest

_MOST_CONDITIONS = 6
_EXAMPLE = "Say it like “Tell me if a door is left open in the kitchen after 10 pm”"
_STRAY = r"\b(?:me|us|you|notify)\b|[;?]|:(?!\d)|(?<=\w{4})\. \w+"
# Each of these would be matched as mere words, and the watch would never do what was meant.
_BEYOND_A_RECORD = (
    (
        r"\b(?:nobody|no[ -]?one|nothing|never)\b|\b(?:do|does|has|have)(?: not|n'?t) "
        r"(?:\w+ )?(?:arriv|c[oa]me|turn|show|return|visit|check|been|mov|see)",
        "an alert needs a record, and silence has none",
    ),
    (
        r"\b(?:for|than|over|within|after) (?:\w+ ){1,3}(?:second|minute|min|hour|day|week)s?\b"
        r"|\btoo long\b",
        "a watch does not time how long a thing lasts; give hours like “between 10 pm and 6 am”",
    ),
    (
        r"\b(?:above|below|over|under|exceeds?|reaches) (?:minus |-)?\d",
        "a watch does not compare numbers",
    ),
    (
        r"\b(?:after|out of|outside(?: of)?|during) (?:\w+ )?(?:hours|closing|opening)\b|\bshift\b",
        "it does not know the site's hours; give them like “between 6 pm and 8 am”",
    ),
    (
        r"\b(?:unusual|suspicious|strange|odd|wrong|unsafe|dangerous|unauthori[sz]ed)$"
        r"|\b(?:any|some)thing (?:unusual|suspicious|strange|odd|bad|happens|changes)\b",
        "it names nothing that a record would say",
    ),
    (
        r"\b(?:while|unless|except|but|after|before|until|and (?:is|are|has|the|an?|\w+[^s]s))\b",
        "a watch holds one happening; join others with “or”, or add them apart",
    ),
)


@dataclass(frozen=True)
class Condition:
    """One thing that raises an alert. The field names, and those of `Clause`, are stored."""

    clause: Clause
    question: str  # As a model is asked it, and as facts are searched for it.
    negated: bool = False  # A record that it is not so raises it.
    is_spoken: bool = False  # It is in what people say.
    needs_facts: bool = False  # Words cannot show it.

    @property
    def is_of_a_person(self) -> bool:
        """Whether its subject is just anyone."""
        return conditions.is_of_a_person(self.question)


@dataclass(frozen=True)
class WatchPlan:
    """Any of its conditions, within all of its limits."""

    conditions: tuple[Condition, ...]
    places: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    hours: tuple[tuple[str, ...], ...] = ()  # One of each group must hold.

    def written(self) -> str:
        """Give it as JSON."""
        return _STORED.dump_json(self, exclude_defaults=True).decode()


_STORED = TypeAdapter(WatchPlan)
read_plan = _STORED.validate_json


def _names(memory: Memory | None, team: Team) -> Names:
    """Give the agents and places that are on record or in the team file."""
    agents = [agent.name for agent in memory.agents()] if memory else []
    places = memory.places() if memory else []
    agents += [robot.name for robot in team.robots if not match_name(robot.name, agents)]
    places += [area.name for area in team.areas if area.name not in places]
    for known in (agents, places):
        known += [other for name in known for other in team.words.names_of(name) if other != name]
    return Names(agents, places, Vocabulary())


def _known(what: str, typed: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """A slip must not make a watch that never fires."""
    for name in typed if known else ():
        if not match_name(name, known):
            raise InputError(
                f"there is no {what} {name[:40]!r} on record or in the team file; "
                f"these are: {', '.join(sorted(known)[:30])}"
            )
    return tuple(dict.fromkeys(match_name(name, known) or name for name in typed))


def _condition(question: str, names: Names) -> Condition:
    plan = RulePlanner(names).plan(question, (), Scope())
    clause, own = replace(plan.target, sought=None), plan.target.unplaced + plan.target.doubtful
    if plan.scene and plan.scene.sought.written and plan.scene.asks in ("whether", "state"):
        return Condition(Clause(places=plan.scene.places), question, needs_facts=True)
    if plan.operation == "recap":
        raise InputError("it names nothing that a record would say")
    if plan.operation not in ("whether", "state") or plan.anchors:
        raise InputError("it is nothing that a record could answer with Yes")
    if left := (*plan.unplaced, *plan.doubtful, *([plan.quantifier] if plan.quantifier else [])):
        raise InputError(f"I could not place {listed([f'“{word}”' for word in left[:4]])}")
    if clause.stranger:
        raise InputError(f"no robot is called {clause.stranger}")
    if clause.is_visit and not clause.agents:
        return _condition(f"is there a person in the {' or the '.join(clause.places)}", names)
    if plan.negated and not clause.is_state:
        raise InputError("an alert needs a record, and silence has none")
    if dropped := search(r"\bused$|\b(?:first|last)\b" if clause.nth else r"\bused$", question):
        raise InputError(f"I could not place “{dropped[0]}”")
    if question.lower().startswith("did ") and clause.verb and not clause.verb.endswith("s"):
        told = "goes" if clause.verb == "go" else plural(clause.verb)  # For the judge.
        clause = replace(clause, claim=re.sub(rf"\b{re.escape(clause.verb)}\b", told, clause.claim))
    needs_facts = bool(own) or not (terms(clause.text) or clause.is_visit)
    return Condition(clause, question, plan.negated, needs_facts=needs_facts)


def _conditions(text: str, names: Names, *, is_clause: bool) -> list[Condition]:
    for pattern, why in _BEYOND_A_RECORD:
        if search(pattern, text):
            raise InputError(why)
    if said := read_period(text, 20_000 * DAY, Calendar(find_zone("UTC"), date.min)).said:
        raise InputError(
            f"a watch lasts until it is removed, so “{said[0]}” has no place in it; "
            "give hours that come round, like “at night”"
        )
    found = []
    if spoken := conditions.listened_for(text):
        for question in conditions.as_questions(spoken, is_clause=False):
            heard = _condition(question, names)
            found.append(replace(heard, is_spoken=True))
    if not spoken:
        questions = conditions.as_questions(text, is_clause=is_clause)
        found = [_condition(question, names) for question in questions]
        # Such words would have to be in a record, and so it would never fire.
        if stray := search(_STRAY, without(r"[\"“].*[\"”]", " ".join(questions))):
            raise InputError(f"I could not place “{stray[0].strip()}”")
    elif not search(r"\b(?:say|mention|talk)", text):  # A camera may see the rest.
        with suppress(InputError):
            found += [_condition(q, names) for q in conditions.as_questions(text, is_clause=True)]
    if not 0 < len(found) <= _MOST_CONDITIONS:
        raise InputError(f"a watch names from 1 to {_MOST_CONDITIONS} things to wait for")
    return found


def _check_words(text: str, memory: Memory | None) -> None:
    """Any two words would pass for a bare phrase, so one of them must be known."""
    said = [word for word in words(text) if terms(word)]
    is_known = any(map(conditions.is_everyday, said)) or (len(said) == 1 and is_english(said[0]))
    if not (is_known or is_on_record(said, memory)):
        raise InputError("it is no sentence, and no record has any of its words")


def _things(condition: Condition, team: Team) -> list[str]:
    """A detector knows no nicknames."""
    clause, site = condition.clause, team.words
    plain = {use.name: site.meant(use.name) for use in site.uses(clause.text, clause.places)}
    text, subject = (site.swapped(part, plain) for part in (clause.text, clause.subject))
    clause = replace(clause, text=text, subject=subject)
    return conditions.things_in(clause, of_a_person=condition.is_of_a_person)


def _or(names: Sequence[str]) -> str:
    return " or ".join(names)


def _in_words(watch: Watch, plan: WatchPlan) -> str:
    seen = [f"“{capital(one.question)}?”" for one in plan.conditions if not one.is_spoken]
    heard = [f"“{one.clause.text}”" for one in plan.conditions if one.is_spoken]
    parts = [f"a record answers Yes to {_or(seen)}"] if seen else []
    parts += [f"someone is heard to speak of {_or(heard)}"] if heard else []
    where = f"at {_or(watch.places)}" if watch.places else "anywhere"
    who = f"from {_or(watch.agents)}" if watch.agents else "from any robot"
    when = f"during {' and '.join(map(_or, plan.hours))}" if plan.hours else "at any hour"
    return f"Alert when {_or(parts)}: {where}, {who}, {when}."


def _limit(what: str, given: tuple[str, ...], said: list[tuple[str, ...]]) -> tuple[str, ...]:
    named = tuple(dict.fromkeys(name for some in said for name in some)) if all(said) else ()
    if given and named and set(given).isdisjoint(named):
        raise InputError(f"its sentence and its options name different {what}; leave one out")
    return tuple(name for name in given if not named or name in named) or named


def plan_watch(request: WatchRequest, memory: Memory | None, team: Team) -> tuple[Watch, WatchPlan]:
    """Plan a watch, or raise `InputError` with the reason."""
    names = _names(memory, team)
    try:
        given = tuple(map(check_hours, request.hours))
    except ValueError as error:
        raise InputError(f"hours: {error}") from error
    places = _known("place", request.places, names.places)
    agents = _known("robot", request.agents, names.agents)
    try:
        waited_for = without_the_asking(request.text)
        text, hours = read_hours(waited_for)
        text, mended = spelt_right(tidy(text), names, memory, team)
        is_clause = has_a_clause(request.text)
        found = _conditions(plainer.unframed(text), names, is_clause=is_clause)
        hours = tuple(map(check_hours, hours))
        if not (is_clause or has_an_asking(request.text) or search(rf"^{AUX}\b", text)):
            _check_words(text, memory)
    except ValueError as error:
        raise InputError(f"This watch was not understood: {error}. {_EXAMPLE}.") from error
    plan = WatchPlan(tuple(found), places, agents, tuple(filter(None, (hours, given))))
    things = (_things(one, team) for one in found if not one.is_spoken)
    watch = Watch(
        digest(request.text.casefold(), places, agents, given)[:8],
        request.text,
        "",
        _limit("places", places, [one.clause.places for one in found]),
        _limit("robots", agents, [one.clause.agents for one in found]),
        (*hours, *given),
        tuple(dict.fromkeys(name for some in things for name in some)),
    )
    return replace(watch, understood_as=" ".join([_in_words(watch, plan), *mended])), plan
