"""Spells a question out, and puts its question word first. Nothing that it asks is lost."""

import re
import unicodedata

from egomas_ros.answering.english.lexicon import OPPOSITES
from egomas_ros.answering.english.patterns import AGENT, AUX, LINK, RECAP, WH, search
from egomas_ros.text.words import stem

_SHORT_FORMS = {
    "yday": "yesterday", "y'day": "yesterday", "yest": "yesterday", "tue": "tuesday",
    "tues": "tuesday", "weds": "wednesday", "thu": "thursday", "thur": "thursday",
    "thurs": "thursday", "fri": "friday", "w/o": "without", "w/": "with", "w": "with",
    "re": "about", "abt": "about", "b4": "before", "ppl": "people", "u": "you", "ya": "you",
    "cant": "cannot", "can't": "cannot", "1st": "first", "2nd": "second", "3rd": "third",
    "rn": "now", "atm": "now", "any1": "anyone", "whom": "who", "whereabouts": "where",
    "wat": "what", "wot": "what", "n": "and", "&": "and", "@": "at", "l": "I",
    "hrs": "hours", "mins": "minutes",
}  # fmt: skip
_DAYS = ("to", "yester", "mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_SHORT_FORMS |= {f"{day}days": f"{day}day's" for day in _DAYS}
_OF_A_DATE = re.compile(r"\b(?:1st|2nd|3rd)\b(?! (?:time|one|seen|saw|see)\b)", re.I)
_A_DATE = re.compile(r"\bon the \d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_ASK = r"(?:(?:can|could|would|will) (?:you|someone|anyone|somebody) (?:just |quickly )?)"
_FINDING = (
    r"\b(?:c[ao]me across|(?:la(?:y|id)|set|clap(?:ped)?) eyes on"
    r"|(?:g[eo]t|catch|caught) (?:sight|a glimpse|a look|an eyeful) (?:of|at)"
    r"|clock(?:ed)?(?= (?:the|an?|that) ))\b"
)

# Each is a common form, with three sentences or more in the table of questions.
_SPELLED_OUT = (
    (r"\b(where|what|when|who|how)'?s\b(?= (?:been|seen|got|had|changed)\b)", r"\1 has"),
    (r"\b(where|what|when|who|how|there|colou?r)'s\b|\b(where|what|when|who)s\b", r"\1\2 is"),
    (r"\b(where|what|when|who)'?d\b", r"\1 did"),
    # "Isn't the door open?" asks whether it is.
    (r"^(did|is|was|were|has|have|are|does)n'?t\b", r"\1"),
    (r"\b(did|is|was|were|has|have|are|does|could)n'?t\b", r"\1 not"),
    (r"\b(?:please|pls|plz|thanks|thx|cheers|thank you)(?: (?:so much|a lot|mate))?\b", ""),
    (
        r"^\W{0,9}(?:(?:hi|hey|hello|hiya|(?:good )?morning(?=[,!])|ok|okay|so|um|sorry"
        r"|(?:team|guys|all|mate|right)(?=,)|quick (?:question|one|q))\b\W{0,9}){1,4}",
        "",
    ),
    (
        rf"^(?:{_ASK}?(?:tell me|let me know|remind me|check|find out|look up|confirm)"
        r"|(?:(?:do|does) )?(?:you|we|anyone|anybody) (?:know|remember|recall)|any (?:idea|clue)"
        r"|i(?:'d| would)? (?:like|want|need) to know|(?:i(?: was| am|'m)? )?wonder(?:ing)?)"
        r",? (?=wh|how|if |the )",
        "",
    ),
    (rf"^{_ASK}(?:give me )?(?!see\b)|^(?:give me|(?:can|could) i (?:have|get)) ", ""),
    (r"\bwhere (?:can|could|do|would|will) (?:i|we) (?:find|get)\b|^locate\b", "where is"),
    (r"\b(where|when|what|who) (?:on earth|the hell|the heck|exactly)\b", r"\1"),
    (r"\b(?:at )?what time\b(?! of| \w+ (?:displayed|shown))", "when"),
    (r"\bhow long (?:ago|(?:is it |has it been )?since)\b", "when"),
    (r"\bhow (?:often|frequently)\b|\b(?:what is )?(?:the )?number of times\b", "how many times"),
    (r"\b(?:most recently|most recent|latest)\b", "last"),
    (r"^(?:do we (?:still )?have|have we (?:still )?got)\b(?! to)", "is there"),
    (_FINDING, "see"),
    (r"\bearliest\b", "first"),
    (r"^(?:what|when) (?:is|was) (?=the (?:first|last) (?:time|sighting)\b)", ""),
    (
        r"^(?:(?:what are|list|name|give me) )?(?:the names? of |names? of )?(?:all )?(?:the )?"
        r"(?:robots|bots|units) (?:that|who|which)\b",
        "which robots",
    ),
    (r"^everywhere\b(?: that)?|^where all\b", "list places where"),
    (
        r"^(?:have|has|did) (?:we|you|i|any\w+|some\w+) (?:left|leave) "
        r"(?=the (?:\w+ ){1,4}(?:open|unlocked|running|off|on(?! (?:the|an?)\b))\b)",
        "is ",
    ),
    (r"\bin ?between\b", "between"),
)

_LAST_WH = (
    rf"(?:(?:which|what) (?:{AGENT}|room|place|day|colou?r)|how (?:many times|many|long)|{WH})"
)
OPENS = rf"^(?:(?:in|at|on|during|by|from|to) )?(?:{WH}|{AUX}|if|whether|any\w*)\b"
COMMANDS = r"^(?:list|show|all|every|take|find|go)\b"
SETS_THE_TIME = rf"^(?:{LINK}|between) (?!{AUX}\b)"

# Each is tried on a question that starts with neither a question word nor an auxiliary.
_FRONTED = (
    (r"^(.+?) (before or after .+)", r"was \1 \2"),
    (rf"^(?:an? )?(?:quick |short |brief )?{RECAP}\b(.*)", r"recap \1"),
    (rf"^(.+) {RECAP}$", r"recap \1"),
    (r"^(?:the )?(?:total )?(?:number|count|total|no) of (.+)", r"how many \1"),
    (r"^(.+) (?:count|total|tally)$", r"how many \1"),
    (r"^(?:the )?(?:(first|last) time|time of)\b(.+)", r"when \1 \2"),
    (r"^(?:the )?colou?r of (.+)", r"what colour is \1"),
    (r"^(.+?)(?:'s)? colou?r$", r"what colour is \1"),
    (r"^(?:the )?location of (.+)|^(.+?)(?:'s)? location$", r"where is \1\2"),
    (rf"^(.+?) ({_LAST_WH})((?: now| last| first| altogether| in total)?)$", r"\2 \1\3"),
    (r"^(?:the )?((?:first|last) (?!aid|floor|responder).+|.+ (?:last|first) seen)$", r"when \1"),
    (r"^(.+ still\b.*)", r"is \1"),
    (r"^(.+ (?:yet|been))$", r"has \1"),
)


def _in_full(word: str, may_be_a_date: bool) -> str:
    core = word.rstrip("?!.,")
    key = core if len(core) < 3 or core.isupper() else core.lower()  # "ATM" is a machine.
    if key not in _SHORT_FORMS or (may_be_a_date and _OF_A_DATE.match(core)):
        return word
    return _SHORT_FORMS[key] + word[len(core) :]


def tidy(question: str) -> str:
    """Spell out contractions and short forms, and drop what is only polite."""
    question = re.sub(r"[‘’`]", "'", unicodedata.normalize("NFKC", question))
    may_be_a_date = bool(_A_DATE.search(question))
    question = " ".join(_in_full(word, may_be_a_date) for word in question.split())
    for pattern, plain in _SPELLED_OUT:
        question = " ".join(re.sub(pattern, plain, question, flags=re.I).split())
    return question.strip(" ,?!.")


def fronted(text: str) -> str:
    """Put the question word first: "blue ladder where" is "where blue ladder"."""
    text = text.strip(" ,?.")
    if search(f"{OPENS}|{COMMANDS}", text) or (search(SETS_THE_TIME, text) and ", " in text):
        return text
    flat = " ".join(re.sub(r"[,;?!]|:(?!\d)| -+ |[—–]", " ", text).split())
    for pattern, plain in _FRONTED:
        if found := search(pattern, flat):
            return " ".join(found.expand(plain).split())
    *thing, last = flat.lower().split() or [""]
    is_state = last in ("on", "off") or (stem(last) in OPPOSITES and not last.endswith("s"))
    return f"is {flat}" if thing and is_state and thing[-1] not in ("went", "go") else text
