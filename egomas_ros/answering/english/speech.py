"""Reads a question about what was said."""

import re
from dataclasses import replace

from egomas_ros.answering.english.clauses import Names, read_clause
from egomas_ros.answering.english.lexicon import AUXILIARIES, DETERMINERS
from egomas_ros.answering.english.patterns import AUX, SAY, search, without
from egomas_ros.answering.english.placing import is_content
from egomas_ros.answering.plan import Plan
from egomas_ros.text.words import words

# These ask for a reason, a number or a person, and not for the words.
_OF_ANOTHER_KIND = r"^(?:why (?!.* say\b)|how many|(?:who|when) did (?:i|we|you) \w+ (?:to|with)\b)"
_TOLD = rf"\b{SAY}\b(?: (?:to )?(?:us|you|me|anything|something)\b)?"
_ANY_PERSON = r"\b(?:guy|bloke|chap|fella|man|lady|woman|people)$"
_ANY_TOPIC = r"^(?:the )?(?:wrong|problem|matter|issue|trouble|cause|fault)$"
_WHICH_SAYS = re.compile(r"(\b(?:an?|the|any) .+) (?:that|which|who) $", re.I)
_BEFORE_THE_TOPIC = r"^\s*(?:about|regarding|that|of|on|why|when|if)\b|\b(?:they|he|she|we)\b"


def is_about_speech(question: str) -> bool:
    """Tell whether a question asks what was said, or by whom, when or where."""
    return bool(search(_TOLD, question)) and not search(_OF_ANOTHER_KIND, question)


def plan_speech(rest: str, plan: Plan, names: Names) -> Plan:
    """Plan "what did X say about Y" and "who mentioned Y"."""
    if not (found := search(_TOLD, rest)):
        return replace(plan, target=read_clause(rest, names))
    before, about = rest[: found.start()], rest[found.end() :]
    asked = search(rf"^(?:what|which|why|how \w+)(?: \w+){{0,2}}? {AUX}\b|^what\b", before)
    named = _WHICH_SAYS.sub(r"\1", before[asked.end() if asked else 0 :])
    subject = read_clause(named, replace(names, agents=()))
    speaker = " ".join(w for w in words(subject.text) if is_content(w) and w != "person")
    if len([word for word in words(named) if word not in DETERMINERS | AUXILIARIES]) > 1:
        speaker = without(_ANY_PERSON, speaker)  # "The delivery guy".
    topic = read_clause(without(_BEFORE_THE_TOPIC, about), names, "saw")
    text = without(_ANY_TOPIC if speaker else "^$", " ".join([*topic.agents, topic.text]))
    topic = replace(topic, agents=(), text=text, verb="", subject="", is_state=False)
    topic = replace(topic, doubtful=(*topic.doubtful, *subject.doubtful), is_visit=False)
    left_over = subject.unplaced if speaker or text else tuple(words(rest)[-1:])
    return replace(plan, operation="said", target=topic, speaker=speaker, left_over=left_over)
