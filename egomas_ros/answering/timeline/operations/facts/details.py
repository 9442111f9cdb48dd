"""Answers who or what it was, its colour, what a person wore, held and did, and what it says."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from egomas_ros.answering.scene import SceneQuestion, Sought
from egomas_ros.answering.timeline.matching.facts import fitting
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.operations.facts import tallies
from egomas_ros.answering.timeline.operations.facts.wording import cited, seen_at, some_of, unsure
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.facts import PERSON, Thing, area
from egomas_ros.memory.stays import commonest
from egomas_ros.text.telling import named, quoted, side_of
from egomas_ros.text.things import with_article, without_colour
from egomas_ros.text.words import capital, listed

_SURE, _ONE_OF_SEVERAL = 0.85, 0.6
_MOST_SIGNS, _MOST_VOTED = 3, 20


def _chosen(question: SceneQuestion, found: Sequence[Sighting]) -> list[Sighting]:
    """Keep one sighting of each thing or change, by time, or the one that the question picks."""
    if question.sought.verbs:
        each = tallies.happenings(found)
    else:
        first: dict[object, Sighting] = {}
        for one in found:
            first.setdefault(one.visit if one.thing.track else named(one.thing), one)
        each = tallies.happenings(list(first.values()))
    if question.order:
        return each[question.order - (question.order > 0) :][:1]
    return each


def _party(question: SceneQuestion, one: Sighting) -> Thing | None:
    return one.change.by if question.of_doer and one.change else one.thing


def _told_apart(question: SceneQuestion, party: Thing) -> str:
    """Name it. "Which bottle" is not answered by "a bottle", so say where it was."""
    sought = question.sought
    is_one_of_them = party.name != PERSON and bool(sought.verbs) and sought.called == party.name
    return f"{named(party)} {side_of(party.box)}" if is_one_of_them and party.box else named(party)


def which(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Name the people or things."""
    context, chosen = finder.context, _chosen(question, found)
    known = [
        (_told_apart(question, party), one) for one in chosen if (party := _party(question, one))
    ]
    if not known:
        return Outcome(hits=cited(found[::-1]), reason="it was not seen who it was")
    names, last = list(dict.fromkeys(name for name, _ in known)), known[-1][1]
    sure = _SURE if all(one.thing.track for _, one in known) else _ONE_OF_SEVERAL
    if question.sought.positions and not (question.sought.called or question.sought.verbs):
        sure = unsure(context)  # Boxes do not show what is in front of what.
    if last.change:
        told = as_mentions([last])[0].source(context.calendar)
        answer = f"{some_of(names)}: {'' if len(known) == 1 else 'last, '}{told}."
    else:
        answer = (
            f"{some_of(names)}, {'' if len(known) == 1 else 'the last '}{seen_at(context, last)}."
        )
    hits = cited([one for _, one in reversed(known)])
    return Outcome(capital(answer), hits, sure, tally=dict.fromkeys(names, 1))


def _garment_colour(person: Thing, views: Sequence[Thing], garment: Sought | None) -> str:
    worn = [item for view in views for item in (*view.wears, *view.holds)]
    told = [without_colour(item)[0] for item in worn if garment and fitting.is_item(item, garment)]
    is_top = garment is None or fitting.stands_for_top(replace(garment, definite=True), person)
    if garment and garment.called != "clothes" and (colour := commonest(map(listed, told))):
        return colour
    return next(iter(fitting.top_colours(person)), "") if is_top else ""


def _worn(person: Thing, views: Sequence[Thing], item: Sought | None) -> str:
    worn = [with_article(one) for one in person.wears if not item or fitting.is_item(one, item)]
    plain = person.colour and (not item or item.called in ("clothes", "top"))
    return listed(worn) or (with_article(f"{person.colour} top") if plain else "")


def _held(person: Thing, views: Sequence[Thing], item: Sought | None) -> str:
    held = Counter(
        one for view in views for one in view.holds if not item or fitting.is_item(one, item)
    )
    return listed([with_article(one) for one, _ in held.most_common()])


def _done(person: Thing, views: Sequence[Thing], item: Sought | None) -> str:
    postures = ["lying down" if view.posture == "lying" else view.posture for view in views]
    acts = [*(act for view in views for act in view.does), *postures]
    held = _held(person, views, None)
    return listed([act for act in dict.fromkeys([*acts, held and f"holding {held}"]) if act])


