"""Rewrites a question as people type it into one plain question."""

import re
from collections.abc import Callable

from egomas_ros.answering.english.clauses import has_content
from egomas_ros.answering.english.patterns import AGENT, AUX, LINK, RECAP, WH, search, without

_SHORT_FORMS = {
    "yday": "yesterday",
    "y'day": "yesterday",
    "yest": "yesterday",
    "tue": "tuesday",
    "tues": "tuesday",
    "weds": "wednesday",
    "thu": "thursday",
    "thur": "thursday",
    "thurs": "thursday",
    "fri": "friday",
    "w/o": "without",
    "w/": "with",
    "w": "with",
    "re": "about",
    "abt": "about",
    "b4": "before",
    "ppl": "people",
    "u": "you",
    "cant": "cannot",
    "can't": "cannot",
}
_DAYS = {"mon": "monday", "wed": "wednesday", "sat": "saturday", "sun": "sunday"}
_ASK = r"(?:(?:can|could|would|will) (?:you|someone|anyone|somebody) (?:just |quickly )?)"

_SPELLED_OUT = (
    (r"\b(where|what|when|who|how)'?s\b(?= (?:been|seen|got|had)\b)", r"\1 has"),
    (r"\b(where|what|when|who|how|there)'?s\b", r"\1 is"),
    (r"\b(where|what|when|who)'?d\b", r"\1 did"),
    (r"\b(did|is|was|were|has|have|are|does|could)n'?t\b", r"\1 not"),
    (r"\bwhereabouts\b(?! of)", "where"),
    (r"\bwhat (?:is|has) become of\b|\bwhat became of\b", "where is"),
    (
        r"\bwhere (?:should|do|shall|can) (?:i|we) (?:send \w+|look|go|start looking)\b",
        "where is it",
    ),
    (r"\b(?:la(?:y|id)|set|clap\w*) eyes on\b|\bc(?:atch|aught) (?:sight|a glimpse) of\b", "see"),
    (r"\bcaught\b(?= \w+ing)", "seen"),
    (r"\bwho (?:do|should|can) (?:i|we) (?:thank|blame) for\b|\bwho was it (?:that|who)\b", "who"),
    (r"\b(?:biggest|worst) (?:problem|trouble) with\b|\bmore than any\w+(?: else)?", "most"),
    (r"\bha(?:ve|s|d) to say\b", "say"),
    (r"\b(colou?r|time)'s\b", r"\1 is"),
    (
        r"^((?:while|when|after|before) (?:\w+ ){2,}?\w+) (?=(?:what|where|who) (?:was|were|did))",
        r"\1, ",
    ),
    (r"\b(?:began|begin|start(?:ed)?) to\b", "first"),
    (r"\bwhere (?:did |have )?(?:i|we|you) (?:last )?(?:leave|left|put|park\w*)\b", "where is"),
    (r",? (?:with )?(?:the )?(?:date and time|time and date)$", " when"),
    (
        r"^(?:out )?of (?:all )?(?:the |our )?(?:\w+ )?(robots|units|bots),? (how many|which)\b",
        r"\2 \1",
    ),
    (r"\b(?:in between|inbetween)\b", "between"),
    (r"^(?:just )?as\b(?! (?:of|far|for|an?)\b)|\bby the time\b", "when"),
    (r"\b(?:g[eo]t|ma[dk]e it) to (?=the)", "arrive at "),
    (r"\b(?:did|do|have) people\b", "did someone"),
    (r"\bafter (.+?),? (?:but|and) before\b", r"between \1 and"),
    (r"\banything (?:that )?(?:i|we) (?:should|need to) know(?: about)?", "recap"),
    (r"\bwhere (?:can|could|do|would|will|might) (?:i|we) (?:find|get)\b", "where is"),
    (r"\bwhere (?:on earth|the hell|the heck|exactly)\b", "where"),
    (r"\b(?:at )?what time\b(?! of)|\bhow long (?:ago|(?:is it |has it been )?since)\b", "when"),
    (r"\bhow (?:often|frequently)\b|\b(?:what is )?(?:the )?number of times\b", "how many times"),
    (r"\b(?:on )?how many (?:separate |different )?occasions\b", "how many times"),
    (r"\b(?:what is the )?(?:location|whereabouts) of\b", "where is"),
    (r"\b(?:most recently|most recent|latest)\b", "last"),
    (r"\bearliest\b", "first"),
    (r"\b(?:between|before) now$", ""),
    (r"\b(?:please|pls|plz|thanks|thx|cheers|thank you)\b", ""),
    (r"\b(?:by any chance|roughly|approximately)\b", ""),
    (r"\b(?:for me|if you can|if any|if at all|again)\W*$", ""),
    (
        r"^\W*(?:(?:hi|hey|hello|hiya|morning,|ok|okay|right,|so|and|also|um|sorry|team|guys|all,"
        r"|quick (?:question|one)|just (?:checking|wondering|curious)|out of interest)"
        r"(?!\w)\W*)+",
        "",
    ),
    (
        rf"^\W*{_ASK}?(?:tell me|let me know|remind me|check|find out|look up|show me"
        r"|confirm|say|see)\b"
        r",? (?=wh|how|if|the )"
        rf"|^\W*{_ASK}(?:give me )?|^\W*(?:give me|(?:can|could) i (?:have|get)) "
        r"|^\W*(?:do|does) (?:you|we|anyone|anybody) (?:happen to )?(?:know|remember|recall) "
        r"|^\W*(?:i(?:'d| would)? (?:like|want|need) to know) "
        r"|^\W*(?:(?:i(?: was| am|'m)? )?wonder(?:ing)?) "
        r"|^\W*(?:any (?:idea|clue)|(?:anyone|anybody) know) |^\W*i need (?=the time)",
        "",
    ),
    (r"^(?:find|locate)(?: me)?\b(?! out)", "where is"),
    (r"^what (?:is|was) the (?=(?:first |last )?time\b)", "the "),
)

