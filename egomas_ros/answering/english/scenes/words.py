"""Cuts a question about a scene into known phrases. A word that is not known stops it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from egomas_ros.answering.english import lexicon
from egomas_ros.text import things
from egomas_ros.text.words import COLOURS, stem, words

# Each line is a tag, perhaps its value, and its phrases. A bar parts the choices for a word.
_TABLE = """
    ask times: how many times, how many visits, number of visits
    ask count: how many, number of, count, count of
    ask duration: how long, how much time, how many seconds|minutes, duration of, length of
    ask colour: colour|color|colours|colors, coloured|colored
    ask colour: what|which colour|color|colours|colors
    ask when: when, what|which day|date
    ask where: where, what|which room|place|area|side|spot
    ask which: describe, description of, look|looks|looked like
    ask does: doing, up to, activity
    who: who, whom, what|which person|people|visitor|visitors
    what: what, which, list, what|which kind|kinds|sort|sorts|type|types of
    be now: is, are, am
    be past: was, were, been, be, being, got, get, gets
    have: has, have, had, having
    do: do, does, did
    the: the, that, this, these, those, his, her, their, its, my, our, your
    a: a, an, any, some, a pair of, one or more, at least one
    each: each, every, all, all of, both, both of
    and: and
    or: or
    of: of, s
    observer: you, we, us, team, robot|robots|bot|bots|agent|agents|unit|units, camera|cameras
    observer: of you|us, of the|our|your robots|agents|cameras, you lot|all|guys, according to
    see: see, sees, saw, seen, seeing, spot|spots|spotted, notice|noticed, observe|observed
    see: detect|detected, find|found, witness|witnessed, encounter|encountered, sighted, glimpsed
    see: come|came across, run|ran into, record|recorded, capture|captured, film|filmed, counted
    see: sighting|sightings, sighting|sightings of, report|reported, logged, shown
    stay: stay|stays|stayed|staying, remain|remained, spend|spent, linger|lingered
    stay: hang|hung around|about, stick|stuck around
    anyone: anyone, anybody, someone, somebody, they, he, she, him, them, a hand
    anything: anything, something, thing|things, object|objects, item|items, stuff
    one: one, ones
    wear: wear|wears|wearing|wore|worn, dressed, dressed in, ha|had|have|has on
    hold: hold|holds|holding|held, carry|carries|carrying|carried
    hand: in his|her|their hand|hands, in hand
    with: with
    by: by
    to: to
    position on: on, on top of, onto, upon, atop
    position in: in, inside, into, within
    position at: at, from, off, off of, out of, past
    position near: near, near to, next to, beside, close to, alongside, around
    position above: above, over
    position under: under, underneath, below, beneath
    position left of: left of, to|on the left of, on the left side of
    position right of: right of, to|on the right of, on the right side of
    side left: on|at|to|from the left, on|at the left side, on the left hand side, leftmost
    side right: on|at|to|from the right, on|at the right side, on the right hand side, rightmost
    side middle: in|from the middle|centre|center, middle, centre|center
    floor: floor, ground
    particle: down, up, away, back, out, behind
    posture sitting: sit|sits|sitting|sat, seated, sitting down
    posture standing: stand|stands|standing|stood, standing up, upright
    posture walking: walk|walks|walking|walked
    posture lying: lie|lies|lying|lay|laying, lying|laying down, lying flat
    verb fell: fall|falls|fell|fallen|falling, fall|falls|fell|fallen|falling over
    verb fell: collapse|collapsed|collapses, tumble|tumbled, take|took|taken a fall|tumble
    verb fell: have|had a fall
    verb lay down: lie|lies|lay|lain|laid down
    verb sat down: sit|sits|sat down, take|took|taken a seat
    verb stood up: stand|stands|stood|get|gets|got|gotten up, get|got|stand|stood back up, rise|rose
    verb arrived: arrive|arrives|arrived|arriving, arrival|arrivals, enter|enters|entered|entering
    verb arrived: come|comes|came|coming|walk|walked|walking in
    verb appeared: come|comes|came|coming, visit|visits|visited|visiting, appear|appears|appeared
    verb appeared: approach|approached|approaches|approaching, show|showed|shown|turn|turned up
    verb appeared: come|came|stop|stopped|drop|dropped by, walk|walked|come|came up|over
    verb appeared: pass|passed|passing, pass|passed|passing|go|went|walk|walked by|past|through
    verb returned: return|returns|returned, come|comes|came back, reappear|reappeared
    twice: twice, more than once, a second time
    verb left: leave|leaves|left|leaving, depart|departed, exit|exited
    verb left: go|goes|went|gone|walk|walked|drive|drove away, walk|walked|drive|drove off|out
    verb gone: gone, missing, disappear|disappears|disappeared, vanish|vanished
    verb gone: go|went|gone missing
    verb taken away: take|takes|took|taken|taking, remove|removes|removed|removing, removal|removals
    verb taken away: pick|picks|picked|picking, grab|grabs|grabbed, lift|lifts|lifted
    verb taken away: carry|carried away|off
    verb put down: put|puts|putting, place|places|placed|placing, set, add|added, bring|brought
    verb put down: drop|dropped off, replace|replaced
    verb handed over: hand|hands|handed|handing, hand|hands|handed|handing over, handover|handovers
    verb handed over: give|gives|gave|given
    order 1: first, earliest, 1st, for the first time
    order 2: second, 2nd
    order 3: third, 3rd
    order 4: fourth, 4th
    order 5: fifth, 5th
    order 6: sixth, 6th
    order 7: seventh, 7th
    order 8: eighth, 8th
    order -1: last, final, latest, for the last time
    order -2: second last, second to last
    length 1: longest, the most time
    length -1: shortest, briefest, the least time
    moment now: now, right now, currently, still, at the moment, at present, remaining, finally
    moment now: at|by|in the end, at|by the end of, at the very end
    moment start: at|in the start|beginning, at the start|beginning of, at the very start|beginning
    moment start: at first, initially, originally, to begin|start with
    moment peak: at once, at the same time, at a|one time, at any one time, together, most
    moment peak: simultaneously, at most, maximum|max, largest|highest|greatest, peak
    moment fewest: smallest|lowest, fewest, minimum
    cycling: cycling, biking, cycle|cycled
    on_foot: on foot
    several: more than one, several, multiple
    say: say|says|said|saying, written, printed, displayed|displaying, spell|spelled
    say: labelled|labeled|marked, encode|encodes|encoded
    show: show|shows|showed|showing, contain|contains|contained, state|states|stated
    writing text: text, writing, word|words, letters, lettering, wording, message, inscription
    writing number: number|numbers, digits
    writing qr: qr, qr code|codes, qrcode
    writing barcode: barcode|barcodes, bar code|codes
    writing code: code|codes
    view: room, scene, view, sight, frame, picture, image, shot, video, clip, recording, footage
    view: area, site, field of view
    filler: there, here, ever, yet, already, just, also, then, it, anywhere, somewhere, visible
    filler: present, in total, total, altogether, overall, in all, so far, at all, all told
    filler: different, distinct, separate, unique, individual, exactly, actually, really, can, could
    filler: at any|some point|time|stage|moment, time, for, if, whether, or not, about, me, i
    filler: in front of, during, throughout, whole, entire, nearby, lately, recently, located, kept
    filler: happen|happened|occur|occurred, take|took place, main, same
    filler: any sign|signs of, any|one|some|either of
    filler: the value|content|contents of
