"""Words, and the one way to open a text file."""

__all__ = ["files", "telling", "things", "words"]
