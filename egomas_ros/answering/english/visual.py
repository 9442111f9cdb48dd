"""Turns a question into what a single frame would have to show to answer it."""

import re
from collections.abc import Iterator, Sequence

from egomas_ros import looks
from egomas_ros.answering.english.patterns import BE
from egomas_ros.answering.visual_query import VisualQuery, Wanted
from egomas_ros.looks import LONGEST_ABOUT, MOST_SUBJECTS
from egomas_ros.text.things import EVERYDAY, PEOPLE, WRITTEN_ON, singular
from egomas_ros.text.words import COLOURS, STOPWORDS, capital, wordlist

__all__ = ["VisualQuery", "any_visual", "is_read_off_a_thing", "read_visual"]

_DETERMINERS = wordlist("the a an my our your his her their its this that these those any some")
_BEFORE_BARE_NAMES = wordlist("with in wearing holding carrying")
_SOMEONE = wordlist("anyone anybody someone somebody")
_PREPOSITIONS = wordlist("""
    near next beside behind along across around inside outside beneath underneath toward towards
    opposite past like among close closest nearest anywhere somewhere nearby
""")
# Verbs that ask what a thing looks like, and so claim nothing that happened.
_PLAIN_VERBS = wordlist("""
    say says said read reads show shows showed shown display displays displayed contain contains
    wear wears wore worn wearing hold holds held holding carry carries carried carrying
    look looks looked looking made written printed painted drawn doing stand stands stood standing
    sit sits sat sitting lie lies lay lying hang hangs hung hanging parked placed kept seen visible
""")
_NOUNS_IN_ING = wordlist("""
    ceiling building painting drawing railing clothing bedding ring string wing swing thing king
    awning opening lighting packaging wiring siding marking writing lettering parking landing
""")
# Words for a side of a thing, or for the recording itself: nothing to be found in a frame.
_NOT_THINGS = wordlist("""
    colour colours color colors shape kind sort type size brand make name number pattern material
    text word words left right top bottom middle centre center front back side end start beginning
    video clip image scene footage recording background view time room area place
    team moment one ones thing things object objects item items writing letters lettering message
""")
_MASS = wordlist("hair water food paper grass smoke rubbish trash snow dirt furniture clothing")
_NOT_PLURAL = re.compile(r"(?:ss|us|is|gas|lens|canvas)$")

_LONGEST = 300  # A longer question is about more than one frame shows.

_WHO = r"(?:(?!the\b)[\w'-]+|(?:the|any|a|our|one|either) (?:of (?:the |our )?)?[\w'-]+)(?: \d+)?"
_SEE = (
    r"(?:see|saw|seen|spot(?:ted)?|noticed?|observed?|f[io]u?nd|c[ao]me across|detect(?:ed)?"
    r"|encounter(?:ed)?|pass(?:ed)?)"
)
_EVER = r"(?:(?:ever|last|first) )?"
_SAW = rf"(?:did|do|does|has|have|had|can|could) {_WHO} {_EVER}{_SEE}"
_IN_VIEW = rf"(?: been)?(?: last| first| ever)? (?:{_SEE}|visible|present|there|around|in view)"
_ASIDES = (
    r"\b(?:in|on|during|from) (?:the|this|that|any) (?:video|clip|footage|recording|frames?)\b"
    r"|\bin th(?:e|is) (?:picture|image)$"
    r"|\b(?:anywhere|somewhere|at all|at (?:any|some) (?:point|time)|right now|now|currently)\b"
    rf"|\b(?:seen|spotted|found) by {_WHO}"
    rf"|\b(?:that |which )?(?:you|we|they|it|the (?:robots?|team)) (?:have |has )?{_EVER}{_SEE}$"
)
_PRESENCE: tuple[tuple[Wanted, str], ...] = (
    ("whether", rf"(?:{_SAW}|{BE} there(?: ever)?|ha(?:s|ve) there(?: ever)? been) (.+)"),
    ("whether", rf"(?:{BE}|has|have) (.+?){_IN_VIEW}"),
    ("whether", rf"{BE} ((?:an?|any|anyone|anybody|someone|somebody) .+)"),
    ("whether", r"(any .+)"),
    ("who", rf"(?:who|(?:which|what) \w+) (?:has |had )?{_EVER}{_SEE} (.+?)(?: first| last)?"),
    ("when", rf"when (?:{_SAW}|{BE} there) (.+?)(?: first| last)?"),
    ("when", rf"when {BE} (.+?){_IN_VIEW}(?: first| last)?"),
    ("where", rf"where {_SAW} (.+?)(?: first| last)?"),
    ("where", rf"where {BE} (.+?)(?:{_IN_VIEW})?(?: last| first| located)?"),
)
_VERB = rf"(?:{'|'.join(sorted(_PLAIN_VERBS))}|have)"
_DETAIL = (
    rf"(?:what|which)(?: [\w-]+){{0,4}}? (?:{BE}|{_VERB}|(?:do|does|did) .+ {_VERB})\b.*"
    rf"|how many (?!times\b).+? (?:{BE}|{_VERB}|(?:do|does|did) .+ {_VERB})\b.*"
    r"|how many (?!times\b)(?:(?!(?:do|does|did|has|have|had)\b)[\w'-]+ )+(?:in|on) .+"
    rf"|how (?:big|tall|full|large|small) {BE} .+|describe .+"
)
_STATE = rf"{BE} (?:the|my|our|his|her|their|that|this) .+"
_WORN = r"(?:did|does|do) .+ (?:wear|hold|carry|have|say|show)\b.*"
_NOT_SHOWN = (
    r"\b(?:happen\w*|why|often|usual\w*|going on|talk\w*|discuss\w*|told|asked|ever|wrong)\b"
    rf"|^{BE}\b.* (?!closed|parked|striped)(?:\w{{3,}}ed|taken|stolen|eaten|given|done)\b"
)

