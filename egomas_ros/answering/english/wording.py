"""Says in one plain sentence what a plan will do, so that the asker can see a misreading."""

from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.text.words import listed, terms
from egomas_ros.times import Calendar

_WANTED = {"time": "time", "day": "day", "place": "place", "agent": "robot", "thing": "record"}
_QUANTIFIED = {"all": ", for all of them", "only": ", and no other robot", "none": ", for no robot"}
_DETAILS = {"colour": "the colour", "name": "the name", "time": "the time", "cause": "the reason"}
_DETAILS |= {"colours": "the colours", "owner": "the owner"}
_TASKS = {
    "who": "Name who {recorded} {it}",
    "count_agents": "Count those who {recorded} {it}",
    "whether": "Say whether the records {show} {it}",
    "state": "Say whether the latest records {show} {it}",
    "duration": "Time {it} from beginning to end",
    "list": "List each {wanted} with {it}",
    "first": "Give the first {wanted} with {it}",
    "last": "Give the last {wanted} with {it}",
    "meanwhile": "Give {it}",
    "recap": "Sum up {it}",
    "changes": "Find what changed in {it}",
    "unvisited": "List the places that are missing from {it}",
}


def _clause(clause: Clause) -> str:
    is_a_place = not set(terms(clause.text)) - set(terms(" ".join(clause.places)))
    text = f"“{clause.text}”" if not is_a_place else "a visit" if clause.is_visit else "the records"
    text += " arriving" if clause.arrives and not is_a_place else ""
    text += " gone" if clause.is_absence else ""
    if agents := (" or " if clause.any_agent else " and ").join(clause.agents):
        how = {"any": "with", "saw": "seen by", "did": "done by"}[clause.role]
        text += f" {'by' if is_a_place else how} {agents}"
    if places := [p for p in clause.places if is_a_place or p.lower() not in clause.text.lower()]:
        text += f" ({listed(places)})"
    return text + (f" seen by {clause.stranger}" if clause.stranger else "")


def _task(plan: Plan) -> str:
    it, wanted = _clause(plan.target), _WANTED.get(plan.wants, "record")
    if plan.operation == "either" and plan.wants == "agent":
        return f"Name who recorded {' or '.join(dict.fromkeys(f'“{s.label}”' for s in plan.sides))}"
    recorded = "carried out" if plan.target.role == "did" else "recorded"
    labels = [f"“{side.label}”" for side in plan.sides]
    match plan.operation:
        case "either":
            return f"Choose between {listed(labels)} for {_clause(_shared(plan))}"
        case "compare":
            more, counted = "more" if plan.extreme == "most" else "fewer", plan.sides[0].plan.target
            return f"Say whether “{counted.text}” counts {more} for {' than for '.join(labels)}"
        case "order":
            return f"Put {listed([_clause(anchor) for anchor in plan.anchors])} in order of time"
        case "most" if plan.extreme == "never":
            return f"Name the robots that never {recorded} {it}"
        case "most":
            return f"Give the {wanted} with the {plan.extreme} records of {it}"
        case "count":
            return f"Count {'the incidents of ' if plan.wants == 'time' else ''}{it}"
        case "said":
            about = f" about {it}" if plan.target.text else ""
            return f"Quote what {plan.speaker or 'anyone'} said{about}"
        case "read":
            detail = _DETAILS.get(plan.detail, f"the answer to “{plan.question}?”")
            return f"Read {detail} from the records of {it}"
    if plan.goal:
        which = "nearest" if plan.goal == "nearest" else "last"
        return f"Give a pose for the {which} sighting of {it}"
    show = "rule out" if plan.negated else "show"
    task = _TASKS[plan.operation].format(it=it, wanted=wanted, recorded=recorded, show=show)
    return task + _QUANTIFIED.get(plan.quantifier, "")


def _shared(plan: Plan) -> Clause:
    """Give the words that both sides have."""
    first, second = (side.plan.target.text.split() for side in plan.sides)
    shared = [word for word in first if word in second]
    while shared and not terms(shared[-1]):
        shared.pop()
    return Clause(" ".join(shared))


def understood_as(plan: Plan, calendar: Calendar) -> str:
    """Put a plan in one sentence."""
    text = _task(plan)
    if plan.scene and plan.operation != "read":  # Facts heed more of it than the target holds.
        text = f"Answer “{plan.question}?” from what the cameras made out"
    if plan.relation and plan.operation != "order":
        text += f", {plan.relation} {listed([_clause(anchor) for anchor in plan.anchors])}"
    if plan.is_timed:
        since, until = plan.scope.since, max(plan.scope.until, plan.scope.since)
        if since > plan.scope.until:
            return f"{text}, from {calendar.minute(since)}."
        text += " all the time" if plan.throughout else ""
        start = f"from {calendar.minute(since)} to" if since else "up to"
        text += f", {start} {calendar.minute(until + 1)}"
    return f"{text}."