_BREAK = (
    r"\s*(?:[,;?!]+|:(?!\d)| -+ |—|–"
    r"|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)(?<![.\s]\w)\.+(?!\w))\s*"
)
_PRONOUN = r"\b(?:that one|it|them|they|he|she|him|(?:her|that|this)$|(?<!which )one)\b"
_WANTING = (
    r"(?:(?:i|we)(?: am| are| have|'m|'re|'ve)? )?(?:need|want|lost|looking for|cannot find)\b"
)
_HEARSAY = (
    r"^(?:(?:i|we)(?:'ve| have)? (?:heard|hear|think|know|gather|believe)|apparently)(?: that)?"
)
_OWNED = r"(?:the|my|our|an?|his|her|their|that|some)"
_NOUN_PHRASE = (
    rf"\b{_OWNED} (?:(?!{_OWNED} ).|(?<=of )t)+?"
    rf"(?= (?:{AUX}|for|to|and|but|again|so|that|because|back|in|on|at|from|went|got|being)\b|$)"
)
_ANY_WH = rf"(?:(?:which|what) (?:{AGENT}|room|place|area|day|colou?r)|how many(?: times)?|{WH})"
_OPENS = rf"^(?:(?:in|at|on|during|by|from|to) )?(?:{WH}|{AUX}|if|whether|any\w*)\b"
_SETS_THE_TIME = rf"^(?:{LINK}|between) (?!{AUX}\b)"

# "The manager wants to know where it is", "can you walk me through what went on".
_EMBEDDED = (
    r"^.*?\b(?:know|ask|wonder|tell \w+|remind \w+|show \w+|point \w+ to|\w+ \w+ through|check"
    r"|remember|recall|(?:find|work|figure) out|curious|idea|confirm|need|want|say|see\b|is\b)\w*"
    rf" (?:about |me )?(?={WH}\b|if\b|whether\b|the (?:first |last )?time\b|the number of\b)"
)

# Each is tried on a question that starts with neither a question word nor an auxiliary.
_FRONTED = (
    (r"^(.+) (before or after .+)", r"was \1 \2"),
    (rf"^(.*?)\b({RECAP})\b(.*)", r"recap \1 \3"),
    (
        r"^(\S+(?: \d+)?)(?: was| is)?(.*) (?:doing|did|up to) what\b(.*)",
        r"what was \1 doing \2 \3",
    ),
    (r"^(?:the |total )*(?:number|count|total|no\.?) of (.+)", r"how many \1"),
    (r"^(.+) (?:count|total|tally)$", r"how many \1"),
    (r"^(?:the )?(?:(first|last) (?:time|date)|(?:time|date)(?: of)?)\b(.+)", r"when \1 \2"),
    (r"^(?:the )?(?:worst|busiest|commonest|usual) (?:place|area|spot) for (.+)", r"where most \1"),
    (r"^(?:the )?colou?r of (.+)", r"what colour is \1"),
    (r"^(.+?)(?:'s)? colou?r$", r"what colour is \1"),
    (r"^(.+?)(?:'s)? (?:current )?(?:location|position)(?: now)?$", r"where is \1"),
    (r"^(the \w+ of the \w+ (?:who|which) .+)", r"what is \1"),
    (rf"^(.+?) \b({_ANY_WH})\b(.*)", r"\2 \1 \3"),
    (rf"^{_WANTING} (?:to find )?(.+)", r"where is \1"),
    (r"^(.+) cannot find it$", r"where is \1"),
    (r"^(?:the )?((?:first|last) (?!aid|floor).+|.+ (?:first|last)(?: s\w+)?)$", r"when \1"),
    (r"^(.+ still\b.*)", r"is \1"),
    (r"^(.+ (?:yet|been|or not|at all))$", r"has \1"),
)


