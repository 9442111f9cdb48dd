"""Plans a question by its form, with no language model. What has no place is kept as such."""

import re
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.english.normalise import OPENS, SETS_THE_TIME, fronted
from egomas_ros.answering.english.ordering import anchored, names_a_thing, plan_order
from egomas_ros.answering.english.patterns import (
    AGENT,
    AUX,
    BE,
    HAPPEN,
    PLACE,
    SEE,
    search,
    without,
)
from egomas_ros.answering.english.placing import has_content, is_content
from egomas_ros.answering.english.speech import is_about_speech, plan_speech
from egomas_ros.answering.english.surveys import among_agents, plan_survey, quantified
from egomas_ros.answering.plan import Clause, Detail, Extreme, Goal, Operation, Plan, Role, Wanted
from egomas_ros.records import Scope
from egomas_ros.text.words import STOPWORDS, stem, words

_MOST = (
    r"\b(?:the )?(?:(?:most|least|fewest)"
    r"(?: (?:often|frequently|times|common(?:ly)?|of (?:the|its|their) time))?"
    r"|usually|mostly|normally|(?:more|less)(?: often|$)|busiest|worst for|tends? to)\b"
)
_FORESEEN = r"\b(?:will|going to|due(?! to)|supposed to|meant to|expected|scheduled|planned)\b"
_NO_THING = (
    r"^(?:recap|describe)\b(?: (?:of|on|for)\b)?"
    r"|\b(?:unusual|notable|interesting|important|up to|(?:the )?(?:following|same time)"
    r"|pair of events"
    r"|the scene|busy with|working on|going on|went on|go on|of note|to report)\b"
)
_ASKED = (
    rf"^what {BE} the colou?rs? of\b|"
    r"^(?:what|which|whose|how|why)(?: (?:colou?rs?|kind|sort|type|size|shape|number|brand|material"
    r"|much|else|items?|objects?)(?: of)?)?\b"
)
_PUTTING = r"(?:put|leave|left|place|placed|drop|dropped|keep|kept|store|stored|park|parked)"
_LEADING = (
    r"^(?:(?:take|bring|lead|guide|get) (?:me|us)|go|drive|navigate|head) to\b|^find(?: me)?\b"
)
_KNOWING = r"kn[eo]w|reali[sz]|underst|aware|expect|think|believ|recogni[sz]|remember"
_LASTING = (
    r"\b(?:(?:go|went) on|lasts?|lasted|take|took)$|\b(?:stay|spen[dt])\w*"
    r"|^did it take (?:(?:me|us|you) )?(?:to|for)\b"
)
_AT_PRESENT = (
    r"\b(?:are there|do we have|(?:are|stand|sit|lie|hang) (?:on|in|at|by|near|along|under))\b"
)
# A record can show that an agent did not see or do a thing, but not that it did not know.
_LEFT_OUT = rf"^(?:{AUX} )?(?:not|never)\b(?! (?:{_KNOWING}))"
_STARTING = r"\b(?:start(?:ed)?|beg[ia]n)(?:$| to\b|(?= \w+ing\b))"
_DETAILS: tuple[tuple[Detail, str], ...] = (
    ("colours", r"^(?:what|which) (?:colours|colors|colou?r (?:\w+ ){0,3}(?:are|were|have|do))\b"),
    ("owner", r"^whose\b"),
    ("colour", rf"^(?:what|which)(?: {BE} the)? colou?r"),
    ("name", r"\b(?:name|called)\b"),
    ("time", r"^when "),
    ("cause", r"^why "),
    ("object", r"^(?:what|which)(?: \w+)? (?:did|has|have) (?!(?:the|an?)\b(?! robots?\b))"),
)


def _goal(question: str) -> tuple[Goal, str]:
    """Read "take me to the nearest bin" as "where is the bin", and a wish for its pose."""
    leading = search(_LEADING, question)
    if leading:
        question = f"where is {question[leading.end() :].strip()}"
    if search(r"^where (?:is |are )?(?:the )?(?:nearest|closest)\b", question):
        return "nearest", without(r"\b(?:nearest|closest)\b", question)
    return "any" if leading else "", question


