"""Sorts texts by the words that could change how they bear on a clause, thousands at a time.

Reading a record takes a hundred times as long as this, so only one of each wording is read. Only
sentences that hold a term count. Of those, what counts is the sort of word beside each term, and
the words that say who acts, how many there are and whether it goes. In a sentence that may deny,
quote or only talk of it, the sort of every word counts.

Whatever word `literal` or `sentences` comes to go by must be listed here too.
"""

import re
from dataclasses import dataclass

import numpy as np

from egomas_ros.answering.english import lexicon, thesaurus
from egomas_ros.answering.timeline.matching.mention import SHORT
from egomas_ros.answering.timeline.matching.table import Codes, Column
from egomas_ros.memory.index.columns import BETWEEN
from egomas_ros.text import words
from egomas_ros.text.words import NEGATIONS, PLAIN_FORM, STOPWORDS, wordlist

_TERM, _NUMBER, _PAST, _CONTENT, _STOP, _BREAK, _NAME, _AIMS, _AIM = (1 << bit for bit in range(9))
# A doubt makes every word of its sentence count, and a cue only itself. Some do so only if they
# stand ahead of a term.
_DOUBT, _DOUBT_AHEAD, _CUE, _CUE_AHEAD = (1 << bit for bit in range(9, 13))
_END = "\x1e"
_BY_WORD = {
    _DOUBT: lexicon.ABSENT | wordlist("not t longer nothing away off out ? mr ms dr mrs"),
    _DOUBT_AHEAD: NEGATIONS | lexicon.UNREAL | lexicon.LIKENESSES | {'"'},
    _CUE: wordlist("leave leaves leaving left up again another"),
    _CUE_AHEAD: wordlist("i we my he she they someone"),
    _AIM: wordlist("for to"),
    _PAST: wordlist("was were do"),
    _STOP: {".", "!", "?", "\n"},
    _BREAK: {_END},
}
_BY_STEM = {
    _DOUBT_AHEAD: lexicon.SPEAKING,
    _CUE: lexicon.ARRIVING
    | {*words.terms("remove removal depart return mop clean wipe sweep clear")},
    _CUE_AHEAD: lexicon.LOOKING,
    _AIMS: {*words.terms("look search hunt fail unable try attempt go come")},  # At what is not so.
}
_DISTINCT = _TERM | _STOP | _BREAK | _NAME | _DOUBT | _DOUBT_AHEAD | _CUE | _CUE_AHEAD | _AIMS
_FUNCTIONAL = STOPWORDS | lexicon.PREPOSITIONS | lexicon.AFTER_NOUNS
_GRAMMAR = (
    _FUNCTIONAL | lexicon.SWITCHING | wordlist("past though although still start keep finish")
)
_FUNCTIONS = [lexicon.DETERMINERS, lexicon.PARTICLES, lexicon.PREPOSITIONS, lexicon.COPULAS]
_FUNCTIONS += map(wordlist, ("a an", "of", "to", "you it"))
_TERSE = 10  # Words and marks. So short a record is read by the roles of all its words.
_REACH = 12  # Tokens that a "no" or a "might" can govern.
_AN_ACTORS_REACH = 48
_NUMBERED = 5  # How far before a thing its number may stand.

_SLOTS = 18  # Bits of a word's hash that say where it is remembered.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)
_SPACE, _JOINT = 1, 2  # What stands between tokens: white space, or else an apostrophe.


def _byte_for(character: str) -> int:
    if character != "\n" and (character.isspace() or not character.isprintable()):
        return _SPACE
    return _JOINT if character == "'" else ord(character.lower())


_LETTERS = bytes([*map(_byte_for, map(chr, range(128))), *range(128, 255), ord(_END)])
_IS_LETTER = bytes(byte > 127 or chr(byte).isalnum() for byte in range(256))
_TYPOGRAPHY = dict(zip(map(str.encode, "“”’‘—–…"), b"\" \" ' ' , - ,".split(), strict=True))
_FANCY = re.compile(b"\xe2\x80.")


@dataclass(frozen=True)
class Wanted:
    """What a clause makes of a record."""

    terms: set[str]
    names: set[str]  # The agents, in lower case.
    cues: set[str]  # Words that count wherever they stand.
    around: tuple[int, int]  # How many words count before each term, and after it.
    has_act: bool
    is_state: bool  # The name before a term says which one it is.
    in_full: bool  # Every word of a sentence counts.


def _sort_of(word: str) -> tuple[bool, ...]:
    """Give all that a sentence's reader asks of a word that it does not know."""
    is_verb = lexicon.is_verb(word)
    return is_verb, is_verb and lexicon.is_past(word), word[-1] == "s", word.endswith("ly")


