"""Answers that are computed over all matching observations, or extracted from them."""

__all__ = ["executor", "extraction", "outcome", "relations"]
