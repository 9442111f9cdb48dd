"""The plain forms of a time. Every repeat in them is bounded, so that none can run away."""

from egomas_ros.answering.english.lexicon import NUMERALS
from egomas_ros.times import DAY as _DAY
from egomas_ros.times import HOUR, MINUTE, SECOND

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Hours from the day's midnight. A night belongs to the day on which it starts.
PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 31)}
# The first, usual and last hour. "At teatime" is all of it; "before teatime" ends at the usual.
OCCASIONS = {
    "dawntime": (4, 6, 8),
    "breakfasttime": (6, 8, 10),
    "lunchtime": (11, 12, 15),
    "teatime": (15, 17, 19),
    "dinnertime": (17, 19, 21),
    "dusktime": (16, 19, 22),
}
UNITS = {"second": SECOND, "minute": MINUTE, "hour": HOUR, "day": _DAY, "week": 7 * _DAY}
UNITS |= {"fortnight": 14 * _DAY, "month": 30 * _DAY, "year": 365 * _DAY}

WEEKDAY, PART, OCCASION = "|".join(WEEKDAYS), "|".join(PARTS), "|".join(OCCASIONS)
UNIT = rf"(?:{'|'.join(UNITS)})s?"
_WORD = "|".join(sorted(NUMERALS, key=len, reverse=True))
NUMBER = rf"(?:{_WORD})(?:(?<=ty)[ -](?:{_WORD}))?"
AMOUNT = rf"\d{{1,4}}(?:\.\d{{1,2}})?|half(?: an?)?|(?:a )?(?:couple(?: of)?|few)|an?|{NUMBER}"

# What was not said is x: xxxx-05-20 is the latest 20 May, and 2025-03-xx all of that March.
DATE = r"(?:\d{4}|xxxx)-(?:\d\d|xx)-(?:\d\d|xx)"
DAY = (
    r"(?:the )?day (?:before yesterday|after tomorrow)|yesterday|today|tomorrow"
    rf"|(?:{WEEKDAY}),? (?:of )?(?:last|this) week|(?:last|this) week,? (?:on )?(?:{WEEKDAY})"
    rf"|(?:(?:{WEEKDAY}),? )?{DATE}|(?:last |this |(?<!the )next )?(?:{WEEKDAY})"
    rf"|day ?(?:\d{{1,4}}|{NUMBER})|(?:\d{{1,4}}|an?|{NUMBER}) days? ago"
)
_LONG = "weekend|week|month|year"
DAYS = rf"(?:this|last|(?<!the )next) (?:{_LONG})(?! of\b)|the (?:{_LONG}) before last"
CLOCK = (
    r"(?:[01]?\d|2[0-3])(?:[:.][0-5]\d(?::[0-5]\d)?)? ?(?:[ap]\.?m\b\.?|o'?clock)"
    r"|(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?|noon|midday|midnight"
)
DATED = (
    rf"(?:the (?:{PART}) of )?(?:{DAY})(?:'s)?(?: (?:in the |at )?(?:{PART}))?"
    rf"|(?:(?:this|last) (?:{PART})|tonight|{DAYS})(?:'s)?"
    r"|the night before last|overnight|(?:in|during) the night"
)
MOMENT = rf"(?:{CLOCK})(?: ish)?(?: (?:in the|at) (?:{PART}))?|{OCCASION}"
POINT = rf"(?:{MOMENT})(?:,? (?:on )?(?:{DATED}))?|(?:{DATED})(?:,? (?:at )?(?:{MOMENT}))?"

BOUND = "since|after|before|prior to|until|till|up to|by"
TO = "and|to|until|till|through"
# A time is not followed by a noun: "after 10" is one, and "after 10 boxes" is not.
ENDS = (
    r"(?= ?(?:$|[;?!)]|[,.:](?!\d))| (?:on|in|at|near|this|last|yesterday|today|tonight|tomorrow"
    rf"|{WEEKDAY}|xxxx|\d{{4}}-|(?:and|but) (?:before|after)|who|what|when|where|which|how"
    r"|did|was|were|any\w{0,5}|please|so far)\b)"
)


def amount_of(text: str) -> float:
    """Read what `AMOUNT` matched."""
    said = text.lower().replace("-", " ").split()
    for word, amount in (("half", 0.5), ("couple", 2), ("few", 3)):
        if word in said:
            return amount
    if text[0].isdigit():
        return float(text)
    return sum(NUMERALS.get(word, 1) for word in said)
