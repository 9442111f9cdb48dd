"""Reads a question about what the cameras made out.

`words` tags its words, `phrases` gathers the noun phrases, `roles` relates them, and `reading` runs
those in turn.
"""

__all__ = ["reading", "words"]