_BEFORE_A_NAME = r"\b(?:on|above|under|below|behind|near|beside|of|next to|colou?r (?:is|are)) "
_READ = (
    r"\b(?:says?|reads?|written|printed|displayed|spelled)\b"
    r"|^(?:what|which) (?:\w+ (?:the )?)?(?:text|words?|writing|letters?|numbers?|digits|names?"
    r"|titles?|brands?|message|price|date|code)\b(?! of (?:\w+s|people)\b)"
)
_IS_READ = (
    rf"^what .*(?:{BE} (?:shown )?on|does) (?:\w+ ){{0,3}}?(?:{'|'.join(sorted(WRITTEN_ON))})\b"
)
_SAYING = (
    r"(?:\b(?:says?|said|saying|reads?|reading(?= ['\"“‘])|labell?ed|marked|the (?:words?|text))) "
    r"(?!(?:an?|the|on|in|as|with)\b)(.+)"
)
_ASPECTS = (
    (looks.COLOUR, r"^(?:what|which) (?:\w+ (?:the )?)?colou?rs?\b"),
    (looks.COUNT, r"^how many\b"),
    (looks.WRITING, _READ),
    (
        looks.CONTENTS,
        rf"^what (?:(?:object|thing|item)s? )?{BE} (?:\w+ ){{0,3}}?(?:on|in|inside) "
        r"(?!between|front)"
        r"(?!the (?:left|right|wall|floor|ground|ceiling|middle|back|front|corner|side)s?\b)"
        r"|^what .* (?:holding|carrying)$",
    ),
    (
        looks.THING,
        rf"^what (?:\w+ ){{0,3}}?{BE} (?:\w+ ){{0,3}}?"
        r"(?:on|in|above|over|under|below|beneath|behind|near|beside|next|between|left|right)\b",
    ),
)
_OTHER_ASPECT = r"^what (?:\w+ the )?(?:shape|pattern|size|material)\b|\b(?:doing|made|wearing)\b"


def _is_verb(word: str, following: str) -> bool:
    """Tell a verb from a later word of a name: "man opening the", but "front loading washer"."""
    ends = not following or following in STOPWORDS or following in _PREPOSITIONS
    is_participle = len(word) > 5 and word.endswith(("ing", "ed")) and word not in _NOUNS_IN_ING
    if word == "stand" and not following:  # "On the night stand".
        return False
    return word in _PLAIN_VERBS or (is_participle and ends)


