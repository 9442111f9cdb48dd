"""Finds the agents, places and thing to look for in a piece of a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.scene_words import Vocabulary
from egomas_ros.answering.english.scenes import read_scene
from egomas_ros.answering.plan import Clause, Role
from egomas_ros.answering.scene import SceneQuestion
from egomas_ros.text.words import NEGATIONS, STOPWORDS, stem, terms, words, written_words

_LONGEST_NAME = 4  # Words.
_TRIMMED = STOPWORDS - NEGATIONS - lexicon.DETERMINERS


def _plain(name: str) -> str:
    return "".join(words(name))


def match_name(typed: str, known: Sequence[str]) -> str | None:
    """Find the one name meant, despite case, spacing and a slip of the finger."""
    if typed in known:
        return typed
    plain = _plain(typed)
    if same := [name for name in known if _plain(name) == plain]:
        return same[0]
    allowed = 0 if len(plain) < 4 else 1 if len(plain) < 9 else 2
    digits = [c for c in plain if c.isdigit()]  # robot3 is no misspelling of robot2.
    near = [
        name
        for name in known
        if OSA.distance(plain, _plain(name)) <= allowed
        and digits == [c for c in name if c.isdigit()]
    ]
    return near[0] if len(near) == 1 else None


@dataclass(frozen=True)
class Names:
    """The agents and places that a memory knows."""

    agents: Sequence[str]
    places: Sequence[str]
    vocabulary: Vocabulary | None = None  # None: it has no facts.

    def scene(self, text: str) -> SceneQuestion | None:
        """Read a question, or a clause of one, as one for the facts."""
        if not self.vocabulary:
            return None
        return read_scene(text, self.vocabulary, self.agents, self.places)

    def words(self) -> list[str]:
        """List the words in them."""
        return words(" ".join([*self.agents, *self.places]))


def find_names(text: str, known: Sequence[str]) -> list[tuple[str, int, int]]:
    """Give each known name in a text with its position, preferring the longer of two."""
    squeezed = "".join(words(text))
    plain = {key: name for name in known if (key := "".join(words(name))) in squeezed}
    tokens = written_words(text) if plain else []
    found, at = [], 0
    while at < len(tokens):
        for size in range(min(_LONGEST_NAME, len(tokens) - at), 0, -1):
            start, end = tokens[at].start(), tokens[at + size - 1].end()
            typed = "".join(token[0] for token in tokens[at : at + size]).lower()
            # An agent called "A" is not every article.
            if typed in plain and (typed not in STOPWORDS or text[start:end] in known):
                found.append((plain[typed], start, end))
                at += size - 1
                break
        at += 1
    return found


def is_content(word: str) -> bool:
    """Tell whether a word of a question names something that a record would have to name."""
    empty = word in STOPWORDS or word in lexicon.CHAT
    return not empty and stem(word) not in lexicon.PRESENCE


def has_content(text: str) -> bool:
    """Tell whether a text names anything that a record would have to name."""
    return any(map(is_content, words(text)))


def _observer(text: str, names: Names) -> tuple[str, str]:
    """Find who is said to have seen something: the agent meant, or else the name as typed."""
    pattern = r"^(?:did|has|had|does) (\w+(?:[ -]\d+)?) (?:(?:last|first|ever) )?"
    pattern += r"(?:see|seen|spot|spotted|notice|noticed)\b"
    found = re.search(pattern, text.strip(), re.I)
    if not found or not is_content(found[1].lower()) or found[1].lower() in lexicon.AUXILIARIES:
        return "", ""
    return match_name(found[1], names.agents) or "", found[1]


def _essence(text: str) -> str:
    """Drop the words that only say it was seen or took place, and what dangles after that."""
    text = re.sub(rf"\b(?:{lexicon.PRESENCE_PHRASES})\b", " ", text, flags=re.I)
    tokens = re.findall(r"[^\s,;:?!()\"“”]+", text)
    kept: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        word = token.lower().strip(".'")
        # After an article it is a noun: "the sign", "a spot", but not "the last time".
        noun = kept and kept[-1].lower() in lexicon.DETERMINERS and word in lexicon.ALSO_NOUNS
        phrasal = stem(word) in lexicon.LIGHT_VERBS and following.lower() in lexicon.PARTICLES
        aid = word == "first" and following.lower() in ("aid", "floor")
        if noun or phrasal or aid or word in STOPWORDS or is_content(word):
            kept.append(token)
    while kept and kept[-1].lower() in (STOPWORDS - {"off", "up", "down", "over", "out"}):
        kept.pop()
    while kept:
        first, second = kept[0].lower(), kept[1].lower() if kept[1:] else ""
        if not (first in _TRIMMED or (first in lexicon.DETERMINERS and second in STOPWORDS)):
            break
        kept.pop(0)
    return " ".join(kept) if any(map(terms, kept)) else ""


def read_clause(text: str, names: Names, role: Role = "any") -> Clause:
    """Split a piece of a question into who, where and what."""
    written = text = text.strip(" ,.?")
    observer, typed = _observer(text, names)
    if typed:
        text = text.replace(typed, observer, 1)
    agents = find_names(text, names.agents)
    said = [stem(word) for word in words(text)]
    if role == "any" and agents:
        role = "saw" if lexicon.SEEING.intersection(said) else "did"
    # Only the first agent acts; the others are part of what happened, unless they are a choice.
    acting = [
        a for a in agents if re.fullmatch(r"(?:\W*\w+\W+(?:or|and) )?", text[agents[0][1] : a[1]])
    ]
    for _, start, end in reversed(acting):
        text = text[:start] + re.sub(r"^'s\b", "", text[end:])
    scene = names.scene(written)
    return Clause(
        text=_essence(text),
        agents=tuple(dict.fromkeys(name for name, _, _ in acting)),
        places=tuple(dict.fromkeys(name for name, _, _ in find_names(text, names.places))),
        role=role,
        stranger="" if observer else typed,
        written=written,
        sought=scene.sought if scene and scene.asks in ("whether", "state") else None,
    )
