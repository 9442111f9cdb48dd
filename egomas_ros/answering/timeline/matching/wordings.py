"""Sorts texts by the words that could change how they bear on a clause, thousands at a time.

Reading a record takes a hundred times as long as this, so only one of each wording is read. Only
sentences that hold a term count. Of those, what counts is the sort of word next to each term, and
the words that say who acts, how many there are and whether it goes. A sentence that may deny, quote
or only talk of something counts word for word, but for which noun, verb or adjective stands where.
"""

from dataclasses import dataclass

import numpy as np

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.matching.table import Codes, Column
from egomas_ros.memory.index.columns import BETWEEN
from egomas_ros.text import words
from egomas_ros.text.words import NEGATIONS, PLAIN_FORM, STOPWORDS, wordlist

_TERM, _DOUBT, _CUE, _NUMBER, _STOP, _BREAK, _CONTENT = (1 << bit for bit in range(7))
_DOUBTS = NEGATIONS | lexicon.UNREAL | lexicon.ABSENT | lexicon.LIKENESSES
_DOUBTS |= wordlist('t going coming away off out again another ? : " mr ms dr mrs')
_DOUBTFUL_TERMS = lexicon.SPEAKING | set(words.terms("look search hunt fail unable try attempt"))
_CUES = wordlist("i we my he she they someone leave leaves leaving left up")
_CUE_TERMS = lexicon.LOOKING | lexicon.ARRIVING
_CUE_TERMS |= set(words.terms("remove removal depart return mop clean wipe sweep clear"))
_FUNCTIONAL = STOPWORDS | lexicon.PREPOSITIONS | lexicon.AFTER_NOUNS
_GRAMMAR = (
    _FUNCTIONAL | lexicon.SWITCHING | wordlist("past though although still start keep finish")
)
_TERSE = 10  # Words and marks. So short a record is read by the roles of all its words.
_NUMBERED = 5  # How far before a thing its number may stand.

_SLOTS = 18  # Bits of a word's hash that say where it is remembered.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)
_END = "\x1e"
_SPACE, _JOINT = 1, 2  # What stands between tokens: white space, or else an apostrophe.


def _byte_for(character: str) -> int:
    if character != "\n" and (character.isspace() or not character.isprintable()):
        return _SPACE
    return _JOINT if character == "'" else ord(character.lower())


_LETTERS = bytes([*map(_byte_for, map(chr, range(128))), *range(128, 255), ord(_END)])
_IS_LETTER = bytes(byte > 127 or chr(byte).isalnum() for byte in range(256))
_TYPOGRAPHY = {"“": '"', "”": '"', "’": "'", "‘": "'", "—": ",", "–": "-", "…": ","}


@dataclass(frozen=True)
class Wanted:
    """What a clause makes of a record."""

    terms: set[str]
    names: set[str]  # The agents, in lower case.
    has_act: bool
    in_full: bool  # Every word of a sentence counts.
    is_state: bool  # The name before a term says which one it is.


def _sort_of(word: str) -> tuple[bool, ...]:
    """Give all that a sentence's reader asks of a word that it does not know."""
    is_verb = lexicon.is_verb(word)
    return is_verb, is_verb and lexicon.is_past(word), word[-1] == "s", word.endswith("ly")


def _near(anchors: Column, before: int, after: int) -> Column:
    near = anchors.copy()
    for step in range(1, before + 1):
        near[:-step] |= anchors[step:]
    for step in range(1, after + 1):
        near[step:] |= anchors[:-step]
    return near


def _hashed(codes: Column, kept: Column, ends: Column) -> Column:
    """Hash the codes of each text's kept tokens, with their order and where some were left out."""
    firsts = np.searchsorted(kept, np.concatenate([[0], ends[:-1] + 1]))
    ranks = np.arange(len(kept)) - np.repeat(firsts, np.diff(firsts, append=len(kept)))
    places = 2 * ranks + (np.diff(kept, prepend=-1) > 1)
    mixed = (codes + (places.view(np.uint64) + np.uint64(1)) * _MIX) * _MIX
    hashes: Column = np.add.reduceat((mixed ^ mixed >> np.uint64(29)) * _MIX, firsts)
    return hashes