def _phrase(words: Sequence[str], at: int) -> tuple[list[str], str]:
    """Read a name from `at` on, and the verb that ends it if one does."""
    name: list[str] = []
    for word, following in zip(words[at:], [*words[at + 1 :], ""], strict=False):
        joins_colours = word == "and" and name and name[-1] in COLOURS
        if word in _DETERMINERS or word in _PREPOSITIONS or word in _SOMEONE or word == ",":
            break
        if word in STOPWORDS and not joins_colours and not (name and word == "can"):
            break
        if name and _is_verb(word, following):
            return name, word
        name.append(word.removesuffix("'s"))
        if word.endswith("'s"):
            break
    return name, ""


def _indefinite(name: str) -> str:
    """Put "a" or "an" before a name that takes one."""
    head = name.split()[-1]
    if head in _MASS or head == "people" or (head.endswith("s") and not _NOT_PLURAL.search(head)):
        return name
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _names(words: Sequence[str]) -> Iterator[str]:
    for at, word in enumerate(words):
        counted = word == "many" and at and words[at - 1] == "how"
        counted = counted or (word == "of" and at and words[at - 1] in ("colour", "color"))
        if word in _SOMEONE:
            yield "a person"
        elif word in _DETERMINERS or word in _BEFORE_BARE_NAMES or word.endswith("'s") or counted:
            name, verb = _phrase(words, at + 1)
            if name and (name[-1] not in _NOT_THINGS or name[0] in COLOURS):
                # "What was the man stealing?" takes for granted that he was.
                doing = verb.endswith("ing") and verb not in _PLAIN_VERBS
                rest = words[at + 2 + len(name) :]
                yield _indefinite(" ".join(name)) + (f" {verb}" if doing and not rest else "")


def _things_in(text: str) -> tuple[str, ...]:
    """List the things that a text names, in order: "a cap", "a water bottle"."""
    return tuple(dict.fromkeys(_names(re.findall(r"[^\W_][\w'-]*|,", text.lower()))))


def _about(subject: str) -> str:
    name = singular(re.sub(r"^an? ", "", subject))
    return name if len(name) <= LONGEST_ABOUT else ""


def _bare(question: str, agents: Sequence[str], places: Sequence[str]) -> str:
    """Drop what a frame cannot confirm: who saw it, and the names that places were given."""
    text = " ".join(question.replace("’", "'").split()).strip(" ?.!,")
    text = re.sub(r"\b(what|where)'s\b", r"\1 is", text, flags=re.I)

    def named(names: Sequence[str]) -> list[str]:
        said = text.casefold()
        return sorted((name for name in names if name.casefold() in said), key=len, reverse=True)

    for place in named(places):
        where = rf"\b(?:in|at|on|inside) (?:the )?{re.escape(place)}(?![\w-])"
        text = re.sub(where, "", text, flags=re.I)
    for agent in named(agents):
        name = re.escape(agent)
        saw = rf"(?:that |which )?{name} (?:has )?{_EVER}{_SEE}\b(?! (?:an?|the|any)\b)"
        text = re.sub(
            rf"\b(did|has|does|can) {name} (?={_EVER}{_SEE})", r"\1 you ", text, flags=re.I
        )
        text = re.sub(rf"\b{saw}", "", text, flags=re.I)
    return " ".join(re.sub(_ASIDES, "", " ".join(text.split()), flags=re.I).split()).strip(" ,")


def _presence(wants: Wanted, phrase: str) -> VisualQuery | None:
    phrase = re.sub(r"^(?:any|some)(?:one|body)\b", "a person", phrase.lower())
    rest = re.sub(r"^(?:the|an?|any|some|my|our|his|her|their|that|this) ", "", phrase)
    if not (things := _things_in(f"the {rest}")):
        return None
    name = re.sub(r"^an? ", "", things[0])
    whole = things[0] + rest[len(name) :] if rest.startswith(name) else _indefinite(rest)
    # "A dog on the sofa" needs more than a dog and a sofa, unless it is only "in the room".
    related = len(things) > 1 or len(set(whole.split()) - STOPWORDS - {"room"}) > len(name.split())
    subjects = tuple(dict.fromkeys([*things, whole] if related else things))
    where = f"Where {'are' if things[0] == name else 'is'} the {name}?"
    about, aspect = _about(things[0]), ""
    if saying := re.search(_SAYING, phrase):
        said = " ".join(re.findall(r"[^\W_]+", saying[1]))
        about, aspect = said[:LONGEST_ABOUT].strip(), looks.WORDS
        subjects = tuple(dict.fromkeys([*_things_in(f"the {phrase[: saying.start()]}"), whole]))
    elif re.match(r"(?:writing|text|words|anything written)\b", rest):
        aspect = looks.WRITING
    question = where if wants == "where" else ""
    return VisualQuery(wants, subjects[-1], subjects, question, about, aspect)


