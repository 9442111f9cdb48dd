"""Reads the questions that go over a whole set: lists, coverage, changes, and all, only or none."""

from dataclasses import replace

from egomas_ros.answering.english.clauses import Names, find_names, read_clause
from egomas_ros.answering.english.ordering import names_a_thing
from egomas_ros.answering.english.patterns import AGENT, AUX, BE, search, without
from egomas_ros.answering.plan import Plan, Quantifier, Wanted

_PLACES = r"(?:rooms|places|areas|locations|parts|zones|spots)"
_NOT = r"\b(?:not|never|nobody|no[ -]?one|no robots?|none of the robots)\b"
_VISITED = (
    r"\b(?:un)?(?:visit|check|patroll?|cover|inspect|miss|skipp?|look)(?:s|ed)?\b"
    r"|\b(?:go|gone|seen)\b"
)
_TEAM = (
    r"(?:of )?(?:the |our )?(?:(?:two|three|four|five|six) )?(?:robots?|bots?|units?|agents?|you)"
)
_CHANGED = r"(?:changed?|different|new)"
_LISTING = (
    r"^(?:list|(?:show|tell)(?: me)?(?= all| every)|(?=(?:all|every) ))(?: ?all| ?every)?(?: of)?"
)


def _unvisited(text: str, blank: Plan, names: Names) -> Plan | None:
    if not (found := search(rf"^(?:where|(?:which|what) (?:{_PLACES}|room|place|area))\b", text)):
        return None
    rest = text[found.end() :]
    if not search(rf"{_NOT}|\b(?:un(?:visit|check)ed|miss(?:ed)?|skip(?:ped)?)\b", rest):
        return None
    target = read_clause(without(rf"{_NOT}|{_VISITED}|\bany(?:one|body)\b", rest), names, "saw")
    if target.text or not search(rf"{_VISITED}|\bbeen\b", rest):
        return None
    return replace(blank, operation="unvisited", wants="place", target=target)


def _changes(text: str, blank: Plan, names: Names) -> Plan | None:
    opening = rf"^(?:what(?: (?:has|is|was))?|(?:{AUX} )?(?:there )?any(?:thing)?) {_CHANGED}s?\b"
    if not (found := search(opening, text)):
        return None
    target = read_clause(text[found.end() :], names)
    return None if names_a_thing(target) else replace(blank, operation="changes", target=target)


def _list(text: str, blank: Plan, names: Names) -> Plan | None:
    found = search(_LISTING, text)
    rest = text[found.end() :].strip() if found else text
    kinds = "|".join({f"{place.split()[0]}s" for place in names.places if place[-1:].isdigit()})
    opening = r"(?:the )?" if found else r"(?:(?:in|at|on) )?(?:which|what) "
    forms: tuple[tuple[str, Wanted], ...] = (
        (f"{_PLACES}|{kinds or _PLACES}", "place"),
        ("days|dates", "day"),
        ("times?" if found else "times", "time"),
    )
    for nouns, wants in forms:
        if named := search(rf"^{opening}(?:{nouns})\b(?: (?:where|when|that))?", rest):
            target = read_clause(rest[named.end() :], names)
            return replace(blank, operation="list", wants=wants, target=target)
    if found and not search(rf"^(?:the )?{AGENT}\b", rest):
        return replace(blank, operation="list", wants="time", target=read_clause(rest, names))
    if named := search(r"^where (?:has|have|did) (.+) (?:been|go)$", text):
        target = read_clause(named[1], names)
        if (target.agents and not target.text) or (target.text and search("been$", text)):
            return replace(blank, operation="list", wants="place", target=target)
    return None


def plan_survey(text: str, blank: Plan, names: Names) -> Plan | None:
    """Plan a list, what has changed, or where nobody has been; None for any other question."""
    if plan := _unvisited(text, blank, names) or _changes(text, blank, names):
        return plan
    if (plan := _list(text, blank, names)) and (denial := search(rf"{_NOT}|\bhad no\b", text)):
        return replace(plan, left_over=(denial[0],))  # Records do not show where it was not so.
    return plan


def quantified(text: str, names: Names) -> tuple[Quantifier, str]:
    """Take "all", "only" or "none" out of a yes-or-no question."""
    if not (found := search(rf"^({AUX}) (.+)", text)):
        return "", text
    auxiliary, rest = found.groups()
    agents = find_names(rest, names.agents)
    forms: tuple[tuple[Quantifier, str], ...] = (
        ("all", rf"^(?:(?:all|every|each|both) {_TEAM}|everyone|everybody|(?:you|they) all)\b"),
        ("none", rf"^(?:nobody|no[ -]?one|(?:no|none|neither) {_TEAM})\b"),
    )
    for quantifier, pattern in forms:
        if opening := search(pattern, rest):
            return quantifier, f"{auxiliary} anyone{rest[opening.end() :]}"
    if not agents:
        every = search(r"^(?:all(?: of)?|every|each|both)\b", rest)
        if every and search(BE, auxiliary):
            return "all", auxiliary + rest[every.end() :]
        return "", text
    if only := search(rf" the only (?:{AGENT})(?: (?:to|that|who)\b)?", rest):
        return "only", f"did {rest[: only.start()]}{rest[only.end() :]}"
    lead = rest[: agents[0][1]].strip().lower()
    leads: dict[str, Quantifier] = {
        "only": "only",
        "just": "only",
        "both": "all",
        "neither": "none",
    }
    if lead in leads or lead == "either":
        return leads.get(lead, ""), f"{auxiliary} {rest[agents[0][1] :]}"
    if len(agents) > 1 and (both := search(r"^ (?:both|all|each)\b", rest[agents[-1][2] :])):
        return "all", f"{auxiliary} {rest[: agents[-1][2]]}{rest[agents[-1][2] + both.end() :]}"
    return "", text


def among_agents(text: str, names: Names) -> tuple[str, tuple[str, ...]] | None:
    """Part "swept more, Ada or Bo" into what is asked and the agents to choose from."""
    named = find_names(text, names.agents)[-2:]
    if len(named) < 2 or text[named[0][2] : named[1][1]] != " or " or named[1][2] < len(text):
        return None
    return text[: named[0][1]].strip(" ,"), (named[0][0], named[1][0])
