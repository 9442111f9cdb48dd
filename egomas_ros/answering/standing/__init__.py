"""Standing questions: planned once, and held against one observation at a time."""

__all__ = ["context", "matching", "offering", "planning"]