def _aspect(text: str) -> str:
    """Say how the answer to a question can be checked, if it can."""
    aspect = next((name for name, pattern in _ASPECTS if re.search(pattern, text, re.I)), "")
    if aspect in (looks.COLOUR, looks.COUNT):
        return aspect
    if re.search(_OTHER_ASPECT, text, re.I):
        return looks.WRITING if aspect == looks.WRITING else ""
    is_read = re.search(_IS_READ, text, re.I) and not re.match(
        r"what (?:animal|picture)", text, re.I
    )
    return looks.WRITING if is_read else aspect


def _detail(text: str) -> VisualQuery:
    about = text
    if re.fullmatch(_STATE, text, re.I) and not re.search(r"\bor\b", text):
        about = re.sub(r"^(\S+ \S+(?: \S+)+?) \S+$", r"\1", text)  # "Is the door open": a door.
    elif re.fullmatch(_STATE, text, re.I):
        about = re.sub(r" \S+ or \S+$", "", text)
    head = rf"^(?:(?:what|which)(?: [\w-]+){{0,4}}? (?:{BE}|do|does|did)|how \w+|{BE}|describe) "
    query = re.sub(rf"{head}|(?: (?:{_VERB}|of|like|there|{BE}))+$", "", text, flags=re.I)
    query = re.sub(
        rf"^the (?:colou?r|shape|size) of |^(?:{_VERB} )?(?:on|in) ", "", query, flags=re.I
    )
    # "What is on table" has lost its article.
    things = _things_in(about) or _things_in(re.sub(_BEFORE_A_NAME, r"\g<0>the ", about))
    aspect, owners = _aspect(text), len(re.findall(r"^[^']*?\bthe (?:\w+ )?\w+'s ", text))
    name = _about(things[min(owners, len(things) - 1)]) if things else ""
    return VisualQuery("detail", query or text, things, f"{capital(text)}?", name, aspect)


def read_visual(
    question: str, agents: Sequence[str] = (), places: Sequence[str] = ()
) -> VisualQuery | None:
    """Read a question that a frame can answer. None for one about a deed, a reason or a habit."""
    if len(question) > _LONGEST:
        return None
    text = _bare(question, agents, places)
    visual = None
    for wants, pattern in _PRESENCE:
        if found := re.fullmatch(pattern, text, re.I):
            visual = _presence(wants, found[1])
            break
    else:
        visible = re.fullmatch(f"{_DETAIL}|{_STATE}|{_WORN}", text, re.I)
        if visible and not re.search(_NOT_SHOWN, text, re.I):
            visual = _detail(text)
    return visual if visual and 0 < len(visual.subjects) <= MOST_SUBJECTS else None


def is_read_off_a_thing(visual: VisualQuery) -> bool:
    """Tell "What does the sign say?" from what a person said."""
    head = visual.about.rpartition(" ")[2]
    is_thing = head in WRITTEN_ON or (head in EVERYDAY and head not in PEOPLE | {"robot"})
    return visual.aspect == looks.WORDS or is_thing or " say on " in visual.question


def any_visual(question: str) -> VisualQuery:
    """Put any question to frames as it stands, once its first few things are seen."""
    text = " ".join(question.split())
    things = _things_in(text)[:MOST_SUBJECTS]
    aspect = looks.WRITING if _aspect(text) == looks.WRITING else ""
    return read_visual(text) or VisualQuery("detail", text, things, text, aspect=aspect)
