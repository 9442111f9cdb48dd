"""Reads how a question relates happenings in time: their order, or one that sets the time."""

import re
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.english.lexicon import SEEING
from egomas_ros.answering.english.patterns import AUX, HAPPEN, LINK, WH, search, without
from egomas_ros.answering.english.placing import has_content, is_content
from egomas_ros.answering.plan import Clause, Plan, Relation, Wanted
from egomas_ros.text.words import stem, words

_END = r"(?:first|earlier|sooner|last|later|more recent(?:ly)?)"
_IN_ORDER = r"\b(?:sequence|(?:what|which|chronological|correct|right|in|the) order)\b"
_EITHER_WAY = r" (?:before or after|after or before|earlier or later than) "
_RELATIONS: dict[str, Relation] = {"before": "before", "prior to": "before", "until": "before"}
_RELATIONS |= {"after": "after", "since": "after", "between": "between"}


def names_a_thing(clause: Clause) -> bool:
    """Tell whether a clause looks for more than its places."""
    named = {word for word in words(clause.text) if is_content(word) or clause.text == word}
    nouns = re.findall(r"\b(?:an?|the|any) (\w+)", clause.text.lower())
    return bool({*named, *nouns} - set(words(" ".join(clause.places))))


def _compared(question: str, options: Sequence[str]) -> Sequence[str]:
    if " or " in question:
        choice = search(rf"^(?:which|what|who)\b.{{0,80}}?\b{_END}\b\W+(.+)", question)
        choice = choice or search(rf"^{AUX} (.+?) (?:{HAPPEN} )?{_END}$", question)
        choice = choice or search(rf"^(.+?),? (?:which|what) (?:\w+ )?{_END}$", question)
        if choice and " or " in choice[1]:
            act = search(rf"^(?:which|who)(?: one)? (\w+) {_END}\b", question)
            verb = f" {act[1]}" if act and is_content(act[1].lower()) else ""
            return [one + verb for one in re.split(r",? or |, ", choice[1])]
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
    halves = re.split(_EITHER_WAY, without(f"^{AUX} ", question), maxsplit=1, flags=re.I)
    if len(listed) >= 4 and (end or in_order):
        labels, texts = listed[::2], listed[1::2]
    elif len(halves) == 2:
        wants, texts = "time", halves
    else:
        texts = list(_compared(question, options))
    if len(texts) < 2:
        return None
    anchors = tuple(_happening(text, names) for text in texts)
    return replace(blank, operation="order", wants=wants, anchors=anchors, labels=tuple(labels))


def _happening(text: str, names: Names) -> Clause:
    clause = read_clause(text, names)
    return replace(clause, written=without(r"^(?:did|was|were|has|had) ", clause.written))


def _between(text: str) -> tuple[str, list[str]] | None:
    """Part "what did Ada do between sweeping and mopping". A thing may be between two as well."""
    if found := search(rf"^(between [^,]+), ({WH} .+)", text):
        text = f"{found[2]} {found[1]}"
    text = re.sub(r" after ([^,]{1,200}?),? (?:but|and) before ", r" between \1 and ", text)
    main, _, rest = text.partition(" between ")
    first, joined, second = rest.partition(" and when ")
    if not joined:
        first, _, second = rest.partition(" and ")
    acts = search(r"^\w+ing ", first) and search(r"^\w+ing ", second)
    verb = search(rf"{HAPPEN}|do|did|doing|see|seen|up to|go", main)
    if second and (joined or (search(rf"^{WH} ", main) and (acts or verb))):
        return main, [without(r"^(?:when|the time) ", first), second]
    return None


def anchored(text: str, plan: Plan, names: Names) -> tuple[str, Plan]:
    """Split off a happening that sets the time: "while the door was open"."""
    if parts := _between(text):
        (main, texts), link = parts, "between"
    elif found := search(rf"^{LINK} (?!{AUX}\b)(.+), ((?:{WH}|{AUX})\b.*)", text):
        main, texts, link = found[3], found[2].split(", and "), found[1]
    elif found := search(rf"^(.+?) {LINK} (.+)", text):
        main, texts, link = found[1], found[3].split(", and "), found[2]
    else:
        return text, plan
    if not all(map(has_content, texts)) or search(r"^(?:is|are)\b|\b(?:look|ask)\w*$", main):
        return text, plan
    subject = read_clause(without(rf"^\w+ {AUX}\b", main), names)
    stands_for = " ".join(subject.agents[:1]) or subject.subject or subject.text
    anchors = []
    for anchor in texts:
        if stands_for:
            anchor = re.sub(r"^(?:it|they|he|she)\b", lambda _: stands_for, anchor)
        if subject.text and search(rf"^where {AUX} (?:the|my|our) ", main):
            anchor = re.sub(r"\b(?:it|them)\b", lambda _: subject.text, anchor)
        anchor = without(r"^being\b", anchor)
        clause = _happening(anchor, names)
        # "Where was it before the yard", "what did Ada do after sweeping".
        if not names_a_thing(clause) and not clause.agents:
            clause = read_clause(f"{stands_for} in {anchor}", names)
        elif subject.agents and not clause.agents and search(r"^\w+ing\b", anchor):
            clause = replace(clause, agents=subject.agents[:1], role="did")
            if stem(words(anchor)[0]) in SEEING:
                clause = replace(clause, role="saw", nth=clause.nth or 1)
        anchors.append(clause)
    relation = _RELATIONS.get(link.lower(), "during")
    return main, replace(plan, relation=relation, anchors=tuple(anchors))
