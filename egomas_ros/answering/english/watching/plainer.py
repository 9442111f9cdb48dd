"""Puts the many ways to say what a watch waits for into the few that the rules plan."""

import re

from egomas_ros.answering.english import thesaurus
from egomas_ros.answering.english.lexicon import OPPOSITES, is_past
from egomas_ros.answering.english.patterns import search
from egomas_ros.text.words import stem, words

SOMEONE = r"(?:any|some)(?:one|body)"
SEEING = r"(?:see|spot|find|notice|detect|hear|smell|come|encounter)s?(?: across)?"
TEAM = r"(?:you|we|(?:an?|any|the|one of the) (?:robots?|cameras?)|" + SOMEONE + ")"
_SOMETHING = r"(?:some|any)thing"
_AS_LEFT = r"open|ajar|unlocked|on|running|unattended"
_FOUND = r"found|seen|spotted|detected"
_WORN = r"hard ?hat|helmet|hi(?:gh)?[ -]?vi[sz]|vest|glove|goggles|mask|harness|hair ?net|life ?j"
_WHERE = r"((?: (?:in|on|at|near|by) .+)?)"
_SOME_KIND = r"(?:any|some|all) (?:kind|sort|type)s?"

_Rules = tuple[tuple[str, str], ...]

# What only frames, hedges or explains it. These come before it is split at "or".
_FRAMING: _Rules = (
    (r",? (?:so(?: that)?|because|since|as) (?:i|we|it|they|that)\b.*", ""),
    (r"(?:[,.;!]| -) (?:it|that|this|they)(?:'s|'re| is| are| should| must| has to)\b.*", ""),
    (rf"(?:\(|\bof ){_SOME_KIND}\b\)?(?! of)|\b{_SOME_KIND} of\b", ""),
    (r"\b(?:(?:an?|any) )?(?:signs?|evidence|traces?) of\b", ""),
    (r"^it (?:looks|seems|sounds) (?:like|as if|as though|that)\b", ""),
    (r"\b(?:appear|seem)s? to have\b", "has"),
    (r"\b(?:(?:appear|seem|look)s? to be|seems|looks(?= \w+$))\b", "is"),
    (r"\b(?:tr(?:y|ies)|attempts?|(?:is|are) trying) to (\w+)", r"\1s"),
    (r",? (?:such as|e\.?g\.?|for example),? |(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})", " or "),
    (r"\b(?:slip|trip)s? and (fall)", r"\1"),
    (r"^((?:any |there is )?\w+) and (\w+)$", r"\1 or \2"),
    (r"\b(?:properly|at all)\b", ""),
    (r"(?<=left )lying a(?:round|bout)\b", "unattended"),
    (r"(?<=\w)'s(?= (?:been|had|fallen)\b)", " has"),
    (r"(?<=\w)'s(?= (?:not|gone|left|in|on)\b| (?:\w+(?:ing|ed|en)|stuck|empty|full)$)", " is"),
)
_PLAINER: _Rules = (
    (r"\b(is|are|has|does|do)n'?t\b", r"\1 not"),
    (rf"\b({SOMEONE}|{_SOMETHING})'?s\b(?= (?:an?|any|no|not|in|on|\w+ing)\b)", r"\1 is"),
    (r"^there'?s\b", "there is"),
    (r"\b(?:ever|again|still|now|anywhere)\b", ""),
    (r"\b(?:(?:has|have) been|was|were|starts(?= \w+ing\b))\b", "is"),
    (r"\b(?:go(?:es)?|(?:has|have) gone) missing\b|\b(?:disappear|vanish)(?:e?s)?\b", "is missing"),
    (r"\b(?:is|are) gone$", "is missing"),
    (r"^(?:we|you) (?:run|are) out of (.+)", r"the \1 is missing"),
    (rf"^no (?=(?:safety )?(?:{_WORN}))", "anyone is without "),
    (rf"^(?:there (?:is|are) )?no (?!one\b)(.+?){_WHERE}$", r"the \1 is missing\2"),
    (rf"^(?:an? |any )?missing (.+?){_WHERE}$", r"a \1 is missing\2"),
    (r"\b(?:stops?|(?:is|are) not) working\b|\bbreaks? down\b", "is out of order"),
    (r"\bruns? (?:dry|out)$", "is empty"),
    (r"\bneeds? emptying\b", "is full"),
    (r"(?<=alarm )is (?:triggered|activated|set off)\b", "goes off"),
    (r"\b(?:on (?:their|his|her) own|by (?:them|him|her)sel\w+)\b", "alone"),
    (rf"^{TEAM} {SEEING} (?:that )?(?=.* (?:is|are) )", ""),
    (rf"^{TEAM} {SEEING} (?:that )?", "there is "),
    (rf"^there (?:is|are) ({SOMEONE}) ", r"\1 is "),
    (r"^(?:there (?:is|are) )?(?:an? |any )?falls?(?= (?:in|on|at) |$)", "anyone falls"),
    (r"^(?:an? )?(?:man|person|worker) down\b", "anyone falls"),
    (rf"^({SOMEONE}|.*\w(?<!is)(?<!are)) not wearing ", r"\1 is without "),
    (r" (?:is|are) not wearing | has no ", " is without "),
    (r"^(?:(?:an?|any) )?(?:workers?|staff|people)(?= is without )", "anyone"),
    (r"^((?:an?|the) .+) is (without .+)", r"there is \1 \2"),
    (r"\b(?:get|become)s? (?=\w+(?:ed|en)\b|stuck|hurt|wet|full|empty|dirty|loose|lost)", "is "),
    (rf"^((?:(?!is |are ).)+) left ({_AS_LEFT})\b", r"\1 is \2"),
    (rf"\b(is|are) (?:left|kept|being|{_FOUND}) (?=\w)(?!in\b|on \w|at\b)", r"\1 "),
    (rf"^{SOMEONE} (?:leaves|has left) (.+) ({_AS_LEFT})\b", r"\1 is \2"),
    (rf"^{SOMEONE} (?:props|wedges) (.+) open\b", r"\1 is propped open"),
    (rf"^{SOMEONE} (?:forgets|fails) to (?:close|shut) (.+)", r"\1 is open"),
    (rf"^{SOMEONE} (?:forgets|fails) to lock (.+)", r"\1 is unlocked"),
    (r"\bcatch(?:es)? fire\b", "is on fire"),
    (rf"^(?:{SOMEONE} breaks in|(?:there is )?(?:an?|any) break-?ins?)\b", "there is an intruder"),
    (r"^.+ has (an accident)\b", r"there is \1"),
    (r"\bneeds help\b", "calls for help"),
    (rf"^{_SOMETHING} (?:is blocking|blocks|is in the way of) (.+)", r"\1 is blocked"),
    (rf"^{SOMEONE} spills {_SOMETHING}\b|^{_SOMETHING} (?:is|gets) spilt\b", "there is a spill"),
    (rf"^{_SOMETHING} (?:is )?(?:on )?(spill|leak|fire)(?:s|ed|ing)?\b", r"there is a \1"),
    (r"\b(?:has(?: had)?|have|takes?) a (?:fall|tumble)\b", "falls"),
    (r"^(an? \w+) (?:breaks out|kicks off|builds up|forms|develops)\b", r"there is \1"),
    (r"^(an? (?:fire|fight|argument|leak|flood|queue)) (?:starts|begins)\b", r"there is \1"),
    (r"^(.+?) (?:enters?|(?:come|get)s? in(?:to|side)?) the (?:building|house)$", r"there is \1"),
    (r"^(.+?) (?:enters?|(?:come|go|goe|get|walk)s? in(?:to)?) (?=the |\w+ \d)", r"\1 is in "),
    (r"\b(?:on (?:the )?(?:site|premises)|in the building)$", "here"),
    (rf"^(.+?) (?:is|are) (?:here|around|about|{_FOUND})$", r"there is \1"),
    (r"^(.+?) (?:gets? in|appears?)$", r"there is \1"),
    (r"(?<!gets)(?<!get)(?<!comes) here$", ""),
    (r"^people are\b", "anyone is"),
    (rf"^(?:{SOMEONE}|(?:a )?person|people)\b(?! is not\b)", "anyone"),
    (r"^(anyone (?:falls?|has fallen|falling)) (?:over|down)(?=$| (?:in|on|at) )", r"\1"),
    (r"^(there is )?any (?!one\b)", r"\1"),  # The judge takes "any gate" for every gate.
)


def _rewritten(text: str, rules: _Rules) -> str:
    for pattern, plain in rules:
        text = " ".join(re.sub(pattern, plain, text, flags=re.I).split())
    return text


def unframed(text: str) -> str:
    """Leave out hedges and reasons. What stands in quotation marks keeps all its words."""
    return text if search(r"[\"“]", text) else _rewritten(text, _FRAMING)


def plainly(text: str) -> str:
    """Reword one of the things that a watch waits for."""
    return _rewritten(text, _PLAINER)


def with_its_verb(phrase: str) -> str:
    """Give "gate open" the "is" that it was typed without."""
    found = search(rf"^(.*?\w) (\w+){_WHERE}$", phrase)
    if not found or search(r"\b(?:is|are|any|with|without|of|in|on|at)$|\b(?:is|are) ", found[1]):
        return phrase
    state = found[2].lower()
    is_named = thesaurus.phrase_of(" ".join(words(phrase)[-2:])) in thesaurus.THINGS
    is_state = is_past(state) or (stem(state) in OPPOSITES and not state.endswith("s"))
    return f"{found[1]} is {found[2]}{found[3]}" if is_state and not is_named else phrase
