"""The log of what was asked and answered: a file of its own, beside the memory."""

__all__ = ["entries", "file", "keeping", "reading", "withdrawing"]
