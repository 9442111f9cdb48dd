"""One file of a bag, whole or not, read without its metadata."""

__all__ = ["base", "db3", "mcap", "opening", "ros1"]
