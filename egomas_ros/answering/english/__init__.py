"""All English: a question to a plan, time words to a span, a sentence to a statement."""
