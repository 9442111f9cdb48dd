"""Finds the observations that mention a clause, and groups them into incidents."""

__all__ = [
    "accounts",
    "bounds",
    "by_words",
    "captions",
    "census",
    "facts",
    "found",
    "incidents",
    "literal",
    "mention",
    "mentions",
    "semantic",
    "synonyms",
    "table",
    "verifying",
    "weighing",
    "wordings",
]
