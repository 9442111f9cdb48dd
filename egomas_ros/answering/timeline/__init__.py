"""The default method: compute what can be computed, and let a model read the rest."""

__all__ = ["context", "matching", "method", "planner", "reading"]
