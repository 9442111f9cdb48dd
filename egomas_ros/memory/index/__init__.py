"""The keyword index, derived from the memory's tables."""

__all__ = ["generation", "highlights", "search", "writer"]
