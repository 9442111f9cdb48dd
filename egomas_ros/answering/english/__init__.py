"""All English: a question to a plan, time words to a span, a sentence to a statement."""

__all__ = [
    "acts", "amounts", "claims", "clauses", "faithful", "lesson", "lexicon", "messages",
    "normalise", "patterns", "placing", "questions", "reading", "scenes", "sentences", "spelling",
    "thesaurus", "time_words", "visual", "watching", "wording",
]  # fmt: skip
