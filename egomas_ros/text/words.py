"""Cuts text into sentences, words and search terms. The index and its readers must agree on it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import tantivy


def wordlist(text: str) -> frozenset[str]:
    """Make a set of the words in a block of text."""
    return frozenset(text.split())


STOPWORDS = wordlist("""
    a about above after again against all also am an and any are as at be because been before being
    below between both but by could d did didn do does doesn doing don done down during each either
    for from further had has have having he her here hers herself him himself his how i if in into
    is isn it its itself just ll m may me might more most must my myself neither no nor not now of
    off on once only onto or other our ours ourselves out over own re s same shall she should so
    some such t than that the their theirs them themselves then there these they this those through
    to too under until up upon us ve very was wasn we were weren what when where whether which
    while who whom whose why will with would you your yours yourself
""")

COLOURS = wordlist("""
    red orange yellow green blue purple pink brown black white grey silver gold beige violet
""")

NEGATIONS = wordlist("no not never nobody nothing none neither nor without cannot")

FIRST_PERSON = wordlist("i me my myself we our us")

# The plain form, then its irregular forms. Forms that are mostly other words (bit, ground, rose,
# lay, wound) are left out.
_VERBS = """
    arise arose arisen; awake awoke; become became; begin began begun; bend bent; bite bitten;
    bleed bled; blow blew blown; break broke broken; bring brought; build built; burn burnt;
    buy bought; catch caught; choose chose chosen; come came; creep crept; deal dealt; dig dug;
    draw drew drawn; drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen;
    feed fed; feel felt; fight fought; find found; flee fled; fly flew flown;
    forget forgot forgotten; freeze froze frozen; get got gotten; give gave given;
    go went gone goes; grow grew grown; hang hung; hear heard; hide hid hidden; hold held;
    keep kept; kneel knelt; know knew known; lay laid; lead led; lean leant; learn learnt;
    leave left; lend lent; lie lying; light lit; lose lost; make made; mean meant; meet met;
    mistake mistook mistaken; misunderstand misunderstood; mow mown; pay paid; ride rode ridden;
    ring rang rung; rise risen; run ran; say said; see saw seen; seek sought; sell sold; send sent;
    sew sewn; shake shook shaken; shine shone; shoot shot; show shown; sing sang sung;
    sink sank sunk; sit sat; sleep slept; slide slid; smell smelt; speak spoke spoken; spend spent;
    spill spilt; spin spun; stand stood; steal stole stolen; stick stuck; strike struck;
    sweep swept; swim swam swum; swing swung; take took taken; teach taught; tear tore torn;
    tell told; think thought; throw threw thrown; understand understood; wake woke woken;
    wear wore worn; win won; write wrote written
"""
_OTHERS = """
    child children; foot feet; half halves; knife knives; loaf loaves; man men; mouse mice;
    person people persons; scarf scarves; shelf shelves; tooth teeth; woman women; bus buses;
    grey gray; centre center centers; metre meter meters; litre liter liters; tyre tire
"""


def _plain_forms(table: str) -> dict[str, str]:
    return {form: group.split()[0] for group in table.split(";") for form in group.split()[1:]}


PLAIN_FORM = _plain_forms(_VERBS) | _plain_forms(_OTHERS)
PAST_FORMS = frozenset(_plain_forms(_VERBS)) - {"goes", "lying"}


VERSION = 3  # Raise it when `terms` or the index's fields change: every index is then rebuilt.

# Chinese and Japanese have no spaces, so each character is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_AFTER_A_WORD = re.compile(rf" (?![a-z])(?<=[^\W\d_] )([^\W_{_UNSPACED}]+)")
_SENTENCE_END = re.compile(
    r"""
    (?<![\w,](?!\s*\n))  # Rules out most positions at once.
    (?:(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)(?<!\.\.\.)
    (?:(?<=[.!?])|(?<=[.!?]["”’']))\s+(?![a-z])
    |(?<=[。！？])|\s*\n\s*)
    """,
    re.VERBOSE,
)
# Colour, but not four or flour.
_BRITISH = re.compile(r"(?<=\w{3})our(?=s?$|ed$|ing$|hood|ite|ful)")
_LOOP = re.compile(r"\b((?:\w+[ ,]+){1,8}?)\1{2,}", re.IGNORECASE)
_NUMERALS = wordlist("zero oh nought one two three four five six seven eight nine double")
_LONGEST_NUMBER = 16  # Digits, as on a card.
_LONGEST_WORD = 40
_ASCII_WORDS = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(128))).ljust(256)


def words(text: str) -> list[str]:
    """Give the words in lower case."""
    if text.isascii():  # Several times as fast as the pattern.
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text.lower())


def written_words(text: str) -> list[re.Match[str]]:
    """Give the words as written, with their positions."""
    return list(_WORD.finditer(text))


def capitalised_words(text: str) -> list[str]:
    """Give the words that have a capital though they do not start a sentence or a quotation."""
    return [word for word in _AFTER_A_WORD.findall(text) if word.istitle()]


def sentences(text: str) -> list[str]:
    """Give the sentences; a line is one too."""
    return [part for part in _SENTENCE_END.split(text) if part]


def without_loops(text: str) -> str:
    """Put text on one line, with words that a model repeated over and over said once.

    Digits and letters do repeat in a number or a code, so only more than any has are a loop.
    """

    def once(loop: re.Match[str]) -> str:
        said = words(loop[0])
        is_spelt = all(len(word) == 1 or word.isdigit() or word in _NUMERALS for word in said)
        return loop[0] if is_spelt and len(said) <= _LONGEST_NUMBER else loop[1]

    return _LOOP.sub(once, " ".join(text.split()))


def capital(text: str) -> str:
    """Start with a capital, leaving the rest alone."""
    return text[:1].upper() + text[1:]


def listed(items: Sequence[str]) -> str:
    """Join as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Give the term for a lower-case word, so that fall, falls and fell are one."""
    word = _BRITISH.sub("or", unicodedata.normalize("NFKC", word)[:_LONGEST_WORD])
    # An analyzer cannot be shared between threads, and is cheap beside the cache.
    analyzer = (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
        .filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )
    return "".join("".join(analyzer.analyze(PLAIN_FORM.get(word, word))).split()) or "_"


def terms(text: str) -> list[str]:
    """Give the search terms, in order and with repeats."""
    return [stem(word) for word in words(text) if word not in STOPWORDS]
