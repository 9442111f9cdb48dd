"""Finds the observations that mention a clause, and groups them into incidents."""

__all__ = [
    "captions",
    "facts",
    "incidents",
    "literal",
    "mention",
    "mentions",
    "synonyms",
    "verifying",
]
