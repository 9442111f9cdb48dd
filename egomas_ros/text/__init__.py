"""Words, the one way to open a text file, and the doors to a terminal."""

__all__ = ["files", "site_words", "telling", "terminal", "things", "words"]