"""
# A word for a colour, and the stored colours that it may mean.
_SHADES = {
    "gray": "grey silver", "grey": "grey silver", "silver": "silver grey", "navy": "blue",
    "maroon": "red", "violet": "violet purple", "purple": "purple violet", "gold": "gold yellow",
    "beige": "beige", "tan": "beige brown", "cream": "beige white",
    "dark": "black", "light coloured": "white beige", "light colored": "white beige",
}  # fmt: skip
_ACTS = """
    read eat drink ride use talk write sleep cook clean run type smoke play push pull work wave
    climb jump dance exercise kneel crouch bend sweep
"""
_LONGEST = 6  # Words in a phrase.


@dataclass(frozen=True)
class Phrase:
    """Some words of a question, and the part that they can play."""

    tag: str
    value: str = ""
    text: str = ""


def _spelt_out(phrase: str) -> list[tuple[str, ...]]:
    forms: list[tuple[str, ...]] = [()]
    for choices in phrase.split():
        forms = [(*form, word) for form in forms for word in choices.split("|")]
    return forms


def _function_words() -> dict[tuple[str, ...], Phrase]:
    table: dict[tuple[str, ...], Phrase] = {}
    for line in _TABLE.strip().splitlines():
        head, _, phrases = line.strip().partition(": ")
        tag, _, value = head.partition(" ")
        for phrase in phrases.split(", "):
            table |= dict.fromkeys(_spelt_out(phrase), Phrase(tag, value))
    for word, meant in ({colour: colour for colour in COLOURS} | _SHADES).items():
        for form in _spelt_out(word) + _spelt_out(f"{word} colour|color|coloured|colored"):
            table[form] = Phrase("colour", meant)
    return table


def _nouns(names: Iterable[str]) -> dict[tuple[str, ...], str]:
    names = list(names)
    plurals = {tuple(words(things.plural(name))): name for name in names}
    return plurals | {tuple(words(name)): name for name in names}


_FUNCTION_WORDS, _EVERYDAY = _function_words(), _nouns(sorted(things.EVERYDAY))


@lru_cache(8)  # Every question needs them, and they seldom change.
def _nouns_of(names: tuple[str, ...], items: tuple[str, ...]) -> Mapping[tuple[str, ...], str]:
    named = [*names, *(things.without_colour(item)[1] for item in items)]
    heads = [name.rpartition(" ")[2] for name in named]
    heads = [head for head in heads if (head,) not in _FUNCTION_WORDS]
    return _nouns(filter(None, [*heads, *named])) | _EVERYDAY


@dataclass(frozen=True)
class Vocabulary:
    """The names of things, the worn or held items and the acts that a memory's facts hold."""

    names: Sequence[str] = ()
    items: Sequence[str] = ()
    acts: Sequence[str] = ()

    @cached_property
    def _nouns(self) -> Mapping[tuple[str, ...], str]:
        return _nouns_of(tuple(self.names), tuple(self.items))

    @cached_property
    def _verbs(self) -> frozenset[str]:
        return frozenset(stem(w) for act in (*_ACTS.split(), *self.acts) for w in words(act)[:1])

    def counting_as(self, noun: str) -> tuple[str, ...]:
        """Give the memory's names that count as a noun: for a vehicle, the bus and the car."""
        return tuple(name for name in self.names if things.is_a(name, noun))

    def _phrase(self, said: tuple[str, ...], before: Phrase | None, after: str) -> Phrase | None:
        plain, noun = _FUNCTION_WORDS.get(said), self._nouns.get(said)
        if plain and plain.tag == "colour" and noun:  # An orange, or an orange cup.
            describes = (after,) in self._nouns or after in ("one", "ones")
            named = before is not None and before.tag in ("a", "the", "ask", "see", "number")
            return Phrase("noun", noun) if (named or not before) and not describes else plain
        tag = before.tag if before else ""
        if noun and plain:  # "A can" and "a picture", but "can you" and "in the picture".
            is_ours = plain.tag in ("observer", "view", "floor", "writing", "ask")
            named = tag in ("a", "colour") or (tag == "ask" and plain.tag != "filler")
            if plain.tag not in ("floor", "writing") and (named or (tag == "the" and not is_ours)):
                return Phrase("noun", noun)
        if plain:
            return plain
        is_act = len(said) == 1 and stem(said[0]) in self._verbs
        if noun and not (is_act and tag in ("anyone", "who")):
            return Phrase("noun", noun)
        if is_act:
            return Phrase("act", stem(said[0]))
        number = lexicon.number_ending(said) if len(said) == 1 else None
        return Phrase("number", str(number)) if number else None

    def cut(self, said: Sequence[str], names: Mapping[tuple[str, ...], Phrase]) -> list[Phrase]:
        """Take the longest phrase each time. `names` has the agents and places, which come first.

        A word that is not known gets the tag `unknown`.
        """
        phrases: list[Phrase] = []
        at, nouns = 0, self._nouns
        while at < len(said):
            for size in range(min(_LONGEST, len(said) - at), 0, -1):
                part = tuple(said[at : at + size])
                if size > 1 and not (part in names or part in nouns or part in _FUNCTION_WORDS):
                    continue
                after = "".join(said[at + size : at + size + 1])
                before = phrases[-1] if phrases else None
                if found := names.get(part) or self._phrase(part, before, after):
                    break
            found = found or Phrase("unknown")
            phrases.append(Phrase(found.tag, found.value, " ".join(part)))
            at += size
        return phrases

    def things_in(self, text: str) -> list[str]:
        """List the things that a caption names: in "a hot dog", no dog."""
        return [phrase.value for phrase in self.cut(words(text), {}) if phrase.tag == "noun"]