class Wordings:
    """Serves one clause."""

    def __init__(self, wanted: Wanted) -> None:
        self._wanted, self._codes = wanted, Codes()
        self._known = _DOUBTS | _CUES | _GRAMMAR | {*wanted.names, *lexicon.NUMERALS, *PLAIN_FORM}
        # Stemming every word would be slow, and a stem is a word's start, but for its last letter.
        stems = {*wanted.terms, *_DOUBTFUL_TERMS, *_CUE_TERMS, "dozen", "hundred", "thousand"}
        self._beginnings = tuple({stem[:-1][:4] if stem[2:] else stem[:1] for stem in stems})
        self._hashes, self._spare = np.zeros(2**_SLOTS, np.uint64), dict[int, int]()
        self._flags = np.zeros(2**_SLOTS, np.uint8)
        self._sorts = np.zeros(
            (2**_SLOTS, 2), np.uint32
        )  # Beside a term, and where all words count.

    def _learn(self, word: str) -> tuple[int, object, object]:
        """Give a word's flags and its two sorts."""
        is_plain = word.isascii() and word.isalpha() and word not in self._known
        if is_plain and not word.startswith(self._beginnings):
            return _CONTENT, _sort_of(word), (*_sort_of(word), word in thesaurus.PEOPLE)
        terms, wanted = set(map(words.stem, words.words(word))), self._wanted
        tests = (
            (_TERM, not terms.isdisjoint(wanted.terms) and word not in STOPWORDS),
            (_DOUBT, word in _DOUBTS or word in wanted.names or terms & _DOUBTFUL_TERMS),
            (_CUE, word in _CUES or terms & _CUE_TERMS),
            (_STOP, word in (".", "!", "?", "\n")),
            (_BREAK, word == _END),
        )
        flags = sum(flag for flag, holds in tests if holds)
        is_itself = flags or not terms
        flags |= _CONTENT if terms and word not in _FUNCTIONAL else 0
        if is_itself:
            return flags, word, word
        if word.isdecimal() or lexicon.number_ending([word]) is not None:
            return flags | _NUMBER, word.isalpha(), word.isalpha()
        if word in _FUNCTIONAL:
            return (
                flags,
                (word in lexicon.DETERMINERS, word in lexicon.PARTICLES, word == "of"),
                word,
            )
        sort = _sort_of(word)
        return flags, sort, word if word in _GRAMMAR else (*sort, word in thesaurus.PEOPLE)

    def _remember(self, word: bytes, hashed: int, slot: int) -> int:
        if self._hashes[slot]:  # Another word has its slot.
            slot = self._spare[hashed] = 2**_SLOTS + len(self._spare)
            if slot == len(self._flags):
                self._flags = np.resize(self._flags, 2 * slot)
                self._sorts = np.resize(self._sorts, (2 * slot, 2))
        else:
            self._hashes[slot] = hashed
        self._flags[slot], beside, in_full = self._learn(word.decode(errors="replace").lower())
        self._sorts[slot] = self._codes[beside], self._codes[in_full]
        return slot

    def _tokens(self, text: bytes) -> tuple[Column, Column, Column]:
        """Cut a padded text into words and marks. Give their positions, hashes and slots."""
        is_token = np.frombuffer(text, np.uint8) > _JOINT
        is_letter = np.frombuffer(text.translate(_IS_LETTER), bool)
        apart = ~(is_letter[1:] & is_letter[:-1])
        starts = np.flatnonzero(is_token[1:] & apart) + 1
        lengths = np.flatnonzero(is_token[:-1] & apart) + 1 - starts
        eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
        hashes = eights[starts] & _MASKS.take(lengths, mode="clip")
        long = np.flatnonzero(lengths > 8)
        hashes[long] += eights[starts[long] + lengths[long] - 8] * _MIX
        slots = (hashes * _MIX >> np.uint64(64 - _SLOTS)).view(np.int64)
        strange = np.flatnonzero(self._hashes.take(slots) != hashes)
        _, firsts, which = np.unique(hashes[strange], return_index=True, return_inverse=True)
        new = (column[strange[firsts]].tolist() for column in (starts, lengths, hashes, slots))
        found = [
            self._spare.get(hashed) or self._remember(text[at : at + length], hashed, slot)
            for at, length, hashed, slot in zip(*new, strict=True)
        ]
        slots[strange] = np.array(found, np.int64)[which]
        return starts, hashes, slots

    def of(self, texts: bytes, is_speech: Column) -> Column:
        """Give each of some joined texts a number, which is the same for those worded alike."""
        for fancy, plain in _TYPOGRAPHY.items():
            texts = texts.replace(fancy.encode(), plain.encode()) if b"\xe2" in texts else texts
        text = (b" " + texts + BETWEEN + b" " * 8).translate(_LETTERS)
        starts, hashes, slots = self._tokens(text)
        flags, wanted = self._flags.take(slots), self._wanted
        ends, stops = np.flatnonzero(flags & _BREAK > 0), np.flatnonzero(flags & _STOP + _BREAK > 0)
        data = np.frombuffer(text, np.uint8)
        stops = stops[(data[starts[stops] + 1] == _SPACE) | (data[starts[stops]] < 32)]  # Not 3.5.
        firsts = np.concatenate([[0], stops[:-1] + 1])
        held = np.bitwise_or.reduceat(flags, firsts)
        is_long = np.diff(starts[ends], prepend=0) - 1 > SHORT
        in_full = is_speech | is_long | wanted.in_full
        in_full |= wanted.has_act & (np.diff(ends, prepend=-1) - 1 <= _TERSE)
        in_full = in_full[np.searchsorted(ends, firsts)] | (held & _DOUBT > 0)
        # For each token: 0 if its sentence has no term, 2 if all its words count, and else 1.
        modes = np.repeat(((held & _TERM) << in_full).astype(np.uint8), stops + 1 - firsts)
        is_term = flags & _TERM > 0
        as_written = _near(is_term, _NUMBERED, 0) & (flags & _NUMBER > 0)
        if wanted.is_state:
            as_written |= _near(is_term, 2, 0) | (_near(is_term, 0, 1) & (flags & _NUMBER > 0))
        counts = _near(is_term, 4 if wanted.has_act else 0, 1) | as_written | (flags & _CUE > 0)
        counts[2:] |= is_term[:-2] & (flags[1:-1] & _CONTENT > 0)  # The fire in "the fire exit".
        is_kept = modes + counts > 1
        is_kept[ends] = True
        kept = np.flatnonzero(is_kept)
        sorts = self._sorts[slots[kept], modes[kept] >> 1]
        keys: Column = (
            _hashed(np.where(as_written[kept], hashes[kept], sorts), kept, ends) + is_long
        )
        return keys