def _detail(question: str) -> Detail:
    subject = search(r"^what (?:was|were|got|has been) (\w+)", question)
    if not search(OPENS, question) or (subject and lexicon.is_past(subject[1])):
        return "record"
    return next((detail for detail, pattern in _DETAILS if search(pattern, question)), "")


def _unread(plan: Plan) -> Plan:
    """Mark a plan that names nothing to look for."""
    said = [word for word in words(plan.question) if word not in STOPWORDS]
    return replace(plan, left_over=tuple(said or words(plan.question) or ["?"]))


def plan_to_read(question: str, names: Names, scope: Scope) -> Plan:
    """Plan to find the answer in given records, whatever the question's form."""
    target = read_clause(question, names)
    return Plan("read", target, scope, question=question, detail=_detail(question))


class RulePlanner:
    """Reads the common forms of English questions."""

    def __init__(self, names: Names) -> None:
        self._names = names

    def plan(self, question: str, options: Sequence[str], scope: Scope) -> Plan:
        """Plan a tidied question from which the time words have been taken."""
        goal, typed = _goal(question)
        question = fronted(typed)
        blank = Plan("read", Clause(), scope, goal=goal, question=question)
        scene = self._names.scene(question) or self._names.scene(typed)
        plan = self._by_form(question, options, blank, whole=scene is not None)
        if not (plan.anchors or plan.negated or plan.quantifier or plan.operation == "said"):
            plan = replace(plan, target=replace(plan.target, question=question))
        if plan.anchors and plan.operation != "order":
            scene = self._names.scene(anchored(question, plan, self._names)[0])
        if scene and plan.operation not in ("list", "unvisited", "changes"):
            target = replace(plan.target, sought=scene.sought)
            return replace(plan, scene=scene, target=target, left_over=())
        if plan.operation in ("most", "count_agents", "list") or plan.quantifier or plan.negated:
            return plan
        # The forms pass over words, so what is left of the question is not all that it asks.
        return replace(plan, target=replace(plan.target, sought=None))

    def _by_form(self, question: str, options: Sequence[str], blank: Plan, *, whole: bool) -> Plan:
        if not whole:
            if ordering := plan_order(question, options, blank, self._names):
                return ordering
            question, blank = anchored(question, blank, self._names)
        if not options and (survey := plan_survey(question, blank, self._names)):
            return self._aimed(survey)
        wants, rest = self._wanted(question)
        if is_about_speech(question):
            return plan_speech(rest, replace(blank, wants=wants), self._names)
        if found := search(r"^how long\b", question):
            plan = self._length(question, question[found.end() :], blank)
        elif found := search(rf"^how many\b(?: different| separate)?(?: ({AGENT})\b)?", question):
            plan = self._number(question, found[1] or "", question[found.end() :], blank)
        elif wants == "yes_no":
            plan = self._yes_or_no(question, blank)
        elif wants == "thing" or search(_FORESEEN, question):
            plan = self._open(question, rest, replace(blank, wants=wants))
        else:
            plan = self._sighting(question, rest, replace(blank, wants=wants))
        return self._aimed(plan)

    def _aimed(self, plan: Plan) -> Plan:
        """See what a question means that names no thing, or find that it means nothing."""
        target, operation = plan.target, plan.operation
        is_anyone = plan.anchors and target.text.lower() in ("people", "everyone", "everybody")
        if (names_a_thing(target) and not is_anyone) or operation in (
            "changes",
            "unvisited",
            "meanwhile",
        ):
            return plan
        if operation == "count_agents" and plan.relation == "during":
            return replace(
                plan, target=replace(plan.anchors[0], role="saw"), anchors=(), relation=""
            )
        if plan.anchors and operation in ("read", "last", "recap", "who"):
            return replace(plan, operation="meanwhile")
        if operation == "read" and plan.wants == "thing" and words(plan.question):
            is_latest = search(r"\b(?:last|now|is(?!.* been\b))\b", plan.question)
            return replace(plan, operation="last" if is_latest else "recap")
        if operation in ("whether", "state") and not target.is_visit:
            # Any record would be a Yes, so the records themselves are the answer.
            is_open = search(rf"{HAPPEN}|\b(?:any|some)thing\b", plan.question)
            return replace(plan, operation="recap") if is_open else _unread(plan)
        if operation == "count" and plan.wants == "thing" and not target.is_visit:
            return _unread(plan)
        if target.agents or target.places or target.stranger or operation == "count_agents":
            return plan
        return _unread(plan)

    def _wanted(self, text: str) -> tuple[Wanted, str]:
        """Read the question word, and give the rest."""
        named = [words(place) for place in self._names.places]
        kinds = "|".join([PLACE, *sorted({said[at] for said in named if said for at in (0, -1)})])
        forms: tuple[tuple[str, Wanted], ...] = (
            (r"^(?:on )?(?:what|which) (?:day|date|night)\b", "day"),
            (r"^when\b|^(?:at |in |during )?(?:what|which) (?:hour|\w+ of (?:the )?day)\b", "time"),
            (rf"^where\b|^(?:in |at |on )?(?:what|which) (?:{kinds})s?\b", "place"),
            (rf"^who\b|^(?:which|what) {AGENT}\b", "agent"),
            (rf"^{AUX}\b|^(?:if|whether|any|anyone|anybody|anything)\b", "yes_no"),
        )
        for pattern, wants in forms:
            if found := search(pattern, text):
                # The auxiliary stays, since in "did Ada see it" it shows that Ada is an agent.
                return wants, text if wants == "yes_no" else text[found.end() :].strip()
        return "thing", text

    def _clause(self, question: str, rest: str, *, of_agents: bool = False) -> Clause:
        role: Role = "saw" if search(SEE, question) else "did" if of_agents else "any"
        # In "who saw Ada fall", Ada is part of what was seen.
        names = replace(self._names, agents=()) if of_agents and role == "saw" else self._names
        return read_clause(rest, names, role)

    def _length(self, question: str, rest: str, plan: Plan) -> Plan:
        target = self._clause(question, without(_LASTING, without(r"\bfor$", rest)))
        plan = replace(plan, is_ongoing=bool(search(r"^ ha(?:s|ve)\b", rest)))
        return replace(plan, operation="duration", target=target, detail="length")

    def _number(self, question: str, noun: str, rest: str, plan: Plan) -> Plan:
        """Plan "how many". `noun` is what follows that, if it may mean the agents."""
        rest = without(r"\b(?:different|separate|times)\b", rest)
        are_people = noun.lower() in ("people", "persons")
        detail: Detail = "people" if are_people else ""
        if noun and not (are_people and search(rf"^(?:{BE}|did|in|at|on)\b|^$", rest)):
            target = self._clause(question, rest, of_agents=True)
            plan = replace(plan, operation="count_agents", wants="agent")
            return replace(plan, target=target, detail=detail)
        target = self._clause(question, f"{noun} {rest}")
        if search(r"\btimes\b", question):
            return replace(plan, operation="count", wants="time", target=target)
        detail = "present" if search(_AT_PRESENT, question) else detail
        target = replace(target, verb="", subject="", is_state=False)
        return replace(plan, operation="count", target=target, detail=detail)

    def _yes_or_no(self, question: str, plan: Plan) -> Plan:
        present = search(r"^(?:is|are)\b|^(?:if|whether) .* (?:is|are)\b", question)
        present = present or search(r"^any.*\b(?:now|at the moment|currently|still)\b", question)
        present = present or search(r"^ha(?:s|ve) .* gone$", question)
        question = without(r"^(?:if|whether)\b", question)
        question = re.sub(r"\b(?:no longer|never)\b", "not", question, flags=re.I)
        quantifier, rest = quantified(question, self._names)
        rest = without(_NO_THING, rest)
        negated = bool(search(rf"^{AUX} .*(?<!\bor )\bnot\b", rest))
        target = self._clause(question, without(r"(?<!\bor )\bnot\b", rest) if negated else rest)
        # "Was a man not wearing a hat" denies only the hat.
        if negated and not (target.is_state or target.agents or target.is_visit or target.arrives):
            negated, target = False, self._clause(question, rest)
        if quantifier and target.role == "any" and target.verb and not target.subject:
            target = replace(target, role="did")
        if target.all_places and not target.is_visit:
            target = replace(target, unplaced=(*target.unplaced, "and"))
        operation: Operation = "state" if present and not target.is_visit else "whether"
        return replace(
            plan,
            operation=operation,
            wants="yes_no",
            target=target,
            quantifier=quantifier,
            negated=negated,
        )

    def _sighting(self, question: str, rest: str, plan: Plan) -> Plan:
        """Plan when, where and who."""
        of_agents = plan.wants == "agent"
        if of_agents and (among := among_agents(rest, self._names)):
            things = search(r"^(.+) (more|fewer) (?!often|times)(\w.*)", among[0])
            asked = things.expand(r"\1 \3 \2").replace("fewer", "less") if things else among[0]
            chosen = self._sighting(question, asked, plan)
            chosen = replace(chosen, detail="amount") if things else chosen
            return replace(chosen, target=replace(chosen.target, agents=among[1], any_agent=True))
        if of_agents and (found := search(_LEFT_OUT, rest)):
            target = self._clause(question, rest[found.end() :], of_agents=True)
            return replace(plan, operation="most", extreme="never", negated=True, target=target)
        if search(_MOST, rest):
            extreme: Extreme = "fewest" if search(r"\b(?:least|fewest|less)\b", rest) else "most"
            rest = without(rf"{_MOST}|\b(?:spends?|spent|had|has|does|done|do we)\b", rest)
            target = self._clause(question, rest, of_agents=of_agents)
            return replace(plan, operation="most", extreme=extreme, target=target)
        rest = without(rf"\bthe (?=(?:first|last) {AGENT})|(?<=st ){AGENT} (?:to|that|who)\b", rest)
        starts = search(r"^where (?!.*\blast\b).*\bfound$", question)
        if plan.wants in ("time", "day") and (starts := search(_STARTING, rest)):
            rest = without(_STARTING, rest)
        if plan.wants == "place" or search(r"\bf[io]u?nd\b", question):
            # "Missing" only says that it is looked for.
            rest = without(r"(?<=the )(?:missing|lost)\b(?! (?:child|kid|man|woman|person))", rest)
        if plan.wants == "place":
            rest = without(rf"\b(?:(?:being |been )?{_PUTTING}|at)$", rest)
        target = self._clause(question, rest, of_agents=of_agents)
        operation: Operation = "who" if of_agents and target.nth >= 0 else "last"
        if target.nth == 1 or starts:
            operation = "first"
        elif plan.relation == "after" and operation == "last" and not target.nth:
            operation = "first"  # "Where did it go after that" means next.
        if plan.wants == "place":
            target = replace(target, is_state=False, is_absence=False)
            if search(rf"^{_PUTTING}$", target.verb) and not target.subject:
                thing = target.text.partition(" ")[2]
                plan = replace(plan, otherwise=read_clause(thing, self._names) if thing else None)
        detail: Detail = "people" if search(r"^who\b", question) else ""
        return replace(plan, operation=operation, target=target, detail=detail)

    def _open(self, question: str, rest: str, plan: Plan) -> Plan:
        """Plan a question that a record must be read for."""
        rest = without(_ASKED, without(_NO_THING, without(_FORESEEN, rest)))
        together = search(r"\b(?:same time|simultaneous\w*)\b", question)
        if together and not plan.anchors and not has_content(rest):
            return replace(plan, operation="meanwhile")
        if search(r"^(?:what|how) about\b", question):
            return _unread(plan)
        rest = without(r"\b(?:do|doing)$", rest)
        target, detail = self._clause(question, rest), _detail(question)
        if not search(rf"{OPENS}|{SETS_THE_TIME}|^(?:recap|describe)\b", question):
            # Mere keywords are a search, if the records have them all.
            said = [word for word in words(question) if word not in self._names.words()]
            strange = [w for w in said if not (is_content(w) and self._names.knows([stem(w)]))]
            plan = replace(plan, left_over=tuple(w for w in strange if w not in ("the", "a", "in")))
        if detail == "object" and not (target.verb and not target.subject):
            detail = ""
        return replace(plan, target=replace(target, is_state=False), detail=detail)
