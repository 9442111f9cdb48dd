"""A question that is rewritten to be read, and still knows how it was typed."""

import re
from collections.abc import Callable
from functools import cache

Writer = str | Callable[[re.Match[str]], str | None]

# Ignoring case, these match i, s and k, though they are in no table of English words.
_LOOK_ALIKES = str.maketrans(dict.fromkeys("\u0130\u0131\u017f\u212a", "_"))


@cache  # They are many and long, and would crowd each other out of the cache of `re`.
def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w:-])(?:{pattern})(?!\w|:\d)", re.I)


class Wording:
    """Patterns see `plain`. What is cut out, and what is left, come back as they were typed."""

    def __init__(self, text: str) -> None:
        text = " ".join(text.split())
        self.plain = text.translate(_LOOK_ALIKES).replace("’", "'").replace("–", "-")
        self._typed = list(text)  # For each character of `plain`, the text that it stands for.

    def find(self, pattern: str) -> list[re.Match[str]]:
        """Find whole words, in any case."""
        return list(_whole(pattern).finditer(self.plain))

    def typed(self, start: int = 0, end: int | None = None) -> str:
        """Give a part of `plain` as it was typed."""
        return " ".join("".join(self._typed[start:end]).split())

    def replace(self, start: int, end: int, plain: str, *, for_good: bool = False) -> None:
        """Replace a part of `plain`. If `for_good`, it is as if that had been typed."""
        typed = plain if for_good else "".join(self._typed[start:end])
        self._typed[start:end] = [typed, *[""] * (len(plain) - 1)] if plain else []
        self.plain = self.plain[:start] + plain + self.plain[end:]

    def rewrite(self, pattern: str, write: Writer) -> None:
        """Replace each match, or its group `it`, unless `write` gives None."""
        for found in reversed(self.find(pattern)):
            if plain := found.expand(write) if isinstance(write, str) else write(found):
                self.replace(*found.span("it" if "it" in found.re.groupindex else 0), plain)
