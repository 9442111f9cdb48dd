"""Finds the agents, places and thing to look for in a piece of a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.claims import Parsed, parse
from egomas_ros.answering.english.patterns import search
from egomas_ros.answering.english.placing import Knows, Placed, is_content, place_words
from egomas_ros.answering.english.scenes.reading import read_scene
from egomas_ros.answering.english.scenes.words import Vocabulary
from egomas_ros.answering.plan import Clause, Role
from egomas_ros.answering.scene import SceneQuestion
from egomas_ros.text.words import STOPWORDS, capital, stem, words, written_words

_LONGEST_NAME = 4  # Words.
_VISITING = frozenset(map(stem, ["check", "patrol", "inspect", "enter", "look", "pass", "cover"]))
_ROOMS = frozenset(["room", "area", "place"])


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
    """The agents, places and words that a memory knows."""

    agents: Sequence[str]
    places: Sequence[str]
    vocabulary: Vocabulary | None = None  # None: it has no facts.
    knows: Knows = lambda _: False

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


def _observer(text: str, names: Names) -> tuple[str, str]:
    """Find who is said to have seen something: the agent meant, or else the name as typed."""
    pattern = r"^(?:did|has|had|does) (\w+(?:[ -]\d+)?) (?:(?:last|first|ever) )?"
    pattern += r"(?:see|seen|spot|spotted|notice|noticed)\b"
    found = re.search(pattern, text.strip(), re.I)
    typed = found[1].lower() if found else ""
    if not found or not is_content(typed) or typed in lexicon.AUXILIARIES | {"robots", "robot"}:
        return "", ""
    return match_name(found[1], names.agents) or "", found[1]


def _acting(text: str, names: Names) -> list[tuple[str, int, int]]:
    """Only the first agent acts; the others are part of what happened, unless they are listed."""
    acting: list[tuple[str, int, int]] = []
    named = find_names(text, [*names.places, *names.agents])  # One may be a word of a place's name.
    for agent in (one for one in named if one[0] in names.agents):
        if acting and not re.fullmatch(r",? (?:(?:or|and|nor) )?", text[acting[-1][2] : agent[1]]):
            break
        acting.append(agent)
    return acting


def _is_visit(placed: Placed, places: Sequence[str], text: str, by_agents: bool) -> bool:
    """Tell "when was the barn last checked" and "has Ada been to the barn" from what is in it."""
    said = [word for word in words(" ".join(placed.kept)) if word not in STOPWORDS]
    rest = {stem(word) for word in said if word not in words(" ".join(places))} - _ROOMS
    if search(r"\bbeen (?:in)?to\b|\bany\w+ (?:\w+ )?(?:been|go|visit)", text):
        rest.discard("person")
    goes = bool(rest) or placed.arrives or by_agents or search(r"\b(?:been|go)\b", text)
    return bool(places and goes and rest <= _VISITING)


def read_clause(text: str, names: Names, role: Role = "any") -> Clause:
    """Split a piece of a question into who, where and what."""
    written = text = text.strip(" ,.?")
    observer, typed = _observer(text, names)
    if typed:
        text = text.replace(typed, observer, 1)
    acting = _acting(text, names)
    said = [stem(word) for word in words(text)]
    by_agents = role == "did" or bool(acting)
    if role == "any" and acting:
        role = "saw" if lexicon.SEEING.intersection(said) else "did"
    listed = text[acting[0][1] : acting[-1][2]] if acting else ""
    if acting:
        text = text[: acting[0][1]] + re.sub(r"^'s\b", "", text[acting[-1][2] :])
    located = find_names(text, names.places)
    places = tuple(dict.fromkeys(name for name, _, _ in located))
    placed = place_words(text, places, names.knows)
    is_visit = _is_visit(placed, places, text, by_agents or placed.has_doer)
    kept = " ".join(placed.kept)
    if is_absence := placed.is_gone and not by_agents:
        parsed = Parsed(f"{capital(kept)} is gone.", is_state=True)
    else:
        parsed = parse(placed, by_agents)
    between = (text[a[2] : b[1]] for a, b in pairwise(located))
    scene = names.scene(written)
    return Clause(
        text="" if is_visit else kept,
        agents=tuple(dict.fromkeys(name for name, _, _ in acting)),
        places=places,
        role="saw" if is_visit else role,
        stranger="" if observer else typed,
        written=written,
        sought=scene.sought if scene and scene.asks in ("whether", "state") else None,
        subject="" if is_visit else parsed.subject,
        verb="" if is_visit else parsed.verb,
        is_state=parsed.is_state and not is_visit,
        claim="" if is_visit else parsed.claim,
        question=f"did anyone see {written}",
        nth=placed.nth,
        arrives=placed.arrives and not is_visit,
        is_absence=is_absence,
        is_any=bool(search(r"^(?:any|an?) ", parsed.subject)),
        all_places="between" not in said and any(search("^ and (?:the )?$", b) for b in between),
        is_speech=bool(lexicon.SPEAKING.intersection(said)),
        is_visit=is_visit,
        any_agent="or" in words(listed),
        unplaced=tuple(placed.unplaced),
        doubtful=tuple(placed.doubtful),
    )
