"""All English: a question to a plan, time words to a span, a sentence to a statement."""

__all__ = [
    "clauses", "lexicon", "normalise", "questions", "scene_words", "scenes", "sentences",
    "spelling", "time_words", "visual",
]  # fmt: skip