def tidy(question: str) -> str:
    """Spell out contractions and short forms, and drop what is only polite."""
    question = re.sub(r"[‘’`]", "'", question)
    question = " ".join(
        _SHORT_FORMS[core] + word[len(core) :] if core in _SHORT_FORMS else word
        for word in question.split()
        for core in [word.rstrip("?!.,") if len(word) < 3 else word.rstrip("?!.,").lower()]
    )
    question = re.sub(
        rf"\b(on|since|last) ({'|'.join(_DAYS)})\b(?! [a-z]{{5}})",
        lambda found: f"{found[1]} {_DAYS[found[2].lower()]}",
        question,
        flags=re.I,
    )
    for pattern, plain in _SPELLED_OUT:
        question = " ".join(re.sub(pattern, plain, question, flags=re.I).split())
    return question.strip(" ,?!.")


def _unwrapped(piece: str) -> str:
    piece = tidy(without(r"^(?:but|so|and|just) |^(?:just )?(?:checking|asking) before .*", piece))
    addressed = search(rf"^{AUX} (?:you|i|someone|anyone|anybody)\b(?! (?:see|say))", piece)
    if addressed or not search(f"{_OPENS}|{_SETS_THE_TIME}", piece):
        piece = tidy(without(_EMBEDDED, piece))
    return fronted(piece) if search(r"\b(?:doing|did|up to) what\b", piece) else piece


def _asks(piece: str) -> int:
    """Rank a piece of a message by how much it looks like the question."""
    if search(rf"^(?:{WH}|(?:an? )?(?:\w+ )?{RECAP}|the (?:first |last )?time)\b", piece):
        return 2 if search(rf"^when\b(?! {AUX}\b|$)", piece) else 3
    return int(bool(search(rf"{_OPENS}(?! what)", piece)))


def _referent(question: str, told: str) -> str:
    """Find what "it" stands for: a thing that can be looked for, or else the whole happening."""
    things: list[str] = list(filter(has_content, re.findall(_NOUN_PHRASE, told, re.I)))
    if things and search(r"^where\b(?!.* (?:happen|that$))|\b(?:colou?r|see|seen|saw)\b", question):
        matcher = search(rf"\b(?:for|after|about|need|want|lost|find)\w* ({_OWNED} .+)", told)
        return next((t for t in things if matcher and t in matcher[1]), things[0])
    told = without(r"^.*\b(?:whoever|who|that) (?=\w+ (?:the|an?) )", told)
    return without(rf"^(?:{AUX} |{_WANTING}|there {AUX} )|{_HEARSAY}", told)


def main_question(text: str, time_in: Callable[[str], str]) -> str:
    """Turn "I need the key. Where is it?" into "where is the key".

    `time_in` gives the time words of a piece that says nothing else.
    """
    pieces = [piece for part in re.split(_BREAK, text) if (piece := _unwrapped(part))]
    ranks = [_asks(piece) for piece in pieces]
    if not any(ranks):
        return text
    at = ranks.index(max(ranks))
    before, question, after = pieces[:at], pieces[at], pieces[at + 1 :]
    # A list or a further clause after a comma belongs to the question. A remark does not.
    remark = r"^(?:i|we|it|they|he|she|need|cannot|no|sorry|because|my|do you|did any\w+)\b"
    ends = search(r"[?!]|\w\w\. ", text[text.lower().find(question.lower()[-12:]) :])
    while after and not (ends or _asks(after[0]) or search(remark, after[0])):
        question = f"{question}, {after.pop(0)}"
    if search(r"\b(?:first|last|earlier|later)$", question) and before and " or " in before[-1]:
        return f"{question}, {before[-1]}"
    times = [piece for piece in (*before, *after) if time_in(piece)]
    bare = not has_content(without(rf"^{_ANY_WH}|{_PRONOUN}", question))
    if anchors := [p for p in before if search(_SETS_THE_TIME, p) and p not in times]:
        if bare:
            question = re.sub(_PRONOUN, lambda _: _referent("where", anchors[0]), question, count=1)
        return ", ".join([*before[before.index(anchors[0]) :], question])
    context = [p for p in (*before[::-1], *after) if has_content(p) and p not in times]
    if context and (bare or search(_PRONOUN, question.split(", ")[0])):
        named = _referent(question, context[0])
        resolved, count = re.subn(_PRONOUN, lambda _: named, question, count=1)
        question = resolved if count else f"{question} {named}"
    return ", ".join([question, *map(time_in, times)])


def fronted(text: str) -> str:
    """Put the question word first: "blue ladder where" is "where blue ladder"."""
    text = re.sub(r"\b1st\b", "first", text.strip(" ,?."))
    if search(_OPENS, text) or search(rf"{_SETS_THE_TIME}.+, (?:{WH}|{AUX})\b", text):
        return text
    flat = " ".join(re.sub(_BREAK, " ", text).split())
    for pattern, plain in _FRONTED:
        if found := search(pattern, flat):
            return " ".join(found.expand(plain).split())
    return text
