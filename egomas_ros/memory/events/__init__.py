"""Windows, and the builders that merge their observations into events."""

__all__ = ["builders", "building", "forms", "from_words", "windows"]
