"""Matches the names that people type to those that the memory knows."""

from __future__ import annotations

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from egomas_ros.text.words import words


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