_OF_A_PERSON: dict[str, Callable[[Thing, Sequence[Thing], Sought | None], str]] = {
    "colour": _garment_colour,
    "wears": _worn,
    "holds": _held,
    "does": _done,
}


def of_people(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Tell one thing about each person, from all the views of their stay."""
    told: list[tuple[str, Thing, Sighting]] = []
    chosen = _chosen(question, found)
    people = filter(None, (_party(question, one) for one in chosen))
    stays = finder.stays(people) if question.asks in ("holds", "does") else {}
    for one in chosen:
        if not (person := _party(question, one)):
            continue
        stay = stays.get((person.track, person.since))
        views = [view for _, view in stay.views] if stay else finder.views_of(person)
        value = _OF_A_PERSON[question.asks](person, views, question.item)
        if stay and question.asks == "does":
            verbs = [change.verb for _, change in stay.changes if change.verb == "fell"]
            value = "; ".join(filter(None, [value, "fell down" if verbs else ""]))
        if value:
            told.append((value, person, one))
    if not told:
        return Outcome(hits=cited(found[::-1]), reason="the records do not say")
    values, (value, person, last) = list(dict.fromkeys(v for v, _, _ in told)), told[-1]
    hits = cited([one for _, _, one in reversed(told)])
    if len(values) == 1:
        who = f"{named(person)}, " if question.asks in ("holds", "does") else ""
        answer = f"{capital(value)}: {who}{seen_at(finder.context, last)}."
        return Outcome(answer, hits, _SURE, tally={value: 1})
    if question.asks in ("holds", "does"):
        values = list(dict.fromkeys(f"{v} ({named(who)})" for v, who, _ in told))
    answer = f"{capital(some_of(values))}, in turn; the last {seen_at(finder.context, last)}."
    return Outcome(answer, hits, _ONE_OF_SEVERAL, tally=dict.fromkeys(values, 1))


def colour(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Give a thing's colour. Of several, that of the largest in the latest view comes first."""
    if question.of_doer or question.sought.called == PERSON:
        return of_people(finder, question, found)
    context = finder.context
    if question.sought.verbs or question.order:
        meant = _chosen(question, found)[::-1]
    else:
        run = tallies.runs_of(finder, found)[-1]
        meant = sorted(run.fullest, key=lambda one: -area(one.thing.box or (0, 0, 0, 0)))
    votes = {
        one.thing.track: commonest(o.thing.colour for o in found if o.visit == one.visit)
        for one in meant[:_MOST_VOTED]
    }
    each = [votes.get(one.thing.track) if one.thing.track else one.thing.colour for one in meant]
    if not (colours := list(dict.fromkeys(filter(None, each)))):
        return Outcome(hits=cited(meant), reason="no record gives its colour")
    sure = _SURE if len(colours) == 1 else _ONE_OF_SEVERAL
    if not all(one.thing.track for one in meant) or not each[0]:
        sure = unsure(context)
    several = ", of different ones" if len(colours) > 1 else ""
    answer = f"{capital(listed(colours))}{several}, {seen_at(context, meant[0])}."
    return Outcome(answer, cited(meant), sure, tally={colours[0]: 1})


def says(finder: Finder, question: SceneQuestion, found: Sequence[Sighting]) -> Outcome:
    """Quote the writing, latest first. A reading that another contains adds nothing."""
    readings: dict[str, Sighting] = {}
    for one in found if question.order > 0 else reversed(found):
        readings.setdefault(", ".join(quoted(line.text) for line in one.writing), one)
    lines = {text: {line.text.lower() for line in one.writing} for text, one in readings.items()}
    fullest = [t for t in readings if not any(lines[t] < other for other in lines.values())]
    shown = fullest[: 1 if question.order else _MOST_SIGNS]
    parts = [f"{text}, {seen_at(finder.context, readings[text])}" for text in shown]
    hits = cited([readings[text] for text in fullest])
    sure = _SURE if len(shown) == 1 else _ONE_OF_SEVERAL
    return Outcome(f"{'; '.join(parts)}.", hits, sure, tally={shown[0]: 1})