def _near(anchors: Column, before: int, after: int) -> Column:
    """Mark the anchors, and so many tokens before and after each."""
    near = anchors.copy()
    for reach, is_before in ((before, True), (after, False)):
        done = 0
        while step := min(done + 1, reach - done):  # It doubles.
            earlier, later = near[:-step], near[step:]
            np.logical_or(earlier, later, out=earlier if is_before else later)
            done += step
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
        self._by_word = {**_BY_WORD, _NAME: wanted.names, _CUE: {*_BY_WORD[_CUE], *wanted.cues}}
        self._by_stem = {**_BY_STEM, _TERM: wanted.terms}
        self._known = _GRAMMAR.union(lexicon.NUMERALS, PLAIN_FORM, *self._by_word.values())
        # Stemming every word would be slow, and a stem is a word's start, but for its last letter.
        stems = {"dozen", "hundred", "thousand"}.union(*self._by_stem.values())
        self._beginnings = tuple({stem[:-1][:4] if stem[2:] else stem[:1] for stem in stems})
        self._hashes, self._spare = np.zeros(2**_SLOTS, np.uint64), dict[int, int]()
        self._flags = np.zeros(2**_SLOTS, np.uint16)
        self._sorts = np.zeros(
            (2**_SLOTS, 2), np.uint32
        )  # Beside a term, and where all words count.

    def _learn(self, word: str) -> tuple[int, object, object]:
        """Give a word's flags and its two sorts."""
        is_plain = word.isascii() and word.isalpha() and word not in self._known
        if is_plain and not word.startswith(self._beginnings):
            sort = _sort_of(word)
            return _CONTENT | _PAST * sort[1], sort, (*sort, word in thesaurus.PEOPLE)
        terms = set(words.terms(word))
        flags = sum(flag for flag, some in self._by_word.items() if word in some)
        flags |= sum(flag for flag, some in self._by_stem.items() if not terms.isdisjoint(some))
        flags |= _CONTENT * bool(
            word == "and" or (terms and word not in _FUNCTIONAL)
        ) | _PAST * lexicon.is_past(word)
        if flags & _DISTINCT or not words.words(word):
            return flags, word, word
        if word.isdecimal() or lexicon.number_ending([word]) is not None:
            return flags | _NUMBER, word.isalpha(), word.isalpha()
        if word in _FUNCTIONAL:
            return flags, tuple(word in some for some in _FUNCTIONS), word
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

    def _modes(self, flags: Column, firsts: Column, in_full: Column) -> Column:
        """Give each token 0 if its sentence has no term, 2 if all its words count, and else 1."""
        is_doubt = flags & _DOUBT_AHEAD > 0
        is_doubt[:-1] |= (flags[:-1] & _AIMS > 0) & (flags[1:] & _AIM > 0)
        is_doubt &= _near(flags & _TERM > 0, _REACH, 0)
        held = np.bitwise_or.reduceat(flags | is_doubt * np.uint16(_DOUBT), firsts)
        modes = (held & _TERM) << (in_full | (held & _DOUBT > 0))
        return np.repeat(modes.astype(np.uint8), np.diff(firsts, append=len(flags)))

    def _counting(self, flags: Column, is_speech: Column) -> Column:
        """Tell which tokens count where not all do."""
        is_term = flags & _TERM > 0
        counts = _near(is_term, *self._wanted.around) | (flags & _CUE > 0)
        counts[2:] |= is_term[:-2] & (flags[1:-1] & _CONTENT > 0)  # "Fire exit", "red and white".
        is_ahead = _near(is_term, _AN_ACTORS_REACH, 0)
        counts |= is_ahead & ((flags & _CUE_AHEAD > 0) | _near(flags & _NAME > 0, 1, 1))
        return counts | (is_speech & (flags & _PAST > 0))

    def of(self, texts: bytes, is_speech: Column) -> Column:
        """Give each of some joined texts a number, which is the same for those worded alike."""
        texts = _FANCY.sub(lambda found: _TYPOGRAPHY.get(found[0], b" "), texts)
        text = (b" " + texts + BETWEEN + b" " * 8).translate(_LETTERS)
        starts, hashes, slots = self._tokens(text)
        flags, wanted, data = self._flags.take(slots), self._wanted, np.frombuffer(text, np.uint8)
        ends, stops = np.flatnonzero(flags & _BREAK > 0), np.flatnonzero(flags & _STOP + _BREAK > 0)
        before, mark, after = (data[starts[stops] + step] for step in (-1, 0, 1))
        stops = stops[((after == _SPACE) & (before != mark)) | (mark < 32)]  # Not "3.5" or "...".
        firsts, lengths = np.concatenate([[0], stops[:-1] + 1]), np.diff(ends, prepend=-1)
        is_long = np.diff(starts[ends], prepend=0) - 1 > SHORT
        in_full = is_long | wanted.in_full | (wanted.has_act & (lengths - 1 <= _TERSE))
        modes = self._modes(flags, firsts, in_full[np.searchsorted(ends, firsts)])
        is_term, is_number = flags & _TERM > 0, flags & _NUMBER > 0
        as_written = is_number & (_near(is_term, _NUMBERED, 0) | _near(hashes == ord(":"), 0, 2))
        if wanted.is_state:
            as_written |= _near(is_term, 2, 0) | (_near(is_term, 0, 1) & is_number)
        is_kept = modes + (self._counting(flags, np.repeat(is_speech, lengths)) | as_written) > 1
        is_kept[ends] = True
        kept = np.flatnonzero(is_kept)
        sorts = self._sorts[slots[kept], modes[kept] >> 1]
        codes = np.where(as_written[kept], hashes[kept], sorts)
        keys: Column = _hashed(codes, kept, ends) + is_long
        return keys
