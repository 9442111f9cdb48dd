"""From a question to an answer with evidence."""

__all__ = ["answerer", "citing", "inquiry", "looking", "methods", "queue", "reader", "standing"]
