"""The keyword index, derived from the memory's tables."""

__all__ = ["columns", "generation", "search", "writer"]
