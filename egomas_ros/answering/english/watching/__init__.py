"""Reads a standing question: that it is one, its hours, and what it waits for."""

__all__ = ["conditions", "hours", "plainer", "requests", "roles", "wordings"]
