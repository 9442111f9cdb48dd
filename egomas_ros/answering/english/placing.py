"""Gives each word of a clause a place: to be looked for, understood, or left over."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.lexicon import AUXILIARIES, DETERMINERS
from egomas_ros.text.words import NEGATIONS, STOPWORDS, stem, terms, wordlist, words

Knows = Callable[[Sequence[str]], bool]  # Whether a record has these terms, one after the other.

# A record of the thing implies these, so it need not repeat them.
_IMPLIED_PHRASES = re.compile(
    r"\b(?:(?:end|wind|wound)(?:s|ed|ing)? up|t(?:ake|akes|ook|aken) place|(?:got|gone) to$"
    r"|(?:any )?signs? of|right now|at the moment|at present|at all|so far|in total"
    r"|on (?:site|record)|over the (?:two|three|four|\d+) days|or not"
    r"|last known|at (?:any|some) point|(?:any|one) of (?:you|us)|you (?:guys|lot|all)"
    r"|(?:hang|hung)(?:s|ing)? (?:about|around|out)$|(?:have|has|did) we (?:had|have|got|get)"
    r"|(?:left|caught|found)(?= (?:open|ajar|unlocked|on$|\w+ing\b)))\b",
    re.I,
)
_ARRIVING_PHRASES = re.compile(
    r"\b(?:(?:turn|show)(?:s|ed|n|ing)? up|g[eo]t (?:here|there|in$)"
    r"|(?:been|come|came) (?:round|around|by|in|over|here)\b(?! \w))",
    re.I,
)
_TEAM = r"(?:(?:any|one) of )?(?:an?|any|the|our|your) (?:robots?|bots?|units?|team)"
_OBSERVERS = re.compile(
    rf"^((?:did|do|does|has|have|had) )(?:{_TEAM}|robots)(?= \w)|\bby (?:{_TEAM}|anyone|anybody)$"
    rf"|^(?:was|were|is) {_TEAM}(?= (?:last|first) (?:in|at)\b)"
    rf"|^(?:{_TEAM}|robots)(?= (?:first |last )?(?:s[ae][ew]|spot|notice))",
    re.I,
)
_TURN = re.compile(r"\b(?:for )?the (first|second|third|fourth|fifth|last)(?: time\b| (?= ))", re.I)
_TOKEN = re.compile(r"[\"“][^\"“”]{1,300}[\"”]|[^\s,;:?!()\"“”]+|,")
_TURNS = lexicon.ORDINALS | {"first": 1, "last": -1}
_NAMES_WITH_A_TURN = wordlist("aid floor responder responders name class gear")

_SEEING = lexicon.SEEING - {stem("watch"), stem("look")}
_ARRIVING = frozenset(map(stem, ["arrive", "appear", "come", "visit"]))
_BEING_THERE = frozenset(map(stem, ["happen", "occur", "use", "locate", "get", "go", "present"]))
_HAPPENINGS = frozenset(map(stem, "occasion incident instance event sighting time thing".split()))  # noqa: SIM905
_ADVERBS = wordlist("""
    ever yet still already currently now lately recently exactly actually really altogether again
    anywhere somewhere around else visible something anything
""")
_SOMEONE = wordlist("anyone anybody someone somebody")
_ASKER = wordlist("i me we us you")
_DOING = wordlist("do does did")
_ARTICLES = wordlist("a an the my our your his its their any")
_PRONOUNS = wordlist("it them they he she him one ones")
_WEATHER = wordlist("raining snowing cloudy sunny windy foggy dark light night daytime busy quiet")
# Each changes what is asked, and no record's words can stand for it.
_LOGIC = wordlist("""
    all every each only both more less fewer than except most least either or unless if whether
    because but why how what when ago tomorrow earlier later
""")
_CHAT = wordlist("""
    know wonder think guess reckon suppose remember recall seem manage bother curious need want
    guys folks mate everyone everybody afterwards previously originally initially eventually finally
    anymore anyway apparently basically honestly maybe perhaps possibly probably quite rather
    even stuff damn bloody darn flipping ok okay yes oh like sorry lol should would could might must
    will can who where which same other another too so just since until
