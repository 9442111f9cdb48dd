"""Computes answers from the facts."""

__all__ = ["answers", "wording"]
