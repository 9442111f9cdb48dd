"""Plans a question by its form, with no language model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english.clauses import Names, has_content, is_content, read_clause
from egomas_ros.answering.english.normalise import fronted
from egomas_ros.answering.english.patterns import (
    AGENT,
    AUX,
    BE,
    HAPPEN,
    LINK,
    PLACE,
    RECAP,
    SAY,
    SEE,
    WH,
    search,
    without,
)
from egomas_ros.answering.plan import Clause, Operation, Plan, Relation, Role, Wanted
from egomas_ros.records import Scope
from egomas_ros.text.words import words

_END = r"(?:first|earlier|sooner|last|later|more recent(?:ly)?)"
_IN_ORDER = r"\b(?:sequence|(?:what|which|chronological|correct|right|in|the) order)\b"
_EITHER_WAY = r"(?:before or after|after or before|earlier or later than)"

_RELATIONS: dict[str, Relation] = {"before": "before", "prior to": "before", "until": "before"}
_RELATIONS |= {"after": "after", "since": "after"}
_MOST = (
    r"\b(?:the )?(?:(?:most|least|fewest)"
    r"(?: (?:often|frequently|times|common(?:ly)?|of (?:the|its|their) time))?"
    r"|usually|mostly|normally|more often|busiest|never|tends? to)\b"
)
_FORESEEN = r"\b(?:will|going to|due(?! to)|supposed to|meant to|expected|scheduled|planned)\b"
_FIRST = r"\bfirst\b(?![ -](?:aid|floor))|\b(?:start|begin)$"
_NO_THING = (
    rf"^(?:(?:{RECAP} )?an? )?(?:quick |short |brief )?(?:{RECAP}|describe|update|(?=of ))"
    r"(?: ?\b(?:of|on|for)\b)?"
    r"|\b(?:unusual|notable|interesting|important|new$|up to|following|pair of events|same time"
    r"|the scene|busy(?: with)?|working on|going on|went on|go on|activity|of note|to report)\b"
)
_ASKED = (
    r"^(?:what|which|how|why)"
    r"(?: (?:colou?r|kind|sort|type|size|number|brand|much|long|else)(?: of)?)?\b"
)


def _compared(question: str, options: Sequence[str]) -> Sequence[str]:
    choice = search(rf"^(?:which|what|who)\b.*?\b{_END}\b\W+(.+,? or .+)", question)
    choice = choice or search(rf"^{AUX} (.+ or .+?) (?:{HAPPEN} )?{_END}$", question)
    choice = choice or search(rf"^(.+ or .+?),? (?:which|what) (?:\w+ )?{_END}$", question)
    if choice:
        return re.split(r",? or |, ", choice[1])
    if in_order := search(_IN_ORDER, question):
        rest = question[in_order.end() :].split(":")[-1]
        return re.split(r",? and |[,;] ", rest.strip(" ,"))
    names_nothing = not has_content(without(rf"\b(?:following|{_END})\b", question))
    return options if names_nothing and search(rf"^(?:which|what)\b.*\b{_END}\b", question) else ()


def plan_order(question: str, options: Sequence[str], blank: Plan, names: Names) -> Plan | None:
    """Plan a question about order; None for any other."""
    head, *listed = re.split(r"(?:^|(?<=\s))\(?([A-Za-z1-9])\)\s", question)
    end, in_order = search(rf"\b{_END}\b", head), search(_IN_ORDER, head)
    wants: Wanted = "sequence"
    if end and not in_order:
        wants = "first" if end[0].lower() in ("first", "earlier", "sooner") else "last"
    labels: Sequence[str] = ()
    if len(listed) >= 4 and (end or in_order):
        labels, texts = listed[::2], listed[1::2]
    elif found := search(
        rf"^(?:.*?\b{AUX} )??(.+) {_EITHER_WAY} (.+)", without(f"^{AUX} ", question)
    ):
        wants, texts = "time", list(found.groups())
    else:
        texts = list(_compared(question, options))
    if len(texts) < 2:
        return None
    anchors = tuple(read_clause(text, names) for text in texts)
    return replace(blank, operation="order", wants=wants, anchors=anchors, labels=tuple(labels))


class RulePlanner:
    """Reads the common forms of English questions. Anything else is left to be read."""

    def __init__(self, names: Names) -> None:
        self._names = names

    def plan(self, question: str, options: Sequence[str], scope: Scope) -> Plan:
        """Plan a tidied question from which the time words have been taken."""
        typed, question = question, fronted(question)
        scene = self._names.scene(question) or self._names.scene(typed)
        plan = self._by_form(question, options, scope, whole=scene is not None)
        if plan.anchors and plan.operation != "order":
            scene = self._names.scene(self._anchored(question, plan)[0])
        if scene:
            return replace(plan, scene=scene, target=replace(plan.target, sought=scene.sought))
        if plan.operation in ("most", "count_agents"):
            return plan
        # The forms pass over words, so what is left of the question is not all that it asks.
        return replace(plan, target=replace(plan.target, sought=None))

    def _by_form(self, question: str, options: Sequence[str], scope: Scope, *, whole: bool) -> Plan:
        blank = Plan("read", Clause(), scope, question=question)
        if not whole:
            if ordering := plan_order(question, options, blank, self._names):
                return ordering
            question, blank = self._anchored(question, blank)
        operation, wants, role, rest = self._form(question, anchored=bool(blank.anchors))
        if operation == "said":
            return self._speech(question, blank)
        if wants == "place" or search(r"\bf[io]u?nd\b", question):
            # "Missing" only says that it is looked for.
            rest = without(r"(?<=the )(?:missing|lost)\b(?! (?:child|kid|man|woman|person))", rest)
        if wants == "place":
            rest = without(r"\b(?:kept|stored|left|parked|put|placed|hiding|sitting)$", rest)
        rest = without(r"^(?:did|do) we (?:hold|run|do)\b", rest)
        # In "who saw Ada fall", Ada is part of what was seen.
        who_saw = wants == "agent" and role == "saw"
        names = replace(self._names, agents=()) if who_saw else self._names
        target = read_clause(rest, names, role)
        if not self._names_a_thing(target):
            if operation == "count_agents" and blank.relation == "during":
                target = replace(blank.anchors[0], role="saw")
                blank = replace(blank, anchors=(), relation="")
            elif blank.anchors and operation in ("read", "last", "recap", "who"):
                operation = "meanwhile"
            elif operation == "read" and wants == "thing":
                operation = "last" if search(r"\b(?:last|now|is)\b", question) else "recap"
                operation = operation if words(question) else "read"
            elif operation == "whether" and not target.agents and search(HAPPEN, question):
                operation = "recap"
        return replace(blank, operation=operation, wants=wants, target=target)

    def _names_a_thing(self, clause: Clause) -> bool:
        named = set(filter(is_content, words(clause.text)))
        return bool(named - set(words(" ".join(clause.places))))

    def _anchored(self, text: str, plan: Plan) -> tuple[str, Plan]:
        """Split off a happening that sets the time: "while the door was open"."""
        if found := search(rf"^(between .+), ({WH} .+)", text):
            text = f"{found[2]} {found[1]}"
        found = search(r"^(.+?) between (?:when |the time )?(.+?) and when (.+)", text)
        found = found or search(rf"^({WH} .+?) between (\w+ing .+?) and (\w+ing .+)", text)
        verb = rf"(?:{HAPPEN}|do|did|doing|see|seen|up to|go)"
        if found := found or search(rf"^({WH} .*?{verb}.*?) between (.+?) and (.+)", text):
            main, texts, relation = found[1], list(found.groups()[1:]), "between"
        elif found := search(rf"^{LINK} (?!{AUX}\b)(.+), ((?:{WH}|{AUX})\b.*)", text):
            main, texts, relation = found[3], found[2].split(", and "), found[1]
        elif found := search(rf"^(.+?) {LINK} (.+)", text):
            main, texts, relation = found[1], found[3].split(", and "), found[2]
        else:
            return text, plan
        if not all(map(has_content, texts)) or search(r"^(?:is|are)\b|\b(?:look|ask)\w*$", main):
            return text, plan
        subject = read_clause(without(rf"^\w+ {AUX}\b", main), self._names)
        stands_for = " ".join(subject.agents[:1]) or subject.text
        anchors = []
        for anchor in texts:
            anchor = re.sub(r"^(?:it|they|he|she)\b", lambda _: stands_for, anchor)
            anchor = without(r"^being\b", anchor)
            clause = read_clause(anchor, self._names)
            # "Where was it before the yard", "what did Ada do after sweeping".
            if not self._names_a_thing(clause) and not clause.agents:
                clause = read_clause(f"{stands_for} in {anchor}", self._names)
            elif subject.agents and not clause.agents and search(r"^\w+ing\b", anchor):
                clause = replace(clause, agents=subject.agents[:1], role="did")
            anchors.append(clause)
        known = "between" if relation == "between" else _RELATIONS.get(relation.lower(), "during")
        return main, replace(plan, relation=known, anchors=tuple(anchors))

    def _wanted(self, text: str) -> tuple[Wanted, str]:
        """Read the question word, and give the rest."""
        named = [words(place) for place in self._names.places]
        kinds = "|".join([PLACE, *sorted({said[at] for said in named if said for at in (0, -1)})])
        forms: tuple[tuple[str, Wanted], ...] = (
            (r"^(?:on )?(?:what|which) (?:day|date|night)\b", "day"),
            (r"^when\b|^(?:at |in |during )?(?:what|which) (?:hour|\w+ of (?:the )?day)\b", "time"),
            (rf"^where\b|^(?:in |at |on )?(?:what|which) (?:{kinds})s?\b", "place"),
            (rf"^who\b(?! did \w+ .* to$)|^(?:which|what) {AGENT}\b", "agent"),
            (rf"^{AUX}\b|^(?:if|whether|any|anyone|anybody|anything)\b", "yes_no"),
        )
        for pattern, wants in forms:
            if found := search(pattern, text):
                # The auxiliary stays, since in "did Ada see it" it shows that Ada is an agent.
                return wants, text if wants == "yes_no" else text[found.end() :].strip()
        return "thing", text

    def _form(self, text: str, *, anchored: bool) -> tuple[Operation, Wanted, Role, str]:
        wants, rest = self._wanted(text)
        role: Role = "saw" if search(SEE, text) else "did" if wants == "agent" else "any"
        why_or_count = search(r"^(?:why (?!.* say\b)|how many times)", text)
        if search(rf"\b{SAY}\b", text) and not why_or_count:
            return "said", wants, role, rest
        if found := search(rf"^how many (?:different |separate )?({AGENT} )?", text):
            rest = without(r"\b(?:different|separate|times)\b", text[found.end() :])
            if found[1] and not search(rf"^how many people {BE}\b", text):
                return "count_agents", "agent", "saw" if role == "saw" else "did", rest
            return "count", "time" if search(r"\btimes\b", text) else "thing", role, rest
        if wants not in ("thing", "yes_no") and search(_MOST, rest):
            return "most", wants, role, without(rf"{_MOST}|\b(?:spends?|spent|had|has)\b", rest)
        if wants == "yes_no":
            present = search(r"^(?:is|are)\b|^(?:if|whether) .* (?:is|are)\b", text)
            present = present or search(r"^any.*\b(?:now|at the moment|currently|still)\b", text)
            return "state" if present else "whether", wants, role, without(_NO_THING, rest)
        if search(_FORESEEN, text):
            return "read", wants, role, without(_FORESEEN, rest)
        first = search(_FIRST, text) or search(r"^where (?!.*\blast\b).*\bfound$", text)
        rest = without(rf"\b(?:the )?(?:first|last) (?:{AGENT}|time)(?: (?:to|that|who))?\b", rest)
        if wants != "thing" and first:
            return "first", wants, role, without(r"\b(?:start|begin)$", rest)
        if wants == "agent" and not search(r"\blast\b", text):
            return "who", wants, role, rest
        if wants != "thing":
            return "last", wants, role, rest
        rest = without(_ASKED, without(_NO_THING, rest))
        together = search(r"\b(?:same time|simultaneous\w*)\b", text)
        if together and not anchored and not has_content(rest):
            return "meanwhile", wants, role, ""
        return "read", wants, role, rest

    def _speech(self, text: str, plan: Plan) -> Plan:
        """Plan "what did X say about Y" and "who mentioned Y"."""
        wants, rest = self._wanted(text)
        told = r"(?: (?:to )?(?:us|you|me|anything|something)\b)?"
        if not (found := search(rf"^(.*?)\b{SAY}\b{told}(.*)", rest)):
            return replace(plan, target=read_clause(rest, self._names))
        asked = search(rf"^(?:what|which|why|how \w+)((?: \w+){{0,2}}?) {AUX}\b|^what\b", found[1])
        subject = found[1][asked.end() :] if asked else found[1]
        speaker = " ".join(word for word in words(subject) if is_content(word))
        about = without(r"^\s*(?:about|regarding|that|of|on)\b", found[2])
        topic = read_clause(about, self._names, "saw")
        topic = replace(topic, agents=(), text=" ".join([*topic.agents, topic.text]).strip())
        return replace(plan, operation="said", wants=wants, target=topic, speaker=speaker)
