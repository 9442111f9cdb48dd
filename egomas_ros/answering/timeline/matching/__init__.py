"""Finds the observations that mention a clause, and groups them into incidents."""

__all__ = [
    "accounts",
    "captions",
    "facts",
    "incidents",
    "literal",
    "mention",
    "mentions",
    "synonyms",
    "verifying",
    "weighing",
]
