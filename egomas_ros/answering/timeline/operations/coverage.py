"""Lists: where agents have been, where nobody has, and each time or place of a happening."""

from dataclasses import replace

from egomas_ros.answering.plan import Plan
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.found import Found
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.operations.counting import by_clock, happenings, least_sure
from egomas_ros.answering.timeline.operations.outcome import Outcome, hits_of
from egomas_ros.answering.timeline.operations.sightings import SURE, nothing
from egomas_ros.records import FIRST_HAND, Scope
from egomas_ros.text.words import capital, listed

_MOST_LISTED, _MOST_QUOTED = 15, 7


def _some(parts: list[str], among: int = 0) -> str:
    more = (among or len(parts)) - _MOST_LISTED
    return listed([*parts[:_MOST_LISTED], f"{more} more"] if more > 0 else parts)


def _last_visit(context: QuestionContext, scope: Scope, *places: str) -> Mention | None:
    context.inquiry.check()
    scope = replace(scope, places=places, kinds=FIRST_HAND)
    seen = next(context.search.matching(None, scope, newest_first=True), None)
    return Mention(seen, "") if seen else None


def _last_visits(context: QuestionContext, plan: Plan) -> dict[str, Mention | None]:
    if plan.target.stranger or not (scope := plan.target.narrow(plan.scope)):
        return {}
    places = plan.target.places or sorted(context.names.places)
    return {place: _last_visit(context, scope, place) for place in places}


def visited(context: QuestionContext, plan: Plan) -> Outcome:
    """List the places that have a record."""
    visits = {place: last for place, last in _last_visits(context, plan).items() if last}
    if not visits:
        return Outcome()
    cited = sorted(visits.values(), key=lambda mention: -mention.time)
    return Outcome(f"{capital(_some(list(visits)))}.", hits_of(cited), SURE, value=list(visits))


def unvisited(context: QuestionContext, plan: Plan) -> Outcome:
    """List the places that have no record in the span, and cite the last visit to each."""
    if plan.scope.since > plan.scope.until:
        return Outcome()
    if not (visits := _last_visits(context, plan)):
        return Outcome(reason="no record names a place")
    missed = [place for place, last in visits.items() if not last]
    if not missed:
        hits = hits_of(last for last in visits.values() if last)
        return Outcome("None: every known place has a record.", hits, SURE, value=[])
    past = replace(context.inquiry.scope, since=0, until=plan.scope.until)
    earlier = (_last_visit(context, past, place) for place in missed)
    cited = [last for last in (*earlier, *visits.values()) if last]
    return Outcome(f"{capital(_some(missed))}.", hits_of(cited), SURE, value=missed)


def never_visited(context: QuestionContext, plan: Plan) -> Outcome:
    """Say No to "has anyone been there", if the agents were recording elsewhere."""
    scope = plan.target.narrow(plan.scope)
    if not (scope and (elsewhere := _last_visit(context, scope))):
        return Outcome()
    word, places = "Yes" if plan.negated else "No", plan.target.places
    answer = f"{word}, there is no record from the {listed(places)} in that span"
    if last := _last_visit(context, replace(scope, since=0), *places):
        answer += f"; the last is {last.observation.agent}'s, at {last.setting(context.calendar)}"
    return Outcome(f"{answer}.", hits_of([last or elsewhere]), SURE, tally={word: 1})


def listing(context: QuestionContext, plan: Plan, found: Found) -> Outcome:
    """List a happening's incidents, or their places or days."""
    if not found.there:
        return nothing(found)
    firsts, calendar = happenings(plan, found), context.calendar
    cited = firsts.latest(max(context.inquiry.request.max_evidence, _MOST_LISTED))
    hits, sure = hits_of(cited), 0.85 * least_sure(firsts)
    if plan.wants == "place":
        places = {m.observation.place: m for m in found.there if m.observation.place}
        if not places:
            return Outcome(hits=hits, reason="its records name no place")
        return Outcome(
            f"{capital(_some(list(places)))}.", hits_of(places.values()), sure, value=list(places)
        )
    if plan.wants == "day":
        days = list(by_clock(firsts, lambda start: f"{calendar.local(start):%A %Y-%m-%d}"))
        return Outcome(f"{_some(days)}.", hits, sure, value=[day.split()[1] for day in days])
    shown = firsts[:_MOST_LISTED].mentions()
    are_quoted = 1 < len({m.sentence for m in shown}) <= len(shown) <= _MOST_QUOTED
    told = [f"{m.setting(calendar)} {m.quoted(60) if are_quoted else ''}".strip() for m in shown]
    answer = f"{_some(told, len(firsts))}."
    times = firsts.column("start").tolist()
    return Outcome(answer, hits, sure, value=list(map(calendar.iso, times)))
