"""Forgetting and retention."""

__all__ = ["delete", "forget", "retention", "steps"]