""")
_TRIMMED = STOPWORDS - NEGATIONS - DETERMINERS


@dataclass
class Placed:
    """The words of a clause, sorted."""

    kept: list[str] = field(default_factory=list)
    auxiliary: str = ""
    has_doer: bool = False  # Its subject was the asker, the team or just anyone.
    is_seen: bool = False  # It asks for a sighting, or whether there is one.
    arrives: bool = False
    is_gone: bool = False
    nth: int = 0
    unplaced: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)


def is_content(word: str) -> bool:
    """Tell whether a word of a question names something that a record would have to name."""
    if word in STOPWORDS or word in _ADVERBS or word in _SOMEONE or word in ("first", "last"):
        return False
    return stem(word) not in _SEEING | _ARRIVING | _BEING_THERE | _HAPPENINGS


def has_content(text: str) -> bool:
    """Tell whether a text names anything that a record would have to name."""
    return any(map(is_content, words(text)))


def is_chat(word: str) -> bool:
    """Tell whether a word belongs to the conversation rather than to the scene."""
    return word in _CHAT


def _without_phrases(text: str, placed: Placed) -> str:
    if turn := _TURN.search(text):
        text, placed.nth = _TURN.sub(" ", text), _TURNS[turn[1].lower()]
    text, observers = _OBSERVERS.subn(r"\1", text.strip())
    text, arrivals = _ARRIVING_PHRASES.subn(" ", text.strip())
    placed.has_doer, placed.arrives = bool(observers), bool(arrivals)
    return _IMPLIED_PHRASES.sub(" ", text.strip())


class _Sorter:
    """Goes through a clause's words once."""

    def __init__(self, text: str, place_words: Sequence[str], knows: Knows) -> None:
        self.placed, self._knows = Placed(), knows
        self._tokens = _TOKEN.findall(_without_phrases(text, self.placed))
        self._said = [token.lower().strip(".'") for token in self._tokens]
        self._things = [w for w in self._said if is_content(w) and w not in (*place_words, ",")]

    def run(self) -> Placed:
        placed = self.placed
        for at, (token, word) in enumerate(zip(self._tokens, self._said, strict=True)):
            if not at and word in AUXILIARIES:
                placed.auxiliary = word
            elif token[0] in '"“':
                placed.kept += token[1:-1].split()
            elif word in _SOMEONE:
                self._someone(at)
            elif not self._is_understood(at):
                self._keep(at)
        self._trim()
        return placed

    def _following(self, at: int) -> str:
        return self._said[at + 1] if at + 1 < len(self._said) else ""

    def _is_noun(self, at: int) -> bool:
        before = self._said[at - 1] if at else ""
        return before in _ARTICLES or before.endswith("'s")

    def _someone(self, at: int) -> None:
        """Before a verb it is any doer. "Is anyone at the table" needs a person."""
        later = (w for w in self._said[at + 1 :] if w not in _ADVERBS | {"last", "first", "been"})
        following = next(later, "")
        is_somewhere = following in (lexicon.PREPOSITIONS | {"here", "there"}) - {"with", "without"}
        if not following or is_somewhere or (following == "come" and not next(later, "")):
            self.placed.kept += ["a", "person"]
        else:
            self.placed.has_doer = True

    def _is_understood(self, at: int) -> bool:
        """Take a word that no record need hold, and note what it tells."""
        placed, word, following = self.placed, self._said[at], self._following(at)
        term, is_first = stem(word), not any(map(terms, placed.kept))
        if word in ("first", "last"):
            is_name = following in _NAMES_WITH_A_TURN or (
                self._is_noun(at) and is_content(following) and self._knows([word, stem(following)])
            )
            placed.nth = placed.nth if is_name else _TURNS[word]
            return not is_name
        if term in _HAPPENINGS:  # Alone, "an incident" is the thing.
            is_name = at > 0 and word == "time" and self._knows([stem(self._said[at - 1]), term])
            return not is_name and (bool(self._things) or not self._is_noun(at))
        if word == "gone" and following in ("", "from", "now", "yet", "already", "again"):
            placed.is_gone = not is_first
        if self._is_noun(at) and word not in _ADVERBS:
            return False
        before = self._said[at - 1] if at else ""
        if word in _DOING and not is_first:  # "How many eggs did we collect".
            return True
        if word in _ASKER and (is_first or before in _DOING):
            placed.has_doer |= is_first
            return True
        is_first = is_first or before in _ASKER | _DOING
        if word == "there" or (term in _SEEING and (is_first or lexicon.is_past(word))):
            placed.is_seen = True
            return True
        if term in lexicon.LIGHT_VERBS and following in lexicon.PARTICLES:
            return False
        placed.arrives |= term in _ARRIVING
        placed.is_seen |= term == stem("use") and is_first  # What follows is no verb.
        is_next = word == "next" and (not following or is_first) and following != "to"
        return term in _ARRIVING | _BEING_THERE or word in _ADVERBS or is_next

    def _keep(self, at: int) -> None:
        placed, word, following = self.placed, self._said[at], self._following(at)
        is_first, is_noun = not any(map(terms, placed.kept)), self._is_noun(at)
        points = (word in _PRONOUNS and not is_noun) or (
            word in ("that", "this", "those", "her") and not following
        )
        if word in ("one", "ones"):
            points = not is_content(following) and following != "of" and len(self._things) < 2
        if word in _LOGIC or (points and (is_first or len(self._things) < 2)):
            if following not in _WEATHER:
                placed.unplaced.append(word)
        elif word in ("who", "which", "where", "can") and not is_first and following != "i":
            pass  # "The man who fell", "the trash can".
        elif word == "," or (word in _CHAT and not is_noun):
            placed.doubtful.append(word)
        if word != ",":
            placed.kept.append(self._tokens[at])

    def _is_moved(self) -> bool:
        return not lexicon.MOVING.isdisjoint(terms(" ".join(self.placed.kept)))

    def _trim(self) -> None:
        """Drop what dangles at either end, now that the words beside it are gone."""
        kept = self.placed.kept
        ending = STOPWORDS - lexicon.PARTICLES - {"can"}
        is_switched = self._said[-1:] == ["on"] or "on" in self._said[-2:-1]
        ending -= {"on"} if is_switched else set()
        ending -= {"in"} if self._said[-1:] == ["in"] and self._is_moved() else set()
        while kept and kept[-1].lower() in ending:
            if (word := kept.pop().lower()) in NEGATIONS:
                self.placed.unplaced.append(word)
        while kept:
            first, second = kept[0].lower(), kept[1].lower() if kept[1:] else ""
            if not (first in _TRIMMED or (first in DETERMINERS and second in STOPWORDS - {"can"})):
                break
            kept.pop(0)
        if not any(map(terms, kept)):
            self.placed.unplaced += [word for word in kept if word in ("can", "will")]
            kept.clear()


def place_words(text: str, places: Sequence[str], knows: Knows) -> Placed:
    """Sort the words of a clause from which its agents have been taken."""
    return _Sorter(text, words(" ".join(places)), knows).run()
