"""Reads numbers that are written in words."""

from __future__ import annotations

from collections.abc import Sequence

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMERALS = {word: n for n, word in enumerate(_SMALL.split())}
NUMERALS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}


def number_ending(said: Sequence[str]) -> int | None:
    """Read the number that some words end in: "12", "forty two", "a dozen"."""
    *before, word = said or [""]
    if word.isdecimal():
        return int(word) if len(word) < 10 else None
    if word in _SCALES:
        return _SCALES[word] * (number_ending(before) or 1)
    if word not in NUMERALS:
        return None
    tens = NUMERALS.get(before[-1], 0) if before and NUMERALS[word] < 10 else 0
    return NUMERALS[word] + (tens if tens >= 20 else 0)
