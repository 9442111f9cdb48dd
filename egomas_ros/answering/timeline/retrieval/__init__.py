"""Ranked search over the events and the observations."""

__all__ = ["ranking", "search"]
