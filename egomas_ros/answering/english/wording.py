"""Says in one plain sentence what a plan will do, so that the asker can see a misreading."""

from egomas_ros.answering.plan import Clause, Plan
from egomas_ros.text.words import listed
from egomas_ros.times import Calendar

_WANTED = {"time": "time", "day": "day", "place": "place", "agent": "robot", "thing": "record"}
_QUANTIFIED = {"all": " for all of them", "only": " for no other robot", "none": " for no robot"}
_DETAILS = {"colour": "the colour", "name": "the name", "time": "the time", "cause": "the reason"}
_TASKS = {
    "who": "Name who {did} {it}",
    "count_agents": "Count the robots that {did} {it}",
    "whether": "Say whether the records {show} {it}",
    "state": "Say whether the latest records {show} {it}",
    "duration": "Say how long {it} lasted",
    "list": "List each {wanted} of {it}",
    "first": "Give the first {wanted} of {it}",
    "last": "Give the last {wanted} of {it}",
    "meanwhile": "Tell of {it}",
    "recap": "Sum up {it}",
    "changes": "Say what changed in {it}",
    "unvisited": "List the places that are missing from {it}",
}


def _clause(clause: Clause) -> str:
    text = f"“{clause.text}”" if clause.text else "a visit" if clause.is_visit else "the records"
    if agents := (" or " if clause.any_agent else " and ").join(clause.agents):
        how = {"any": "with", "saw": "seen by", "did": "done by"}[clause.role]
        text += f" {how if clause.text else 'by'} {agents}"
    if places := [place for place in clause.places if place.lower() not in clause.text.lower()]:
        text += f" at the {listed(places)}"
    return text + (f" seen by {clause.stranger}" if clause.stranger else "")


def _task(plan: Plan) -> str:
    it, wanted = _clause(plan.target), _WANTED.get(plan.wants, "record")
    did = "did" if plan.target.role == "did" else "saw"
    labels = [f"“{side.label}”" for side in plan.sides]
    match plan.operation:
        case "either":
            return f"Say which holds of {listed([_clause(s.plan.target) for s in plan.sides])}"
        case "compare":
            more, counted = "more" if plan.extreme == "most" else "fewer", plan.sides[0].plan.target
            return f"Say whether “{counted.text}” counts {more} for {' than for '.join(labels)}"
        case "order":
            return f"Put {listed([_clause(anchor) for anchor in plan.anchors])} in order of time"
        case "most" if plan.extreme == "never":
            return f"Name the robots that never {did} {it}"
        case "most":
            return f"Give the {wanted} with the {plan.extreme} of {it}"
        case "count":
            return f"Count {'the times of ' if plan.wants == 'time' else ''}{it}"
        case "said":
            about = f" about {it}" if plan.target.text else ""
            return f"Quote what {plan.speaker or 'anyone'} said{about}"
        case "read":
            detail = _DETAILS.get(plan.detail, f"the answer to “{plan.question}?”")
            return f"Read {detail} from the records of {it}"
    if plan.goal:
        return f"Give a pose for the {'nearest' if plan.goal == 'nearest' else 'last'} of {it}"
    show = "rule out" if plan.negated else "show"
    task = _TASKS[plan.operation].format(it=it, wanted=wanted, did=did, show=show)
    return task + _QUANTIFIED.get(plan.quantifier, "")


def understood_as(plan: Plan, calendar: Calendar) -> str:
    """Put a plan in one sentence."""
    text = _task(plan)
    if plan.scene and plan.operation != "read":  # Facts heed more of it than the target holds.
        text = f"Answer “{plan.question}?” from what the cameras made out"
    if plan.relation and plan.operation != "order":
        text += f", {plan.relation} {listed([_clause(anchor) for anchor in plan.anchors])}"
    if plan.is_timed:
        since, until = plan.scope.since, max(plan.scope.until, plan.scope.since)
        start = f"from {calendar.minute(since)} to" if since else "up to"
        text += f", {start} {calendar.minute(until + 1)}"
    return f"{text}."
