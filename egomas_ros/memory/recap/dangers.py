"""Tells by its words whether a sentence is of something that a recap must not leave out."""

import re
from dataclasses import dataclass
from functools import lru_cache

from egomas_ros.text import words
from egomas_ros.text.things import PEOPLE

# The gravest first. Each kind has its phrases, in which a word stands for all its forms.
KINDS = {
    "not breathing": """not breathing, stopped breathing, no longer breathing, isn't breathing,
        can't breathe, cannot breathe, struggling to breathe, trouble breathing, short of breath,
        difficulty breathing, gasping, choking, drowning, no pulse, cardiac arrest, cpr,
        resuscitate""",
    "unconscious": """unconscious, not conscious, unresponsive, not responding, won't wake,
        will not wake, can't wake, cannot wake, could not wake, couldn't wake, unable to wake,
        could not rouse, collapsed, fainted, passed out""",
    "death": "died, dead, passed away",
    "illness": """chest pain, pain in my chest, pain in his chest, pain in her chest, chest hurts,
        heart attack, having a stroke, seizure, convulsing, overdose, anaphylaxis, anaphylactic,
        allergic reaction""",
    "fire": "fire, flames, blaze, ablaze, explosion, exploded, burning",
    "gas": "gas leak, leaking gas, smell of gas, smell gas, carbon monoxide, fumes",
    "injury": "injured, injury, bleeding, blood, wounded, scalded, electrocuted, trapped",
    "fall": """fall, slipped, tripped, lying on the floor, lying on the ground, can't get up,
        cannot get up, unable to get up, lying face down, lying motionless, found on the floor,
        found him on the floor, found her on the floor""",
    "violence": "intruder, burglar, break-in, broke in, broken into, assault, attacked, gunshot",
    "smoke": "smoke",
    "flood": "flood, burst pipe",
    "call for help": "help me, call for help, shout for help, cry for help, scream",
    "emergency": "ambulance, paramedic, firefighter, police, evacuate, evacuation",
    "missing person": "missing, absconded",
}
PHRASES = {" ".join(p.split()): kind for kind, said in KINDS.items() for p in said.split(",")}
# After one of those words, these make it the name of a fixture or a routine.
HARMLESS = """extinguisher exit door alarm detector escape hose hydrant blanket drill safety
    assembly warden marshal officer break
    station panel light sign bucket point test training practice procedure
    plan route chair kit pressure sugar sample mat sensor risk asleep silent"""

_OF_PEOPLE = {"fall", "missing person", "death"}  # A box may fall too, and a battery be dead.
_WHOEVER = """i he she someone somebody anyone anybody nobody mr mrs ms miss resident patient worker
    customer passenger pupil student lady gentleman pensioner toddler baby staff colleague nurse
    carer driver cleaner operator guard player swimmer shopper teenager"""
_PEOPLE = frozenset(map(words.stem, (*PEOPLE, *_WHOEVER.split())))
_NO_NAMES = words.STOPWORDS | words.wordlist("""
    rain snow water dust night nothing something paint light daylight sunlight darkness power
    plaster debris pressure temperature battery stock""")
_A_NAME = re.compile(
    r"[A-Z][a-z]+(?<!ing) (?:has|had|is|was|fell|falls|slipped|tripped|died|collapsed)\b"
)
_DENYING = words.NEGATIONS | {"t"}
_UNREAL = words.wordlist("if case would could might risk unless prevent avoid mind careful nearly")
_CLAUSE = re.compile(r"[;:!?,.—]|\b(?:but|and|so|because|while|though|although|who|i)\b", re.I)
_REACH = 6  # Words that a "no" governs.
_DETERMINERS = words.wordlist("a an the some another second his her their up of")
_AS_WRITTEN = words.wordlist("smoke fire missing trapped burning dead wounded fumes fainted")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(words.stem, words.words(text)))


_BY_FIRST: dict[str, list[tuple[tuple[str, ...], str, str]]] = {}
for _phrase, _kind in PHRASES.items():
    _BY_FIRST.setdefault(_stems(_phrase)[0], []).append((_stems(_phrase), _phrase, _kind))
_HARMLESS = frozenset(words.terms(HARMLESS))


@dataclass(frozen=True)
class Danger:
    """A danger that a sentence tells of, or says is not there. `at` is the number of its word."""

    kind: str
    at: int
    is_denied: bool = False


def _befalls_someone(sentence: str, said: list[str], at: int) -> bool:
    stems = list(map(words.stem, said))
    if not at or said[at - 1] in _DETERMINERS:  # "A fall", "a fallen man"; but "a fallen branch".
        following = said[at + 1 : at + 2]
        is_noun = said[at] == "fall" and (not following or following[0] in words.STOPWORDS)
        return is_noun or not _PEOPLE.isdisjoint(stems[at + 1 : at + 2])
    # A robot's "I" is the subject of all that it does: "I sort the slips".
    people = [n for n in range(at) if stems[n] in _PEOPLE and (said[n] != "i" or at - n < 4)]
    if said[:1] == ["i"] and people == [0]:
        return words.STOPWORDS.issuperset(said[1:at])
    named = {name.lower() for name in words.capitalised_words(sentence)}
    # At the start of a sentence, a name is known only by what follows it.
    opens = at < 4 and _A_NAME.match(sentence) and said[0] not in _NO_NAMES
    return bool(people or opens or named.intersection(said[max(at - 3, 0) : at]))


def _is_unreal(lead: list[str], word: str) -> bool:
    is_sensed = not {"see", "smell", "hear"}.isdisjoint([*lead, word])
    return not (_UNREAL - {"could"} if is_sensed else _UNREAL).isdisjoint(lead)


def _lead(sentence: str, at: int) -> list[str]:
    """Give the words of its own clause that come before a word."""
    ahead = sentence[: words.written_words(sentence)[at].start()]
    return words.words(_CLAUSE.split(re.sub(r"\b(Mrs?|Ms|Dr)\.", r"\1", ahead))[-1])


@lru_cache(8192)  # Robots repeat themselves.
def dangers_in(sentence: str) -> tuple[Danger, ...]:
    """Find them, the gravest first. What only might happen is none."""
    said = words.words(sentence)
    stems, found = tuple(map(words.stem, said)), []
    for at, stem in enumerate(stems):
        for wanted, phrase, kind in _BY_FIRST.get(stem, ()):
            end = at + len(wanted)
            if stems[at:end] != wanted or (phrase in _AS_WRITTEN and said[at] != phrase):
                continue
            is_fixture = len(wanted) == 1 and not _HARMLESS.isdisjoint(stems[end : end + 1])
            needs_someone = kind in _OF_PEOPLE or phrase in ("collapsed", "not responding")
            if is_fixture or _is_unreal(lead := _lead(sentence, at), said[at]):
                continue
            if not needs_someone or _befalls_someone(sentence, said, at):
                is_over = said[end : end + 2] == ["is", "out"]
                is_denied = is_over or not _DENYING.isdisjoint(lead[-_REACH:])
                found.append(Danger(kind, at, is_denied))
    return tuple(sorted(found, key=lambda one: (one.is_denied, gravity(one.kind))))


def gravity(kind: str) -> int:
    """Give 0 for the gravest kind, and more for the others."""
    return list(KINDS).index(kind)
